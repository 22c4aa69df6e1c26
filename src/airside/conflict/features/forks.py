"""What the two aircraft's possible paths would bring, each pairing of them weighed by its probability."""

from enum import IntEnum

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.conflict.features.paths import HALF_HEIGHT_FT, RADIUS_M, along_path, chance_inside
from airside.conflict.pairs.geometry import UP, ahead, closest, level_dot, scaled_gap
from airside.conflict.pairs.states import States
from airside.conflict.pairs.zones import Sizes

_STEPS = 8
# Pairings less likely than this are passed over.
_LEAST_CHANCE = 0.004
# The scatter round one possible path, as a share of the bounds that hold them all.
_SCATTER = 0.5


class OnForks(IntEnum):
    """Columns that describe a pair over its possible paths."""

    FORK_SHARE = 0  # the probability of the pairings that enter the zone
    FORK_CHANCE = 1  # the same, allowing for the scatter round each path
    FORK_NEAR_SHARE = 2  # the probability of those that come within the horizontal minimum
    FORK_MARGIN = 3  # the mean margin
    FORK_WORST = 4  # and the least


_COLUMNS = len(OnForks)


def fork_features(states: States, pairs: Ints, sizes: Sizes, look_ahead_s: float) -> Floats:
    """As (pair, `OnForks`). NaN unless both aircraft have possible paths."""
    used, among_used = np.unique(pairs, return_inverse=True)
    places, chances = states.forks(used)
    if not chances.size:
        return np.full((len(pairs), _COLUMNS), np.nan, np.float32)
    steps = _at_steps(states.place[used], places, states.ahead[used], states.horizons_s, float(look_ahead_s))
    return _on_forks(steps, chances, among_used.reshape(pairs.shape), sizes)


@numba.njit(cache=True, nogil=True)
def _at_steps(place: Floats, forks: Floats, best: Floats, horizons_s: Floats, span_s: float) -> Floats:
    """As (state, possible path, step from now, point). Each point has the best path's bounds."""
    steps, point = (
        np.empty((len(place), forks.shape[1], _STEPS + 1, best.shape[-1]), np.float32),
        np.empty(best.shape[-1]),
    )
    for state in range(len(place)):
        path = best[state].copy()
        for fork in range(forks.shape[1]):
            path[:, : UP + 1] = forks[state, fork]
            for step in range(_STEPS + 1):
                along_path(place[state], path, horizons_s, span_s * step / _STEPS, point)
                for column in range(len(point)):
                    steps[state, fork, step, column] = point[column]
    return steps


@numba.njit(cache=True, nogil=True)
def _on_forks(steps: Floats, chances: Floats, pairs: Ints, sizes: Sizes) -> Floats:
    features = np.full((len(pairs), _COLUMNS), np.nan, np.float32)
    for at in range(len(pairs)):
        a, b = pairs[at]
        total = share = chance = near_share = mean_margin = 0.0
        worst = np.inf
        for ours in range(chances.shape[1]):
            for theirs in range(chances.shape[1]):
                weight = chances[a, ours] * chances[b, theirs]
                if weight >= _LEAST_CHANCE:
                    margin, miss, inside = _pairing(
                        steps[a, ours], steps[b, theirs], sizes.radius_m[at], sizes.height_ft[at], sizes.is_round
                    )
                    total, worst = total + weight, min(worst, margin)
                    share += weight * (margin < 1)
                    chance += weight * inside
                    near_share += weight * (miss < 1)
                    mean_margin += weight * margin
        if total > 0:
            row = features[at]
            row[OnForks.FORK_SHARE], row[OnForks.FORK_CHANCE] = share / total, chance / total
            row[OnForks.FORK_NEAR_SHARE], row[OnForks.FORK_MARGIN] = near_share / total, mean_margin / total
            row[OnForks.FORK_WORST] = worst
    return features


@numba.njit(cache=True, nogil=True, inline="always")
def _pairing(
    upper: Floats, lower: Floats, radius_m: float, height_ft: float, is_round: bool
) -> tuple[float, float, float]:
    """On one path of each: the margin, the least horizontal distance, and the highest chance of being inside."""
    margin, miss, inside = np.inf, np.inf, 0.0
    gap = scaled_gap(upper[0], lower[0], radius_m, height_ft)
    for step in range(1, len(upper)):
        change = ahead(scaled_gap(upper[step], lower[step], radius_m, height_ft), gap, -1.0)
        nearest = min(max(-level_dot(gap, change) / max(level_dot(change, change), 1e-18), 0.0), 1.0)
        then = ahead(gap, change, nearest)
        apart = np.sqrt(level_dot(then, then))
        miss = min(miss, apart)
        if apart < margin:
            margin = min(margin, closest(gap, change, 1.0, is_round)[0])
        radius = _SCATTER * np.sqrt(upper[step, RADIUS_M] ** 2 + lower[step, RADIUS_M] ** 2) / radius_m
        half_height = (
            _SCATTER * np.sqrt(upper[step, HALF_HEIGHT_FT] ** 2 + lower[step, HALF_HEIGHT_FT] ** 2) / height_ft
        )
        if apart - 1 < 2 * radius and abs(then[UP]) - 1 < 3 * half_height:
            inside = max(inside, chance_inside(apart, then[UP], radius, half_height))
        gap = ahead(gap, change, 1.0)
    return margin, miss, inside
