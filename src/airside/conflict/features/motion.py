"""How the two aircraft are turning, climbing and changing speed."""

from enum import IntEnum

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.conflict.pairs.geometry import UP, X, Y, Z, closest, level_dot, scaled_gap
from airside.conflict.pairs.states import States, Trend
from airside.conflict.pairs.zones import Sizes

SIDES = ("upper", "lower")
_TURN_LASTS_S = 25.0


class Together(IntEnum):
    """Columns that describe the motion of a pair."""

    CROSSING = 0  # the cosine of the angle between the tracks
    TURNING = 1  # the margin, if each keeps turning for a while


class Own(IntEnum):
    """Columns that describe one aircraft of a pair."""

    CLIMB_FPM = 0
    SPEED_MPS = 1
    AHEAD = 2  # the cosine of the other's bearing from the nose
    TURN_TOWARDS = 3  # the other, in degrees a second
    SLOW_TURN_TOWARDS = 4
    SPEEDING = 5
    STEEPENING = 6  # the present climb, less that of the last 10 s
    SLOW_CLIMB = 7
    WANDER_DEG = 8
    WANDER_FT = 9
    TO_LEVEL_FT = 10  # to the next whole thousand feet, where it may level off
    ALTITUDE = 11


_TOGETHER_COLUMNS, _OWN_COLUMNS = len(Together), len(Own)


def motion_features(states: States, pairs: Ints, sizes: Sizes, look_ahead_s: float) -> Floats:
    """As (pair, `Together`, then `Own` for each of the `SIDES`)."""
    together, own = _motion(states.place, states.rate, states.right, states.trends, pairs, sizes, float(look_ahead_s))
    return np.hstack([together, own.reshape(len(pairs), len(SIDES) * len(Own))])


@numba.njit(cache=True, nogil=True)
def _motion(
    place: Floats, rate: Floats, right: Floats, trends: Floats, pairs: Ints, sizes: Sizes, span_s: float
) -> tuple[Floats, Floats]:
    together = np.empty((len(pairs), _TOGETHER_COLUMNS), np.float32)
    each = np.empty((len(pairs), 2, _OWN_COLUMNS), np.float32)
    turned = np.empty((2, 4))
    for at in range(len(pairs)):
        for side in range(2):
            own, other = pairs[at, side], pairs[at, 1 - side]
            gap = scaled_gap(place[other], place[own], 1.0, 1.0)
            velocity = (rate[own, X], rate[own, Y], rate[own, Z], 0.0)
            speed, apart = np.sqrt(level_dot(velocity, velocity)), np.sqrt(level_dot(gap, gap))
            towards = np.sign(level_dot(gap, (right[own, X], right[own, Y], right[own, Z], 0.0)))
            row, trend, climb_fpm = each[at, side], trends[own], rate[own, UP] * 60
            row[Own.CLIMB_FPM] = climb_fpm
            row[Own.SPEED_MPS] = speed
            row[Own.AHEAD] = level_dot(gap, velocity) / max(apart * speed, 1e-9)
            row[Own.TURN_TOWARDS] = trend[Trend.TURN_DPS] * towards
            row[Own.SLOW_TURN_TOWARDS] = trend[Trend.SLOW_TURN_DPS] * towards
            row[Own.SPEEDING] = trend[Trend.SPEEDING_KT]
            row[Own.STEEPENING] = climb_fpm - trend[Trend.RECENT_CLIMB_FPM]
            row[Own.SLOW_CLIMB] = trend[Trend.SLOW_CLIMB_FPM]
            row[Own.WANDER_DEG] = trend[Trend.WANDER_DEG]
            row[Own.WANDER_FT] = trend[Trend.WANDER_FT]
            row[Own.TO_LEVEL_FT] = (-np.sign(climb_fpm) * place[own, UP]) % 1000
            row[Own.ALTITUDE] = place[own, UP]
            angle = np.radians(trend[Trend.TURN_DPS]) * _TURN_LASTS_S
            for axis in (X, Y, Z):
                turned[side, axis] = rate[own, axis] * np.cos(angle) + right[own, axis] * speed * np.sin(angle)
            turned[side, UP] = rate[own, UP]
        a, b = pairs[at]
        radius_m, height_ft = sizes.radius_m[at], sizes.height_ft[at]
        gap = scaled_gap(place[a], place[b], radius_m, height_ft)
        change = scaled_gap(turned[0], turned[1], radius_m, height_ft)
        row = together[at]
        row[Together.CROSSING] = right[a, X] * right[b, X] + right[a, Y] * right[b, Y] + right[a, Z] * right[b, Z]
        row[Together.TURNING], _ = closest(gap, change, span_s, sizes.is_round)
    return together, each
