"""The pipeline's main tables, each in one call."""

from itertools import chain
from typing import Any

import pandas as pd

from airside.errors import AirsideError
from airside.readers.conf import user_parameters
from airside.readers.runways import read_runways
from airside.readers.site import Site
from airside.readers.sources import as_input
from airside.readers.spelling.airports import named_airports
from airside.storage import ChunkedTable
from airside.turbulence.model import TurbulenceModel
from airside.turbulence.profiles.table import profile_tables
from airside.turbulence.results.edr import edr_tables
from airside.turbulence.scans.files import measure_files
from airside.turbulence.scans.runways import find_runways
from airside.turbulence.scans.shelf import layout_of, read_files
from airside.turbulence.scans.site import site_and_file
from airside.turbulence.scans.survey import survey_scans
from airside.turbulence.settings import TurbulenceSettings
from airside.turbulence.shear.table import assess_files, in_order
from airside.turbulence.training.fitting import check_enough, train_model
from airside.turbulence.training.truth import simulate_sectors
from airside.validation import validated


def estimate_edr(
    scans: Any,
    model: TurbulenceModel | None = None,
    *,
    site: Any = None,
    settings: TurbulenceSettings | None = None,
    timezone: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The eddy dissipation rate in each sector of each PPI sweep: the pipeline's table `edr`.

    Args:
        scans: A file, folder, glob or URL, a list of them, or a DataFrame with a row for each gate: `time`, `azimuth`
            and `elevation` (degrees), `range` (m), `radial_velocity` (m/s) and, optionally, `cnr` (dB).
        model: A saved model. Without one, a model is trained for these instruments on the simulator, as
            `--tags=answer` does.
        site: The LiDAR's position and azimuth offset, as a YAML file or a dict of its keys.
        settings: The parameters. By default, those of conf/, with your conf/local.
        timezone: The IANA zone of times that carry none. By default they are UTC.
        seed: Of the training, where there is no model.

    Returns:
        A row for each sector, with its time and place, `edr`, `edr_low` and `edr_high` (m^⅔/s, a 90% interval) and
        `category`. Where the signal is too weak, EDR is empty and the category is `no_data`.

    Example:
        edr = estimate_edr("my/scans", site={"latitude": 36.5, "longitude": 103.6})
        edr.nlargest(5, "edr")
    """
    settings = settings or users_settings()
    files, (place, _) = as_input("scans", scans, timezone=timezone), site_and_file(site)
    measured = measure_files(files, place, settings)
    if not _has_sweeps(measured):
        raise AirsideError(f"scans: '{files.name}' holds no PPI sweep, which EDR maps need. Use estimate_profiles.")
    return _sector_edr(measured, model, place, settings, seed)["edr"].to_pandas()


def estimate_profiles(
    scans: Any,
    model: TurbulenceModel | None = None,
    *,
    site: Any = None,
    settings: TurbulenceSettings | None = None,
    timezone: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """EDR and wind by height, from PPIs, RHIs, stares and DBS cycles: the pipeline's table `profiles`.

    The arguments are those of `estimate_edr`. Only the EDR of PPIs needs the model, so without PPIs none is trained.

    Returns:
        A row for each scan and height: `timestamp`, `scan_kind`, `height_m` above the LiDAR, `edr`, `edr_low` and
        `edr_high` (m^⅔/s, a 90% interval), `wind_speed_mps`, and the `wind_direction_deg` that it blows from. What a
        scan cannot measure is empty, and `note` says why.

    Example:
        profiles = estimate_profiles("my/stares")
        profiles.pivot_table("edr", "timestamp", "height_m")
    """
    settings = settings or users_settings()
    place, _ = site_and_file(site)
    measured = measure_files(as_input("scans", scans, timezone=timezone), place, settings)
    rings = _sector_edr(measured, model, place, settings, seed)["rings"]
    return profile_tables(measured["layers"], rings, settings.instrument, settings.thresholds)["profiles"].to_pandas()


def users_settings() -> TurbulenceSettings:
    return validated(TurbulenceSettings, user_parameters()["turbulence"], "turbulence")


def _has_sweeps(measured: dict[str, ChunkedTable]) -> bool:
    return any(len(chunk) for chunk in measured["scans"])


def _sector_edr(
    measured: dict[str, ChunkedTable],
    model: TurbulenceModel | None,
    place: Site,
    settings: TurbulenceSettings,
    seed: int,
) -> dict[str, ChunkedTable]:
    survey = survey_scans(measured["scans"].to_pandas(), place, settings.instrument)
    if model is None and survey.instruments:
        simulated = simulate_sectors(survey.instruments, settings, seed)
        check_enough(simulated)
        model = train_model(simulated, survey.instruments, settings, seed, survey.calibrations())
    return edr_tables(measured, survey, model, settings)


def assess_shear(
    scans: Any,
    *,
    site: Any = None,
    airport: str | list[str] | None = None,
    runways: Any = None,
    settings: TurbulenceSettings | None = None,
    timezone: str | None = None,
) -> pd.DataFrame:
    """Wind shear for each runway end in each PPI sweep: the pipeline's table `shear`. It needs no model.

    Args:
        scans: As for `estimate_edr`. Velocities are positive away from the LiDAR.
        site: The LiDAR's position, where the files lack it, and the `runway_ends`, as a YAML file or a dict.
        airport: An ICAO or IATA code, whose runways serve where the site has none.
        runways: A file or DataFrame in the columns of OurAirports' `runways.csv`, in place of the packaged one.
        settings: The parameters. By default, those of conf/, with your conf/local.
        timezone: The IANA zone of times that carry none. By default they are UTC.

    Returns:
        The `alert` (`none`, `wind_shear`, `microburst` or `no_data`), and the worst ramp's `change_kt` (negative for
        a loss of headwind), `length_m`, `distance_to_threshold_m` (negative past it) and `f_factor`.

    Example:
        shear = assess_shear("my/scans", airport="VHHH", site={"latitude": 22.31, "longitude": 113.92})
        shear.query("alert == 'microburst'")
    """
    settings = settings or users_settings()
    files, (place, _) = as_input("scans", scans, timezone=timezone), site_and_file(site)
    read = (rays for content in read_files(files, files.labels(), layout_of(settings)) for _, rays in content)
    first = next((each for each in chain([place], read) if each and each.latitude is not None), place)
    places = pd.DataFrame([{"latitude": first.latitude, "longitude": first.longitude}])
    found = find_runways(place, places, named_airports(airport), read_runways(runways))
    if found.lacking:
        raise AirsideError(f"Wind shear in '{files.name}' cannot be assessed, because {found.lacking}.")
    return in_order(assess_files(files, found.site, settings)["shear"].to_pandas())
