"""The pipeline's main table in one call."""

from typing import Any

import pandas as pd

from airside.readers.conf import user_parameters
from airside.readers.sources import as_input
from airside.storage import spooled
from airside.turbulence.model import TurbulenceModel
from airside.turbulence.results.edr import edr_table
from airside.turbulence.scans.files import measure_files
from airside.turbulence.scans.site import site_and_file
from airside.turbulence.scans.survey import survey_scans
from airside.turbulence.settings import TurbulenceSettings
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
    settings = settings or validated(TurbulenceSettings, user_parameters()["turbulence"], "turbulence")
    place, _ = site_and_file(site)
    measured = spooled(measure_files(as_input("scans", scans, timezone=timezone), place, settings))
    survey = survey_scans(measured["scans"].to_pandas(), place, settings.instrument)
    if model is None:
        simulated = simulate_sectors(survey.instruments, settings, seed)
        check_enough(simulated)
        model = train_model(simulated, survey.instruments, settings, seed)
    return edr_table(measured["sectors"], survey, model, settings).to_pandas()
