"""Paths that close a lap, and still are no holding."""

import numpy as np
from scipy.spatial.distance import cdist

from airside.flights.aircraft.performance import usual_turn_rate_dps
from airside.holding.detection.laps import FULL_TURN_DEG
from airside.holding.detection.turns import Hold, Path

LEVEL_FT = 500.0
# Five minutes, and a headwind.
LONGEST_LEG_S = 420.0
_TWO_LAPS_DEG = 560.0
_CIRCUIT_HEIGHT_FT, _APPROACH_HEIGHT_FT = 1500.0, 3500.0
_OVER_THE_FIELD_M = 6000.0
# A half turn, less what the wind or a coarse track takes from it, and the least share of the full rate of turn in it.
_HALF_TURN_DEG, _HALF_TURN_PACE = 160.0, 0.58
# One swing of S-turns, and the longest leg between two.
_SWING_DEG, _FIRST_SWING_DEG, _SWING_LEG_S = 100.0, 40.0, 90.0
_WHOLE_CIRCLE_DEG = 350.0


def is_circuit(path: Path, hold: Hold) -> bool:
    """A way to the runway."""
    if hold.kind != "pattern":
        return False
    if path.height_ft[hold.first : hold.last + 1].min() < _CIRCUIT_HEIGHT_FT:
        return True
    around = (path.seconds >= hold.start_s - 30) & (path.seconds <= hold.stop_s + 30)
    is_lined_up = np.ptp(path.turned_deg[hold.last :]) < 50 and path.height_ft[-1] < _CIRCUIT_HEIGHT_FT
    return bool(
        hold.turned_deg < _TWO_LAPS_DEG
        and is_lined_up
        and path.altitude[hold.last] - path.altitude[-1] < _APPROACH_HEIGHT_FT
        and cdist(path.place_m[around], path.place_m[-1:]).min() < _OVER_THE_FIELD_M
        and np.ptp(path.altitude[around]) > LEVEL_FT
    )


def is_loop_of_vectors(path: Path, hold: Hold) -> bool:
    """Headings that happen to cross their own track."""
    if hold.turned_deg >= _TWO_LAPS_DEG:
        return False
    if hold.kind == "pattern" and not _has_half_turn(path, hold):
        return True
    if _ends_s_turns(path, hold):
        return True
    # Small turns on the way in and out may complete the circle.
    around = (path.seconds >= hold.start_s - 70) & (path.seconds <= hold.stop_s + 130)
    return bool(np.ptp(path.turned_deg[around]) < FULL_TURN_DEG) and not _turns_back_to_its_fix(path, hold)


def _has_half_turn(path: Path, hold: Hold) -> bool:
    """A triangle has none."""
    during = slice(hold.first, hold.last + 1)
    seconds, turned = path.seconds[during], np.abs(path.turned_deg[during] - path.turned_deg[hold.first])
    turned = np.maximum.accumulate(turned)
    lasted_s = np.interp(turned + _HALF_TURN_DEG, turned, seconds, right=np.inf) - seconds
    fastest_dps = np.abs(path.rate_dps[hold.first : hold.last]).max()
    rate_dps = min(fastest_dps, usual_turn_rate_dps(path.speed_kt[during].mean()))
    return bool(_HALF_TURN_DEG / rate_dps >= _HALF_TURN_PACE * lasted_s.min())


def _ends_s_turns(path: Path, hold: Hold) -> bool:
    """Straight out of a swing the other way. After two swings only an orbit holds; after one, a whole circle."""
    starts, ends, angles = path.unbroken_turns

    def swing_before(sample: int, least_deg: float, hand: float) -> int | None:
        is_just_before = (starts < sample) & (path.seconds[ends] >= path.seconds[sample] - _SWING_LEG_S)
        return next(iter(starts[is_just_before & (hand * angles >= least_deg)]), None)

    net_deg = path.turned_deg[hold.last] - path.turned_deg[hold.first]
    swing = swing_before(hold.first, _SWING_DEG, -np.sign(net_deg))
    if swing is None:
        return False
    is_second = swing_before(swing, _FIRST_SWING_DEG, np.sign(net_deg)) is not None
    return abs(net_deg) < _WHOLE_CIRCLE_DEG or (is_second and hold.kind == "pattern")


def _turns_back_to_its_fix(path: Path, hold: Hold) -> bool:
    """A direct entry from the side shortens the first turn, but the last is whole and leads back to its start."""
    last_start = path.large_turns.starts[path.large_turns.starts < hold.last][-1]
    is_whole = abs(path.turned_deg[hold.last] - path.turned_deg[last_start]) >= _HALF_TURN_DEG
    return is_whole and path.passes_over(hold.start_s, hold.stop_s - 30, hold.stop_s + LONGEST_LEG_S) is not None
