"""The report that gives the answer, its cases, and the paths as GeoJSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kedro.pipeline import Pipeline

from airside.pipelines.trajectory import landings
from airside.pipelines.trajectory.storms import ECHO_TOPS, open_echo_tops
from airside.pipelines.wiring import applying, lead_figure, node
from airside.readers.sources import InputFiles

if TYPE_CHECKING:
    from airside.prediction.landings.model import LandingModel
    from airside.prediction.model import TrajectoryModel
    from airside.prediction.report.digest import Digest
    from airside.reporting.page import Report
    from airside.reporting.viewer import Cases
    from airside.storage.memo import Memo
    from airside.storage.record import RunContext
    from airside.storage.tables import ChunkedTable, Table

    Tables = dict[str, ChunkedTable]


def create_pipeline() -> Pipeline:
    digested = {"digest": "trajectory.digest", "flights": "trajectory.flights"}
    results = {"ingested": "trajectory.ingested", "predicted": "trajectory.predicted", "memo": "memo"}
    cases = {"predictions": "trajectory.prediction_cases", "arrivals": "trajectory.arrival_cases"}
    runways, drawn = "trajectory.runways", {"geojson_flights": "params:trajectory.geojson_flights"}
    nodes = [
        node(sum_up_results, digested["digest"], flights=digested["flights"], landed=landings.PARTS, **results),
        node(list_prediction_cases, cases["predictions"], runways=runways, **digested),
        node(list_arrival_cases, cases["arrivals"], digest=digested["digest"], runways=runways),
        node(
            draw_path_lines,
            "trajectory.paths_geojson",
            flights=digested["flights"],
            predicted=results["predicted"],
            **drawn,
        ),
        node(
            write_report,
            "trajectory.report",
            files="trajectory.flight_files",
            model="trajectory.model",
            landing_model=landings.MODEL,
            runways=runways,
            context="run_context",
            **digested,
            **results,
            **cases,
            **drawn,
            **ECHO_TOPS,
        ),
        lead_figure("trajectory"),
    ]
    return applying("trajectory", nodes)


def sum_up_results(ingested: Tables, flights: Table, predicted: Tables, landed: Tables, memo: Memo) -> Digest:
    from airside.prediction.report.digest import digest_of

    return digest_of({"points": ingested["points"], "details": landed["details"], **predicted}, flights, memo)


def list_prediction_cases(digest: Digest, flights: Table, runways: Table) -> Cases:
    from airside.prediction.report.prediction_cases import prediction_cases

    return prediction_cases(digest, flights, runways)


def list_arrival_cases(digest: Digest, runways: Table) -> Cases:
    from airside.prediction.report.arrivals import arrival_cases

    return arrival_cases(digest, runways)


def draw_path_lines(flights: Table, predicted: Tables, geojson_flights: int) -> ChunkedTable:
    from airside.prediction.report.path_lines import path_lines

    return path_lines(predicted["paths"], flights, geojson_flights)


def write_report(
    files: InputFiles,
    ingested: Tables,
    runways: Table,
    flights: Table,
    predicted: Tables,
    digest: Digest,
    predictions: Cases,
    arrivals: Cases,
    model: TrajectoryModel,
    landing_model: LandingModel | None,
    echo_tops: InputFiles,
    delay_s: float,
    geojson_flights: int,
    context: RunContext,
    memo: Memo,
) -> Report:
    """Draw the figures and write the report."""
    from airside.flights.report import flights_record
    from airside.prediction.report.answer import answer_report

    tops = open_echo_tops(echo_tops, delay_s)
    if tops is None:
        record = flights_record(context, {"flights": files}, ingested)
    else:
        record = flights_record(context, {"flights": files, "echo_tops": echo_tops}, ingested, tops.notes)
    with memo.step("trajectory.pictures", runways) as pictures:
        return answer_report(
            files=files,
            ingested=ingested,
            runways=runways,
            flights=flights,
            errors=predicted["errors"],
            digest=digest,
            prediction_cases=predictions,
            arrival_cases=arrivals,
            model=model,
            landing_model=landing_model,
            record=record,
            tops=tops,
            geojson_flights=geojson_flights,
            pictures=pictures,
        )
