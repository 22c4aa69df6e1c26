"""Small files of echo tops with known content."""

import numpy as np
import pandas as pd
import xarray as xr

from tests.support import NOON

NOON_S = NOON.timestamp()
LATITUDE, LONGITUDE = np.arange(42, 48, 0.02), np.arange(1, 10, 0.02)


def tops_file(path, values, minutes=(0,), units="ft", latitude=LATITUDE, start=NOON):
    """CF netCDF on latitude and longitude. `values` is broadcast to (time, latitude, longitude)."""
    times = start.tz_localize(None) + pd.to_timedelta(list(minutes), "min")
    field = np.broadcast_to(np.float32(values), (len(times), len(latitude), len(LONGITUDE)))
    variable = (("time", "lat", "lon"), field, {"units": units})
    xr.Dataset({"echo_top": variable}, {"time": times, "lat": latitude, "lon": LONGITUDE}).to_netcdf(path)
    return path


def storm(latitude, longitude, radius_km, top_ft=45_000.0):
    north_km, east_km = 111.2 * (LATITUDE[:, None] - latitude), 111.2 * (LONGITUDE - longitude)
    return top_ft * (np.hypot(north_km, east_km * np.cos(np.radians(latitude))) < radius_km)
