"""Several networks' answers as one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from airside.arrays import Floats
from airside.parallel.threads import by_blocks
from airside.prediction.ensemble.features import MIRRORS, Inputs
from airside.prediction.ensemble.network import Weights, forward
from airside.prediction.forks import PLACES, merged
from airside.prediction.motion import MIRROR


class Pooled(NamedTuple):
    departure: Floats  # (moment, horizon, `Motion`), from the fading turn
    spread: Floats  # (moment, horizon, 4), in usual sizes
    forks: Floats  # (moment, path, horizon, place), from `departure`
    chances: Floats  # (moment, path)


def ensemble(members: Sequence[Weights], inputs: Inputs, size: Floats, horizons_s: Floats) -> Pooled:
    """Every other network looks in a mirror, which evens out their quirks. `size` is the usual one at each horizon."""
    return Pooled(*by_blocks(lambda sizes, *block: _pooled(members, Inputs(*block), sizes, horizons_s), size, *inputs))


def _pooled(members: Sequence[Weights], inputs: Inputs, size: Floats, horizons_s: Floats) -> Pooled:
    mirrored = Inputs(*(values * signs for values, signs in zip(inputs, MIRRORS, strict=True)))
    departures, log_spreads, paths, chances = [], [], [], []
    for number, weights in enumerate(members):
        answer, units = (forward(weights, mirrored), size * MIRROR) if number % 2 else (forward(weights, inputs), size)
        departures.append(answer.departure * units)
        log_spreads.append(answer.log_spread)
        paths.append((answer.departure[:, None, :, :PLACES] + answer.forks) * units[:, None, :, :PLACES])
        odds = np.exp(answer.fork_scores - answer.fork_scores.max(axis=1, keepdims=True))
        chances.append(odds / odds.sum(axis=1, keepdims=True) / len(members))
    departure = np.mean(departures, axis=0)
    forks = np.concatenate(paths, axis=1) - departure[:, None, :, :PLACES]
    spread = np.exp(np.mean(log_spreads, axis=0).clip(-5, 5))
    return Pooled(departure, spread, *merged(forks, np.hstack(chances), horizons_s))
