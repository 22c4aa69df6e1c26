"""Encounters made by shifting real flights in time. Controllers keep the traffic as flown apart."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.conflict.pairs.geometry import Minima
from airside.conflict.pairs.outcomes import Outcome, outcomes
from airside.conflict.pairs.screening import screen
from airside.conflict.pairs.states import States
from airside.conflict.settings import Envelope
from airside.learning.splits import TRAIN

_AIRCRAFT_AT_ONCE = 20
_MOST_AT_ONCE = 1500
_PAIRS_A_BATCH = 500_000


@dataclass(frozen=True)
class Batch:
    dataset: str
    split: str
    pairs: Ints
    lost_s: Floats  # infinite where separation holds


@dataclass(frozen=True, kw_only=True)
class Shifting:
    """How pairs are made: about `training_pairs` to train on, and `test_pairs` for each of validation and test."""

    look_ahead_s: int
    every_s: int
    envelope: Envelope
    training_pairs: int
    test_pairs: int

    def batches(self, states: States, minima: Minima, rng: np.random.Generator) -> Iterator[Batch]:
        """Screened pairs whose tracks both reach the end of the look-ahead, within each `dataset` and `split`."""
        groups = states.table.groupby(["dataset", "split"], observed=True).indices
        for (dataset, split), rows in sorted(groups.items()):
            wanted = (self.training_pairs if split == TRAIN else self.test_pairs) // states.table["dataset"].nunique()
            for pairs in self._shifted_pairs(states, rows, wanted, minima, rng):
                flown = outcomes(states, pairs, minima, self.look_ahead_s, self.every_s, loss_only=True)
                is_whole = flown[:, Outcome.SEEN_S] >= self.look_ahead_s
                yield Batch(dataset, split, pairs[is_whole], flown[is_whole, Outcome.LOST_S])

    def _shifted_pairs(
        self, states: States, rows: Ints, wanted: int, minima: Minima, rng: np.random.Generator
    ) -> Iterator[Ints]:
        """Each flight is shifted at random on a clock that wraps round, so a shorter clock brings more together."""
        flight = flight_numbers(states)
        shifted = states.tick + rng.integers(2**31, size=flight.max(initial=0) + 1)[flight]

        def pairs_at(tick: Ints, chosen: Ints) -> Ints:
            return screen(states, minima, self.look_ahead_s, self.envelope, chosen, tick)

        sparse = max(len(rows) // _AIRCRAFT_AT_ONCE, 1)
        pairs_by_ticks = len(pairs_at(shifted % sparse, rows)) * sparse
        ticks = max(round(pairs_by_ticks / wanted), len(rows) // _MOST_AT_ONCE, 1)
        tick, batches = shifted % ticks, min(pairs_by_ticks // ticks // _PAIRS_A_BATCH + 1, ticks)
        for batch in range(batches):
            yield pairs_at(tick, rows[tick[rows] % batches == batch])


def flight_numbers(states: States) -> Ints:
    """For each state, a number from 0 for its flight."""
    return pd.factorize(states.table["flight_id"])[0].astype(np.int32)
