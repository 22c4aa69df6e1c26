"""Whether two recordings show one aircraft, by their paths."""

from dataclasses import dataclass

import numpy as np

from airside.arrays import Floats, wrap_deg
from airside.flights.cleaning.screening import ALTITUDE, CLIMB, LATITUDE, LONGITUDE, SPEED, TRACK
from airside.flights.geodesy import directions, offsets
from airside.flights.units import M_PER_NM, MPS_PER_KT

_MOST_SAMPLES = 400
_LONGEST_STEP_S = 310.0
_LONGEST_SPAN_S = 70.0
_AIRLINER_KT = 160.0
_DESCENT_FT = 5000.0
_SAME_LEVEL_FT = 400.0
_FARTHEST_APART_M = 40_000.0
_SIDE_BY_SIDE_S = 300.0
_SHARED_HOLD_S = 120.0
_HOLD_M, _LOWEST_HOLD_FT = 25_000.0, 4000.0


@dataclass(frozen=True)
class Path:
    seconds: Floats
    numbers: Floats  # traffic's, as (column, point)
    places_m: Floats  # as `surface_points_m` gives them

    def place_at(self, seconds: Floats) -> Floats:
        return np.column_stack([np.interp(seconds, self.seconds, axis) for axis in self.places_m.T])

    def step_at(self, seconds: Floats) -> tuple[np.ndarray, Floats]:
        """The point after each time, and how long the step to it took: for ever, outside the path."""
        after = np.searchsorted(self.seconds, seconds).clip(1, len(self.seconds) - 1)
        step_s = self.seconds[after] - self.seconds[after - 1]
        return after, np.where((seconds < self.seconds[0]) | (seconds > self.seconds[-1]), np.inf, step_s)

    @property
    def usual_step_s(self) -> float:
        return float(np.median(np.diff(self.seconds)))


@dataclass(frozen=True)
class Comparison:
    """Points of one path, each set against the other path."""

    seconds: Floats
    numbers: Floats
    ahead_m: Floats
    right_m: Floats
    above_ft: Floats
    turned_deg: Floats  # from the other's track
    corner_m: Floats  # how far the other's straight step may cut inside its turn

    @property
    def apart_m(self) -> Floats:
        return np.hypot(self.ahead_m, self.right_m)

    @property
    def lag_s(self) -> Floats:
        return -self.ahead_m / (self.numbers[SPEED] * MPS_PER_KT).clip(20)


