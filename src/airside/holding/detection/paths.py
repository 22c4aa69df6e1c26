"""Flights as paths with an unwrapped track, in steps long enough to be above the noise."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numba
import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.flights.frames import unix_seconds
from airside.flights.geodesy import east_north_m, turn_deg, unit_vector

_SHORTEST_STEP_S = 7.5
# A longer step gets a point in its middle, headed along the chord. At 60 s only that tells a right turn from a left.
_LONGEST_PLAIN_STEP_S = 25.0
# What an aircraft did in a longer silence is unknown.
GAP_S = 130.0


@dataclass(frozen=True)
class Points:
    """Cleaned flights as arrays. Flight f is the points from bounds[f] up to bounds[f + 1]."""

    bounds: Ints
    seconds: Floats
    latitude: Floats
    longitude: Floats
    altitude: Floats
    groundspeed: Floats
    track: Floats

    @classmethod
    def of(cls, flights: pd.DataFrame) -> Self:
        ids = flights["flight_id"]
        codes = ids.cat.codes.to_numpy() if isinstance(ids.dtype, pd.CategoricalDtype) else pd.factorize(ids)[0]
        bounds = np.append(np.flatnonzero(np.diff(codes, prepend=-1)), len(flights))
        names = ("latitude", "longitude", "altitude", "groundspeed", "track")
        return cls(bounds, unix_seconds(flights["timestamp"]), *(flights[name].to_numpy(float) for name in names))

    def flight_of(self, points: Ints) -> Ints:
        return np.searchsorted(self.bounds, points, side="right") - 1

    def clock(self, flight: Ints, seconds: Floats) -> Floats:
        """Times on an axis along which each flight follows the one before, held within their own flight."""
        start_s, stop_s = self.seconds[self.bounds[:-1]], self.seconds[self.bounds[1:] - 1]
        offset_s = np.cumsum(stop_s - start_s + 1) - stop_s
        return np.clip(seconds, start_s[flight], stop_s[flight]) + offset_s[flight]

    @cached_property
    def _own_clock(self) -> Floats:
        return self.clock(np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds)), self.seconds)

    def between(self, values: Floats, flight: Ints, seconds: Floats) -> Floats:
        """Values of the points, at other times of their flights."""
        return np.interp(self.clock(flight, seconds), self._own_clock, values)


@dataclass(frozen=True)
class Paths:
    """Each sample lies between two of the `Points`, which are mostly the same one."""

    flight: Ints
    before: Ints
    after: Ints
    seconds: Floats
    turned_deg: Floats

    @classmethod
    def of(cls, points: Points) -> Self:
        before, after, turned = _samples(points.bounds, points.seconds, points.latitude, points.longitude, points.track)
        return cls(
            points.flight_of(before), before, after, (points.seconds[before] + points.seconds[after]) / 2, turned
        )

    def take(self, samples: Ints) -> Self:
        return type(self)(*(values[samples] for values in vars(self).values()))

    def mean(self, values: Floats) -> Floats:
        """Values of the points, at the samples."""
        return (values[self.before] + values[self.after]) / 2


@numba.njit(cache=True, nogil=True)
def _samples(
    bounds: Ints, seconds: Floats, latitude: Floats, longitude: Floats, track: Floats
) -> tuple[Ints, Ints, Floats]:
    before, after = np.empty(2 * len(seconds), np.int64), np.empty(2 * len(seconds), np.int64)
    turned, count = np.empty(2 * len(seconds)), 0
    for flight in range(len(bounds) - 1):
        last = bounds[flight]
        before[count], after[count], turned[count] = last, last, track[last]
        count += 1
        for at in range(last + 1, bounds[flight + 1]):
            step_s, heading = seconds[at] - seconds[last], track[last]
            if step_s < _SHORTEST_STEP_S:
                continue
            if _LONGEST_PLAIN_STEP_S < step_s <= GAP_S:
                origin, point = unit_vector(latitude[last], longitude[last]), unit_vector(latitude[at], longitude[at])
                east, north = east_north_m(origin, point)
                heading = np.degrees(np.arctan2(east, north))
                before[count], after[count] = last, at
                turned[count] = turned[count - 1] + turn_deg(track[last], heading)
                count += 1
            before[count], after[count], turned[count] = at, at, turned[count - 1] + turn_deg(heading, track[at])
            count, last = count + 1, at
    return before[:count], after[:count], turned[:count]
