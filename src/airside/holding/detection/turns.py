"""From laps to holdings: each runs from the start of its first turn to the end of its last."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from airside.arrays import Bools, Floats, Ints
from airside.flights.performance import usual_turn_rate_dps
from airside.holding.detection.paths import GAP_S

_TURNING_DPS = 0.45
_PAUSE_S, _JERK_S, _CORNER_TO_CORNER_S = 12.0, 32.0, 55.0
_CORNER_DEG, _FEWEST_CORNERS = 25.0, 3
_LEAST_HOLDING_DEG, _MEETING_M = 240.0, 700.0
# Smaller turns join or leave a holding, or correct for the wind.
_LEAST_HOLD_TURN_DEG = 70.0
# An entry, or a part of a lap beside a gap, belongs to the holding if it is this near in time and place.
_BESIDE_S, _BESIDE_M = 150.0, 4500.0
_LONGEST_LONE_LAP_S = 420.0
_TWO_LAPS_DEG = 560.0
_CIRCUIT_HEIGHT_FT, _APPROACH_HEIGHT_FT = 1500.0, 3500.0
_LEVEL_FT = 500.0
_OVER_THE_FIELD_M = 6000.0
_STRAIGHT_SHARE = 0.085


@dataclass(frozen=True)
class Hold:
    first: int  # samples
    last: int
    start_s: float
    stop_s: float
    turned_deg: float
    kind: str


@dataclass(frozen=True)
class Path:
    """The samples of one flight."""

    seconds: Floats
    turned_deg: Floats
    place_m: Floats
    speed_kt: Floats
    altitude: Floats
    height_ft: Floats  # above an airport nearby, or else infinite
    is_flagged: Bools

    def holds(self, laps: list[tuple[int, int]]) -> Iterator[Hold]:
        """`laps` are ranges of samples, in order."""
        steps_s = np.diff(self.seconds)
        rate = np.where(steps_s > GAP_S, 0, np.diff(self.turned_deg) / steps_s)
        starts, ends, is_polygon = self._turns(rate)
        spans: list[list[int]] = []
        for first, last in laps:
            hand = np.sign(self.turned_deg[last] - self.turned_deg[first])
            is_alike = np.sign(self.turned_deg[ends] - self.turned_deg[starts]) == hand
            inside = np.flatnonzero((starts < last) & (ends > first) & is_alike)
            if len(inside):
                low, high = self._widened(inside, is_alike, starts, ends, self.place_m[first : last + 1])
                if spans and self.seconds[starts[low]] - self.seconds[ends[spans[-1][1]]] <= _JERK_S:
                    spans[-1][1] = max(high, spans[-1][1])
                else:
                    spans.append([low, high])
        for low, high in spans:
            hold = self._hold(starts[low], self._before_leaving(starts[low], ends[high], rate), rate, is_polygon)
            if hold.turned_deg >= _LEAST_HOLDING_DEG and not self._is_circuit(hold):
                yield hold

    def _turns(self, rate: Floats) -> tuple[Ints, Ints, bool]:
        """The first and last sample of each large turn, and whether the track is a polygon.

        One that was interpolated between sparse points is: it turns only in jerks, at its corners.
        """
        starts, ends, angles = self._runs(rate, _PAUSE_S)
        is_jerk = (self.seconds[ends] - self.seconds[starts] < _JERK_S) & (angles > _CORNER_DEG)
        goes_on = (self.seconds[starts[1:]] - self.seconds[ends[:-1]] < _CORNER_TO_CORNER_S) & (
            rate[starts[1:]] * rate[starts[:-1]] > 0
        )
        is_polygon = bool((is_jerk[:-1] & goes_on).sum() >= _FEWEST_CORNERS)
        if is_polygon:
            starts, ends, angles = self._runs(rate, _CORNER_TO_CORNER_S)
        return starts[angles >= _LEAST_HOLD_TURN_DEG], ends[angles >= _LEAST_HOLD_TURN_DEG], is_polygon

    def _runs(self, rate: Floats, longest_pause_s: float) -> tuple[Ints, Ints, Floats]:
        steps = np.flatnonzero(np.abs(rate) > _TURNING_DPS)
        pauses_s = self.seconds[steps[1:]] - self.seconds[steps[:-1] + 1]
        begins = np.append(True, (np.diff(np.sign(rate[steps])) != 0) | (pauses_s > longest_pause_s))[: len(steps)]
        starts, ends = steps[begins], steps[np.roll(begins, -1)] + 1
        return starts, ends, np.abs(self.turned_deg[ends] - self.turned_deg[starts])

    def _before_leaving(self, first: int, last: int, rate: Floats) -> int:
        """The end of the last turn begun before the path last meets itself. Vectors may close a lap, but wider."""
        starts, ends, angles = self._runs(rate, _PAUSE_S)
        away = starts[(starts >= last) & (rate[starts] * rate[last - 1] < 0) & (angles >= _LEAST_HOLD_TURN_DEG)]
        until_s = min(self.seconds[last] + 120, self.seconds[away.min(initial=len(rate))])
        times = np.arange(max(self.seconds[first] - 90, self.seconds[0]), until_s, 3.0)
        place_m = np.stack([np.interp(times, self.seconds, axis) for axis in self.place_m.T], axis=1)
        turned = np.interp(times, self.seconds, self.turned_deg)
        earlier, later = KDTree(place_m).query_pairs(_MEETING_M, output_type="ndarray").T
        meetings = times[later[np.abs(turned[later] - turned[earlier]) >= _LEAST_HOLDING_DEG]]
        begun = ends[(self.seconds[starts] <= meetings.max(initial=0)) & (starts >= first) & (ends <= last)]
        has_lapped = len(begun) and np.ptp(self.turned_deg[first : begun[-1] + 1]) >= _LEAST_HOLDING_DEG
        return int(begun[-1]) if has_lapped else last

    def _widened(self, turns: Ints, is_alike: Bools, starts: Ints, ends: Ints, lap_m: Floats) -> tuple[int, int]:
        """An entry may turn either way. After the laps, a turn the other way leaves the holding."""

        def is_beside(turn: int, earlier: int, later: int) -> bool:
            steps_s = np.diff(self.seconds[ends[earlier] : starts[later] + 1])
            samples = self.place_m[starts[turn] : ends[turn] + 1]
            is_soon = steps_s[steps_s <= GAP_S].sum() <= _BESIDE_S and steps_s.sum() <= 10 * GAP_S
            is_climb = self.altitude[starts[later]] - self.altitude[starts[earlier]] > _LEVEL_FT
            return bool(is_soon and not is_climb and cdist(samples, lap_m).min(axis=1).max() <= _BESIDE_M)

        low, high = turns[0], turns[-1]
        while low > 0 and is_beside(low - 1, low - 1, low):
            low -= 1
        while high + 1 < len(starts) and is_alike[high + 1] and is_beside(high + 1, high, high + 1):
            high += 1
        return low, high

    def _hold(self, first: int, last: int, rate: Floats, is_polygon: bool) -> Hold:
        steps_s, rates = np.diff(self.seconds[first : last + 1]), np.abs(rate[first:last])
        full_rate = np.sort(rates)[int(0.8 * len(rates))]
        # The turn took up only a part of its first and its last step.
        idle = 1 - (rates / max(full_rate, 0.8 * usual_turn_rate_dps(self.speed_kt[first]))).clip(max=1)
        start_s, stop_s = self.seconds[first] + idle[0] * steps_s[0], self.seconds[last] - idle[-1] * steps_s[-1]
        swept = (rates * steps_s)[rates > _TURNING_DPS].sum()
        # From its first corner to its last, a polygon lacks one side.
        times = np.r_[start_s, self.seconds[first + 1 : last], stop_s]
        heading = np.interp(
            np.arange(start_s - is_polygon * _JERK_S, stop_s, 2.0), times, self.turned_deg[first : last + 1]
        )
        kind = "pattern" if _straight_share(heading) > _STRAIGHT_SHARE else "orbit"
        return Hold(first, last, start_s, stop_s, swept, kind)

    def _is_circuit(self, hold: Hold) -> bool:
        """A way to the runway, or a wide loop of vectors, and no holding."""
        during = slice(hold.first, hold.last + 1)
        is_lone = hold.turned_deg < _TWO_LAPS_DEG
        if is_lone and hold.stop_s - hold.start_s > _LONGEST_LONE_LAP_S and not self.is_flagged[during].any():
            return True
        around = np.abs(self.seconds - (hold.start_s + hold.stop_s) / 2) <= (hold.stop_s - hold.start_s) / 2 + 30
        is_lined_up = np.ptp(self.turned_deg[hold.last :]) < 50 and self.height_ft[-1] < _CIRCUIT_HEIGHT_FT
        ends_on_final = is_lined_up and self.altitude[hold.last] - self.altitude[-1] < _APPROACH_HEIGHT_FT
        passes_field = cdist(self.place_m[around], self.place_m[-1:]).min() < _OVER_THE_FIELD_M
        return hold.kind == "pattern" and bool(
            self.height_ft[during].min() < _CIRCUIT_HEIGHT_FT
            or (is_lone and ends_on_final and passes_field and np.ptp(self.altitude[around]) > _LEVEL_FT)
        )


def _straight_share(heading_deg: Floats) -> float:
    """How far the time on each heading leans to one axis. Neither wind nor corners make an orbit's lean."""
    turned = np.abs(heading_deg - heading_deg[0])
    in_half_laps = turned <= max((turned.max() + 20) // 180, 1) * 180
    return float(np.abs(np.exp(2j * np.radians(heading_deg[in_half_laps])).mean()))
