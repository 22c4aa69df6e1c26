"""Which slow reports are too high to come from the ground: a helicopter's hover, or a glider's in a wind."""

import numpy as np

from airside.arrays import Bools, Floats
from airside.flights.aerodromes import airports, nearest_airports
from airside.flights.cleaning.screening import ALTITUDE, HIGHEST_AIRPORT_FT, LATITUDE, LONGITUDE, SPEED

# The ground is taken to be as high as the nearest airport. On a field, where aircraft do taxi, the height has to be
# more than any day's pressure can add.
_ALOFT_FT, _OVER_A_FIELD_FT, _FIELD_M = 500.0, 1000.0, 4000.0


def may_hover(numbers: Floats, on_ground: Bools, min_speed_kt: float) -> Bools:
    """Only reports that are slow, or have no speed, are asked about."""
    speed_kt, altitude = numbers[SPEED], numbers[ALTITUDE]
    is_aloft = ~on_ground & ~(speed_kt >= 2 * min_speed_kt) & ~(speed_kt < 0) & (altitude < HIGHEST_AIRPORT_FT)
    is_aloft &= (altitude > _ALOFT_FT) & np.isfinite(numbers[LATITUDE] + numbers[LONGITUDE])
    if is_aloft.any():
        away_m, rows = (
            each[:, 0] for each in nearest_airports(numbers[LATITUDE, is_aloft], numbers[LONGITUDE, is_aloft])
        )
        height_ft = altitude[is_aloft] - airports()["elevation_ft"].to_numpy()[rows]
        # A taxiing aircraft that reports no speed may also report a false altitude.
        over_a_field = (height_ft > _OVER_A_FIELD_FT) & np.isfinite(speed_kt[is_aloft])
        is_aloft[is_aloft] = np.where(away_m < _FIELD_M, over_a_field, height_ft > _ALOFT_FT)
    return is_aloft
