"""The aircraft that are still in the air. Those just ahead on the same way show best where the next will be sent."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numba
import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.flights.geodesy import EARTH_RADIUS_M, unit_vector
from airside.flights.tracks import ALTITUDE, CLIMB, SPEED, TRACK, Tracks, X, Y, Z
from airside.parallel.threads import by_blocks
from airside.prediction.motion import State
from airside.prediction.similar.library import label_codes
from airside.prediction.similar.neighbours import STEP_S, Found
from airside.prediction.similar.search import MOST_UNLIKE, SCALES, rank, turn_size

# How much of a leader's track is consulted, and how much of that must lie beyond the point that is like the aircraft.
TRAIL_S, _LEAST_LEAD_S = 600.0, 30.0
_REACH = 15_000.0 / EARTH_RADIUS_M
_STATES = [str(column) for column in range(CLIMB + 1)]
# Keys are the number of a period of `TRAIL_S` times this, plus the northward part of the unit vector.
_PERIODS_APART = 4.0


def trails(flights: pd.DataFrame, max_gap_s: float) -> pd.DataFrame:
    """Cleaned flights at even `seconds`. A state between two points is not known until the second has come."""
    tracks = Tracks.of(flights)
    segment, seconds = tracks.ticks(STEP_S)
    before = tracks.last_point(segment, seconds)
    after = np.minimum(before + (tracks.seconds[before] < seconds), tracks.bounds[segment + 1] - 1)
    return pd.DataFrame(tracks.states_at(segment, seconds), columns=_STATES).assign(
        flight=label_codes(flights["flight_id"].iloc[tracks.bounds[:-1]])[segment],
        seconds=seconds,
        known_s=tracks.seconds[after],
        ended_s=tracks.stop_s[segment] + max_gap_s,
    )


class _Index(NamedTuple):
    """The points by period and from south to north, and then the arrays that they refer to."""

    keys: Floats
    points: Ints
    rows: Floats  # their states in units of unlikeness
    first_period: float
    seconds: Floats
    known_s: Floats
    segments: Ints
    bounds: Ints
    flights: Ints
    ended_s: Floats


@dataclass(frozen=True)
class Leaders:
    """A moment sees only what was known by then, and none of a segment that had ended, which is the library's."""

    states: Floats
    index: _Index

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """From `trails`, in any order."""
        table = table.take(np.lexsort((table["seconds"], table["ended_s"], table["flight"])))
        states = np.ascontiguousarray(table[_STATES].to_numpy())
        flight, seconds, known_s, ended_s = (np.array(table[name]) for name in table.columns.drop(_STATES))
        begins = (np.diff(flight, prepend=0) != 0) | (np.diff(ended_s, prepend=np.nan) != 0)
        first_period = seconds.min() // TRAIL_S if len(table) else 0.0
        keys = (seconds // TRAIL_S - first_period) * _PERIODS_APART + states[:, Z]
        order, bounds = np.argsort(keys), np.append(np.flatnonzero(begins), len(table))
        by_point = keys[order], order, states[order] * SCALES, first_period, seconds, known_s, np.cumsum(begins) - 1
        return cls(states, _Index(*by_point, bounds, flight[begins], ended_s[begins]))

    def nearest(self, numbers: Floats, flight: Ints, now_s: Floats, count: int) -> Found:
        """As the library's. For a `now_s` that is NaN it finds none."""
        point, first, last, unlike = by_blocks(partial(_nearest, self.index, count=count), numbers, flight, now_s)
        passed_s = np.append(self.index.seconds, 0)[point]
        return Found(point, np.full(point.shape, -1), first, last, unlike, passed_s)


@numba.njit(cache=True, nogil=True)
def _nearest(
    index: _Index, numbers: Floats, flight: Ints, now_s: Floats, count: int
) -> tuple[Ints, Ints, Ints, Floats]:
    keys, points, rows, first_period, seconds, known_s, segments, bounds, flights, ended_s = index
    best_point, first, last = np.full((3, len(numbers), count), -1)
    best, its_segments, query = np.full((len(numbers), count), MOST_UNLIKE**2), np.zeros(count, np.int64), np.empty(7)
    lead = int(_LEAST_LEAD_S / STEP_S)
    for each in np.flatnonzero(np.isfinite(now_s) & (count > 0)):
        query[X], query[Y], query[Z] = unit_vector(numbers[each, State.LATITUDE], numbers[each, State.LONGITUDE])
        query[ALTITUDE], query[SPEED] = numbers[each, State.ALTITUDE], numbers[each, State.SPEED]
        query[TRACK], query[CLIMB] = numbers[each, State.TRACK] % 360, numbers[each, State.CLIMB]
        now, north, costs, its_points = now_s[each], query[Z], best[each], best_point[each]
        query *= SCALES
        for back in (1, 0):
            key = (now // TRAIL_S - first_period - back) * _PERIODS_APART + north
            for at in range(np.searchsorted(keys, key - _REACH), np.searchsorted(keys, key + _REACH)):
                cost = (rows[at, X] - query[X]) ** 2 + (rows[at, Y] - query[Y]) ** 2 + (rows[at, Z] - query[Z]) ** 2
                if cost > (_REACH * SCALES[X]) ** 2:
                    continue
                cost += turn_size(rows[at, TRACK], query[TRACK]) ** 2
                for axis in (ALTITUDE, SPEED, CLIMB):
                    cost += (rows[at, axis] - query[axis]) ** 2
                if cost > costs[count - 1]:
                    continue
                point = points[at]
                segment = segments[point]
                is_known = point + lead < bounds[segment + 1] and known_s[point + lead] <= now <= ended_s[segment]
                if is_known and seconds[point] >= now - TRAIL_S and flights[segment] != flight[each]:
                    rank(cost, point, segment, costs, its_points, its_segments)
        for place in range(count):
            point, segment = its_points[place], its_segments[place]
            if point >= 0:
                first[each, place] = max(bounds[segment], point - int((seconds[point] - now + TRAIL_S) // STEP_S))
                last[each, place] = point + np.searchsorted(known_s[point : bounds[segment + 1]], now, "right") - 1
    return best_point, first, last, np.sqrt(best)
