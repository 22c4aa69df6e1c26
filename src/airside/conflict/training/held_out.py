"""What the detector and geometry make of the test flights, shifted in time."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from airside.conflict import rules
from airside.conflict.features.table import without_paths
from airside.conflict.minima import Minima
from airside.conflict.model import GEOMETRY, ConflictModel
from airside.conflict.training.encounters import describe_encounters, held_out_encounters
from airside.conflict.training.shifting import Shifting
from airside.learning.splits import TEST
from airside.parallel.threads import threaded

NO_PATHS = "no_paths"
_NOT_SCORED = ["state_a", "state_b", "upper_ft", "radius_m", "height_ft", "is_round"]


def held_out_chances(
    model: ConflictModel, sample: pd.DataFrame, seen: Collection[str], minima: Minima, shifting: Shifting, seed: int
) -> pd.DataFrame:
    """The test pairs, with each method's `chance_<method>` and what the rules need, to score at any threshold.

    Flights that the predictor has `seen` are left out. Only a predictor from elsewhere has seen any.
    """
    sample = sample[sample["split"] == TEST].reset_index(drop=True)
    tests = held_out_encounters(sample, minima, shifting, seed)
    is_seen = sample["flight_id"].isin(set(seen)).to_numpy()
    tests = tests[~(is_seen[tests["state_a"]] | is_seen[tests["state_b"]])].reset_index(drop=True)
    near = describe_encounters(tests, sample, model.look_ahead_s)
    methods = {GEOMETRY: (ConflictModel(look_ahead_s=model.look_ahead_s), near), model.method: (model, near)}
    if model.wants_paths:
        methods[NO_PATHS] = model, without_paths(near)
    near_chances = list(threaded(lambda method: method[0].near_chance(method[1]), methods.values()))
    for (name, (each, _)), near_chance in zip(methods.items(), near_chances, strict=True):
        chance = each.far_chance(tests["steady"].to_numpy())
        chance[near.index] = near_chance
        tests[f"chance_{name}"] = chance.astype(np.float32)
    for side in "ab":
        tests[f"tick_{side}"] = sample["tick"].to_numpy()[tests[f"state_{side}"]]
    tests["threshold"] = model.thresholds_for(tests["upper_ft"].to_numpy(), tests["radius_m"].to_numpy(), None)
    tests["is_plain"] = tests["stays_apart"] = False
    tests.loc[near.index, "is_plain"] = rules.is_plain(near, model.look_ahead_s)
    tests.loc[near.index, "stays_apart"] = rules.stays_apart(near)
    return tests.drop(columns=_NOT_SCORED)
