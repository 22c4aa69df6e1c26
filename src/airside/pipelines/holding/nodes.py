"""Nodes of the holding pipeline."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from airside import flights, holding, readers, reporting, storage
from airside.errors import AirsideError
from airside.flights.settings import IngestSettings
from airside.holding.settings import HoldingSettings
from airside.readers.sources import InputFiles, without_damaged
from airside.workers import mapped

logger = logging.getLogger(__name__)


def check_inputs(
    flight_files: InputFiles,
    aircraft_files: InputFiles,
    metar_files: InputFiles,
    regulation_files: InputFiles,
    table_files: InputFiles,
    airport: Any,
    ingest: IngestSettings,
) -> tuple[dict[str, InputFiles], list[str]]:
    inputs = {
        "flights": flight_files,
        "aircraft": aircraft_files,
        "metars": metar_files,
        "regulations": regulation_files,
    }
    others = [name for name, files in inputs.items() if files.paths] + ["airport"] * bool(airport)
    if table_files.paths and others:
        raise AirsideError(f"'holding_table' stands in place of {', '.join(others)}. Give one or the other.")
    if not table_files.paths and not flight_files.paths:
        raise AirsideError(
            "'flights' is missing. Once any input is your own, no sample stands in for the others: "
            "add flights=FILE_OR_FOLDER to --params, or give a ready holding_table."
        )
    if not flight_files.simulated_datasets and (metar_files.simulated or regulation_files.simulated):
        raise AirsideError("Simulated METARs or regulations do not belong with real flights. Give your own, or none.")

    def sound(files: InputFiles, read: Callable[..., Any]) -> InputFiles:
        return without_damaged(files, partial(read, day_first=ingest.day_first, timezone=files.timezone))

    return inputs | {
        "aircraft": without_damaged(aircraft_files, readers.read_aircraft_file),
        "metars": sound(metar_files, readers.find_metars),
        "regulations": sound(regulation_files, readers.read_regulations_file),
        "holding_table": sound(table_files, readers.read_holding_file),
    }, holding.named_airports(airport)


def measure_flights(
    ingested: dict[str, storage.ChunkedTable],
    inputs: dict[str, InputFiles],
    airports: list[str],
    settings: HoldingSettings,
) -> dict[str, storage.ChunkedTable]:
    if inputs["flights"].paths:
        logger.info("Find the holdings, their airports and their fuel")
    aircraft = readers.read_aircraft(inputs["aircraft"])
    given = {"aircraft": aircraft, "named": airports, "simulated_datasets": inputs["flights"].simulated_datasets}
    return storage.spooled(
        mapped(partial(holding.measure_flights, settings=settings, **given), filter(len, ingested["points"]))
    )


def survey_flights(
    measured: dict[str, storage.ChunkedTable], airports: list[str], settings: HoldingSettings
) -> holding.Survey:
    return holding.survey_flights(measured, airports, settings)


def list_periods(
    survey: holding.Survey,
    inputs: dict[str, InputFiles],
    settings: HoldingSettings,
    ingest: IngestSettings,
    context: storage.RunContext,
) -> storage.Table:
    """Give each half hour its weather and its regulation."""
    if inputs["holding_table"].paths:
        periods = readers.read_holding_table(inputs["holding_table"], ingest.day_first).assign(simulated=False)
    else:
        periods = holding.count_periods(survey.arrivals, survey.slices)
        metars = readers.read_metars(inputs["metars"], periods["start"], settings.weather.metar_month, ingest.day_first)
        periods = holding.with_weather(periods, metars, settings.weather.max_age_min)
        periods = holding.with_regulations(periods, readers.read_regulations(inputs["regulations"], ingest.day_first))
    periods = holding.numbered(periods)
    return periods.assign(split=holding.split_periods(periods, settings.learning) if context.trains else None).astype(
        {"split": "string"}
    )


def train_causes(periods: storage.Table, settings: HoldingSettings, seed: int) -> holding.CauseModel:
    if periods["split"].notna().any():
        logger.info("Learn the causes from the regulated periods")
    return holding.train_causes(periods, settings, seed)


def attribute(periods: storage.Table, model: holding.CauseModel, settings: HoldingSettings) -> holding.Attribution:
    return holding.attribute(periods, model, settings.weather.unlike_beyond)


def publish_tables(survey: holding.Survey, attribution: holding.Attribution) -> tuple[storage.Table, ...]:
    periods = attribution.periods
    return (
        holding.holding_rows(survey.holdings, periods),
        holding.arrival_rows(survey.arrivals, periods),
        holding.period_rows(periods),
    )


def write_report(
    inputs: dict[str, InputFiles],
    ingested: dict[str, storage.ChunkedTable],
    survey: holding.Survey,
    attribution: holding.Attribution,
    model: holding.CauseModel,
    settings: HoldingSettings,
    context: storage.RunContext,
) -> reporting.Report:
    """Draw the figures and write the report."""
    record = flights.flights_record(context, inputs, ingested)
    return holding.compose_report(inputs, ingested, survey, attribution, model, settings, record)
