"""The predictor of paths, trained once. Trajectory and conflict each save it with their own model."""

from kedro.pipeline import Pipeline

from airside.pipelines import ingest
from airside.pipelines.ingest.pipeline import selecting
from airside.pipelines.predictor import nodes
from airside.pipelines.wiring import SEED, node, training


def create_pipeline() -> Pipeline:
    train = node(
        nodes.train_predictor,
        "predictor.model",
        ingested="predictor.ingested",
        horizons_s="params:trajectory.horizons_s",
        test_share="params:trajectory.test_share",
        settings="params:trajectory.predictor",
        seed=SEED,
    )
    return ingest.create_pipeline() + training("predictor", [selecting("predictor"), train])
