"""Flights and echo tops in, predictions out."""

from kedro.pipeline import Pipeline

from airside.pipelines import predictor
from airside.pipelines.ingest.pipeline import selecting, selecting_files
from airside.pipelines.trajectory import answer, landings, nodes, paper, storms, storms_paper
from airside.pipelines.wiring import SEED, applying, node, training

_INGESTED, _FLIGHTS, _FILES = "trajectory.ingested", "trajectory.flights", "trajectory.flight_files"
_MODEL, _PREDICTED = "trajectory.model", "trajectory.predicted"
_HORIZONS = "params:trajectory.horizons_s"
_WEATHER = {"echo_tops": "trajectory.sound_echo_top_files", "delay_s": "params:trajectory.weather.delay_s"}


def create_pipeline() -> Pipeline:
    to_apply = [
        selecting("trajectory"),
        selecting_files("trajectory"),
        node(
            nodes.split_flights,
            "trajectory.split_flights",
            ingested=_INGESTED,
            test_share="params:trajectory.test_share",
        ),
        node(
            nodes.predict,
            _PREDICTED,
            ingested=_INGESTED,
            flights=_FLIGHTS,
            model=_MODEL,
            horizons_s=_HORIZONS,
            every_s="params:trajectory.issue_every_s",
            cubes="params:trajectory.weather.cubes",
            runways="trajectory.runways",
            memo="memo",
            **_WEATHER,
        ),
        node(nodes.publish_predictions, "trajectory.predictions", predicted=_PREDICTED),
        node(nodes.publish_paths, "trajectory.paths", predicted=_PREDICTED),
    ]
    to_train = [
        node(
            nodes.train_simulated_predictors,
            "trajectory.unaided_model",
            shared="predictor.model",
            ingested=_INGESTED,
            flights="trajectory.split_flights",
            horizons_s=_HORIZONS,
            settings="params:trajectory.predictor",
            seed=SEED,
        ),
        node(nodes.bundle_model, _MODEL, unaided="trajectory.unaided_model", storms="trajectory.storm_correction"),
        node(nodes.score_held_out, "trajectory.scores", predicted=_PREDICTED, flights=_FLIGHTS),
        node(
            nodes.write_validation,
            "trajectory.validation",
            files=_FILES,
            ingested=_INGESTED,
            flights=_FLIGHTS,
            predicted=_PREDICTED,
            scores="trajectory.scores",
            model=_MODEL,
            landings="trajectory.landing_chapter",
            storms="trajectory.storm_chapter",
            dual_attention=f"{paper.NAMESPACE}.chapter",
            severe_weather=f"{storms_paper.NAMESPACE}.chapter",
        ),
    ]
    return Pipeline(
        [
            predictor.create_pipeline(),
            applying("trajectory", to_apply),
            training("trajectory", to_train),
            landings.create_pipeline(),
            answer.create_pipeline(),
            storms.create_pipeline(),
            paper.create_pipeline(),
            storms_paper.create_pipeline(),
        ]
    )
