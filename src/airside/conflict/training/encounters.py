"""Labelled pairs of shifted flights to learn from and to test on. No flight is in two splits."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from airside.conflict.features.straight import Straight, straight_features
from airside.conflict.features.table import NEAR, PATH_FEATURES, feature_table
from airside.conflict.pairs.geometry import Minima
from airside.conflict.pairs.states import States
from airside.conflict.settings import Zone
from airside.conflict.training.shifting import Shifting, flight_numbers
from airside.learning.splits import TEST, TRAIN, VALIDATION
from airside.storage.labels import concat_tables

# With fewer, a model learns those few flights by heart.
FEWEST_FLIGHTS = {TRAIN: 30, VALIDATION: 6}
FEWEST_CONFLICTS = 50
# Of the safe pairs, those kept to learn from. Each then counts for the others.
_KEPT_NEAR, _KEPT_FAR = 0.25, 0.02
# So that the model also serves where there is no predicted path.
_PATHS_WITHHELD = 0.15


def label_encounters(sample: pd.DataFrame, zone: Zone, shifting: Shifting, seed: int) -> pd.DataFrame:
    """Every screened pair of the test flights, once. Of the others, the safe ones are sampled, and have a `weight`.

    `state_a` and `state_b` are rows of the sample, and `flight_a` and `flight_b` number their flights.
    """
    states, minima, rng = States.of(sample), Minima.of(zone), np.random.default_rng(seed)
    flight, tables = flight_numbers(states), []
    for batch in shifting.batches(states, minima, rng):
        straight = straight_features(states, batch.pairs, minima, shifting.look_ahead_s)
        conflict, is_near = np.isfinite(batch.lost_s), straight[:, Straight.STEADY] < NEAR
        chance = np.select([conflict | (batch.split == TEST), is_near], [1.0, _KEPT_NEAR], _KEPT_FAR)
        kept = rng.random(len(chance)) < chance
        a, b = batch.pairs[kept].astype(np.int32).T
        table = pd.DataFrame({"state_a": a, "state_b": b, "flight_a": flight[a], "flight_b": flight[b]})
        for column in (Straight.STRAIGHT, Straight.STEADY, Straight.ENTRY_S):
            table[column.name.lower()] = straight[kept, column]
        table["conflict"], table["weight"] = conflict[kept], (1 / chance[kept]).astype(np.float32)
        table["dataset"] = pd.Series(batch.dataset, table.index, "category")
        table["split"] = pd.Series(batch.split, table.index, "category")
        tables.append(table)
    return concat_tables(tables)


def without_seen_tests(encounters: pd.DataFrame, sample: pd.DataFrame, seen: Collection[str]) -> pd.DataFrame:
    """Without the test pairs of flights that the predictor learnt from. Only a predictor from elsewhere has any."""
    is_seen = sample["flight_id"].isin(set(seen)).to_numpy()
    has_seen = is_seen[encounters["state_a"]] | is_seen[encounters["state_b"]]
    return encounters[~(has_seen & (encounters["split"] == TEST))]


def can_learn(encounters: pd.DataFrame) -> bool:
    """Whether enough flights meet, and enough pass close by, to train a model and to validate it."""

    def is_enough(split: str) -> bool:
        near = encounters[(encounters["split"] == split) & (encounters["steady"] < NEAR)]
        conflicts = near[near["conflict"]]
        flights = np.unique(conflicts[["flight_a", "flight_b"]])
        fewest_of_a_class = min(len(conflicts), len(near) - len(conflicts))
        return len(flights) >= FEWEST_FLIGHTS[split] and fewest_of_a_class >= FEWEST_CONFLICTS

    return is_enough(TRAIN) and is_enough(VALIDATION)


def describe_encounters(
    encounters: pd.DataFrame, sample: pd.DataFrame, zone: Zone, look_ahead_s: int, seed: int
) -> pd.DataFrame:
    """The features of the near encounters, which are few, under their own index."""
    near = encounters[encounters["steady"] < NEAR]
    states, minima, pairs = States.of(sample), Minima.of(zone), near[["state_a", "state_b"]].to_numpy(np.int64)
    pairs = np.ascontiguousarray(pairs)
    straight = straight_features(states, pairs, minima, look_ahead_s)
    features = feature_table(straight, states, pairs, minima, look_ahead_s).set_axis(near.index, copy=False)
    is_withheld = (near["split"] == TRAIN) & (np.random.default_rng(seed).random(len(near)) < _PATHS_WITHHELD)
    features.loc[is_withheld, PATH_FEATURES] = np.nan
    return features
