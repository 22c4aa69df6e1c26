"""Labelled pairs of shifted flights to learn from and to test on. No flight is in two splits."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.conflict.features.straight import Straight, straight_features
from airside.conflict.features.table import NEAR, feature_table
from airside.conflict.minima import Minima
from airside.conflict.pairs.states import States
from airside.conflict.pairs.zones import Sizes
from airside.conflict.settings import Zone
from airside.conflict.training.shifting import Shifting, flight_numbers
from airside.learning.splits import TEST, TRAIN, VALIDATION
from airside.storage.labels import concat_tables

# With fewer, a model learns those few flights by heart.
FEWEST_FLIGHTS = {TRAIN: 30, VALIDATION: 6}
FEWEST_CONFLICTS = 50
# Of the safe pairs, those kept to learn from, by their margin in steady flight. Each then counts for the others.
_KEPT_UNDER = {2.0: 0.25, NEAR: 0.08, np.inf: 0.02}
# And of those that have lost separation already, which teach little.
_KEPT_INSIDE = 0.2
# The detector learns each of these minima, in NM and feet, on a like share of the pairs. The usual ones are repeated.
_LEARNT = [*[(5, 1000)] * 4, *[(3, 1000)] * 3, (5, 2000), (10, 1000), (1.5, 600)]


def minima_to_learn() -> list[Minima]:
    """They do not depend on the user's minima, so one model serves any."""
    cylinders = [Zone(radius_nm=nm, height_ft=ft, tolerance_ft=200) for nm, ft in _LEARNT]
    return [Minima(zone) for zone in (*cylinders, Zone(shape="ellipsoid"))]


def label_encounters(
    sample: pd.DataFrame, splits: Collection[str], minima: Sequence[Minima], shifting: Shifting, seed: int
) -> pd.DataFrame:
    """Every screened pair of the test flights, once. Of the others, the easy ones are sampled, and have a `weight`.

    `state_a` and `state_b` are rows of the sample, and `flight_a` and `flight_b` number their flights.
    """
    states, rng = States.of(sample), np.random.default_rng(seed)
    flight, tables = flight_numbers(states), []
    for batch in shifting.batches(states, minima, rng, splits):
        sizes = batch.zones.of(batch.pairs)
        straight = straight_features(states, batch.pairs, sizes, shifting.look_ahead_s)
        conflict = np.isfinite(batch.lost_s)
        chance = np.ones(len(conflict)) if batch.split == TEST else _chance_of_keeping(straight, batch.lost_s)
        kept = rng.random(len(chance)) < chance
        a, b = batch.pairs[kept].astype(np.int32).T
        table = pd.DataFrame({"state_a": a, "state_b": b, "flight_a": flight[a], "flight_b": flight[b]})
        for column in (Straight.STRAIGHT, Straight.STEADY, Straight.ENTRY_S, Straight.UPPER_FT):
            table[column.name.lower()] = straight[kept, column]
        numbers = {
            "radius_m": sizes.radius_m,
            "height_ft": sizes.height_ft,
            "lost_s": batch.lost_s,
            "weight": 1 / chance,
        }
        table = table.assign(**{name: values[kept].astype(np.float32) for name, values in numbers.items()})
        table["is_round"], table["conflict"] = sizes.is_round, conflict[kept]
        table["dataset"] = pd.Series(batch.dataset, table.index, "category")
        table["split"] = pd.Series(batch.split, table.index, "category")
        tables.append(table)
    return concat_tables(tables)


def _chance_of_keeping(straight: Floats, lost_s: Floats) -> Floats:
    if_safe = np.select([straight[:, Straight.STEADY] < each for each in _KEPT_UNDER], list(_KEPT_UNDER.values()))
    return np.select([lost_s == 0, np.isfinite(lost_s)], [_KEPT_INSIDE, 1.0], if_safe)


def can_learn(encounters: pd.DataFrame) -> bool:
    """Whether enough flights meet, and enough pass close by, to train a model and to validate it."""

    def is_enough(split: str) -> bool:
        near = encounters[(encounters["split"] == split) & (encounters["steady"] < NEAR)]
        conflicts = near[near["conflict"]]
        flights = np.unique(conflicts[["flight_a", "flight_b"]])
        fewest_of_a_class = min(len(conflicts), len(near) - len(conflicts))
        return len(flights) >= FEWEST_FLIGHTS[split] and fewest_of_a_class >= FEWEST_CONFLICTS

    return is_enough(TRAIN) and is_enough(VALIDATION)


def describe_encounters(encounters: pd.DataFrame, sample: pd.DataFrame, look_ahead_s: int) -> pd.DataFrame:
    """The features of the near encounters, which are few, under their own index."""
    states, near, tables = States.of(sample), encounters[encounters["steady"] < NEAR], []
    for is_round in (False, True):
        its = near[near["is_round"] == is_round]
        pairs = np.ascontiguousarray(its[["state_a", "state_b"]].to_numpy(np.int64))
        sizes = Sizes(its["radius_m"].to_numpy(float), its["height_ft"].to_numpy(float), is_round)
        straight = straight_features(states, pairs, sizes, look_ahead_s)
        tables.append(feature_table(straight, states, pairs, sizes, look_ahead_s).set_axis(its.index, copy=False))
    return pd.concat(tables)
