"""Two aircraft around a loss of separation, second by second."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from airside.arrays import Bools, Floats, wrap_deg
from airside.flights.frames import unix_seconds
from airside.flights.geodesy import offsets
from airside.flights.units import M_PER_NM, MPS_PER_KT

AROUND_S = 120
_CLIMB_OVER_S = 4
# A fault that lasts under half of this shows against the rest of the track.
_MEDIAN_OVER_S = 61


@dataclass(frozen=True)
class Aircraft:
    """One aircraft at each second. Its place is NaN where it was not seen in the air."""

    place_m: Floats  # (east or north, second), from the worst moment's place
    altitude: Floats
    velocity_kt: Floats  # (east or north, second)
    climb_fpm: Floats
    squawk: np.ndarray
    error_m: Floats  # how far off the place may be; infinite where the track is false
    error_ft: Floats
    is_airliner: bool

    @classmethod
    def of(cls, points: dict[str, np.ndarray], seconds: Floats, origin: tuple[float, float]) -> Self:
        """`points` has the columns of `as_arrays`."""
        times = points["seconds"]
        before = (np.searchsorted(times, seconds + 1e-4) - 1).clip(0, len(times) - 1)
        after = np.searchsorted(times, seconds - 1e-4).clip(0, len(times) - 1)
        is_seen = (times[before] <= seconds + 1e-4) & (seconds - 1e-4 <= times[after])
        is_seen &= points["segment"][before] == points["segment"][after]

        def each_second(*rows: Floats) -> Floats:
            return np.array([np.interp(seconds, times, row) for row in rows])

        places_m = on_plane_m(origin, points["latitude"], points["longitude"])
        track = np.radians(points["track"])
        place_m, velocity_kt = (
            each_second(*places_m),
            each_second(*points["groundspeed"] * [np.sin(track), np.cos(track)]),
        )
        altitude, reported_fpm = each_second(points["altitude"], points["vertical_rate"])

        # Between two points, the true path may bulge by the turn or the change of climb that they show.
        step_s = times[after] - times[before]
        share = (seconds - times[before]) / step_s.clip(1e-3)
        bulge = 4 * share * (1 - share) * is_seen
        turn_rad = np.radians(np.abs(wrap_deg(points["track"][after] - points["track"][before])))
        corner_m = np.hypot(*(places_m[:, after] - places_m[:, before])) * np.tan(turn_rad / 4) / 2
        kink_ft = np.abs(points["vertical_rate"][after] - points["vertical_rate"][before]) / 60 * step_s / 4
        error_m = bulge * corner_m + np.hypot(*map(_excursion, place_m, velocity_kt * MPS_PER_KT))
        error_ft = bulge * kink_ft + _excursion(altitude, reported_fpm / 60)

        altitude = np.where(is_seen, altitude, np.nan)
        climb_fpm = np.full(len(seconds), np.nan)
        lag = _CLIMB_OVER_S
        climb_fpm[lag:-lag] = (altitude[2 * lag :] - altitude[: -2 * lag]) / (2 * lag) * 60
        return cls(
            place_m=np.where(is_seen, place_m, np.nan),
            altitude=altitude,
            velocity_kt=np.where(is_seen, velocity_kt, np.nan),
            climb_fpm=np.where(np.isnan(climb_fpm) & is_seen, reported_fpm, climb_fpm),
            squawk=points["squawk"][before],
            error_m=np.where(points["is_false"][before], np.inf, error_m),
            error_ft=error_ft,
            is_airliner=bool(points["is_airliner"][0]),
        )

    @cached_property
    def speed_kt(self) -> Floats:
        return np.hypot(*self.velocity_kt)

    @cached_property
    def track(self) -> Floats:
        return np.degrees(np.arctan2(*self.velocity_kt))


def on_plane_m(origin: tuple[float, float], latitude: Floats, longitude: Floats) -> Floats:
    """As (east or north, point), from the origin's latitude and longitude."""
    return offsets(np.full(len(latitude), origin[0]), np.full(len(latitude), origin[1]), latitude, longitude)


def as_arrays(airborne: pd.DataFrame) -> dict[str, np.ndarray]:
    """The columns of `in_the_air` that an aircraft is made from, since thousands of small tables would be slow."""
    columns = {name: airborne[name].to_numpy() for name in airborne.select_dtypes(["number", "bool"])}
    squawk = airborne["squawk"].astype("string").fillna("").to_numpy(str)
    return columns | {"seconds": unix_seconds(airborne["timestamp"]), "squawk": squawk}


def _excursion(values: Floats, rate: Floats) -> Floats:
    """How far values step out of line and back, where the reported rate does not show that the aircraft did."""
    both = values, values - np.cumsum(rate)
    return np.min([np.abs(each - median_filter(each, _MEDIAN_OVER_S, mode="nearest")) for each in both], axis=0)


@dataclass(frozen=True)
class Encounter:
    loss: Any  # a row of `search`
    seconds: Floats
    worst: int  # the position of the worst moment among the seconds
    a: Aircraft
    b: Aircraft
    tolerance_ft: float

    @classmethod
    def of(cls, loss: Any, a: dict[str, np.ndarray], b: dict[str, np.ndarray], tolerance_ft: float) -> Self:
        worst = int(loss.worst_s - loss.start_s) + AROUND_S
        seconds = loss.worst_s + np.arange(-worst, int(loss.stop_s - loss.worst_s) + AROUND_S + 1)
        origin = loss.latitude, loss.longitude
        return cls(loss, seconds, worst, Aircraft.of(a, seconds, origin), Aircraft.of(b, seconds, origin), tolerance_ft)

    @cached_property
    def offset_m(self) -> Floats:
        """Of b from a, as (east or north, second)."""
        return self.b.place_m - self.a.place_m

    @cached_property
    def relative_kt(self) -> Floats:
        return self.b.velocity_kt - self.a.velocity_kt

    @cached_property
    def apart_m(self) -> Floats:
        return np.hypot(*self.offset_m)

    @cached_property
    def above_ft(self) -> Floats:
        return self.b.altitude - self.a.altitude

    @cached_property
    def closing_kt(self) -> Floats:
        """How fast the horizontal distance shrinks."""
        return -(self.offset_m * self.relative_kt).sum(axis=0) / self.apart_m.clip(1)

    @cached_property
    def is_lost(self) -> Bools:
        """At least the worst moment is."""
        is_lost = (self.seconds >= self.loss.start_s) & (self.seconds <= self.loss.stop_s) & self.is_within(0, 0)
        is_lost[self.worst] = True
        return is_lost

    def is_within(self, margin_m: Floats | float, margin_ft: Floats | float) -> Bools:
        """Whether the two are inside the minima by more than these margins."""
        is_near = self.apart_m + margin_m < self.loss.minimum_nm * M_PER_NM
        return is_near & (np.abs(self.above_ft) + margin_ft < self.loss.minimum_ft - self.tolerance_ft)
