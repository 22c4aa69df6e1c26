"""Several networks' answers as one."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from airside.arrays import Floats
from airside.parallel.threads import by_blocks
from airside.prediction.ensemble.branches import follow_branches
from airside.prediction.ensemble.features import Inputs
from airside.prediction.ensemble.layout import laid_out
from airside.prediction.ensemble.network import Weights, forward
from airside.prediction.forks import PLACES, Nearness, Pooling, merged
from airside.prediction.motion import MIRROR


class Pooled(NamedTuple):
    departure: Floats  # (moment, horizon, `Motion`), from the fading turn
    spread: Floats  # (moment, horizon, 4), in usual sizes
    forks: Floats  # (moment, path, horizon, place), from `departure`
    chances: Floats  # (moment, path)


def ensemble(
    members: Sequence[Weights], inputs: Inputs, size: Floats, horizons_s: Floats, nearness: Nearness
) -> Pooled:
    """Every other network looks in a mirror, which evens out their quirks. `size` is the usual one at each horizon."""
    pool = partial(merged, horizons_s=horizons_s, nearness=nearness)
    return Pooled(*by_blocks(lambda sizes, *block: _pooled(members, Inputs(*block), sizes, pool), size, *inputs))


def _pooled(members: Sequence[Weights], inputs: Inputs, size: Floats, pool: Pooling) -> Pooled:
    rows = np.arange(len(size))[None]
    seen, mirrored = (laid_out(inputs, rows, np.full(len(size), each)).take(0) for each in (False, True))
    departures, log_spreads, paths, chances = [], [], [], []
    for number, weights in enumerate(members):
        answer = forward(weights, mirrored if number % 2 else seen)
        signs = MIRROR[:, None] ** (number % 2)
        departures.append(answer.departure * signs)
        log_spreads.append(answer.log_spread)
        paths.append((answer.departure[:, :PLACES] + answer.forks) * signs[:PLACES])
        odds = np.exp(answer.fork_scores - answer.fork_scores.max(axis=0))
        chances.append(odds / odds.sum(axis=0) / len(members))
    mean = np.mean(departures, axis=0)
    departure, spread, forks, chance = (
        np.ascontiguousarray(np.moveaxis(each, -1, 0))
        for each in (
            mean,
            np.exp(np.mean(log_spreads, axis=0).clip(-5, 5)),
            np.concatenate(paths) - mean[:, :PLACES],
            np.concatenate(chances),
        )
    )
    pooled = Pooled(departure * size, spread, *pool(forks * size[:, None, :, :PLACES], chance))
    follow_branches(pooled.forks, pooled.chances, pooled.departure, inputs, size, pool)
    return pooled
