"""Approaches whose truth is plain geometry, drawn with pyproj and none of Airside's simulators."""

import numpy as np
import pandas as pd
from pyproj import Proj

from tests.support import NOON

FT_PER_NM = 318.4  # on a slope of 3°
# Latitude, longitude, true bearing and elevation of two of Heathrow's thresholds.
EGLL_27L, EGLL_27R = (51.4650, -0.4341, 269.7, 77), (51.4777, -0.4333, 269.7, 78)


def to_runway(runway, *legs, step_s=5, start=NOON, speed_kt=140, pressure_ft=0, **columns):
    """Legs of (seconds, degrees a second, knots, ft/min), then 8 NM down the glide path to 400 m past the threshold.

    The legs are traced backwards from that touchdown, so they always lead to it.
    """
    latitude, longitude, bearing, elevation = runway
    legs = [*legs, (round(8 / speed_kt * 3600), 0, speed_kt, -FT_PER_NM * speed_kt / 60)]
    rate, speed, climb = (np.concatenate([np.full(leg[0], leg[item], float) for leg in legs]) for item in (1, 2, 3))

    def until_touchdown(steps):
        return np.cumsum(steps) - steps.sum()

    heading = np.radians(bearing + until_touchdown(rate))
    east, north = (
        until_touchdown(speed * 1852 / 3600 * part(heading)) + 400 * part(np.radians(bearing))
        for part in (np.sin, np.cos)
    )
    longitudes, latitudes = Proj(proj="aeqd", lat_0=latitude, lon_0=longitude, ellps="WGS84")(east, north, inverse=True)
    points = {
        "timestamp": start + pd.to_timedelta(np.arange(len(rate)), "s"),
        "icao24": "3944e1",
        "callsign": "AFR1",
        "latitude": latitudes,
        "longitude": longitudes,
        "altitude": elevation + pressure_ft + until_touchdown(climb / 60),
        "groundspeed": speed,
        "track": np.degrees(heading) % 360,
        "vertical_rate": climb,
    }
    return pd.DataFrame(points | columns)[::-step_s][::-1].reset_index(drop=True)


def going_around(height_ft=400):
    """Legs from 8 NM out, down to a height, up to 2,500 ft and round the circuit to where they began."""
    down_s = round((8 * FT_PER_NM - height_ft) / 743 * 60)
    up_fpm = 743 * down_s / 80
    turn = (60, 3, 180, 0)
    return [(down_s, 0, 140, -743), (80, 0, 180, up_fpm), turn, (round(down_s * 140 / 180) + 80, 0, 180, 0), turn]


def several(make, count, apart_min=3):
    """`make(number, **labels)` gives one flight."""
    return pd.concat(
        make(
            number,
            icao24=f"a{number:05x}",
            callsign=f"TST{number}",
            start=NOON + pd.Timedelta(minutes=apart_min * number),
        )
        for number in range(count)
    )
