"""One call for each of the pipeline's tables, through the same steps as its nodes."""

from functools import partial
from typing import Any, TypedDict, Unpack

import pandas as pd

from airside.airports.runways import runway_ends
from airside.flights.ingest import ingest_tables
from airside.flights.report import check_clocks
from airside.flights.settings import IngestSettings
from airside.holding.causes.attribution import attribute
from airside.holding.causes.model import CauseModel
from airside.holding.causes.periods import list_periods
from airside.holding.causes.training import split_periods, train_causes
from airside.holding.efficiency.fuel import with_fuel
from airside.holding.efficiency.measure import measure_flights
from airside.holding.efficiency.survey import chunks, survey_flights
from airside.holding.efficiency.terminal_area import with_additional_time
from airside.holding.settings import HoldingSettings
from airside.holding.tables import arrival_rows, holding_rows, period_rows
from airside.readers.aircraft import read_aircraft
from airside.readers.reference_times import read_reference_times
from airside.readers.runways import read_runways
from airside.readers.sources import as_input
from airside.readers.spelling.airports import named_airports
from airside.storage.tables import spooled
from airside.validation import validated


class Options(TypedDict, total=False):
    """What the three calls take beside the flights. `find_holdings` explains each."""

    airport: str | list[str]
    aircraft: Any
    runways: Any
    reference_times: Any
    metars: Any
    regulations: Any
    model: CauseModel
    settings: HoldingSettings | dict[str, Any]
    ingest: IngestSettings | dict[str, Any]
    seed: int


def find_holdings(flights: Any, **options: Unpack[Options]) -> pd.DataFrame:
    """Each holding with its airport, stack, fuel and cause: the pipeline's table `holdings`.

    Args:
        flights: A DataFrame in traffic's names and units, a `Traffic` or `Flight`, or a path, URL or sample.
        **options: `airport` is an ICAO or IATA code, or several. `aircraft`, `runways`, `reference_times`, `metars` and
            `regulations` are the inputs of those names, each a path or a DataFrame. `model` is a `CauseModel`; without
            one, the causes are learnt from the regulations, with the `seed`, if there are enough. `settings` and
            `ingest` are the parameters under `holding` and `ingest`, or a dict of those to change.

    Returns:
        A row for each holding, with its `start` and `stop` in UTC, `holding_s`, `fuel_kg` and `co2_kg`.

    Example:
        >>> find_holdings("sample:belevingsvlucht")[["callsign", "airport", "holding_s"]]
    """
    fuelled, periods = _analysed(flights, options)
    return holding_rows(fuelled["holdings"], periods)


def measure_arrivals(flights: Any, **options: Unpack[Options]) -> pd.DataFrame:
    """Each arrival with its runway, additional time, fuel and cost: the pipeline's table `arrivals`.

    Args:
        flights: A DataFrame in traffic's names and units, a `Traffic` or `Flight`, or a path, URL or sample.
        **options: As for `find_holdings`.

    Returns:
        A row for each arrival, held or not, with `additional_s`, `level_s`, `additional_fuel_kg` and `cost_eur`.

    Example:
        >>> measure_arrivals("sample:quickstart", airport="LFPG").groupby("runway")["additional_s"].mean()
    """
    fuelled, periods = _analysed(flights, options)
    return arrival_rows(fuelled["arrivals"], periods, _settings(options).prices)


def attribute_periods(flights: Any, **options: Unpack[Options]) -> pd.DataFrame:
    """Each airport's half hours with their weather, delay and cause: the pipeline's table `periods`.

    Args:
        flights: A DataFrame in traffic's names and units, a `Traffic` or `Flight`, or a path, URL or sample.
        **options: As for `find_holdings`. Without `metars` or `regulations`, every cause is unknown.

    Returns:
        A row for each airport and half hour in which an arrival was seen, with its `cause` and `p_weather`.

    Example:
        >>> model = CauseModel.load("europe/06_models/holding")
        >>> attribute_periods("my/adsb", metars="my/metars.txt", model=model)["cause"].value_counts()
    """
    return period_rows(_analysed(flights, options)[1], _settings(options).prices)


def _settings(options: Options) -> HoldingSettings:
    return validated(HoldingSettings, options.get("settings") or {}, "settings")


def _analysed(flights: Any, options: Options) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """The tables of `with_fuel`, and the periods with their causes."""
    if unknown := options.keys() - Options.__annotations__:
        raise TypeError(f"'{unknown.pop()}' is no option. They are: {', '.join(Options.__annotations__)}.")
    settings, ingest = _settings(options), validated(IngestSettings, options.get("ingest") or {}, "ingest")
    named, runways = named_airports(options.get("airport")), runway_ends(read_runways(options.get("runways")))
    files = as_input("flights", flights)
    timed = {name: as_input(name, options.get(name)) for name in ("metars", "regulations")}
    ingested = ingest_tables(files, ingest)
    check_clocks(ingested["files"].to_pandas(), [name for name, given in timed.items() if given.paths])

    measure = partial(
        measure_flights,
        runways=runways,
        named=named,
        detector=settings.detector,
        max_distance_nm=settings.max_distance_nm,
        radius_nm=settings.terminal_area.radius_nm,
        simulated_datasets=files.simulated_datasets,
    )
    measured = spooled(map(measure, ingested["points"]))
    holdings, arrivals = survey_flights(measured, runways, named)
    given = read_reference_times(options.get("reference_times"))
    arrivals, _ = with_additional_time(arrivals, chunks(measured, "routes"), given, settings.terminal_area)
    listed, aircraft = ingested["flights"].to_pandas(), read_aircraft(options.get("aircraft"))
    fuelled = with_fuel(holdings, arrivals, chunks(measured, "steps"), listed, aircraft, settings.fuel)

    periods = list_periods(
        fuelled["arrivals"],
        fuelled["slices"],
        timed["metars"],
        timed["regulations"],
        max_age_min=settings.weather.max_age_min,
        metar_month=settings.weather.metar_month,
        day_first=ingest.day_first,
    )
    model = options.get("model")
    split = split_periods(periods, settings.learning) if model is None else None
    periods = periods.assign(split=split).astype({"split": "string"})
    paper = settings.paper if settings.learning.method == "paper" else None
    model = model or train_causes(periods, settings.learning.resamples, options.get("seed", 0), paper)
    return fuelled, attribute(periods, model, settings.weather.unlike_beyond).periods
