"""Laps: where a path turns right round and comes back to itself."""

import numba
import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.holding.detection.paths import GAP_S

FULL_TURN_DEG = 330.0
# Entry and exit may cut a single racetrack short. The network has to vouch for those.
LEAST_TURN_DEG = 285.0
_MOST_TURN_DEG = 400.0
_MOST_TURN_BACK_DEG = 70.0
_SHORTEST_LAP_S, _LONGEST_LAP_S = 60.0, 840.0
# How far a lap's end may lie from its start, as a share of its length. Wind carries an orbit away; a pilot brings
# a racetrack back to its fix.
_ORBIT_S, _ORBIT_OPENING, _PATTERN_OPENING = 240.0, 0.33, 0.15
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
            moved_m = np.sqrt(((place_m[at] - place_m[at - 1]) ** 2).sum())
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
            needed = LEAST_TURN_DEG if is_flagged[(start + at) // 2] else FULL_TURN_DEG
            if (
                turn >= needed
                and reversals < 2
                and lasted_s >= _SHORTEST_LAP_S
                and swept - turn <= 2 * _MOST_TURN_BACK_DEG
            ):
                apart_m = np.sqrt(((place_m[at] - place_m[start]) ** 2).sum())
                allowed = _ORBIT_OPENING if lasted_s <= _ORBIT_S and turn >= FULL_TURN_DEG else _PATTERN_OPENING
                opening = apart_m / max(flown_m[at] - flown_m[start], 1.0) / allowed
                if opening < best:
                    best, closing[start] = opening, at
    return closing
