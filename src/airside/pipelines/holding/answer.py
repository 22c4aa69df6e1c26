"""Nodes that show the published tables: as GeoJSON, as cases that open, and as the report."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from airside import storage
from airside.holding.settings import HoldingSettings
from airside.readers.sources import InputFiles

if TYPE_CHECKING:
    from airside.holding.causes.attribution import Attribution
    from airside.holding.causes.model import CauseModel
    from airside.reporting.page import Report
    from airside.reporting.viewer import Cases
    from airside.storage.record import RunContext

    Parts = dict[str, storage.ChunkedTable]


def outline_holdings(holdings: storage.Table, measured: Parts) -> storage.ChunkedTable:
    from airside.holding.tables import holding_lines

    return measured["paths"].map(partial(holding_lines, holdings))


def list_flight_cases(
    arrivals: storage.Table,
    holdings: storage.Table,
    periods: storage.Table,
    points: storage.ChunkedTable,
    flights: storage.Table,
    runways: storage.Table,
    radius_nm: float,
) -> Cases:
    from airside.flights.selection import points_of_few
    from airside.holding.report.flights import POINT_COLUMNS, flight_cases

    points_of = partial(points_of_few, points, flights, columns=POINT_COLUMNS)
    return flight_cases(arrivals, holdings, periods, points_of, runways, radius_nm)


def write_report(
    inputs: dict[str, InputFiles],
    airports: list[str],
    ingested: Parts,
    measured: Parts,
    fuelled: Parts,
    references: storage.Table,
    cases: Cases,
    runways: storage.Table,
    attribution: Attribution,
    model: CauseModel,
    scores: storage.Table | None,
    settings: HoldingSettings,
    context: RunContext,
) -> Report:
    """Draw the figures and write the report."""
    from airside.flights.report import flights_record
    from airside.holding.efficiency.survey import Survey
    from airside.holding.report.compose import compose_report

    survey = Survey.of(measured, fuelled["holdings"].to_pandas(), fuelled["arrivals"].to_pandas(), references)
    record = flights_record(context, inputs, ingested)
    return compose_report(
        inputs, airports, ingested, survey, cases, runways, attribution, model, scores, settings, record
    )
