"""A predictor as the arrays and facts that a saved model holds."""

from dataclasses import fields
from typing import Any

import numpy as np

from airside.prediction.predictor import Calibration, TrajectoryPredictor
from airside.prediction.similar.library import Library

Arrays = dict[str, np.ndarray]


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
    }


def restore_predictor(facts: dict[str, Any], prefix: str, arrays: dict[str, Arrays]) -> TrajectoryPredictor:
    folds = arrays.get(f"{prefix}folds.npz")
    return TrajectoryPredictor(
        horizons_s=np.array(facts["horizons_s"]),
        members=[arrays[f"{prefix}network_{number}.npz"] for number in range(facts["networks"])],
        library=Library(**arrays[f"{prefix}library.npz"]),
        similar_flights=facts["similar_flights"],
        longest_step_s=facts["longest_step_s"],
        calibration=Calibration(**arrays[f"{prefix}calibration.npz"]),
        folds=dict(zip(folds["flight_id"].tolist(), folds["network"].tolist(), strict=True)) if folds else {},
    )


def _arrays_of(record: Any) -> Arrays:
    return {each.name: getattr(record, each.name) for each in fields(record)}
