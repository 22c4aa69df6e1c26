"""Flights and echo tops in, predictions out. The nodes tagged `apply` are those that need no training."""

from kedro.pipeline import Pipeline

from airside.pipelines.ingest.nodes import ingest_flights
from airside.pipelines.ingest.pipeline import INGEST
from airside.pipelines.trajectory import nodes
from airside.pipelines.wiring import SEED, node

_SETTINGS = "params:trajectory"
_READING = "reading_settings"
_TOPS = "sound_echo_top_files"


def create_pipeline() -> Pipeline:
    flown = ["ingested", "flights"]
    applying = [
        node(nodes.suit_cleaning, ["flight_files", INGEST], _READING),
        node(nodes.check_echo_tops, ["echo_top_files"], _TOPS),
        node(ingest_flights, ["flight_files", _READING], "ingested"),
        node(nodes.list_flights, ["ingested", _SETTINGS, "flight_files"], "listed"),
        node(nodes.survey_weather, ["ingested", "listed", _TOPS, _SETTINGS, _READING], "flights"),
        node(nodes.predict, [*flown, "model", _SETTINGS, _READING, "run_context", _TOPS], "predicted"),
        node(nodes.publish_predictions, ["predicted"], "predictions"),
        node(
            nodes.write_report,
            ["flight_files", *flown, "predicted", "model", "run_context", _TOPS, _SETTINGS],
            "report",
        ),
    ]
    training = [
        node(nodes.train_predictor, [*flown, _SETTINGS, _READING, SEED], ["predictor", "trained_on"]),
        node(nodes.train_apart, [*flown, _SETTINGS, _READING, SEED], "apart"),
        node(nodes.train_for_storms, [*flown, _TOPS, "predictor", "apart", _SETTINGS, _READING, SEED], "storms"),
        node(nodes.run_paper, [*flown, _SETTINGS, SEED], "paper_results"),
        node(nodes.train_storm_paper, [*flown, _TOPS, _SETTINGS, _READING, SEED], "storm_paper"),
        node(
            nodes.bundle_model, ["predictor", "trained_on", "paper_results", "apart", "storms", "storm_paper"], "model"
        ),
    ]
    return Pipeline(
        Pipeline(applying, tags="apply") + Pipeline(training),
        namespace="trajectory",
        inputs="run_context",
        parameters={"seed", "trajectory", "ingest"},
    )
