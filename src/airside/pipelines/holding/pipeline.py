"""Tracks, METARs and regulations in; holdings and their fuel by cause out. Only `train_causes` is not for `apply`."""

from kedro.pipeline import Pipeline

from airside.pipelines.holding import nodes
from airside.pipelines.ingest.pipeline import INGEST
from airside.pipelines.ingest.pipeline import create_pipeline as ingest
from airside.pipelines.wiring import SEED, node

_SETTINGS = "params:holding"


def create_pipeline() -> Pipeline:
    files = ["flight_files", "aircraft_files", "metar_files", "regulation_files", "table_files"]
    applying = [
        node(nodes.check_inputs, [*files, "params:airport", INGEST], ["inputs", "airports"]),
        node(nodes.measure_flights, ["ingested", "inputs", "airports", _SETTINGS], "measured"),
        node(nodes.survey_flights, ["measured", "airports", _SETTINGS], "survey"),
        node(nodes.list_periods, ["survey", "inputs", _SETTINGS, INGEST, "run_context"], "labelled_periods"),
        node(nodes.attribute, ["labelled_periods", "model", _SETTINGS], "attribution"),
        node(nodes.publish_tables, ["survey", "attribution"], ["holdings", "arrivals", "periods"]),
        node(
            nodes.write_report,
            ["inputs", "ingested", "survey", "attribution", "model", _SETTINGS, "run_context"],
            "report",
        ),
    ]
    training = [node(nodes.train_causes, ["labelled_periods", _SETTINGS, SEED], "model")]
    return Pipeline(
        ingest() + Pipeline(applying, tags="apply") + Pipeline(training),
        namespace="holding",
        inputs="run_context",
        parameters={"seed", "holding", "ingest", "airport"},
    )
