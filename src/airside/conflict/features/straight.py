"""What straight flight would bring."""

from enum import IntEnum

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.conflict.pairs.geometry import (
    UP,
    Place,
    X,
    Y,
    Z,
    ahead,
    closest,
    entry_time,
    level_dot,
    roots,
    scaled_gap,
)
from airside.conflict.pairs.states import States
from airside.conflict.pairs.zones import Sizes

LEVEL_FPM = 300.0


class Straight(IntEnum):
    """Columns that describe a pair in straight flight. A margin is the least distance in zones: under 1 is a loss."""

    STRAIGHT = 0  # the margin at the present velocities
    STEADY = 1  # the same, but a climb slower than LEVEL_FPM counts as level flight, as it does in all below
    STEADY_S = 2  # its time
    ENTRY_S = 3  # when the zone is entered; 0 if the pair is inside
    APART = 4  # horizontally, now
    ABOVE = 5  # vertically, now
    MISS = 6  # the least horizontal distance
    MISS_S = 7  # its time
    CLOSING = 8  # in zones a look-ahead
    RELATIVE_SPEED = 9
    NEAR_FROM_S = 10  # when the pair comes within the horizontal minimum
    NEAR_UNTIL_S = 11  # and leaves it
    ABOVE_FROM = 12  # the vertical distance at those two times
    ABOVE_UNTIL = 13
    BOTH_LEVEL = 14  # the margin if both level off now
    UPPER_LEVEL = 15  # if only the upper does
    LOWER_LEVEL = 16  # if only the lower does
    UPPER_FT = 17


_COLUMNS = len(Straight)


def straight_features(states: States, pairs: Ints, sizes: Sizes, look_ahead_s: float) -> Floats:
    """As (pair, `Straight`)."""
    return _straight(states.place, states.rate, pairs, sizes, float(look_ahead_s))


@numba.njit(cache=True, nogil=True, inline="always")
def _climbing(rate: Place, climb: float) -> Place:
    return rate[X], rate[Y], rate[Z], climb


@numba.njit(cache=True, nogil=True, inline="always")
def _steady_climb(climb_fps: float) -> float:
    return climb_fps if abs(climb_fps) * 60 >= LEVEL_FPM else 0.0


@numba.njit(cache=True, nogil=True)
def _straight(place: Floats, rate: Floats, pairs: Ints, sizes: Sizes, span_s: float) -> Floats:
    features = np.empty((len(pairs), _COLUMNS), np.float32)
    is_round = sizes.is_round
    for at in range(len(pairs)):
        a, b = pairs[at]
        radius_m, height_ft = sizes.radius_m[at], sizes.height_ft[at]
        gap = scaled_gap(place[a], place[b], radius_m, height_ft)
        change = scaled_gap(rate[a], rate[b], radius_m, height_ft)
        upper, lower = _steady_climb(rate[a, UP]) / height_ft, _steady_climb(rate[b, UP]) / height_ft
        steady = _climbing(change, upper - lower)
        speed_sq, closing, apart_sq = level_dot(change, change), -level_dot(gap, change), level_dot(gap, gap)
        miss_s = closing / max(speed_sq, 1e-18)
        missed = ahead(gap, change, min(max(miss_s, 0.0), span_s))
        from_s, until_s = roots(speed_sq, -closing, apart_sq - 1)
        if from_s > until_s:
            from_s = until_s = miss_s
        row = features[at]
        row[Straight.STRAIGHT], _ = closest(gap, change, span_s, is_round)
        row[Straight.STEADY], row[Straight.STEADY_S] = closest(gap, steady, span_s, is_round)
        row[Straight.ENTRY_S] = min(entry_time(gap, steady, is_round), 4 * span_s)
        row[Straight.APART] = np.sqrt(apart_sq)
        row[Straight.ABOVE] = gap[UP]
        row[Straight.MISS] = np.sqrt(level_dot(missed, missed))
        row[Straight.MISS_S] = min(max(miss_s, -span_s), 4 * span_s)
        row[Straight.CLOSING] = closing / max(np.sqrt(apart_sq), 1e-9) * span_s
        row[Straight.RELATIVE_SPEED] = np.sqrt(speed_sq) * span_s
        row[Straight.NEAR_FROM_S] = min(max(from_s, -span_s), 4 * span_s)
        row[Straight.NEAR_UNTIL_S] = min(max(until_s, -span_s), 4 * span_s)
        row[Straight.ABOVE_FROM] = gap[UP] + steady[UP] * min(max(from_s, 0.0), span_s)
        row[Straight.ABOVE_UNTIL] = gap[UP] + steady[UP] * min(max(until_s, 0.0), span_s)
        row[Straight.BOTH_LEVEL], _ = closest(gap, _climbing(change, 0.0), span_s, is_round)
        row[Straight.UPPER_LEVEL], _ = closest(gap, _climbing(change, -lower), span_s, is_round)
        row[Straight.LOWER_LEVEL], _ = closest(gap, _climbing(change, upper), span_s, is_round)
        row[Straight.UPPER_FT] = place[a, UP]
    return features
