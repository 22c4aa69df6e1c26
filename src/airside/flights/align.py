"""Time from a common event, so that flights of different days can be laid over each other."""

import numpy as np
import pandas as pd

from airside.flights.frames import like_its_input, unix_seconds
from airside.flights.geodesy import offsets
from airside.flights.tracks import in_flight_order

_MIN_CLIMB_FPM = 300.0


@like_its_input
def align_to_takeoff(flights: pd.DataFrame, field_elevation_ft: float = 0.0, within_ft: float = 2000.0) -> pd.DataFrame:
    """Add `aligned_s`, the seconds since take-off, to cleaned flights.

    The first climb is followed back to the field's elevation. A flight that is not first seen climbing
    within `within_ft` of it has no take-off, and gets NaN.
    """
    flights = in_flight_order(flights)
    seconds = pd.Series(unix_seconds(flights["timestamp"]), flights.index)
    by_flight = flights.assign(seconds=seconds).groupby("flight_id", observed=True)
    first = by_flight[["seconds", "altitude"]].transform("first")
    early_climb = flights["vertical_rate"].where(seconds <= first["seconds"] + 30)
    climb_fpm = early_climb.groupby(flights["flight_id"], observed=True).transform("median")
    height_ft = (first["altitude"] - field_elevation_ft).clip(lower=0)
    takeoff_s = first["seconds"] - 60 * height_ft / climb_fpm
    return flights.assign(aligned_s=seconds - takeoff_s.where((height_ft <= within_ft) & (climb_fpm >= _MIN_CLIMB_FPM)))


@like_its_input
def align_to_waypoint(
    flights: pd.DataFrame, latitude: float, longitude: float, within_m: float = 10_000.0
) -> pd.DataFrame:
    """Add `aligned_s`, the seconds since passing nearest to a waypoint, even between points. NaN if never near."""
    flights = in_flight_order(flights)
    ones, seconds = np.ones(len(flights)), unix_seconds(flights["timestamp"])
    place = offsets(latitude * ones, longitude * ones, flights["latitude"].to_numpy(), flights["longitude"].to_numpy())
    flight = pd.factorize(flights["flight_id"])[0]
    is_leg = (np.diff(flight, append=-1) == 0) & (np.diff(flights["segment"].to_numpy(), append=-1) == 0)
    leg, leg_s = (np.roll(place, -1, axis=1) - place) * is_leg, (np.roll(seconds, -1) - seconds) * is_leg
    share = np.clip(-(place * leg).sum(axis=0) / np.maximum((leg**2).sum(axis=0), 1e-9), 0, 1)
    miss_m = np.hypot(*(place + share * leg))
    nearest = pd.Series(miss_m).groupby(flight).idxmin().to_numpy()
    passed_s = np.where(miss_m <= within_m, seconds + share * leg_s, np.nan)[nearest]
    return flights.assign(aligned_s=seconds - passed_s[flight])
