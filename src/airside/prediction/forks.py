"""The few paths that an aircraft may take, and the chance that each will be the nearest to the one that it flies."""

import numba
import numpy as np

from airside.arrays import Floats, Ints

MOST_PATHS = 5
PLACES = 3  # the quantities of a motion that a path has: along, across and height
# In judging which path is nearest, 1,000 ft count as 1.5 km, since aircraft are kept apart by much less in height.
_METRES_A_FOOT = 1.5
# Paths are one if they are nearer than this to each other, which is about 100 m after one minute and 1 km after five.
_SAME_PATH_M = 1 / 80
_LEAST_CHANCE = 0.02


def nearness_scale(horizons_s: Floats) -> Floats:
    """As (horizon, place): what multiplies a difference between paths. The far horizons do not drown the near ones."""
    weight = horizons_s**-0.5
    return (weight / weight.mean())[:, None] * np.array([1, 1, _METRES_A_FOOT])


def nearest_path(paths: Floats, chances: Floats, truth: Floats, horizons_s: Floats) -> Ints:
    """Of (moment, path, horizon, place), over the horizons whose outcome is known."""
    distance = np.linalg.norm((paths - truth[:, None, :, :PLACES]) * nearness_scale(horizons_s), axis=-1)
    return np.where(chances > 0, np.nansum(distance, axis=-1), np.inf).argmin(axis=1)


def merged(paths: Floats, chances: Floats, horizons_s: Floats) -> tuple[Floats, Floats]:
    """Paths pooled to `MOST_PATHS` at most, likeliest first. Unused ones repeat the first, at chance 0."""
    scale = nearness_scale(horizons_s)
    same_m = float(np.mean(scale[:, 0] * _SAME_PATH_M * horizons_s**2))
    pooled, chances = _merged(paths * scale, chances.astype(float), same_m)
    return pooled / scale, chances


def tempered(chances: Floats, power: Floats | float) -> Floats:
    raised = chances**power
    return raised / raised.sum(axis=-1, keepdims=True)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _apart(paths: Floats, one: int, other: int) -> float:
    total = 0.0
    for horizon in range(paths.shape[1]):
        squared = 0.0
        for place in range(PLACES):
            squared += (paths[one, horizon, place] - paths[other, horizon, place]) ** 2
        total += np.sqrt(squared)
    return total / paths.shape[1]


@numba.njit(cache=True, nogil=True)
def _merged(all_paths: Floats, all_chances: Floats, same_m: float) -> tuple[Floats, Floats]:
    """Again and again, the two paths whose union moves the least chance the least far become one."""
    moments, count, horizons, _ = all_paths.shape
    kept, kept_chances = np.empty((moments, MOST_PATHS, horizons, PLACES)), np.empty((moments, MOST_PATHS))
    apart = np.empty((count, count))
    for moment in range(moments):
        paths, chances = all_paths[moment], all_chances[moment] + 1e-9
        for one in range(count):
            for other in range(one):
                apart[one, other] = apart[other, one] = _apart(paths, one, other)
        for left in range(count, 1, -1):
            least, into, gone = np.inf, -1, -1
            for one in range(count):
                for other in range(one if chances[one] > 0 else 0):
                    smaller = min(chances[one], chances[other])
                    if smaller > 0 and (left > MOST_PATHS or smaller < _LEAST_CHANCE or apart[one, other] < same_m):
                        cost = apart[one, other] * chances[one] * chances[other] / (chances[one] + chances[other])
                        if cost < least:
                            least, into, gone = cost, other, one
            if into < 0:
                break
            share = chances[gone] / (chances[into] + chances[gone])
            for horizon in range(horizons):
                for place in range(PLACES):
                    paths[into, horizon, place] += share * (paths[gone, horizon, place] - paths[into, horizon, place])
            chances[into], chances[gone] = chances[into] + chances[gone], 0.0
            for other in range(count):
                if chances[other] > 0:
                    apart[into, other] = apart[other, into] = _apart(paths, into, other)
        order = np.argsort(-chances)
        for rank in range(MOST_PATHS):
            kept_chances[moment, rank] = chances[order[rank]]
            kept[moment, rank] = paths[order[rank] if chances[order[rank]] > 0 else order[0]]
    return kept, kept_chances
