"""From laps to holdings: each runs from its entry, or the start of its first turn, to the end of its last turn."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from airside.arrays import Floats, Ints
from airside.flights.aircraft.performance import usual_turn_rate_dps
from airside.holding.detection.lookalikes import LEVEL_FT, LONGEST_LEG_S, is_circuit, is_loop_of_vectors
from airside.holding.detection.paths import GAP_S
from airside.holding.detection.turns import JERK_S, LARGE_TURN_DEG, TURNING_DPS, Hold, Path

_LEAST_HOLDING_DEG, _MEETING_M = 240.0, 700.0
# A part of a lap beside a gap belongs to the holding if it is this near in time and place.
_BESIDE_S, _BESIDE_M = 150.0, 4500.0
# A teardrop or parallel entry flies on from the fix for at least this long, and turns back by an angle between these.
_SHORTEST_ENTRY_S, _LEAST_REVERSAL_DEG, _MOST_REVERSAL_DEG = 40.0, 140.0, 260.0
# A flight that flies straight on from the fix for this long has left, if it makes no more than so many turns after it.
_LEFT_AFTER_S, _MOST_TURNS_AWAY = 30.0, 3
_STRAIGHT_SHARE = 0.085
_TIMES_AT_ONCE = 100


def holds_of(path: Path, laps: list[tuple[int, int]]) -> list[Hold]:
    """`laps` are ranges of samples, in order."""
    holds: list[Hold] = []
    starts, ends, _ = path.large_turns
    for low, high in _spans(path, laps):
        lapping = _hold(path, starts[low], _before_leaving(path, starts[low], ends[high]))
        if lapping.turned_deg < _LEAST_HOLDING_DEG or is_circuit(path, lapping):
            continue
        entered = _with_entry(path, lapping, low)
        hold = entered or _until_it_leaves(path, lapping, lapping.start_s)
        if not entered and is_loop_of_vectors(path, hold):
            continue
        while holds and holds[-1].stop_s > hold.start_s:  # an entry may close a lap by itself
            earlier = holds.pop()
            if earlier.first < hold.first:
                hold = replace(_hold(path, earlier.first, hold.last), start_s=earlier.start_s)
        holds.append(hold)
    return holds


def _spans(path: Path, laps: list[tuple[int, int]]) -> list[list[int]]:
    """The first and last large turn of each run of laps."""
    starts, ends, angles = path.large_turns
    spans: list[list[int]] = []
    for first, last in laps:
        hand = np.sign(path.turned_deg[last] - path.turned_deg[first])
        inside = np.flatnonzero((starts < last) & (ends > first) & (np.sign(angles) == hand))
        if len(inside):
            low, high = _widened(path, inside, path.place_m[first : last + 1])
            if spans and path.seconds[starts[low]] - path.seconds[ends[spans[-1][1]]] <= JERK_S:
                spans[-1][1] = max(high, spans[-1][1])
            else:
                spans.append([low, high])
    return spans


def _widened(path: Path, turns: Ints, lap_m: Floats) -> tuple[int, int]:
    """With the turns of the same hand that lie on the laps. A turn the other way joins or leaves the holding."""
    starts, ends, angles = path.large_turns

    def is_beside(turn: int, earlier: int, later: int) -> bool:
        steps_s = np.diff(path.seconds[ends[earlier] : starts[later] + 1])
        is_soon = steps_s[steps_s <= GAP_S].sum() <= _BESIDE_S and steps_s.sum() <= 10 * GAP_S
        is_climb = path.altitude[starts[later]] - path.altitude[starts[earlier]] > LEVEL_FT
        if angles[earlier] * angles[later] < 0 or is_climb or not is_soon:
            return False
        return bool(cdist(path.place_m[starts[turn] : ends[turn] + 1], lap_m).min(axis=1).max() <= _BESIDE_M)

    low, high = turns[0], turns[-1]
    while low > 0 and is_beside(low - 1, low - 1, low):
        low -= 1
    while high + 1 < len(starts) and is_beside(high + 1, high, high + 1):
        high += 1
    return low, high


def _before_leaving(path: Path, first: int, last: int) -> int:
    """The end of the last turn begun before the path last meets itself. Vectors may close a lap, but wider."""
    seconds, (starts, ends, angles) = path.seconds, path.unbroken_turns
    is_later = (starts >= last) & (np.abs(angles) >= LARGE_TURN_DEG)
    next_turn_s = seconds[starts[is_later]].min(initial=seconds[-1])
    away_s = seconds[starts[is_later & (angles * path.rate_dps[last - 1] < 0)]].min(initial=seconds[-1])
    # A long inbound leg meets the earlier ones only near the fix.
    until_s = min(np.clip(next_turn_s, seconds[last] + 120, seconds[last] + LONGEST_LEG_S), away_s)
    times = np.arange(max(seconds[first] - 90, seconds[0]), until_s, 3.0)
    begun = ends[(seconds[starts] <= _last_meeting_s(path, times)) & (starts >= first) & (ends <= last)]
    has_lapped = len(begun) and np.ptp(path.turned_deg[first : begun[-1] + 1]) >= _LEAST_HOLDING_DEG
    return int(begun[-1]) if has_lapped else last


def _last_meeting_s(path: Path, times: Floats) -> float:
    """The last of the times at which the path comes back to an earlier place after turning round. Else 0."""
    turned, places_m = np.interp(times, path.seconds, path.turned_deg), path.places_m(times)
    everywhere = KDTree(places_m)
    # From the end, since each lap meets every other, and all those pairs would fill the memory.
    for first in reversed(range(0, len(times), _TIMES_AT_ONCE)):
        block = KDTree(places_m[first : first + _TIMES_AT_ONCE])
        pairs = everywhere.sparse_distance_matrix(block, _MEETING_M, output_type="ndarray")
        earlier, later = pairs["i"], first + pairs["j"]
        has_lapped = (earlier < later) & (np.abs(turned[later] - turned[earlier]) >= _LEAST_HOLDING_DEG)
        if has_lapped.any():
            return float(times[later[has_lapped].max()])
    return 0.0


def _with_entry(path: Path, hold: Hold, first_turn: int) -> Hold | None:
    """A teardrop or parallel entry passes the fix, turns back to it, and only there begins the laps.

    That turn back is the holding's first turn or the one before, and the fix is where the next turn starts.
    """
    seconds, (starts, ends, angles) = path.seconds, path.large_turns
    for back in range(max(first_turn - 1, 0), min(first_turn + 1, len(starts) - 1)):
        back_s, fix_s = path.turn_begins_s(starts[back]), path.turn_begins_s(starts[back + 1])
        is_reversal = _LEAST_REVERSAL_DEG <= abs(angles[back]) <= _MOST_REVERSAL_DEG
        if not is_reversal or fix_s >= hold.stop_s or fix_s - seconds[ends[back]] > LONGEST_LEG_S:
            continue
        turn_before_s = seconds[starts[back - 1]] if back else -np.inf
        entered_s = path.passes_over(fix_s, max(back_s - LONGEST_LEG_S, turn_before_s - JERK_S), back_s)
        if entered_s is None or back_s - entered_s < _SHORTEST_ENTRY_S + path.lag_s:
            continue
        laps = _until_it_leaves(path, hold, fix_s)
        # A direct entry may by chance cross the far end of the outbound leg, but it does not leave from there.
        is_parallel = angles[back] * angles[back + 1] < 0
        if is_parallel or path.passes_over(fix_s, laps.stop_s, laps.stop_s + LONGEST_LEG_S) is not None:
            first = int(np.searchsorted(seconds, entered_s, side="right")) - 1
            turned_deg = laps.turned_deg + (abs(angles[back]) if back < first_turn else 0)
            return Hold(first, laps.last, entered_s, laps.stop_s, turned_deg, "pattern")
    return None


def _until_it_leaves(path: Path, hold: Hold, fix_s: float) -> Hold:
    """Without the last turns, if the flight flew straight over the fix before them. It was at the fix at `fix_s`."""
    if path.is_polygon:  # its corners do not show where a turn starts
        return hold
    seconds, (starts, ends, _) = path.seconds, path.large_turns
    for turn in np.flatnonzero((seconds[starts] > fix_s) & (starts < hold.last))[-_MOST_TURNS_AWAY:]:
        before = ends[turn - 1]
        laps = abs(path.turned_deg[before] - np.interp(fix_s, seconds, path.turned_deg)) / 360
        # Only an inbound leg leads to the fix. A direct entry is from up to 70 or 110 degrees off it, by the side.
        if laps < 0.5 or 70 < 360 * (laps % 1) < 250:
            continue
        passed_s = path.passes_over(fix_s, seconds[before] - JERK_S, seconds[starts[turn]])
        if passed_s is not None and seconds[starts[turn]] - passed_s >= _LEFT_AFTER_S:
            return _hold(path, hold.first, before)
    return hold


def _hold(path: Path, first: int, last: int) -> Hold:
    seconds = path.seconds[first : last + 1]
    steps_s, rates = np.diff(seconds), np.abs(path.rate_dps[first:last])
    full_rate = np.sort(rates)[int(0.8 * len(rates))]
    # The turn took up only a part of its first and its last step.
    idle = 1 - (rates / max(full_rate, 0.8 * usual_turn_rate_dps(path.speed_kt[first]))).clip(max=1)
    start_s, stop_s = seconds[0] + idle[0] * steps_s[0], seconds[-1] - idle[-1] * steps_s[-1]
    swept = (rates * steps_s)[rates > TURNING_DPS].sum()
    # From its first corner to its last, a polygon lacks one side.
    times = np.arange(start_s - path.lag_s, stop_s, 2.0)
    heading = np.interp(times, np.r_[start_s, seconds[1:-1], stop_s], path.turned_deg[first : last + 1])
    kind = "pattern" if _straight_share(heading) > _STRAIGHT_SHARE else "orbit"
    return Hold(first, last, start_s, stop_s, swept, kind)


def _straight_share(heading_deg: Floats) -> float:
    """How far the time on each heading leans to one axis. Neither wind nor corners make an orbit's lean."""
    turned = np.abs(heading_deg - heading_deg[0])
    in_half_laps = turned <= max((turned.max() + 20) // 180, 1) * 180
    return float(np.abs(np.exp(2j * np.radians(heading_deg[in_half_laps])).mean()))
