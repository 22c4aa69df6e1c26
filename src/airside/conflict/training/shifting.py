"""Encounters made by shifting real flights in time. Controllers keep the traffic as flown apart."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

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
from airside.parallel.threads import threaded

_AIRCRAFT_AT_ONCE = 20
_MOST_AT_ONCE = 1500
_PAIRS_A_BATCH, _PAIRS_A_BLOCK = 500_000, 50_000
# Of a data set, to learn from. Each needs a predicted path, and differs little from the ticks before and after it.
_MOST_SHUFFLED = 40_000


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
        shuffled: bool = False,
    ) -> Iterator[Batch]:
        """Screened pairs whose tracks both reach the end of the look-ahead, within each `dataset` and `split`.

        Each of the `minima` has a like share of the pairs, and a shift of its own. There is always a batch.
        If `shuffled`, each state is shifted apart from the rest of its flight. The pairs are then of the same kinds,
        but each is an encounter of its own, where whole flights give a dozen ticks of one.
        """
        distinct = {each.zone: Zones(states, each, self.look_ahead_s) for each in minima}
        zones = [distinct[each.zone] for each in minima]
        moved = np.arange(len(states.tick)) if shuffled else flight_numbers(states)
        every_group = states.table.groupby(["dataset", "split"], observed=True).indices
        groups = {(dataset, split): rows for (dataset, split), rows in every_group.items() if split in splits}
        if not groups:
            yield Batch("", TEST, zones[0], np.empty((0, 2), np.int64), np.empty(0))
        for (dataset, split), rows in sorted(groups.items()):
            wanted = (self.training_pairs if split == TRAIN else self.test_pairs) // states.table["dataset"].nunique()
            drawn = np.sort(rng.permutation(rows)[:_MOST_SHUFFLED]) if shuffled else rows
            for its, pairs in self._shifted_pairs(zones, moved, drawn, wanted // len(zones), rng):
                follow = partial(outcomes, its, every_s=self.every_s, loss_only=True)
                blocks = np.array_split(pairs, len(pairs) // _PAIRS_A_BLOCK + 1)
                flown = np.concatenate(list(threaded(follow, blocks)))
                is_whole = flown[:, Outcome.SEEN_S] >= self.look_ahead_s
                yield Batch(dataset, split, its, pairs[is_whole], flown[is_whole, Outcome.LOST_S])

    def _shifted_pairs(
        self, zones: list[Zones], moved: Ints, rows: Ints, wanted: int, rng: np.random.Generator
    ) -> Iterator[tuple[Zones, Ints]]:
        """States with one number in `moved` are shifted together, at random.

        The clock wraps round, so a shorter one brings more of them together.
        """
        sparse, pairs_by_ticks = max(len(rows) // _AIRCRAFT_AT_ONCE, 1), None
        for its in zones:
            shifted = its.states.tick + rng.integers(2**31, size=moved.max(initial=0) + 1)[moved]
            if pairs_by_ticks is None:
                pairs_by_ticks = len(screen(its, self.envelope, rows, shifted % sparse)) * sparse
            ticks = max(round(pairs_by_ticks / wanted), len(rows) // _MOST_AT_ONCE, 1)
            tick, batches = shifted % ticks, min(pairs_by_ticks // ticks // _PAIRS_A_BATCH + 1, ticks)
            for batch in range(batches):
                yield its, screen(its, self.envelope, rows[tick[rows] % batches == batch], tick)


def flight_numbers(states: States) -> Ints:
    """For each state, a number from 0 for its flight."""
    return pd.factorize(states.table["flight_id"])[0].astype(np.int32)
