"""Cleaned flights as one array for each column, with each flight whole across its gaps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.flights.frames import unix_seconds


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
        clock = self.clock(flight, seconds)
        return np.interp(clock, self._own_clock, values) if clock.size else clock

    def latest(self, flight: Ints, seconds: Floats) -> Ints:
        """Each flight's last point at or before a time, or else its first."""
        return np.searchsorted(self._own_clock, self.clock(flight, seconds) + 1e-4) - 1

    def take(self, at: Ints, bounds: Ints) -> Self:
        """Some of the points, as flights with other bounds."""
        columns = (self.seconds, self.latitude, self.longitude, self.altitude, self.groundspeed, self.track)
        return type(self)(bounds, *(values[at] for values in columns))