def compare(one: Path, other: Path, lag_s: float = 0.0) -> Comparison:
    """At the points of `one` where the other, `lag_s` earlier, was being recorded."""
    usual = min(max(3 * other.usual_step_s, 20.0), _LONGEST_STEP_S)
    after, step_s = other.step_at(one.seconds - lag_s)
    rows = np.flatnonzero(step_s <= usual)
    rows = rows[:: len(rows) // _MOST_SAMPLES + 1]
    seconds, numbers, after = one.seconds[rows], one.numbers[:, rows], after[rows]
    offset_m = one.places_m[rows] - other.place_at(seconds - lag_s)
    ahead, right = (directions(numbers[LATITUDE], numbers[LONGITUDE], numbers[TRACK] + turn) for turn in (0, 90))
    turn_rad = np.radians(np.abs(wrap_deg(other.numbers[TRACK, after] - other.numbers[TRACK, after - 1])))
    step_m = np.linalg.norm(other.places_m[after] - other.places_m[after - 1], axis=1)
    return Comparison(
        seconds,
        numbers,
        (offset_m * ahead).sum(axis=1),
        (offset_m * right).sum(axis=1),
        numbers[ALTITUDE] - np.interp(seconds - lag_s, other.seconds, other.numbers[ALTITUDE]),
        np.abs(wrap_deg(numbers[TRACK] - other.numbers[TRACK, after])),
        step_m * np.tan(turn_rad / 4) / 2,
    )


def is_copy(one: Path, other: Path, most_lag_s: float, aside_m: float, datum_ft: float = 0.0) -> bool:
    """Whether the paths are the same but for noise and a steady lag.

    Noise falls on both sides, while a wingman keeps to one: `aside_m` bounds the typical offset with its sign.
    `datum_ft` bounds a steady difference of altitude, as where one source corrects it for the day's pressure.
    """
    lag_s, seen = 0.0, compare(one, other)
    for _ in range(3):
        lag_s += float(np.median(seen.lag_s)) if len(seen.seconds) else np.inf
        if abs(lag_s) > most_lag_s:
            return False
        seen = compare(one, other, lag_s)
    if len(seen.seconds) < 2:
        return False
    right_m = np.sign(seen.right_m) * (np.abs(seen.right_m) - seen.corner_m).clip(0)
    above_ft = seen.above_ft - np.clip(np.median(seen.above_ft), -datum_ft, datum_ft)
    # Receivers stamp positions a second or two late, and interpolation smooths a change of climb.
    fits = (np.abs(right_m) < 300 + aside_m) & (np.abs(seen.lag_s) < 3 + aside_m / 100 + other.usual_step_s / 10)
    fits &= (np.abs(above_ft) < 150 + 3 * other.usual_step_s) & (seen.turned_deg < 45 + 3 * other.usual_step_s)
    is_aside = abs(np.median(right_m)) > aside_m or abs(np.median(above_ft)) > 50 + aside_m / 5
    return bool(fits.mean() >= 0.85 and not is_aside)


def is_rebuilt_twice(one: Path, other: Path) -> bool:
    """Whether these are two reconstructions of one airliner's climb or descent, which wander minutes out of step.

    They show it by doing for minutes what control never lets two aircraft do: share a level in a hold, or descend
    side by side within 3 NM. A formation or a trail would keep its spacing, and light aircraft see and avoid.
    """
    seen = compare(one, other)
    spans_s = np.diff(seen.seconds, prepend=seen.seconds[0]).clip(max=_LONGEST_SPAN_S)
    altitude, is_level_with = seen.numbers[ALTITUDE], np.abs(seen.above_ft) < _SAME_LEVEL_FT
    if max(np.median(path.numbers[SPEED]) for path in (one, other)) < _AIRLINER_KT or np.ptp(altitude) < _DESCENT_FT:
        return False
    if np.quantile(seen.apart_m, 0.95) > _FARTHEST_APART_M:
        return False  # two aircraft that came from different places, and did lose separation
    is_unseparated = is_level_with & (seen.apart_m < 3 * M_PER_NM)
    side_by_side = spans_s[is_unseparated].sum() >= _SIDE_BY_SIDE_S and is_level_with.mean() >= 0.5
    across_a_hold = is_level_with & (seen.apart_m < _HOLD_M) & (seen.turned_deg > 45) & (altitude > _LOWEST_HOLD_FT)
    share_a_hold = spans_s[across_a_hold].sum() >= _SHARED_HOLD_S and _circles(one) and _circles(other)
    return bool(side_by_side or share_a_hold) and not _keep_their_spacing(one, other, seen)


def _circles(path: Path) -> bool:
    return bool(np.ptp(np.unwrap(path.numbers[TRACK], period=360)) >= 360)


def _keep_their_spacing(one: Path, other: Path, seen: Comparison) -> bool:
    least_m, most_m = np.quantile(seen.apart_m, [0.1, 0.9])
    rows = np.linspace(0, len(one.seconds) - 1, 15).astype(int)
    nearest = np.linalg.norm(one.places_m[rows, None] - other.places_m, axis=2).argmin(axis=1)
    lag_s = float(np.median(one.seconds[rows] - other.seconds[nearest]))
    in_trail = is_copy(Path(one.seconds - lag_s, one.numbers, one.places_m), other, most_lag_s=60.0, aside_m=100.0)
    return in_trail or most_m < max(1.5 * least_m, M_PER_NM)


def follows(before_s: float, before: Floats, after_s: float, after: Floats) -> bool:
    """Whether the second point, in traffic's numbers, is where the aircraft at the first would be."""
    elapsed_s = after_s - before_s
    east_m, north_m = offsets(*np.array([[*before[:2], *after[:2]]]).T.copy())[:, 0]
    turn_deg = float(wrap_deg(after[TRACK] - before[TRACK]))
    heading, speed_mps = np.radians(before[TRACK] + turn_deg / 2), (before[SPEED] + after[SPEED]) / 2 * MPS_PER_KT
    flown_m = speed_mps * elapsed_s * np.sinc(turn_deg / 360)
    miss_m = np.hypot(east_m - flown_m * np.sin(heading), north_m - flown_m * np.cos(heading))
    climbed_ft = after[ALTITUDE] - before[ALTITUDE] - (before[CLIMB] + after[CLIMB]) / 2 * elapsed_s / 60
    return bool(
        miss_m <= 150 + speed_mps * (2 + 0.15 * elapsed_s)
        and abs(turn_deg) <= 20 + 3.5 * elapsed_s
        and abs(climbed_ft) <= 150 + 10 * elapsed_s
    )
