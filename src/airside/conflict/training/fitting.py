"""Train the scorers, and keep the one that wins on the validation flights. Nothing here knows the threshold."""

from dataclasses import replace

import numpy as np
import pandas as pd

from airside.conflict import rules
from airside.conflict.features.table import NEAR, without_paths
from airside.conflict.model import GEOMETRY, ConflictModel
from airside.conflict.scorers import Machine, Trees
from airside.conflict.training.encounters import FEWEST_CONFLICTS, can_learn
from airside.conflict.training.ranking import Ranking, average_precision
from airside.learning.calibration import platt_scaling
from airside.learning.splits import TEST, TRAIN, VALIDATION

NO_PATHS = "no_paths"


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
    far = encounters[(encounters["steady"] >= NEAR) & (encounters["split"] != TEST)]
    if far["conflict"].sum() >= FEWEST_CONFLICTS:
        untrained = replace(untrained, far=platt_scaling(np.log(far["steady"]), far["conflict"], far["weight"]))
    training, validation = (_labelled(encounters, features, split) for split in (TRAIN, VALIDATION))
    for scorer in (Trees.fit(training, validation, trees, seed), Machine.fit(training, rvm_samples, seed)):
        calibration = platt_scaling(scorer.log_odds(validation), validation["conflict"], validation["weight"])
        model = replace(untrained, scorer=scorer, calibration=calibration)
        candidates[model.method] = model
    return candidates


def choose_model(
    candidates: dict[str, ConflictModel], encounters: pd.DataFrame, features: pd.DataFrame, method: str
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


def held_out_chances(
    chosen: ConflictModel, candidates: dict[str, ConflictModel], encounters: pd.DataFrame, features: pd.DataFrame
) -> pd.DataFrame:
    """The test encounters, with each method's `chance_<method>` and what the rules need, to score at any threshold."""
    tests = encounters[encounters["split"] == TEST].drop(columns=["state_a", "state_b", "split", "weight"])
    is_near = (tests["steady"] < NEAR).to_numpy()
    near = features.loc[tests.index[is_near]]
    methods = {name: (model, near) for name, model in candidates.items()}
    if chosen.is_trained:
        methods[NO_PATHS] = chosen, without_paths(near)
    for name, (model, known) in methods.items():
        chance = model.far_chance(tests["steady"].to_numpy())
        chance[is_near] = model.near_chance(known)
        tests[f"chance_{name}"] = chance.astype(np.float32)
    tests["is_plain"] = tests["keeps_levels"] = False
    tests.loc[is_near, "is_plain"] = rules.is_plain(near, chosen.look_ahead_s)
    tests.loc[is_near, "keeps_levels"] = rules.keeps_levels(near)
    return tests.reset_index(drop=True)


def _labelled(encounters: pd.DataFrame, features: pd.DataFrame, split: str) -> pd.DataFrame:
    """The near encounters of a split, with their features."""
    return encounters.loc[encounters["split"] == split, ["conflict", "weight"]].join(features, how="inner")
