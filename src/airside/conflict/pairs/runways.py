"""Aircraft on a runway, on final approach, or just after take-off, judged by the airports near them."""

import numpy as np

from airside.airports.places import airports, nearest_airports
from airside.arrays import Bools, Floats, wrap_deg
from airside.flights.geodesy import offsets
from airside.flights.units import MPS_PER_KT

_HIGHEST_AIRPORT_FT = 15_000.0
_LEVEL_FPM = 250.0
_FASTEST_ROLL_KT = 200.0
# Pressure altitude on the ground differs from the elevation by this much, on most days.
_GROUND_FT, _FIELD_M = 500.0, 5000.0
_FLARE_FT, _SILENT_S = 100.0, 5.0
_FINAL_FT, _FINAL_M, _FINAL_DEG = 5000.0, 30_000.0, 25.0
_TAKE_OFF_FT, _TAKE_OFF_M = 4000.0, 15_000.0
_CANDIDATES = 8


def is_on_ground(
    latitude: Floats, longitude: Floats, altitude: Floats, speed_kt: Floats, climb_fpm: Floats, age_s: Floats
) -> Bools:
    """For the take-off and landing rolls, which are too fast for cleaning to tell from flight.

    Also for an aircraft whose last point, `age_s` ago, was on its way down to a runway that it has now reached.
    """
    is_rolling, has_landed = np.abs(climb_fpm) < _LEVEL_FPM, (climb_fpm < 0) & (age_s > _SILENT_S)
    is_ground = (altitude < _HIGHEST_AIRPORT_FT) & (speed_kt < _FASTEST_ROLL_KT) & (is_rolling | has_landed)
    if is_ground.any():
        away_m, rows = (each[:, 0] for each in nearest_airports(latitude[is_ground], longitude[is_ground]))
        height_ft = (altitude + climb_fpm * age_s / 60)[is_ground] - airports()["elevation_ft"].to_numpy()[rows]
        reach_m = _FIELD_M + (speed_kt * age_s)[is_ground] * MPS_PER_KT
        is_ground[is_ground] = (away_m < reach_m) & (height_ft < np.where(is_rolling[is_ground], _GROUND_FT, _FLARE_FT))
    return is_ground


def is_near_runway(latitude: Floats, longitude: Floats, altitude: Floats, track: Floats, climb_fpm: Floats) -> Bools:
    """On final approach to an airport with airline service, or just after take-off from one."""
    is_near = altitude < _HIGHEST_AIRPORT_FT
    if is_near.any():
        away_m, rows = (each.ravel() for each in nearest_airports(latitude[is_near], longitude[is_near], _CANDIDATES))
        at, field = np.repeat(np.flatnonzero(is_near), _CANDIDATES), airports().iloc[rows]
        east, north = offsets(latitude[at], longitude[at], field["latitude"].to_numpy(), field["longitude"].to_numpy())
        height_ft, climbs = altitude[at] - field["elevation_ft"].to_numpy(), climb_fpm[at] > _LEVEL_FPM
        is_lined_up = (np.abs(wrap_deg(np.degrees(np.arctan2(east, north)) - track[at])) < _FINAL_DEG) | (
            away_m < _FIELD_M
        )
        lands = ~climbs & is_lined_up & (away_m < _FINAL_M) & (height_ft < _FINAL_FT)
        leaves = climbs & (away_m < _TAKE_OFF_M) & (height_ft < _TAKE_OFF_FT)
        is_near[is_near] = ((lands | leaves) & (field["iata"] != "").to_numpy()).reshape(-1, _CANDIDATES).any(axis=1)
    return is_near
