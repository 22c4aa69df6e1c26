"""Encounters made by shifting real flights in time. Controllers keep the traffic as flown apart."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.conflict.minima import Minima
from airside.conflict.pairs.outcomes import Outcome, outcomes
from airside.conflict.pairs.screening import screen
from airside.conflict.pairs.states import States
from airside.conflict.pairs.zones import Zones
from airside.conflict.settings import Envelope
from airside.learning.splits import TEST, TRAIN, VALIDATION

_AIRCRAFT_AT_ONCE = 20
_MOST_AT_ONCE = 1500
_PAIRS_A_BATCH = 500_000


@dataclass(frozen=True)
class Batch:
    dataset: str
    split: str
    zones: Zones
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

    def batches(
        self,
        states: States,
        minima: Sequence[Minima],
        rng: np.random.Generator,
        splits: Collection[str] = (TRAIN, VALIDATION, TEST),
    ) -> Iterator[Batch]:
        """Screened pairs whose tracks both reach the end of the look-ahead, within each `dataset` and `split`.

        Each of the `minima` has a like share of the pairs, and a shift of its own. There is always a batch.
        """
        distinct = {each.zone: Zones(states, each, self.look_ahead_s) for each in minima}
        zones, flight = [distinct[each.zone] for each in minima], flight_numbers(states)
        every_group = states.table.groupby(["dataset", "split"], observed=True).indices
        groups = {(dataset, split): rows for (dataset, split), rows in every_group.items() if split in splits}
        if not groups:
            yield Batch("", TEST, zones[0], np.empty((0, 2), np.int64), np.empty(0))
        for (dataset, split), rows in sorted(groups.items()):
            wanted = (self.training_pairs if split == TRAIN else self.test_pairs) // states.table["dataset"].nunique()
            for its, pairs in self._shifted_pairs(zones, flight, rows, wanted // len(zones), rng):
                flown = outcomes(its, pairs, self.every_s, loss_only=True)
                is_whole = flown[:, Outcome.SEEN_S] >= self.look_ahead_s
                yield Batch(dataset, split, its, pairs[is_whole], flown[is_whole, Outcome.LOST_S])

    def _shifted_pairs(
        self, zones: list[Zones], flight: Ints, rows: Ints, wanted: int, rng: np.random.Generator
    ) -> Iterator[tuple[Zones, Ints]]:
        """Each flight is shifted at random on a clock that wraps round, so a shorter clock brings more together."""
        sparse, pairs_by_ticks = max(len(rows) // _AIRCRAFT_AT_ONCE, 1), None
        for its in zones:
            shifted = its.states.tick + rng.integers(2**31, size=flight.max(initial=0) + 1)[flight]
            if pairs_by_ticks is None:
                pairs_by_ticks = len(screen(its, self.envelope, rows, shifted % sparse)) * sparse
            ticks = max(round(pairs_by_ticks / wanted), len(rows) // _MOST_AT_ONCE, 1)
            tick, batches = shifted % ticks, min(pairs_by_ticks // ticks // _PAIRS_A_BATCH + 1, ticks)
            for batch in range(batches):
                yield its, screen(its, self.envelope, rows[tick[rows] % batches == batch], tick)


def flight_numbers(states: States) -> Ints:
    """For each state, a number from 0 for its flight."""
    return pd.factorize(states.table["flight_id"])[0].astype(np.int32)
