"""Labelled pairs of shifted flights to learn from and to test on. No flight serves both."""

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.conflict.features.straight import Straight, straight_features
from airside.conflict.features.table import NEAR, feature_table
from airside.conflict.minima import Minima
from airside.conflict.pairs.states import States
from airside.conflict.pairs.zones import Sizes
from airside.conflict.settings import Zone
from airside.conflict.training.shifting import Batch, Shifting, flight_numbers
from airside.learning.splits import TEST, TRAIN
from airside.storage.labels import concat_tables

FEWEST_CONFLICTS = 50
# Of the safe pairs that are far, the share that is kept. Each then counts for the others.
_FAR_KEPT = 0.01
_OF_EVERY_PAIR = (Straight.STRAIGHT, Straight.STEADY, Straight.ENTRY_S, Straight.UPPER_FT)
# The detector learns each of these minima, in NM and feet, on a like share of the pairs. The usual ones are repeated.
_LEARNT = [*[(5, 1000)] * 4, *[(3, 1000)] * 3, (5, 2000), (10, 1000), (1.5, 600)]


def minima_to_learn() -> list[Minima]:
    """They do not depend on the user's minima, so one model serves any."""
    cylinders = [Zone(radius_nm=nm, height_ft=ft, tolerance_ft=200) for nm, ft in _LEARNT]
    return [Minima(zone) for zone in (*cylinders, Zone(shape="ellipsoid"))]


def learning_encounters(sample: pd.DataFrame, shifting: Shifting, seed: int) -> pd.DataFrame:
    """Pairs of the flights that do not test, under the `minima_to_learn`. The far ones are sampled, with a `weight`."""
    states = States.of(sample.assign(split=np.where(sample["split"] == TEST, TEST, TRAIN)))
    rng, flight, tables = np.random.default_rng(seed), flight_numbers(states), []
    for batch in shifting.batches(states, minima_to_learn(), rng, [TRAIN], shuffled=True):
        table = _labelled(batch, flight, shifting.look_ahead_s)
        kept = np.where((table["steady"] < NEAR) | table["conflict"], 1, _FAR_KEPT).astype(np.float32)
        tables.append(table.assign(weight=1 / kept)[rng.random(len(table)) < kept])
    return concat_tables(tables)


def held_out_encounters(sample: pd.DataFrame, minima: Minima, shifting: Shifting, seed: int) -> pd.DataFrame:
    """Every screened pair of the test flights, once. Each flight is shifted whole."""
    states = States.of(sample)
    flight, batches = flight_numbers(states), shifting.batches(states, [minima], np.random.default_rng(seed), [TEST])
    return concat_tables([_labelled(batch, flight, shifting.look_ahead_s) for batch in batches])


def _labelled(batch: Batch, flight: Ints, look_ahead_s: int) -> pd.DataFrame:
    """`state_a` and `state_b` are rows of the sample, and `flight_a` and `flight_b` number their flights."""
    sizes, (a, b) = batch.zones.of(batch.pairs), batch.pairs.astype(np.int32).T
    straight = straight_features(batch.zones.states, batch.pairs, sizes, look_ahead_s)
    numbers = {"radius_m": sizes.radius_m, "height_ft": sizes.height_ft, "lost_s": batch.lost_s}
    numbers |= {column.name.lower(): straight[:, column] for column in _OF_EVERY_PAIR}
    return pd.DataFrame({name: values.astype(np.float32) for name, values in numbers.items()}).assign(
        state_a=a,
        state_b=b,
        flight_a=flight[a],
        flight_b=flight[b],
        is_round=sizes.is_round,
        conflict=np.isfinite(batch.lost_s),
        dataset=pd.Categorical.from_codes(np.zeros(len(a), np.int8), pd.Index([batch.dataset])),
    )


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
