"""Encounters made by shifting real flights in time. Controllers keep the traffic as flown apart."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.conflict.geometry import Minima
from airside.conflict.screening import screen
from airside.conflict.settings import ConflictSettings
from airside.conflict.states import States

_AIRCRAFT_AT_ONCE = 20
_MOST_AT_ONCE = 1500
_PAIRS_A_BATCH = 500_000


def shifted_pairs(
    states: States, rows: Ints, wanted: int, minima: Minima, settings: ConflictSettings, rng: np.random.Generator
) -> Iterator[Ints]:
    """About `wanted` screened pairs among these rows, in batches.

    Each flight is shifted at random on a clock that wraps round, so a shorter clock brings more of them together.
    """
    flight = pd.factorize(states.table["flight_id"])[0]
    shifted = states.tick + rng.integers(2**31, size=flight.max(initial=0) + 1)[flight]

    def pairs_at(tick: Ints, chosen: Ints) -> Ints:
        return screen(states, minima, settings.look_ahead_s, settings.envelope, chosen, tick)

    sparse = max(len(rows) // _AIRCRAFT_AT_ONCE, 1)
    pairs_by_ticks = len(pairs_at(shifted % sparse, rows)) * sparse
    ticks = max(round(pairs_by_ticks / wanted), len(rows) // _MOST_AT_ONCE, 1)
    tick, batches = shifted % ticks, min(pairs_by_ticks // ticks // _PAIRS_A_BATCH + 1, ticks)
    for batch in range(batches):
        yield pairs_at(tick, rows[tick[rows] % batches == batch])
