"""Cleaned flights as flat arrays, in which any segment's state can be looked up at any time."""

from dataclasses import dataclass
from typing import Self

import numba
import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints, ranges
from airside.errors import AirsideError
from airside.flights.cleaning.steps import MIN_SEGMENT_S
from airside.flights.frames import unix_seconds
from airside.flights.geodesy import degrees_of, turn_deg, unit_vector
from airside.readers.flights.layouts import NUMBERS

# Columns of `Tracks.states`: the unit vector, then traffic's columns in traffic's units.
X, Y, Z, ALTITUDE, SPEED, TRACK, CLIMB = range(7)
_FRESH_S = 15.0
_STEPS_BACK = 4
# After the first of these Unix seconds, and up to the second.
Between = tuple[float, float]
ALWAYS = (-np.inf, np.inf)


def in_flight_order(flights: pd.DataFrame) -> pd.DataFrame:
    """Cleaned flights, which a user may have sorted otherwise, one segment after another."""
    if not {"flight_id", "segment"} <= set(flights):
        raise AirsideError("These flights have no flight_id or segment. Pass them through clean_flights first.")
    segment = pd.factorize(pd.factorize(flights["flight_id"])[0] * 2**31 + flights["segment"].to_numpy())[0]
    seconds, step = unix_seconds(flights["timestamp"]), np.diff(segment)
    if ((step > 0) | ((step == 0) & (np.diff(seconds) > 0))).all():
        return flights
    return flights.take(np.lexsort([seconds, flights["segment"], pd.factorize(flights["flight_id"])[0]]))


@dataclass(frozen=True)
class Tracks:
    seconds: Floats
    states: Floats  # (point, column)
    bounds: Ints  # segment s is the points from bounds[s] up to bounds[s + 1]

    @classmethod
    def of(cls, flights: pd.DataFrame) -> Self:
        """From the output of `clean_flights` or of `in_flight_order`."""
        ids = flights["flight_id"]
        flight = ids.cat.codes.to_numpy() if isinstance(ids.dtype, pd.CategoricalDtype) else pd.factorize(ids)[0]
        changes = (np.diff(flight, prepend=-1) != 0) | (np.diff(flights["segment"].to_numpy(), prepend=-1) != 0)
        numbers = np.stack([flights[name].to_numpy(float) for name in NUMBERS])
        bounds = np.append(np.flatnonzero(changes), len(flights))
        return cls.from_numbers(unix_seconds(flights["timestamp"]), numbers, bounds)

    @classmethod
    def from_numbers(cls, seconds: Floats, numbers: Floats, bounds: Ints) -> Self:
        """From traffic's numbers as (column, point)."""
        return cls(seconds, _as_states(numbers), bounds)

    @property
    def start_s(self) -> Floats:
        return self.seconds[self.bounds[:-1]]

    @property
    def stop_s(self) -> Floats:
        return self.seconds[self.bounds[1:] - 1]

    def ticks(
        self, step_s: float, after_s: float = 0.0, beyond_s: float = 0.0, between: Between = ALWAYS
    ) -> tuple[Ints, Floats]:
        """The segment and time of each multiple of the step, from `after_s` into a segment to `beyond_s` past it."""
        first = np.ceil((self.start_s + after_s) / step_s - 1e-7).clip(np.floor(between[0] / step_s + 1e-7) + 1)
        last = np.floor(np.minimum(self.stop_s + beyond_s, between[1]) / step_s + 1e-7)
        counts = (last - first + 1).clip(0).astype(np.int64)
        segment, tick = ranges(first.astype(np.int64), counts)
        return segment, tick.astype(float) * step_s

    def step_s(self, segment: Ints, point: Ints) -> Floats:
        """The usual time between the last few points."""
        earlier = np.maximum(point - _STEPS_BACK, self.bounds[segment])
        return (self.seconds[point] - self.seconds[earlier]) / np.maximum(point - earlier, 1)

    def is_known(self, segment: Ints, seconds: Floats) -> Bools:
        """Whether at each time the segment has lasted long enough to trust, and its last point is fresh."""
        point = self.last_point(segment, seconds)
        is_fresh = seconds - self.seconds[point] <= np.maximum(_FRESH_S, 1.5 * self.step_s(segment, point))
        return is_fresh & (self.seconds[point] - self.start_s[segment] >= MIN_SEGMENT_S)

    def segments_at(self, flights: pd.DataFrame, flight_ids: pd.Series, seconds: Floats) -> Ints:
        """The segment that each of these flights had last begun by each time. `flights` are those of the tracks."""
        flight, names = pd.factorize(flights["flight_id"].take(self.bounds[:-1]).to_numpy(object))
        asked, asked_names = pd.factorize(flight_ids)
        asked = pd.Index(names).get_indexer(pd.Index(asked_names, object))[asked]
        # Complex numbers sort by their real part first.
        return np.searchsorted(flight + 1j * self.start_s, asked + 1j * seconds, side="right") - 1

    def last_point(self, segment: Ints, seconds: Floats) -> Ints:
        """The latest point of each segment at or before each time."""
        return _last_points(self.seconds, self.bounds, segment, seconds)

    def states_at(self, segment: Ints, seconds: Floats) -> Floats:
        return _as_states(self.at(segment, seconds))

    def at(self, segment: Ints, seconds: Floats) -> Floats:
        """traffic's numbers as (column, time), on straight lines between points. NaN outside the segment."""
        return _numbers_at(self.seconds, self.states, self.bounds, segment, self.last_point(segment, seconds), seconds)


