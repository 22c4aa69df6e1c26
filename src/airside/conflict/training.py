"""Train the scorers, keep the one that wins on the validation flights, and score it on the test flights."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.conflict.features import NEAR, PATHS
from airside.conflict.model import ConflictModel
from airside.conflict.samples import TEST, TRAIN, VALIDATION, Encounters
from airside.conflict.scorers import Machine, Trees, matrix
from airside.conflict.scores import compare, reliability
from airside.conflict.settings import ConflictSettings
from airside.learning.calibration import platt_scaling

# With fewer, a model learns those few flights by heart.
FEWEST_FLIGHTS = {TRAIN: 30, VALIDATION: 6}
_FEWEST_CONFLICTS = 50


def train_detector(
    encounters: Encounters, trained_on: dict[str, int], settings: ConflictSettings, seed: int
) -> ConflictModel:
    """From `encounter_table`. With too few encounters the model is straight-line geometry, and says so."""
    untrained = ConflictModel(settings.zone, settings.look_ahead_s)
    pairs, features = encounters.pairs, encounters.features
    is_near, plan = pairs["steady"] < NEAR, settings.learning
    training, validation = (
        pairs[is_near & (pairs["split"] == split)].drop(columns=features.columns, errors="ignore").join(features)
        for split in (TRAIN, VALIDATION)
    )
    models = {"steady": untrained}
    if _is_enough(training, TRAIN) and _is_enough(validation, VALIDATION):
        far = pairs[~is_near & (pairs["split"] != TEST)]
        if far["conflict"].sum() >= _FEWEST_CONFLICTS:
            untrained = replace(untrained, far=platt_scaling(np.log(far["steady"]), far["conflict"], far["weight"]))
        scorers: dict[str, Trees | Machine] = {
            "trees": Trees.fit(training, validation, plan.trees, seed),
            "rvm": Machine.fit(training, plan.rvm_samples, seed),
        }
        for name, scorer in scorers.items():
            calibration = platt_scaling(
                scorer.log_odds(matrix(validation)), validation["conflict"], validation["weight"]
            )
            models[name] = replace(untrained, scorer=scorer, calibration=calibration)
    method, chosen_by = "steady", {}
    if len(models) > 1:
        ahead = validation[validation["entry_s"] > 0]
        ranked = compare(
            ahead,
            {name: probabilities(model, ahead, features, settings.threshold) for name, model in models.items()},
            0,
        )
        chosen_by = {name: ranked[name]["average_precision"] for name in models}
        method = max(chosen_by, key=chosen_by.__getitem__) if plan.method == "best" else plan.method
    tests = pairs[pairs["split"] == TEST].groupby("dataset", observed=True)
    scores = {
        str(name): _test(its, features, models, method, settings.threshold)
        for name, its in tests
        if its["conflict"][its["entry_s"] > 0].sum() >= _FEWEST_CONFLICTS
    }
    return replace(
        models[method], facts={"method": method, "validation": chosen_by, "trained_on": trained_on, "tests": scores}
    )


def probabilities(
    model: ConflictModel, pairs: pd.DataFrame, near: pd.DataFrame, threshold: float, with_paths: bool = True
) -> Floats:
    is_near = (pairs["steady"] < NEAR).to_numpy()
    probability, features = (
        model.far_probability(pairs["steady"].to_numpy(), threshold),
        matrix(near.loc[pairs.index[is_near]]),
    )
    if not with_paths:
        features[:, -len(PATHS) :] = np.nan
    probability[is_near] = model.near_probability(features, threshold)
    return probability


def _is_enough(pairs: pd.DataFrame, split: str) -> bool:
    flights = np.unique(pairs.loc[pairs["conflict"], ["flight_a", "flight_b"]])
    return (
        len(flights) >= FEWEST_FLIGHTS[split]
        and min(pairs["conflict"].sum(), (~pairs["conflict"]).sum()) >= _FEWEST_CONFLICTS
    )


def _test(
    pairs: pd.DataFrame, near: pd.DataFrame, models: dict[str, ConflictModel], method: str, threshold: float
) -> dict[str, Any]:
    """A pair that has lost separation already leaves nothing to predict, so the main scores are without those."""
    chances = {name: probabilities(model, pairs, near, threshold) for name, model in models.items()}
    if method != "steady":
        chances["no_paths"] = probabilities(models[method], pairs, near, threshold, with_paths=False)
    is_ahead = (pairs["entry_s"] > 0).to_numpy()
    ahead, ours = (
        pairs.loc[is_ahead, ["conflict", "weight", "straight", "flight_a", "flight_b"]],
        chances[method][is_ahead],
    )
    conflict = ahead["conflict"].to_numpy()
    return {
        "flights": len(np.unique(ahead[["flight_a", "flight_b"]])),
        "pairs": len(ahead),
        "conflict_rate": float(conflict.mean()),
        "mean_probability": float(ours.mean()),
        "methods": compare(ahead, {name: each[is_ahead] for name, each in chances.items()}),
        "with_those_lost": {
            name: {"average_precision": each["average_precision"]}
            for name, each in compare(pairs, {method: chances[method]}, 0).items()
        },
        "at_threshold": {
            name: {
                "recall": float(alerts[conflict].mean()),
                "precision": float(conflict[alerts].sum() / max(alerts.sum(), 1)),
            }
            for name, alerts in (("straight", ahead["straight"].to_numpy() < 1), (method, ours >= threshold))
        },
        "reliability": reliability(ahead, ours),
    }
