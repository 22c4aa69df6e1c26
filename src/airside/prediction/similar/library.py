"""Past flights, and the search for those that flew as an aircraft now does."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Self

import numba
import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.flights.frames import unix_seconds
from airside.flights.geodesy import EARTH_RADIUS_M, east_north_m, turn_deg, unit_vector
from airside.flights.tracks import ALTITUDE, CLIMB, SPEED, TRACK, Tracks, X, Y, Z, blend
from airside.flights.units import MPS_PER_KT
from airside.prediction.moments import LAGS_S, Moments
from airside.prediction.motion import after_motion, dead_reckoning
from airside.threads import by_blocks

STEP_S = 10.0
# Of a found flight, now: 0 found; 1-6 how far off it is along, across, in altitude, track, speed and climb;
# 7 how unlike in all; 8-10 and 13 how its last minute differed, and whether that is known; 11-12 same airline,
# same callsign; 14 its rate of turn; 15-16 how recent; 17 whether it was sought ahead;
# 18-21 its next turn: whether, how soon, how far round, and how nearly the aircraft is aimed at that very spot;
# 22-23 how exactly it is on the aircraft's line and track, as flights on one airway are.
# Then, at each horizon: 0-3 two guesses of position; 4-6 altitude, speed, turn; 7 the share past its track's end.
PRESENT_FEATURES, FUTURE_FEATURES = 24, 8
# Features that change sign in a mirror.
PRESENT_MIRROR = np.array([1, 1, -1, 1, -1, 1, 1, 1, -1, 1, -1, 1, 1, 1, -1, 1, 1, 1, 1, 1, -1, 1, 1, 1], np.float32)
FUTURE_MIRROR = np.array([1, -1, 1, -1, 1, 1, -1, 1], np.float32)
_CELL_M = 12_000.0
_CELLS = 2**11
_NEIGHBOURS = np.array(sorted(product((-1, 0, 1), repeat=3), key=lambda steps: np.abs(steps).sum()))
_ROUNDING = 1e-6
# How much of each difference makes two states one unit unlike.
_UNLIKE_M, _UNLIKE_FT, _UNLIKE_DEG, _UNLIKE_KT, _UNLIKE_FPM = 3000.0, 4000.0, 15.0, 70.0, 1800.0
_MOST_UNLIKE = 7.0
_LOOK_BACK_S = 60.0
_STEPS_TO_A_TURN = 30
_TURN_DEG_A_STEP = 1.5
# Runways and routes change over the hours, so a flight an hour old or more is this much further off, squared.
_AGE_COST = 3.0
# Some flights are sought around where the aircraft is heading, since those that turn there may come by other ways.
_LOOK_AHEAD_S = 120.0
_LOOK_AHEAD_SHARE = 0.375


@dataclass(frozen=True)
class Library:
    """Segments of past flights at even steps."""

    states: Floats  # as in `Tracks`
    bounds: Ints
    flight: Ints  # by segment, a hash of the flight_id
    callsign: Ints  # by segment, as `callsign_codes` gives
    ended_s: Floats  # by segment, when its flight ended
    began_s: Floats  # by segment
    aircraft: Ints  # by segment, as `aircraft_codes` gives

    @classmethod
    def of(cls, flights: pd.DataFrame) -> Self:
        tracks = Tracks.of(flights)
        segment, seconds = tracks.ticks(STEP_S)
        used, bounds = np.unique(segment, return_index=True)
        last = flights.iloc[tracks.bounds[1:] - 1]
        ended_s = pd.Series(tracks.stop_s).groupby(last["flight_id"].to_numpy(object)).transform("max").to_numpy()
        return cls(
            tracks.states_at(segment, seconds),
            np.append(bounds, len(segment)),
            label_codes(last["flight_id"])[used],
            callsign_codes(last["callsign"])[used],
            ended_s[used],
            tracks.start_s[used],
            aircraft_codes(last)[used],
        )

    def holds(self, flights: pd.DataFrame) -> Bools:
        """Which listed flights are here, even in part. A made-up id changes with the export, so it is no guide."""
        ours = pd.DataFrame({"aircraft": self.aircraft, "began_s": self.began_s, "ended_s": self.ended_s})
        theirs = {name: unix_seconds(flights[name]) for name in ("start", "stop")}
        pairs = pd.DataFrame({"aircraft": aircraft_codes(flights), **theirs}).reset_index().merge(ours)
        return np.isin(np.arange(len(flights)), pairs.query("start <= ended_s and stop >= began_s")["index"])

    @cached_property
    def _index(self) -> tuple[Ints, Ints, Ints, Floats]:
        """The points in order of their cell in space, then of track: cell, point, segment and a copy of the state."""
        cells = _cells(self.states)
        order = np.lexsort((self.states[:, TRACK], cells))
        segment = np.repeat(np.arange(len(self.flight)), np.diff(self.bounds))
        return cells[order], order, segment[order], self.states[order]

    @cached_property
    def _ends_in_order_s(self) -> Floats:
        return np.r_[-np.inf, np.sort(self.ended_s), np.inf]

    def nearest(
        self, numbers: Floats, flight: Ints, now_s: Floats, ended_by_s: Floats, count: int
    ) -> tuple[Ints, Ints, Floats]:
        """The point (-1 for none), segment and unlikeness of the states most like these, as (state, rank)."""
        ends_s = self._ends_in_order_s
        later = np.searchsorted(ends_s, now_s)
        least_age_s = np.minimum(ends_s[later] - now_s, now_s - ends_s[later - 1])
        search = partial(_nearest, *self._index, self.flight, self.ended_s, count=count)
        point, segment, unlike = by_blocks(search, numbers, flight, now_s, ended_by_s, least_age_s)
        return point, segment, unlike

    def similar(
        self, moments: Moments, flight: Ints, callsign: Ints, ended_by_s: Floats, horizons_s: Floats, count: int
    ) -> tuple[Floats, Floats]:
        """The nearest states of up to `count` other flights that had ended by then, and where those went.

        Returns (moment, flight, feature) and (moment, flight, horizon, feature). The first feature is 1,
        or 0 where no flight was found.
        """
        numbers = np.ascontiguousarray(moments.numbers)
        there, further = numbers.copy(), round(_LOOK_AHEAD_SHARE * count)
        ahead = dead_reckoning(moments.start, np.full((len(moments), 1), _LOOK_AHEAD_S))
        there[:, :2] = after_motion(moments.start, ahead)[:2, :, 0].T
        searches = [
            self.nearest(around, flight, moments.issued_s, ended_by_s, wanted)
            for around, wanted in ((numbers, count - further), (there, further))
        ]
        point, segment, unlike = (np.hstack(parts) for parts in zip(*searches, strict=True))
        back = np.nan_to_num(moments.past[:, list(LAGS_S).index(_LOOK_BACK_S)])
        describe = partial(_describe, self.states, self.bounds)
        present, future = by_blocks(describe, point, segment, unlike, numbers, back, moments.ahead_s(horizons_s))
        found = point >= 0
        if found.any():
            same = (self.callsign[segment] == callsign[:, None]) & (callsign[:, None] != 0)
            present[..., 11], present[..., 12] = same[..., 0] * found, same[..., 1] * found
            age_s = np.abs(moments.issued_s[:, None] - self.ended_s[segment])
            present[..., 15], present[..., 16] = 2 * np.exp(-age_s / 1200) * found, 2 * np.exp(-age_s / 5000) * found
            present[:, count - further :, 17] = found[:, count - further :]
        return present, future


def label_codes(labels: pd.Series) -> Ints:
    """The same number for the same text in any run; 0 for none."""
    codes, names = pd.factorize(labels)
    return np.append(pd.util.hash_array(np.asarray(names, object)).astype(np.int64), 0)[codes]


def aircraft_codes(rows: pd.DataFrame) -> Ints:
    """By address, or failing that by callsign. Flights with neither share a code."""
    return label_codes(rows["icao24"].astype("string").fillna(rows["callsign"].astype("string")))


def callsign_codes(callsigns: pd.Series) -> Ints:
    """As (row, 2): the airline, and the whole callsign, which tends to fly the same route each day."""
    text = callsigns.astype("string")
    return np.stack([label_codes(text.str[:3]), label_codes(text)], axis=1)


@numba.njit(cache=True, nogil=True, inline="always")
def _cell(x: float, y: float, z: float) -> int:
    scale, middle = EARTH_RADIUS_M / _CELL_M, _CELLS // 2
    return (int(x * scale + middle) * _CELLS + int(y * scale + middle)) * _CELLS + int(z * scale + middle)


@numba.njit(cache=True, nogil=True)
def _cells(states: Floats) -> Ints:
    return np.array([_cell(state[X], state[Y], state[Z]) for state in states], np.int64)


@numba.njit(cache=True, nogil=True, inline="always")
def _to_cell(coordinate: float, step: int) -> float:
    """The unlikeness, squared, of the gap along one axis to the next cell that way."""
    within = (coordinate * (EARTH_RADIUS_M / _CELL_M) + _CELLS // 2) % 1
    return (abs(step) * (within if step < 0 else 1 - within) * _CELL_M / _UNLIKE_M) ** 2


@numba.njit(cache=True, nogil=True, inline="always")
def _age_cost(age_s: float) -> float:
    return _AGE_COST * min(age_s / 3600, 1.0)


@numba.njit(cache=True, nogil=True, inline="always")
def _turn_size(track: float, other: float) -> float:
    turn = abs(track - other)
    return min(turn, 360 - turn)


@numba.njit(cache=True, nogil=True)
def _nearest(
    cells: Ints,
    points: Ints,
    segments: Ints,
    states: Floats,
    flights: Ints,
    ended_s: Floats,
    numbers: Floats,
    flight: Ints,
    now_s: Floats,
    ended_by_s: Floats,
    least_age_s: Floats,
    count: int,
) -> tuple[Ints, Ints, Floats]:
    """Exact within the 27 cells around. It skips the cells and the tracks that cannot beat what it has found."""
    best_point, best_segment = np.full((len(numbers), count), -1), np.zeros((len(numbers), count), np.int64)
    best = np.full((len(numbers), count), _MOST_UNLIKE**2)
    # In a large input, most flights are older than the sample that was learnt from.
    for query in np.flatnonzero(ended_by_s > (ended_s.min() if len(ended_s) else np.inf)):
        x, y, z = unit_vector(numbers[query, 0], numbers[query, 1])
        home, cost, track = _cell(x, y, z), best[query], numbers[query, 4] % 360
        for dx, dy, dz in _NEIGHBOURS:
            least = _to_cell(x, dx) + _to_cell(y, dy) + _to_cell(z, dz) + _age_cost(least_age_s[query]) - _ROUNDING
            if least >= cost[-1]:
                continue
            cell = home + (dx * _CELLS + dy) * _CELLS + dz
            first, end = np.searchsorted(cells, cell), np.searchsorted(cells, cell + 1)
            right = first + np.searchsorted(states[first:end, TRACK], track)
            left = right - 1
            # Outwards from the aircraft's own track, round the compass, always on the nearer side.
            for _ in range(end - first):
                right, left = first if right == end else right, end - 1 if left < first else left
                to_right, to_left = _turn_size(states[right, TRACK], track), _turn_size(states[left, TRACK], track)
                at = right if to_right <= to_left else left
                right, left = right + (to_right <= to_left), left - (to_right > to_left)
                total = (min(to_right, to_left) / _UNLIKE_DEG) ** 2
                if total + least >= cost[-1]:
                    break
                apart_sq = (states[at, X] - x) ** 2 + (states[at, Y] - y) ** 2 + (states[at, Z] - z) ** 2
                total += apart_sq * (EARTH_RADIUS_M / _UNLIKE_M) ** 2
                total += ((states[at, ALTITUDE] - numbers[query, 2]) / _UNLIKE_FT) ** 2
                total += ((states[at, SPEED] - numbers[query, 3]) / _UNLIKE_KT) ** 2
                total += ((states[at, CLIMB] - numbers[query, 5]) / _UNLIKE_FPM) ** 2
                segment = segments[at]
                total += _age_cost(abs(now_s[query] - ended_s[segment]))
                if total >= cost[-1] or flights[segment] == flight[query] or ended_s[segment] >= ended_by_s[query]:
                    continue
                # Each segment has one place in the sorted list: its own earlier one, or else the last.
                place = count - 1
                for other in range(count):
                    if best_point[query, other] >= 0 and best_segment[query, other] == segment:
                        place = other
                if total >= cost[place]:
                    continue
                while place and cost[place - 1] > total:
                    cost[place] = cost[place - 1]
                    best_point[query, place] = best_point[query, place - 1]
                    best_segment[query, place] = best_segment[query, place - 1]
                    place -= 1
                cost[place], best_point[query, place], best_segment[query, place] = total, points[at], segment
    return best_point, best_segment, np.sqrt(best)


@numba.njit(cache=True, nogil=True, inline="always")
def _in_frame(origin: tuple[float, float, float], state: Floats, sin: float, cos: float) -> tuple[float, float]:
    east, north = east_north_m(origin, (state[X], state[Y], state[Z]))
    return east * sin + north * cos, east * cos - north * sin


@numba.njit(cache=True, nogil=True, inline="always")
def _look_up(states: Floats, first: int, last: int, position: float, into: Floats) -> float:
    """The state at a fractional index, held at the segment's ends. Returns the seconds by which it falls short."""
    held = min(max(position, first), last)
    before = int(held)
    blend(states, before, min(before + 1, last), held - before, into)
    return (position - held) * STEP_S


