"""Flights as paths with an unwrapped track, in steps long enough to be above the noise."""

from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.flights.geodesy import east_north_m, turn_deg, unit_vector
from airside.flights.point_arrays import Points

_SHORTEST_STEP_S = 7.5
# A longer step gets a point in its middle, headed along the chord. At 60 s only that tells a right turn from a left.
_LONGEST_PLAIN_STEP_S = 25.0
# What an aircraft did in a longer silence is unknown.
GAP_S = 130.0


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
