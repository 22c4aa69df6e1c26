"""A predictor as the arrays and facts that a saved model holds."""

from dataclasses import fields
from typing import Any

import numpy as np

from airside.prediction.ensemble.features import MIRRORS
from airside.prediction.ensemble.network import SCORES, Weights, initial_weights
from airside.prediction.motion import HORIZONTAL, VERTICAL
from airside.prediction.predictor import Calibration, TrajectoryPredictor
from airside.prediction.settings import PredictorSettings
from airside.prediction.similar.library import Library
from airside.prediction.similar.neighbours import Neighbour

Arrays = dict[str, np.ndarray]
_NEVER = -30.0  # as log odds


def store_predictor(predictor: TrajectoryPredictor, prefix: str, into: dict[str, Arrays]) -> dict[str, Any]:
    """Add its arrays by file name, and return its other facts."""
    into[f"{prefix}library.npz"] = _arrays_of(predictor.library)
    into[f"{prefix}calibration.npz"] = _arrays_of(predictor.calibration)
    into |= {f"{prefix}network_{number}.npz": weights for number, weights in enumerate(predictor.members)}
    if folds := predictor.folds:
        into[f"{prefix}folds.npz"] = {"flight_id": np.array(list(folds), str), "network": np.array([*folds.values()])}
    return {
        "horizons_s": predictor.horizons_s.tolist(),
        "networks": len(predictor.members),
        "similar_flights": predictor.similar_flights,
        "longest_step_s": predictor.longest_step_s,
        "recent_points": predictor.recent_points,
        "needs_similar": predictor.needs_similar,
        "has_forks": predictor.has_forks,
        "follows_leaders": predictor.follows_leaders,
    }


def restore_predictor(facts: dict[str, Any], prefix: str, arrays: dict[str, Arrays]) -> TrajectoryPredictor:
    folds = arrays.get(f"{prefix}folds.npz")
    members = [arrays[f"{prefix}network_{number}.npz"] for number in range(facts["networks"])]
    library, calibration = arrays[f"{prefix}library.npz"], arrays[f"{prefix}calibration.npz"]
    is_current = "plan" in library
    if not is_current:
        # From before forks and intent. It gives one path, and its radius in both directions.
        library = library | {"plan": np.zeros((len(library["flight"]), 2), np.int64)}
        knots = calibration["knots"][:, [HORIZONTAL, VERTICAL, HORIZONTAL, HORIZONTAL]]
        calibration = calibration | {"knots": knots, "fork_power": np.array(1.0)}
    return TrajectoryPredictor(
        horizons_s=np.array(facts["horizons_s"]),
        members=[_with_idle_additions(weights, len(facts["horizons_s"])) for weights in members],
        library=Library(**library),
        similar_flights=facts["similar_flights"],
        longest_step_s=facts["longest_step_s"],
        calibration=Calibration(**calibration),
        folds=dict(zip(folds["flight_id"].tolist(), folds["network"].tolist(), strict=True)) if folds else {},
        recent_points=facts.get("recent_points", PredictorSettings().recent_points),
        needs_similar=facts.get("needs_similar", True),
        has_forks=facts.get("has_forks", is_current),
        follows_leaders=facts.get("follows_leaders", False),
    )


def _with_idle_additions(earlier: Weights, horizons: int) -> Weights:
    """A network of any format in today's shape. The layers and the inputs that it lacks change none of its answers."""
    shapes = initial_weights(len(MIRRORS.own), horizons, np.random.default_rng(0))
    weights = {name: np.zeros_like(values) for name, values in shapes.items()} | earlier
    weights["own"] = np.pad(earlier["own"], ((0, len(MIRRORS.own) - len(earlier["own"])), (0, 0)))
    missing = len(shapes["flight"]) - len(earlier["flight"])
    weights["flight"] = np.insert(earlier["flight"], [len(Neighbour) - missing] * missing, 0, axis=0)
    for name, idle in (("attention", 0.0), ("attention_bias", _NEVER)):
        *inputs, _ = earlier[name].shape
        scores, its = (
            np.full((*inputs, horizons, SCORES), idle, np.float32),
            earlier[name].reshape(*inputs, horizons, -1),
        )
        scores[..., : its.shape[-1]] = its
        weights[name] = scores.reshape(*inputs, -1)
    if "levelling" not in earlier:
        weights["levelling_bias"] += _NEVER
    return weights


def _arrays_of(record: Any) -> Arrays:
    return {each.name: getattr(record, each.name) for each in fields(record)}
