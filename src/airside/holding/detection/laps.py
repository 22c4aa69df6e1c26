"""Laps: where a path turns right round and comes back to itself."""

import numba
import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.holding.detection.paths import GAP_S

FULL_TURN_DEG = 330.0
# Entry and exit may cut a single racetrack short: to this where the network vouches for it,
_VOUCHED_TURN_DEG = 285.0
# and to this where it has straight legs and meets itself. A direct entry may come from 110 degrees off the inbound leg.
LEAST_TURN_DEG, _LEAST_STRAIGHT_S, _MEETING_OPENING = 250.0, 85.0, 0.05
_MOST_TURN_DEG = 400.0
_MOST_TURN_BACK_DEG = 70.0
_SHORTEST_LAP_S, _LONGEST_LAP_S = 60.0, 870.0
# How far a lap's end may lie from its start, as a share of its length. Wind carries an orbit away; a pilot brings
# a racetrack back to its fix.
_ORBIT_S, _ORBIT_OPENING, _PATTERN_OPENING = 240.0, 0.33, 0.15
_WIDEST_OPENING_M = 8000.0
# A holding turns through each of its ends without a pause. Vectors round a box or a triangle fly straight there.
_SECTOR_DEG, _SECTORS, _SECTORS_AN_END = 10.0, 18, 10
_LEAST_PACE, _STEADY_S = 0.66, 28.0
# No aircraft turns so many times faster than usual. A track that does was interpolated, and its pauses mean nothing.
_JERK_PACE = 2.0
_FASTEST_MPS, _JITTER_M = 290.0, 1000.0
_REVERSAL_DEG = 150.0
_MOST_CLIMB_FT = 1500.0
_HUMP_FT = 450.0


@numba.njit(cache=True, nogil=True)
def close_laps(
    flight: Ints,
    seconds: Floats,
    turned_deg: Floats,
    place_m: Floats,
    flown_m: Floats,
    usual_dps: Floats,
    altitude: Floats,
    is_low: Bools,
    is_flagged: Bools,
) -> Ints:
    """For each sample, the later one that best closes a lap from it, or -1.

    A lap that touches low ground, spirals up, or climbs and comes down again, is a circuit or a departure.
    """
    closing = np.full(len(seconds), -1)
    for start in range(len(seconds)):
        best, swept, lowest, highest = 1.0, 0.0, altitude[start], altitude[start]
        climbed, reversals = 0.0, 0
        for at in range(start + 1, len(seconds)):
            lasted_s, turn = seconds[at] - seconds[start], abs(turned_deg[at] - turned_deg[start])
            if flight[at] != flight[start] or seconds[at] - seconds[at - 1] > GAP_S or is_low[at] or is_low[start]:
                break
            # A position that jumps, or jumps back, makes a turn that was never flown.
            moved_m = _apart_m(place_m, at - 1, at)
            if moved_m > _FASTEST_MPS * (seconds[at] - seconds[at - 1]) + _JITTER_M:
                break
            step = abs(turned_deg[at] - turned_deg[at - 1])
            reversals += step > _REVERSAL_DEG
            swept += step if step > 3 else 0.0
            lowest, highest = min(lowest, altitude[at]), max(highest, altitude[at])
            climbed = max(climbed, altitude[at] - lowest)
            is_hump = climbed > _HUMP_FT and min(highest - altitude[start], highest - altitude[at]) > _HUMP_FT
            if lasted_s > _LONGEST_LAP_S or turn - step > _MOST_TURN_DEG or climbed > _MOST_CLIMB_FT or is_hump:
                break
            is_vouched = turn >= FULL_TURN_DEG or (turn >= _VOUCHED_TURN_DEG and is_flagged[(start + at) // 2])
            if (
                turn >= LEAST_TURN_DEG
                and (is_vouched or lasted_s - turn / usual_dps[start] >= _LEAST_STRAIGHT_S)
                and reversals < 2
                and lasted_s >= _SHORTEST_LAP_S
                and swept - turn <= 2 * _MOST_TURN_BACK_DEG
            ):
                apart_m = _apart_m(place_m, start, at)
                allowed = _ORBIT_OPENING if lasted_s <= _ORBIT_S and turn >= FULL_TURN_DEG else _PATTERN_OPENING
                allowed = allowed if is_vouched else _MEETING_OPENING
                opening = apart_m / min(allowed * max(flown_m[at] - flown_m[start], 1.0), _WIDEST_OPENING_M)
                if opening < best:
                    best, closing[start] = opening, at
        lap = slice(start, closing[start] + 1)
        if closing[start] >= 0 and _pace_through_ends(seconds[lap], turned_deg[lap], usual_dps[lap]) < _LEAST_PACE:
            closing[start] = -1
    return closing


@numba.njit(cache=True, nogil=True, inline="always")
def _apart_m(place_m: Floats, one: int, other: int) -> float:
    squared = 0.0
    for axis in range(3):
        squared += (place_m[one, axis] - place_m[other, axis]) ** 2
    return np.sqrt(squared)


@numba.njit(cache=True, nogil=True)
def _pace_through_ends(seconds: Floats, turned_deg: Floats, usual_dps: Floats) -> float:
    """How fast a lap turns through its two ends, as a share of its own fastest turning.

    The ends are the opposite ranges of headings, 100 degrees each, that it passes soonest. Turning is counted in the
    seconds that it would take at the usual rate for the ground speed, which takes out the wind.
    """
    spent_s, needed_s, so_far_s = np.zeros(_SECTORS), np.zeros(_SECTORS), np.zeros(len(seconds))
    fastest, since = 0.0, 0
    for at in range(1, len(seconds)):
        step_deg = turned_deg[at] - turned_deg[at - 1]
        turning_s, parts = abs(step_deg) / usual_dps[at], int(2 * abs(step_deg) / _SECTOR_DEG) + 1
        if turning_s > _JERK_PACE * (seconds[at] - seconds[at - 1]):
            return 1.0
        for part in range(parts):
            sector = int((turned_deg[at - 1] + step_deg * (part + 0.5) / parts) // _SECTOR_DEG) % _SECTORS
            spent_s[sector] += (seconds[at] - seconds[at - 1]) / parts
            needed_s[sector] += turning_s / parts
        so_far_s[at] = so_far_s[at - 1] + turning_s
        while seconds[at] - seconds[since + 1] >= _STEADY_S:
            since += 1
        fastest = max(fastest, (so_far_s[at] - so_far_s[since]) / max(seconds[at] - seconds[since], _STEADY_S))
    pace = 0.0
    for first in range(_SECTORS):
        spent, needed = 0.0, 0.0
        for sector in range(first, first + _SECTORS_AN_END):
            spent, needed = spent + spent_s[sector % _SECTORS], needed + needed_s[sector % _SECTORS]
        pace = max(pace, needed / max(spent, 1.0))
    return pace / min(fastest, 1.0)
