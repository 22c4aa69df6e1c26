"""Train the scorers, and keep the one that wins on the validation flights. Nothing here knows the minima in use."""

from dataclasses import replace

import numpy as np
import pandas as pd

from airside.conflict.features.table import NEAR, PATH_FEATURES, SELECTED_FEATURES
from airside.conflict.model import GEOMETRY, ConflictModel
from airside.conflict.scorers import Machine, Trees
from airside.conflict.training.encounters import FEWEST_CONFLICTS, can_learn
from airside.conflict.training.ranking import Ranking, average_precision
from airside.conflict.training.thresholds import choose_thresholds
from airside.learning.calibration import platt_scaling
from airside.learning.splits import TRAIN, VALIDATION

# So that the model also serves where there is no predicted path, or no selected altitude.
_WITHHELD = 0.15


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
    rng = np.random.default_rng(seed)
    for names in (PATH_FEATURES, SELECTED_FEATURES):
        training.loc[rng.random(len(training)) < _WITHHELD, names] = np.nan
    for scorer in (Trees.fit(training, validation, trees, seed), Machine.fit(training, rvm_samples, seed)):
        calibration = platt_scaling(scorer.log_odds(validation), validation["conflict"], validation["weight"])
        model = replace(untrained, scorer=scorer, calibration=calibration)
        candidates[model.method] = model
    return candidates


def choose_model(
    candidates: dict[str, ConflictModel],
    encounters: pd.DataFrame,
    features: pd.DataFrame,
    method: str,
    false_alert_share: float,
) -> ConflictModel:
    """The named method or, for `best`, that of highest average precision in validation; with its thresholds."""
    chosen, precisions = GEOMETRY, {}
    if len(candidates) > 1:
        pairs = _labelled(encounters, features, VALIDATION).query("entry_s > 0")
        for name, model in candidates.items():
            ranking = Ranking(model.near_chance(pairs), pairs["conflict"].to_numpy())
            precisions[name] = average_precision(*ranking.counts(pairs["weight"].to_numpy(float)))
        chosen = max(precisions, key=precisions.__getitem__) if method == "best" else method
    model = replace(candidates[chosen], facts={"method": chosen, "validation": precisions})
    return replace(model, thresholds=choose_thresholds(model, pairs, false_alert_share)) if model.is_trained else model


def _labelled(encounters: pd.DataFrame, features: pd.DataFrame, split: str) -> pd.DataFrame:
    """The near encounters of a split, with their features."""
    return encounters.loc[encounters["split"] == split, ["conflict", "weight", "flight_a", "flight_b"]].join(
        features, how="inner"
    )
