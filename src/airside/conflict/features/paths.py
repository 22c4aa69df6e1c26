"""What the trajectory predictor's paths, and their bounds, would bring."""

from enum import IntEnum

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.conflict.pairs.geometry import UP, X, ahead, closest, level_dot, scaled_gap
from airside.conflict.pairs.states import States
from airside.conflict.pairs.zones import Sizes

_STEPS = 12
# A point of a path is a place, and then these two.
RADIUS_M, HALF_HEIGHT_FT = UP + 1, UP + 2


class OnPaths(IntEnum):
    """Columns that describe a pair on its predicted paths."""

    PATH = 0  # the margin
    PATH_S = 1  # its time
    PATH_APART = 2  # the horizontal distance then
    PATH_ABOVE = 3  # and the vertical
    PATH_MISS = 4  # the least horizontal distance
    PATH_MISS_ABOVE = 5  # the vertical distance then
    SIGMAS = 6  # the least distance outside the zone, in units of the two aircraft's bounds together
    SIGMAS_S = 7  # its time
    SIGMAS_LEVEL = 8  # its horizontal part
    SIGMAS_UPRIGHT = 9  # and its vertical
    PATH_CHANCE = 10  # the highest chance of being inside the zone at one time, by the bounds
    RADIUS = 11  # the two aircraft's bounds together, at the end of the look-ahead
    HALF_HEIGHT = 12
    UPPER_RISE = 13  # in feet, by the middle of the look-ahead
    LOWER_RISE = 14
    UPPER_LATE_RISE = 15  # and by its end
    LOWER_LATE_RISE = 16


_COLUMNS = len(OnPaths)


def path_features(states: States, pairs: Ints, sizes: Sizes, look_ahead_s: float) -> Floats:
    """As (pair, `OnPaths`). NaN unless both aircraft have a predicted path."""
    return _on_paths(states.place, states.ahead, states.horizons_s, pairs, sizes, float(look_ahead_s))


@numba.njit(cache=True, nogil=True, inline="always")
def along_path(place: Floats, path: Floats, horizons_s: Floats, time_s: float, into: Floats) -> None:
    """Straight from one horizon to the next. Past the last, the last leg goes on, and the bounds grow with time."""
    later = min(int(np.searchsorted(horizons_s, time_s)), len(horizons_s) - 1)
    earlier_s = horizons_s[later - 1] if later else 0.0
    share = (time_s - earlier_s) / (horizons_s[later] - earlier_s)
    for column in range(len(into)):
        start = path[later - 1, column] if later else (place[column] if column <= UP else 0.0)
        into[column] = start + share * (path[later, column] - start)
    if time_s > horizons_s[later]:
        for column in (RADIUS_M, HALF_HEIGHT_FT):
            into[column] = max(into[column], path[later, column] * time_s / horizons_s[later])


@numba.njit(cache=True, nogil=True)
def _on_paths(place: Floats, paths: Floats, horizons_s: Floats, pairs: Ints, sizes: Sizes, span_s: float) -> Floats:
    features = np.full((len(pairs), _COLUMNS), np.nan, np.float32)
    if not len(horizons_s):
        return features
    upper, lower, step_s = np.empty(paths.shape[-1]), np.empty(paths.shape[-1]), span_s / _STEPS
    for at in range(len(pairs)):
        a, b = pairs[at]
        if np.isnan(paths[a, -1, X] + paths[b, -1, X]):
            continue
        radius_m, height_ft = sizes.radius_m[at], sizes.height_ft[at]
        gap, row = scaled_gap(place[a], place[b], radius_m, height_ft), features[at]
        row[OnPaths.PATH] = row[OnPaths.PATH_MISS] = row[OnPaths.SIGMAS] = np.inf
        row[OnPaths.PATH_CHANCE] = 0
        for step in range(1, _STEPS + 1):
            along_path(place[a], paths[a], horizons_s, step * step_s, upper)
            along_path(place[b], paths[b], horizons_s, step * step_s, lower)
            change = ahead(scaled_gap(upper, lower, radius_m, height_ft), gap, -1.0)
            margin, share = closest(gap, change, 1.0, sizes.is_round)
            then = ahead(gap, change, share)
            apart, above = np.sqrt(level_dot(then, then)), then[UP]
            if margin < row[OnPaths.PATH]:
                row[OnPaths.PATH], row[OnPaths.PATH_S] = margin, (step - 1 + share) * step_s
                row[OnPaths.PATH_APART], row[OnPaths.PATH_ABOVE] = apart, above
            if apart < row[OnPaths.PATH_MISS]:
                row[OnPaths.PATH_MISS], row[OnPaths.PATH_MISS_ABOVE] = apart, above
            radius = np.hypot(upper[RADIUS_M], lower[RADIUS_M]) / radius_m
            half_height = np.hypot(upper[HALF_HEIGHT_FT], lower[HALF_HEIGHT_FT]) / height_ft
            level, upright = (apart - 1) / radius, (abs(above) - 1) / half_height
            if max(level, upright) < row[OnPaths.SIGMAS]:
                row[OnPaths.SIGMAS], row[OnPaths.SIGMAS_S] = max(level, upright), step * step_s
                row[OnPaths.SIGMAS_LEVEL], row[OnPaths.SIGMAS_UPRIGHT] = level, upright
            row[OnPaths.PATH_CHANCE] = max(row[OnPaths.PATH_CHANCE], chance_inside(apart, above, radius, half_height))
            if step == _STEPS // 2:
                row[OnPaths.UPPER_RISE], row[OnPaths.LOWER_RISE] = upper[UP] - place[a, UP], lower[UP] - place[b, UP]
            gap = ahead(gap, change, 1.0)
        row[OnPaths.RADIUS], row[OnPaths.HALF_HEIGHT] = radius, half_height
        row[OnPaths.UPPER_LATE_RISE], row[OnPaths.LOWER_LATE_RISE] = upper[UP] - place[a, UP], lower[UP] - place[b, UP]
    return features


@numba.njit(cache=True, nogil=True, inline="always")
def chance_inside(apart: float, above: float, radius: float, half_height: float) -> float:
    """That a pair predicted so far apart, with these 90% bounds, is inside the zone. All are in zones."""
    within = _below((1 - abs(above)) / half_height) - _below(-(abs(above) + 1) / half_height)
    return _below(1.5 * (1 - apart) / radius) * within


@numba.njit(cache=True, nogil=True, inline="always")
def _below(bounds: float) -> float:
    """The logistic distribution that holds 90% within one bound."""
    return 1 / (1 + np.exp(-2.94 * max(bounds, -20.0)))
