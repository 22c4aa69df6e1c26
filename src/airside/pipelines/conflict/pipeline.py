"""Flights in, alerts and events out. The nodes tagged `apply` are those that need no training."""

from kedro.pipeline import Node, Pipeline

from airside.pipelines.augmentation.pipeline import create_pipeline as augmentation
from airside.pipelines.conflict import nodes
from airside.pipelines.ingest.pipeline import INGEST
from airside.pipelines.ingest.pipeline import create_pipeline as ingest
from airside.pipelines.wiring import SEED, node

_SETTINGS = "params:conflict"


def create_pipeline() -> Pipeline:
    applying = [
        node(nodes.list_flights, ["flight_files", "ingested", _SETTINGS], "flights"),
        node(nodes.describe_states, ["ingested", "path_model", _SETTINGS, INGEST], "states"),
        node(nodes.replay, ["states", "model", "path_model", _SETTINGS], "replayed"),
        node(nodes.publish_tables, ["replayed", "flights", "run_context"], ["alerts", "events"]),
        node(
            nodes.write_report,
            ["flight_files", "ingested", "flights", "replayed", "events", "model", _SETTINGS, "run_context"],
            "report",
        ),
    ]
    training: list[Node | Pipeline] = [
        node(nodes.train_paths, ["ingested", "flights", _SETTINGS, INGEST, SEED], "path_model"),
        node(nodes.shift_flights, ["states", "flights", _SETTINGS, SEED], ["encounters", "paper_pairs", "trained_on"]),
        node(nodes.choose_paper_rows, ["paper_pairs", _SETTINGS], ["paper_rows", "label"]),
        augmentation("augmentation", "paper_rows", "label", "conflict.augmentation", "augmented", "augmentation_facts"),
        node(nodes.run_paper, ["paper_pairs", "augmented", "augmentation_facts", _SETTINGS, SEED], "paper_results"),
        node(
            nodes.train_detector, ["encounters", "trained_on", "paper_results", "path_model", _SETTINGS, SEED], "model"
        ),
    ]
    return Pipeline(
        ingest() + Pipeline(applying, tags="apply") + Pipeline(training),
        namespace="conflict",
        inputs="run_context",
        parameters={"seed", "conflict", "conflict.augmentation", "ingest"},
    )
