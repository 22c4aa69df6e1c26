"""Flights in, predictions out. The nodes tagged `apply` are those that need no training."""

from kedro.pipeline import Pipeline

from airside.pipelines.ingest.pipeline import INGEST
from airside.pipelines.ingest.pipeline import create_pipeline as ingest
from airside.pipelines.trajectory import nodes
from airside.pipelines.wiring import SEED, node

_SETTINGS = "params:trajectory"


def create_pipeline() -> Pipeline:
    applying = [
        node(nodes.list_flights, ["ingested", _SETTINGS], "flights"),
        node(nodes.predict, ["ingested", "flights", "model", _SETTINGS, INGEST, "run_context"], "predicted"),
        node(nodes.publish_predictions, ["predicted"], "predictions"),
        node(
            nodes.write_report, ["flight_files", "ingested", "flights", "predicted", "model", "run_context"], "report"
        ),
    ]
    training = [
        node(nodes.train_predictor, ["ingested", "flights", _SETTINGS, INGEST, SEED], ["predictor", "trained_on"]),
        node(nodes.run_paper, ["ingested", "flights", _SETTINGS, SEED], "paper_results"),
        node(nodes.bundle_model, ["predictor", "trained_on", "paper_results"], "model"),
    ]
    return Pipeline(
        ingest() + Pipeline(applying, tags="apply") + Pipeline(training),
        namespace="trajectory",
        inputs="run_context",
        parameters={"seed", "trajectory", "ingest"},
    )
