"""The few paths that an aircraft may take, and the chance that each will be the nearest to the one that it flies."""

from collections.abc import Callable
from typing import NamedTuple

import numba
import numpy as np

from airside.arrays import Floats, Ints

MOST_PATHS = 5
PLACES = 3  # the quantities of a motion that a path has: along, across and height
# Paths are one if they are nearer than this to each other, which is about 100 m after one minute and 1 km after five.
_SAME_PATH_M = 1 / 80
_LEAST_CHANCE = 0.02

Pooling = Callable[[Floats, Floats], tuple[Floats, Floats]]  # `merged`, for given horizons


class Nearness(NamedTuple):
    """How paths are compared. A benchmark may have a measure of its own."""

    horizon_power: float = -0.5  # so that the far horizons do not drown the near ones
    metres_a_foot: float = 1.5  # since aircraft are kept apart by much less in height

    def scale(self, horizons_s: Floats) -> Floats:
        """As (horizon, place): what multiplies a difference between paths."""
        weight = horizons_s**self.horizon_power
        return (weight / weight.mean())[:, None] * np.array([1, 1, self.metres_a_foot])


USUAL_NEARNESS = Nearness()


def nearest_path(
    paths: Floats, chances: Floats, truth: Floats, horizons_s: Floats, nearness: Nearness = USUAL_NEARNESS
) -> Ints:
    """Of (moment, path, horizon, place), over the horizons whose outcome is known."""
    distance = np.linalg.norm((paths - truth[:, None, :, :PLACES]) * nearness.scale(horizons_s), axis=-1)
    return np.where(chances > 0, np.nansum(distance, axis=-1), np.inf).argmin(axis=1)


def merged(
    paths: Floats, chances: Floats, horizons_s: Floats, nearness: Nearness = USUAL_NEARNESS
) -> tuple[Floats, Floats]:
    """Paths pooled to `MOST_PATHS` at most, likeliest first. Unused ones repeat the first, at chance 0."""
    scale = nearness.scale(horizons_s)
    same_m = float(np.mean(scale[:, 0] * _SAME_PATH_M * horizons_s**2))
    pooled, chances = _merged(paths * scale, chances.astype(float), same_m)
    return pooled / scale, chances


def tempered(chances: Floats, power: Floats | float) -> Floats:
    raised = chances**power
    return raised / raised.sum(axis=-1, keepdims=True)


@numba.njit(cache=True, nogil=True, inline="always")
def _measure(paths: Floats, chances: Floats, one: int, apart: Floats, costs: Floats) -> None:
    """Fill in how far one path is from each, and the cost of their union: the chance that it moves, times how far.

    `paths` are (horizon, place, path), so that the innermost loops run on vectors.
    """
    horizons, _, count = paths.shape
    for other in range(count):
        apart[one, other] = 0.0
    for horizon in range(horizons):
        along, across, height = paths[horizon, 0, one], paths[horizon, 1, one], paths[horizon, 2, one]
        for other in range(count):
            squared = (paths[horizon, 0, other] - along) ** 2 + (paths[horizon, 1, other] - across) ** 2
            apart[one, other] += np.sqrt(squared + (paths[horizon, 2, other] - height) ** 2)
    for other in range(count):
        cost = apart[one, other] * (chances[one] * chances[other] / (chances[one] + chances[other]))
        costs[one, other] = cost if chances[other] > 0 else np.inf
    costs[one, one] = np.inf


@numba.njit(cache=True, nogil=True, inline="always")
def _cheapest(costs: Floats, one: int) -> int:
    other, least = 0, np.inf
    for each in range(len(costs)):
        if costs[one, each] < least:
            other, least = each, costs[one, each]
    return other


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _merged(all_paths: Floats, all_chances: Floats, same_m: float) -> tuple[Floats, Floats]:
    """Again and again, the two paths whose union costs least become one."""
    moments, count, horizons, _ = all_paths.shape
    kept, kept_chances = np.empty((moments, MOST_PATHS, horizons, PLACES)), np.zeros((moments, MOST_PATHS))
    paths, chances = np.empty((horizons, PLACES, count)), np.empty(count)
    apart, costs, partner = np.empty((count, count)), np.empty((count, count)), np.empty(count, np.int64)
    for moment in range(moments):
        for one in range(count):
            chances[one] = all_chances[moment, one] + 1e-9
            for horizon in range(horizons):
                for place in range(PLACES):
                    paths[horizon, place, one] = all_paths[moment, one, horizon, place]
        for one in range(count):
            _measure(paths, chances, one, apart, costs)
            partner[one] = _cheapest(costs, one)
        for left in range(count, 1, -1):
            least, into, gone = np.inf, -1, -1
            for one in range(count):
                if chances[one] > 0 and left > MOST_PATHS:
                    if costs[one, partner[one]] < least:
                        least, into, gone = costs[one, partner[one]], min(one, partner[one]), max(one, partner[one])
                elif chances[one] > 0:
                    # Once they are few enough, only unlikely paths and those that are as one are merged.
                    for other in range(one):
                        is_unlikely = min(chances[one], chances[other]) < _LEAST_CHANCE
                        if costs[one, other] < least and (is_unlikely or apart[one, other] < same_m * horizons):
                            least, into, gone = costs[one, other], other, one
            if into < 0:
                break
            share = chances[gone] / (chances[into] + chances[gone])
            for horizon in range(horizons):
                for place in range(PLACES):
                    paths[horizon, place, into] += share * (paths[horizon, place, gone] - paths[horizon, place, into])
            chances[into], chances[gone] = chances[into] + chances[gone], 0.0
            _measure(paths, chances, into, apart, costs)
            for one in range(count):
                apart[one, into], costs[one, into], costs[one, gone] = apart[into, one], costs[into, one], np.inf
                if chances[one] > 0 and (one == into or partner[one] == into or partner[one] == gone):
                    partner[one] = _cheapest(costs, one)
                elif costs[one, into] < costs[one, partner[one]]:
                    partner[one] = into
        likeliest = chances.argmax()
        for rank in range(MOST_PATHS):
            one = int(chances.argmax() if chances.max() > 0 else likeliest)
            kept_chances[moment, rank], chances[one] = chances[one], 0.0
            for horizon in range(horizons):
                for place in range(PLACES):
                    kept[moment, rank, horizon, place] = paths[horizon, place, one]
    return kept, kept_chances
