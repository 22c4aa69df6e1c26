"""The flight simulator: from what a pilot holds each second to the points that a receiver would record."""

import numba
import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.flights.frames import as_times
from airside.flights.geodesy import degrees_of, displaced, unit_vector
from airside.flights.units import MPS_PER_KT
from airside.readers.flights.layouts import NUMBERS

_POSITION_NOISE_M = 15.0
_SPEED_NOISE_KT = 1.0
_TRACK_NOISE_DEG = 0.3
_ALTITUDE_STEP_FT = 25.0
_CLIMB_STEP_FPM = 64.0


def fly(
    latitude: float,
    longitude: float,
    heading_deg: Floats,
    airspeed_kt: Floats,
    altitude_ft: Floats,
    wind_kt: tuple[float, float] = (0.0, 0.0),
) -> Floats:
    """traffic's numbers as (column, second), for an aircraft that starts here. The wind blows towards (east, north)."""
    east_kt = airspeed_kt * np.sin(np.radians(heading_deg)) + wind_kt[0]
    north_kt = airspeed_kt * np.cos(np.radians(heading_deg)) + wind_kt[1]
    path = _path(latitude, longitude, east_kt * MPS_PER_KT, north_kt * MPS_PER_KT)
    track = np.degrees(np.arctan2(east_kt, north_kt)) % 360
    return np.stack([*path, altitude_ft, np.hypot(east_kt, north_kt), track, np.gradient(altitude_ft) * 60])


def as_received(flown: Floats, start_s: float, step_s: int, rng: np.random.Generator, **labels: object) -> pd.DataFrame:
    """A point every `step_s` of what `fly` gave, with the noise and the rounding of ADS-B."""
    latitude, longitude, altitude, speed, track, climb = flown[:, ::step_s]
    noise = rng.standard_normal((4, len(latitude)))
    degrees = _POSITION_NOISE_M / 111_195
    numbers = (
        latitude + degrees * noise[0],
        (longitude + degrees * noise[1] / np.cos(np.radians(latitude)) + 180) % 360 - 180,
        np.round(altitude / _ALTITUDE_STEP_FT) * _ALTITUDE_STEP_FT,
        np.round(np.abs(speed + _SPEED_NOISE_KT * noise[2])),
        (track + _TRACK_NOISE_DEG * noise[3]) % 360,
        np.round(climb / _CLIMB_STEP_FPM) * _CLIMB_STEP_FPM,
    )
    times = as_times(start_s + step_s * np.arange(len(latitude), dtype=float))
    return pd.DataFrame({"timestamp": times, **labels, **dict(zip(NUMBERS, numbers, strict=True))})


@numba.njit(cache=True, nogil=True)
def _path(latitude: float, longitude: float, east_mps: Floats, north_mps: Floats) -> Floats:
    path, here = np.empty((2, len(east_mps))), unit_vector(latitude, longitude)
    for second in range(len(east_mps)):
        path[0, second], path[1, second] = degrees_of(here[0], here[1], here[2])
        following = min(second + 1, len(east_mps) - 1)
        here = displaced(
            here, (east_mps[second] + east_mps[following]) / 2, (north_mps[second] + north_mps[following]) / 2
        )
    return path