@numba.njit(cache=True, nogil=True)
def _describe(
    states: Floats,
    bounds: Ints,
    points: Ints,
    segments: Ints,
    unlike: Floats,
    numbers: Floats,
    back: Floats,
    ahead_s: Floats,
) -> tuple[Floats, Floats]:
    """Each found flight from its point abeam the aircraft, in the aircraft's frame and at the aircraft's pace."""
    present = np.zeros((*points.shape, PRESENT_FEATURES), np.float32)
    future = np.zeros((*points.shape, ahead_s.shape[1], FUTURE_FEATURES), np.float32)
    abeam, then = np.empty(7), np.empty(7)
    for query in range(len(points)):
        origin, (_, _, altitude, speed, track, climb) = (
            unit_vector(numbers[query, 0], numbers[query, 1]),
            numbers[query],
        )
        sin, cos = np.sin(np.radians(track)), np.cos(np.radians(track))
        for rank in range(points.shape[1]):
            point = points[query, rank]
            if point < 0:
                continue
            first, last = bounds[segments[query, rank]], bounds[segments[query, rank] + 1] - 1
            their_mps = max(states[point, SPEED], 50.0) * MPS_PER_KT
            position = min(max(point - _in_frame(origin, states[point], sin, cos)[0] / their_mps / STEP_S, first), last)
            _look_up(states, first, last, position, abeam)
            along, across = _in_frame(origin, abeam, sin, cos)
            off_track = turn_deg(track, abeam[TRACK])
            pace = min(max(speed * MPS_PER_KT / their_mps, 0.6), 1.6) / STEP_S
            known = present[query, rank]
            known[0], known[1], known[2], known[3] = (
                1.0,
                along / 2000,
                across / 2000,
                (abeam[ALTITUDE] - altitude) / 2000,
            )
            known[4], known[5], known[6] = off_track / 8, (abeam[SPEED] - speed) / 40, (abeam[CLIMB] - climb) / 1000
            known[7] = unlike[query, rank] / 2
            if _look_up(states, first, last, position - _LOOK_BACK_S * pace, then) == 0 and back[query, 0] != 0:
                known[8] = (_in_frame(origin, then, sin, cos)[1] - across - back[query, 1]) / 1000
                known[9] = (then[ALTITUDE] - abeam[ALTITUDE] - back[query, 2]) / 1000
                known[10], known[13] = turn_deg(track + back[query, 4], then[TRACK]) / 15, 1.0
            _look_up(states, first, last, position - 1, then)
            known[14] = turn_deg(then[TRACK], abeam[TRACK]) / 10

            known[22], known[23] = 2 * np.exp(-abs(across) / 300), 2 * np.exp(-abs(off_track))
            for corner in range(int(position) + 1, min(int(position) + _STEPS_TO_A_TURN, last)):
                if abs(turn_deg(states[corner, TRACK], states[corner + 1, TRACK])) > _TURN_DEG_A_STEP:
                    to_corner, aside = _in_frame(origin, states[corner], sin, cos)
                    known[18], known[19] = 1.0, to_corner / max(speed * MPS_PER_KT, 1.0) / 100
                    known[20] = turn_deg(track, states[min(corner + 4, last), TRACK]) / 15
                    known[21] = 3 * np.exp(-abs(aside) / (200 + 0.008 * abs(to_corner)))
                    break

            off_sin, off_cos = np.sin(np.radians(off_track)), np.cos(np.radians(off_track))
            for horizon in range(ahead_s.shape[1]):
                short_s = _look_up(states, first, last, position + ahead_s[query, horizon] * pace, then)
                forward, right = _in_frame(origin, then, sin, cos)
                beyond_m, heading = short_s * then[SPEED] * MPS_PER_KT, np.radians(then[TRACK] - track)
                forward, right = forward + beyond_m * np.cos(heading) - along, right + beyond_m * np.sin(heading)
                seen = future[query, rank, horizon]
                # Two guesses: to join that flight's path, or to copy its manoeuvre from where we are.
                seen[0], seen[1] = forward, right
                seen[2] = forward * off_cos + (right - across) * off_sin
                seen[3] = (right - across) * off_cos - forward * off_sin
                seen[4], seen[5] = then[ALTITUDE] - abeam[ALTITUDE], then[SPEED] - abeam[SPEED]
                seen[6], seen[7] = turn_deg(track, then[TRACK]), min(short_s / ahead_s[query, horizon], 1.0)
    return present, future
