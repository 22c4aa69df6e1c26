"""Flights in, alerts and events out."""

from kedro.pipeline import Node, Pipeline

from airside.pipelines import predictor
from airside.pipelines.conflict import answer, nodes, paper, register
from airside.pipelines.ingest.pipeline import selecting, selecting_files
from airside.pipelines.wiring import SEED, applying, node, training

_MINIMA = "conflict.minima"
_LOOK_AHEAD = "params:conflict.look_ahead_s"
_EVERY = "params:conflict.every_s"
_ENVELOPE = "params:conflict.envelope"
_THRESHOLD = "params:conflict.threshold"


def create_pipeline() -> Pipeline:
    return (
        predictor.create_pipeline()
        + applying("conflict", _to_apply())
        + training("conflict", _to_train())
        + paper.create_pipeline()
    )


def _to_apply() -> list[Node]:
    return [
        selecting("conflict"),
        selecting_files("conflict"),
        *register.register_nodes(),
        node(
            nodes.split_flights,
            "conflict.flights",
            ingested="conflict.ingested",
            test_share="params:conflict.learning.test_share",
            predictor_test_share="params:trajectory.test_share",
        ),
        node(
            nodes.replay,
            "conflict.replayed",
            ingested="conflict.ingested",
            model="conflict.model",
            paths="conflict.path_model",
            minima=_MINIMA,
            look_ahead_s=_LOOK_AHEAD,
            every_s=_EVERY,
            envelope=_ENVELOPE,
            threshold=_THRESHOLD,
            memo="memo",
        ),
        node(
            nodes.publish_tables,
            ["conflict.alerts", "conflict.events"],
            replayed="conflict.replayed",
            flights="conflict.flights",
            context="run_context",
        ),
        *answer.answer_nodes(),
    ]


def _to_train() -> list[Node]:
    return [
        node(
            nodes.copy_predictor, "conflict.path_model", shared="predictor.model", use_paths="params:conflict.paths.use"
        ),
        node(
            nodes.sample_states,
            "conflict.sampled_states",
            ingested="conflict.ingested",
            flights="conflict.flights",
            most_states="params:conflict.learning.states",
            every_s=_EVERY,
        ),
        node(
            nodes.describe_states,
            "conflict.states",
            ingested="conflict.ingested",
            sample="conflict.sampled_states",
            encounters="conflict.encounters",
            paths="conflict.path_model",
            every_s=_EVERY,
        ),
        node(
            nodes.plan_shifting,
            "conflict.shifting",
            look_ahead_s=_LOOK_AHEAD,
            every_s=_EVERY,
            envelope=_ENVELOPE,
            training_pairs="params:conflict.learning.pairs",
            test_pairs="params:conflict.learning.test_pairs",
        ),
        node(
            nodes.shift_flights,
            "conflict.encounters",
            sample="conflict.sampled_states",
            shifting="conflict.shifting",
            seed=SEED,
        ),
        node(
            nodes.describe_encounters,
            "conflict.features",
            encounters="conflict.encounters",
            sample="conflict.sampled_states",
            states="conflict.states",
            look_ahead_s=_LOOK_AHEAD,
        ),
        node(
            nodes.train_detector,
            "conflict.model",
            encounters="conflict.encounters",
            features="conflict.features",
            sample="conflict.sampled_states",
            paths="conflict.path_model",
            look_ahead_s=_LOOK_AHEAD,
            method="params:conflict.learning.method",
            trees="params:conflict.learning.trees",
            rvm_samples="params:conflict.learning.rvm_samples",
            false_alert_share="params:conflict.learning.false_alert_share",
            seed=SEED,
        ),
        node(
            nodes.judge_test_flights,
            "conflict.test_chances",
            sample="conflict.sampled_states",
            states="conflict.states",
            model="conflict.model",
            paths="conflict.path_model",
            minima=_MINIMA,
            shifting="conflict.shifting",
            seed=SEED,
        ),
        node(
            nodes.score_detector,
            "conflict.scores",
            held_out="conflict.test_chances",
            model="conflict.model",
            minima=_MINIMA,
            threshold=_THRESHOLD,
            every_s=_EVERY,
        ),
        node(
            nodes.write_validation,
            "conflict.validation",
            model="conflict.model",
            scores="conflict.scores",
            replayed="conflict.replayed",
            events="conflict.events",
            flights="conflict.flights",
            paper="conflict.paper.chapter",
        ),
    ]
