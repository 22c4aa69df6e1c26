"""The report that gives the answer, its cases, and the paths as GeoJSON."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from kedro.pipeline import Pipeline

from airside.pipelines.trajectory import landings
from airside.pipelines.trajectory.storms import ECHO_TOPS, open_echo_tops
from airside.pipelines.wiring import applying, lead_figure, node
from airside.readers.sources import InputFiles

if TYPE_CHECKING:
    from airside.prediction.landings.model import LandingModel
    from airside.prediction.model import TrajectoryModel
    from airside.reporting.page import Report
    from airside.reporting.viewer import Cases
    from airside.storage.record import RunContext
    from airside.storage.tables import ChunkedTable, Table

    Tables = dict[str, ChunkedTable]


def create_pipeline() -> Pipeline:
    predicted = {"flights": "trajectory.flights", "predicted": "trajectory.predicted"}
    on_maps = {"ingested": "trajectory.ingested", "runways": "trajectory.runways"}
    cases = {"predictions": "trajectory.prediction_cases", "arrivals": "trajectory.arrival_cases"}
    drawn = {"geojson_flights": "params:trajectory.geojson_flights"}
    nodes = [
        node(list_prediction_cases, cases["predictions"], **on_maps, **predicted),
        node(list_arrival_cases, cases["arrivals"], flights="trajectory.flights", landed=landings.PARTS, **on_maps),
        node(draw_path_lines, "trajectory.paths_geojson", **predicted, **drawn),
        node(
            write_report,
            "trajectory.report",
            files="trajectory.flight_files",
            model="trajectory.model",
            landing_model=landings.MODEL,
            landed=landings.PARTS,
            context="run_context",
            **on_maps,
            **predicted,
            **cases,
            **drawn,
            **ECHO_TOPS,
        ),
        lead_figure("trajectory"),
    ]
    return applying("trajectory", nodes)


def list_prediction_cases(ingested: Tables, flights: Table, predicted: Tables, runways: Table) -> Cases:
    from airside.prediction.report.prediction_cases import prediction_cases

    return prediction_cases(ingested["points"], flights, predicted, runways)


def list_arrival_cases(ingested: Tables, flights: Table, landed: Tables, runways: Table) -> Cases:
    from airside.prediction.report.arrivals import arrival_cases

    return arrival_cases(ingested["points"], flights, landed["details"], runways)


def draw_path_lines(flights: Table, predicted: Tables, geojson_flights: int) -> ChunkedTable:
    from airside.prediction.report.path_lines import flights_to_draw, path_lines

    return predicted["paths"].map(partial(path_lines, flights=flights_to_draw(flights, geojson_flights)))


def write_report(
    files: InputFiles,
    ingested: Tables,
    runways: Table,
    flights: Table,
    predicted: Tables,
    landed: Tables,
    predictions: Cases,
    arrivals: Cases,
    model: TrajectoryModel,
    landing_model: LandingModel | None,
    echo_tops: InputFiles,
    delay_s: float,
    geojson_flights: int,
    context: RunContext,
) -> Report:
    """Draw the figures and write the report."""
    from airside.flights.report import flights_record
    from airside.prediction.report.answer import answer_report

    tops = open_echo_tops(echo_tops, delay_s)
    if tops is None:
        record = flights_record(context, {"flights": files}, ingested)
    else:
        record = flights_record(context, {"flights": files, "echo_tops": echo_tops}, ingested, tops.notes)
    return answer_report(
        files=files,
        ingested=ingested,
        runways=runways,
        flights=flights,
        predicted=predicted,
        landings=landed["details"],
        prediction_cases=predictions,
        arrival_cases=arrivals,
        model=model,
        landing_model=landing_model,
        record=record,
        tops=tops,
        geojson_flights=geojson_flights,
    )