@numba.njit(cache=True, nogil=True)
def _as_states(numbers: Floats) -> Floats:
    states = np.empty((numbers.shape[1], 7))
    for at in range(len(states)):
        states[at, X], states[at, Y], states[at, Z] = unit_vector(numbers[0, at], numbers[1, at])
        for column in range(ALTITUDE, CLIMB + 1):
            states[at, column] = numbers[column - 1, at]
    return states


@numba.njit(cache=True, nogil=True)
def _last_points(times: Floats, bounds: Ints, segment: Ints, seconds: Floats) -> Ints:
    found, at = np.empty(len(segment), np.int64), 0
    for query in range(len(segment)):
        first, end = bounds[segment[query]], bounds[segment[query] + 1]
        # Queries mostly come in order, so the point after the last answer is tried before searching.
        if first <= at < end - 2 and times[at + 1] <= seconds[query] < times[at + 2]:
            at += 1
        else:
            at = first + max(np.searchsorted(times[first:end], seconds[query], side="right") - 1, 0)
        found[query] = at
    return found


@numba.njit(cache=True, nogil=True, inline="always")
def blend(states: Floats, before: int, after: int, share: float, into: Floats) -> None:
    """The state part of the way between two points, turning the shorter way."""
    for column in range(7):
        into[column] = states[before, column] + share * (states[after, column] - states[before, column])
    track = states[before, TRACK] + share * turn_deg(states[before, TRACK], states[after, TRACK])
    into[TRACK] = track - 360 * np.floor(track / 360)
    length = np.sqrt(into[X] ** 2 + into[Y] ** 2 + into[Z] ** 2)
    into[X], into[Y], into[Z] = into[X] / length, into[Y] / length, into[Z] / length


@numba.njit(cache=True, nogil=True)
def _numbers_at(times: Floats, states: Floats, bounds: Ints, segment: Ints, before: Ints, seconds: Floats) -> Floats:
    numbers, state = np.full((6, len(segment)), np.nan), np.empty(7)
    for query in range(len(segment)):
        at = before[query]
        after = min(at + 1, bounds[segment[query] + 1] - 1)
        if times[at] - 1e-4 <= seconds[query] <= times[after] + 1e-4:
            blend(
                states,
                at,
                after,
                (seconds[query] - times[at]) / max(times[after] - times[at], 1e-9) * (after > at),
                state,
            )
            numbers[0, query], numbers[1, query] = degrees_of(state[X], state[Y], state[Z])
            for column in range(ALTITUDE, CLIMB + 1):
                numbers[column - 1, query] = state[column]
    return numbers
