"""Labelled pairs of shifted flights to learn from and to test on. No flight is in two splits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.conflict.encounters import shifted_pairs
from airside.conflict.features import FEATURES, NEAR, PATHS, further_features, geometry_features
from airside.conflict.geometry import Minima
from airside.conflict.outcomes import LOST_S, SEEN_S, outcomes
from airside.conflict.settings import ConflictSettings
from airside.conflict.states import States
from airside.flights.selection import latest_flights, points_of
from airside.storage.labels import concat_tables
from airside.storage.tables import ChunkedTable

TRAIN, VALIDATION, TEST = "train", "validation", "test"
_VALIDATION_SHARE = 0.2
# Of the safe pairs, those kept to learn from. Each then counts for the others.
_KEPT_NEAR, _KEPT_FAR = 0.25, 0.02
# So that the model also serves where there is no predicted path.
_PATHS_WITHHELD = 0.15


@dataclass(frozen=True)
class Batch:
    dataset: str
    split: str
    pairs: Ints
    lost_s: Floats  # infinite where separation holds


@dataclass(frozen=True)
class Encounters:
    pairs: pd.DataFrame  # margins, `conflict`, `weight`, flights, `dataset` and `split`
    features: pd.DataFrame  # of the near pairs alone, which are few, by their index in `pairs`


def with_validation(flights: pd.DataFrame) -> pd.DataFrame:
    """In each data set, the last of the training flights are set aside to choose and calibrate the model."""
    training = flights[flights["split"] == TRAIN].groupby("dataset")["start"]
    is_late = (training.rank(method="first", pct=True) > 1 - _VALIDATION_SHARE).reindex(flights.index, fill_value=False)
    return flights.assign(split=flights["split"].mask(is_late, VALIDATION))


def sample_states(states: ChunkedTable, flights: pd.DataFrame, most_states: int) -> States:
    """Those of the latest flights of each split that fit the budget. `points` counts each flight's states."""
    shares = flights["split"].value_counts(normalize=True)
    chosen = pd.concat([latest_flights(its, most_states * shares[split]) for split, its in flights.groupby("split")])
    table = points_of(states, chosen)
    return States.of(table.assign(split=table["flight_id"].astype(object).map(flights.set_index("flight_id")["split"])))


def labelled_batches(
    states: States, minima: Minima, settings: ConflictSettings, rng: np.random.Generator
) -> Iterator[Batch]:
    """Screened pairs whose tracks both reach the end of the look-ahead. The states have a `dataset` and a `split`."""
    groups = states.table.groupby(["dataset", "split"], observed=True).indices
    for (dataset, split), rows in sorted(groups.items()):
        wanted = settings.learning.pairs if split == TRAIN else settings.learning.test_pairs
        for pairs in shifted_pairs(states, rows, wanted // states.table["dataset"].nunique(), minima, settings, rng):
            flown = outcomes(states, pairs, minima, settings.look_ahead_s, settings.every_s, loss_only=True)
            is_whole = flown[:, SEEN_S] >= settings.look_ahead_s
            yield Batch(dataset, split, pairs[is_whole], flown[is_whole, LOST_S])


def encounter_table(states: States, settings: ConflictSettings, seed: int) -> Encounters:
    """Every screened pair of the test flights is there, once. Of the others, the safe ones are sampled."""
    minima, rng = Minima.of(settings.zone), np.random.default_rng(seed)
    flight = pd.factorize(states.table["flight_id"])[0].astype(np.int32)
    tables, features = [], []
    for batch in labelled_batches(states, minima, settings, rng):
        geometry = geometry_features(states, batch.pairs, minima, settings.look_ahead_s)
        conflict, is_near = np.isfinite(batch.lost_s), geometry[:, FEATURES.index("steady")] < NEAR
        chance = np.where(conflict | (batch.split == TEST), 1.0, np.where(is_near, _KEPT_NEAR, _KEPT_FAR))
        kept = rng.random(len(chance)) < chance
        further = further_features(states, batch.pairs[kept & is_near], minima, settings.look_ahead_s)
        if batch.split == TRAIN:
            further[(rng.random(kept.sum()) < _PATHS_WITHHELD)[is_near[kept]], -len(PATHS) :] = np.nan
        features.append(np.hstack([geometry[kept & is_near], further]))
        table = pd.DataFrame({name: geometry[kept, FEATURES.index(name)] for name in ("straight", "steady", "entry_s")})
        table["conflict"], table["weight"] = conflict[kept], (1 / chance[kept]).astype(np.float32)
        table["flight_a"], table["flight_b"] = flight[batch.pairs[kept]].T
        for name in ("dataset", "split"):
            table[name] = pd.Series(getattr(batch, name), table.index, "category")
        tables.append(table)
    pairs = concat_tables(tables)
    return Encounters(pairs, pd.DataFrame(np.vstack(features), pairs.index[pairs["steady"] < NEAR], list(FEATURES)))
