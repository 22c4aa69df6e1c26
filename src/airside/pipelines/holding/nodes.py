"""Nodes of the holding pipeline."""

from __future__ import annotations

import logging
from functools import partial
from typing import TYPE_CHECKING, Any

from airside import storage
from airside.holding.settings import FuelSettings, LearningSettings, Prices, TerminalArea
from airside.readers.sources import InputFiles

if TYPE_CHECKING:
    from airside.holding.causes.attribution import Attribution
    from airside.holding.causes.model import CauseModel
    from airside.holding.detection.search import Detector
    from airside.storage.record import RunContext

    Parts = dict[str, storage.ChunkedTable]

logger = logging.getLogger(__name__)


def measure_flights(
    ingested: Parts,
    files: InputFiles,
    runways: storage.Table,
    airports: list[str],
    detector: Detector,
    max_distance_nm: float,
    radius_nm: float,
    memo: storage.Memo,
) -> Parts:
    from airside.holding.efficiency import measure

    if files.paths:
        logger.info("Holding: Find the holdings, the landings and their runways")
    measure_partition = partial(
        measure.measure_flights,
        runways=runways,
        named=airports,
        detector=detector,
        max_distance_nm=max_distance_nm,
        radius_nm=radius_nm,
        simulated_datasets=files.simulated_datasets,
    )
    with memo.step("holding.measured", measure_partition.keywords) as step:
        return storage.joined(
            step.each(storage.loading(measure_partition), ingested["points"].chunks(), are_small=True)
        )


def survey_flights(measured: Parts, runways: storage.Table, airports: list[str]) -> tuple[storage.Table, storage.Table]:
    from airside.holding.efficiency import survey

    return survey.survey_flights(measured, runways, airports)


def compute_additional_time(
    arrivals: storage.Table, measured: Parts, files: InputFiles, settings: TerminalArea
) -> tuple[storage.Table, storage.Table]:
    from airside.holding.efficiency.survey import chunks
    from airside.holding.efficiency.terminal_area import with_additional_time
    from airside.readers.reference_times import read_reference_times

    return with_additional_time(arrivals, chunks(measured, "routes"), read_reference_times(files), settings)


def compute_fuel(
    holdings: storage.Table,
    arrivals: storage.Table,
    measured: Parts,
    ingested: Parts,
    inputs: dict[str, InputFiles],
    settings: FuelSettings,
) -> dict[str, storage.Table]:
    from airside.holding.efficiency.fuel import with_fuel
    from airside.holding.efficiency.survey import chunks
    from airside.readers.aircraft import read_aircraft

    listed, aircraft = ingested["flights"].to_pandas(), read_aircraft(inputs["aircraft"])
    return with_fuel(holdings, arrivals, chunks(measured, "steps"), listed, aircraft, settings)


def list_periods(
    fuelled: Parts,
    ingested: Parts,
    inputs: dict[str, InputFiles],
    max_age_min: float,
    metar_month: str | None,
    day_first: bool | None,
    context: RunContext,
    **splitting: Any,
) -> storage.Table:
    """Give each half hour its weather and its regulation."""
    from airside.flights.report import check_clocks
    from airside.holding.causes import periods
    from airside.holding.causes.training import split_periods
    from airside.readers.holding_table import read_holding_table

    if inputs["holding_table"].paths:
        listed = read_holding_table(inputs["holding_table"], day_first)
        listed = periods.numbered(listed.assign(simulated=False))
    else:
        timed = [name for name in ("metars", "regulations") if inputs[name].paths]
        check_clocks(ingested["files"].to_pandas(), timed)
        listed = periods.list_periods(
            fuelled["arrivals"].to_pandas(),
            fuelled["slices"].to_pandas(),
            inputs["metars"],
            inputs["regulations"],
            max_age_min=max_age_min,
            metar_month=metar_month,
            day_first=day_first,
        )
    split = split_periods(listed, LearningSettings(**splitting)) if context.trains else None
    return listed.assign(split=split).astype({"split": "string"})


def attribute(periods: storage.Table, model: CauseModel, unlike_beyond: float) -> Attribution:
    from airside.holding.causes import attribution

    return attribution.attribute(periods, model, unlike_beyond)


def publish_tables(
    fuelled: Parts, references: storage.Table, attribution: Attribution, prices: Prices
) -> dict[str, storage.Table]:
    from airside.holding import tables

    periods = tables.period_rows(attribution.periods, prices)
    return {
        "holdings": tables.holding_rows(fuelled["holdings"].to_pandas(), attribution.periods),
        "arrivals": tables.arrival_rows(fuelled["arrivals"].to_pandas(), attribution.periods, prices),
        "periods": periods,
        "days": tables.day_rows(periods),
        "reference_times": references,
    }
