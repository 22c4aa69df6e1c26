"""Train the scorers, and keep the one that wins on the validation flights. Nothing here knows the minima in use."""

from dataclasses import replace

import numpy as np
import pandas as pd

from airside.conflict.features.table import NEAR, PATH_FEATURES, SELECTED_FEATURES
from airside.conflict.model import GEOMETRY, ConflictModel
from airside.conflict.scorers import SCORERS, Machine, Trees
from airside.conflict.training.encounters import FEWEST_CONFLICTS, can_learn
from airside.conflict.training.ranking import Ranking, average_precision
from airside.conflict.training.thresholds import choose_thresholds
from airside.learning.calibration import platt_scaling
from airside.learning.splits import TRAIN, VALIDATION

# So that the model also serves where there is no predicted path, or no selected altitude.
_WITHHELD = 0.15
_FLIGHTS = ["flight_a", "flight_b"]


def train_candidates(
    untrained: ConflictModel,
    encounters: pd.DataFrame,
    features: pd.DataFrame,
    *,
    trees: int,
    rvm_samples: int,
    seed: int,
) -> dict[str, ConflictModel]:
    """A calibrated model of each method, by its name. With too few encounters there is only geometry."""
    candidates = {GEOMETRY: untrained}
    if not can_learn(encounters):
        return candidates
    far = encounters[encounters["steady"] >= NEAR]
    if far["conflict"].sum() >= FEWEST_CONFLICTS:
        untrained = replace(untrained, far=platt_scaling(np.log(far["steady"]), far["conflict"], far["weight"]))
    training, validation = (_labelled(encounters, features, split) for split in (TRAIN, VALIDATION))
    return candidates | {
        name: _fitted(untrained, name, training, validation, trees, rvm_samples, seed) for name in SCORERS
    }


def _fitted(
    model: ConflictModel,
    method: str,
    training: pd.DataFrame,
    validation: pd.DataFrame,
    trees: int,
    rvm_samples: int,
    seed: int,
) -> ConflictModel:
    rng, training = np.random.default_rng(seed), training.copy()
    for names in (PATH_FEATURES, SELECTED_FEATURES):
        training.loc[rng.random(len(training)) < _WITHHELD, names] = np.nan
    is_trees = SCORERS[method] is Trees
    scorer = Trees.fit(training, validation, trees, seed) if is_trees else Machine.fit(training, rvm_samples, seed)
    calibration = platt_scaling(scorer.log_odds(validation), validation["conflict"], validation["weight"])
    return replace(model, scorer=scorer, calibration=calibration)


def choose_model(
    candidates: dict[str, ConflictModel],
    encounters: pd.DataFrame,
    features: pd.DataFrame,
    method: str,
) -> ConflictModel:
    """The named method or, for `best`, that of highest average precision on the validation flights."""
    chosen, precisions = GEOMETRY, {}
    if len(candidates) > 1:
        pairs = _labelled(encounters, features, VALIDATION).query("entry_s > 0")
        for name, model in candidates.items():
            ranking = Ranking(model.near_chance(pairs), pairs["conflict"].to_numpy())
            precisions[name] = average_precision(*ranking.counts(pairs["weight"].to_numpy(float)))
        chosen = max(precisions, key=precisions.__getitem__) if method == "best" else method
    return replace(candidates[chosen], facts={"method": chosen, "validation": precisions})


def with_thresholds(
    model: ConflictModel,
    encounters: pd.DataFrame,
    features: pd.DataFrame,
    false_alert_share: float,
    *,
    trees: int,
    rvm_samples: int,
    seed: int,
) -> ConflictModel:
    """The validation flights alone are too few to count false alerts on, so the training flights are cross-validated.

    Each half of them is judged by a model that learnt from the other. Every flight then counts alike.
    """
    if not model.is_trained:
        return model
    training, validation = (_labelled(encounters, features, split) for split in (TRAIN, VALIDATION))
    halves = [training[(training[_FLIGHTS] % 2 == half).all(axis=1)] for half in (0, 1)]
    judges = [(model, validation)]
    if all(min(half["conflict"].sum(), (~half["conflict"]).sum()) >= FEWEST_CONFLICTS for half in halves):
        for learnt, judged in (halves, halves[::-1]):
            judges.append((_fitted(model, model.method, learnt, validation, trees, rvm_samples, seed), judged))
    pairs = pd.concat(
        its.assign(
            chance=judge.near_chance(its), weight=its["weight"] / its["weight"].sum() * len(np.unique(its[_FLIGHTS]))
        )
        for judge, its in judges
    )
    return replace(model, thresholds=choose_thresholds(pairs, model.look_ahead_s, false_alert_share))


def _labelled(encounters: pd.DataFrame, features: pd.DataFrame, split: str) -> pd.DataFrame:
    """The near encounters of a split, with their features."""
    return encounters.loc[encounters["split"] == split, ["conflict", "weight", *_FLIGHTS]].join(features, how="inner")
