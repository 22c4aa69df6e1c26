"""Nodes that train the conflict detector, score it, and replay the traffic."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from airside import conflict, prediction, storage
from airside.conflict.settings import Envelope

if TYPE_CHECKING:
    from airside.conflict.minima import Minima
    from airside.conflict.training.shifting import Shifting
    from airside.reporting.page import Chapter, Report
    from airside.storage.record import RunContext

Parts = dict[str, "storage.ChunkedTable"]


def split_flights(ingested: Parts, test_share: float, predictor_test_share: float) -> storage.Table:
    from airside.conflict.training import flights

    return flights.split_flights(ingested["flights"].to_pandas(), test_share, predictor_test_share)


def sample_states(ingested: Parts, flights: storage.Table, most_states: int, every_s: int) -> storage.Table:
    from airside.conflict.training import flights as training_flights

    return training_flights.sample_states(ingested["points"], flights, most_states, every_s)


def plan_shifting(
    look_ahead_s: int, every_s: int, envelope: Envelope, training_pairs: int, test_pairs: int
) -> Shifting:
    from airside.conflict.training.shifting import Shifting

    return Shifting(
        look_ahead_s=look_ahead_s,
        every_s=every_s,
        envelope=envelope,
        training_pairs=training_pairs,
        test_pairs=test_pairs,
    )


def shift_flights(sample: storage.Table, shifting: Shifting, seed: int) -> storage.Table:
    """Shift the flights in time, and label their encounters by what they flew."""
    from airside.conflict.training.encounters import learning_encounters

    return learning_encounters(sample, shifting, seed)


def copy_predictor(shared: prediction.TrajectoryModel, use_paths: bool) -> prediction.PathModel:
    return prediction.PathModel(shared.predictor if use_paths else None)


def describe_states(
    *, ingested: Parts, sample: storage.Table, encounters: storage.Table, paths: prediction.PathModel, every_s: int
) -> Parts:
    """Predict the paths of the aircraft that meet, and of the test flights."""
    from airside.conflict.training.flights import needing_paths, predict_paths

    wanted, max_gap_s = needing_paths(sample, encounters), ingested["flights"].to_pandas()["max_gap_s"].max()
    predicted = predict_paths(ingested["points"], wanted, every_s, max_gap_s, paths)
    return storage.spooled({"states": each} for each in predicted)


def describe_encounters(
    encounters: storage.Table, sample: storage.Table, states: Parts, look_ahead_s: int
) -> storage.Table:
    from airside.conflict.training import encounters as labelled
    from airside.conflict.training.flights import with_paths

    return labelled.describe_encounters(encounters, with_paths(sample, states["states"]), look_ahead_s)


def train_detector(
    *,
    encounters: storage.Table,
    features: storage.Table,
    sample: storage.Table,
    paths: prediction.PathModel,
    look_ahead_s: int,
    method: str,
    trees: int,
    rvm_samples: int,
    false_alert_share: float,
    seed: int,
) -> conflict.ConflictModel:
    """Train and calibrate the detector, and choose its thresholds."""
    from airside.conflict.training.fitting import Trainer
    from airside.conflict.training.flights import learnt_from

    trainer = Trainer(look_ahead_s=look_ahead_s, trees=trees, rvm_samples=rvm_samples, seed=seed)
    model = trainer.train(encounters, features, method, false_alert_share)
    facts = model.facts | {
        "trained_on": learnt_from(sample),
        "with_paths": bool(paths.horizons_s),
        "paths_fingerprint": paths.fingerprint,
    }
    return replace(model, facts=facts)


def judge_test_flights(
    *,
    sample: storage.Table,
    states: Parts,
    model: conflict.ConflictModel,
    paths: prediction.PathModel,
    minima: Minima,
    shifting: Shifting,
    seed: int,
) -> storage.Table:
    """Judge the test flights, shifted in time, by the minima in use."""
    from airside.conflict.training.flights import with_paths
    from airside.conflict.training.held_out import held_out_chances

    return held_out_chances(model, with_paths(sample, states["states"]), paths.learnt_from, minima, shifting, seed)


def score_detector(
    held_out: storage.Table, model: conflict.ConflictModel, minima: Minima, threshold: float | None, every_s: int
) -> dict[str, Any]:
    """Score the detector on the test flights."""
    from airside.conflict.training import evaluation

    tests = evaluation.score_detector(held_out, model, threshold, every_s)
    scores = {"threshold": threshold, "tested_minima": minima.assumed(), "tests": tests}
    return json.loads(to_json(scores, inf_nan_mode="null"))


def replay(
    *,
    ingested: Parts,
    model: conflict.ConflictModel,
    paths: prediction.PathModel,
    minima: Minima,
    look_ahead_s: int,
    every_s: int,
    envelope: Envelope,
    threshold: float | None,
    memo: storage.Memo,
) -> Parts:
    """Replay the traffic as it was flown."""
    from airside.conflict.alerts.replay import Replay

    model.check(minima.zone, look_ahead_s)
    model.check_paths(paths)
    replaying = Replay(
        model=model,
        paths=paths,
        minima=minima,
        envelope=envelope,
        threshold=threshold,
        every_s=every_s,
        max_gap_s=ingested["flights"].to_pandas()["max_gap_s"].max(),
    )
    return replaying.of(ingested["points"], memo)


def publish_tables(
    replayed: Parts, flights: storage.Table, context: RunContext
) -> tuple[storage.ChunkedTable, storage.Table]:
    from airside.conflict.alerts.finding import alerts_table, events_table

    flights = flights if context.trains else flights.drop(columns="split")
    return alerts_table(replayed, flights), events_table(replayed, flights)


def write_validation(
    *,
    model: conflict.ConflictModel,
    scores: dict[str, Any],
    replayed: Parts,
    events: storage.Table,
    flights: storage.Table,
    paper: Chapter | None,
) -> Report:
    from airside.conflict.report.rates import rates_by_dataset
    from airside.conflict.report.validation import compose_validation

    return compose_validation(
        model, scores, rates_by_dataset(events, replayed), paper, bool(flights["simulated"].any())
    )
