"""The runway and time of each take-off."""

import numpy as np
import pandas as pd

from airside.airports.approaches import ASIDE_M, CLIMB_FT, GROUND_FT, OFF_COURSE_DEG, PRESSURE_FT, ahead
from airside.airports.places import elevations_ft, has_airline_service, nearest_airports, positions
from airside.airports.runways import Alignment, along_and_across
from airside.arrays import Ints
from airside.flights.geodesy import offsets
from airside.flights.point_arrays import Points
from airside.flights.units import MPS_PER_KT

TAKEOFF = "takeoff"
_LOOK_AHEAD_S = np.arange(0.0, 121.0, 5.0)
_CLIMB_OUT_M, _CLIMB_OUT_FT = 12_000.0, 4000.0
_STEEPEST_FT_PER_M, _EARLY_TURN_DEG = 0.8, 45.0
# Where the roll is not seen, the wheels are taken to leave the ground after this share of the runway.
_ROLL_SHARE = 0.6


def find_takeoffs(points: Points, runways: pd.DataFrame, first: Ints) -> pd.DataFrame:
    """For those of the `first` points of tracks that climb out from an airport: columns as of `find_approaches`."""
    climbs = points.latest(points.flight_of(first)[:, None], points.seconds[first, None] + _LOOK_AHEAD_S)
    altitude = points.altitude[climbs]
    is_down = altitude <= altitude.min(axis=1, keepdims=True) + GROUND_FT
    leaves = np.where(is_down, climbs, 0).max(axis=1)
    is_climbing = altitude[:, -1] > points.altitude[leaves] + CLIMB_FT
    leaves = leaves[is_climbing]

    found = _from_airports(points, leaves).assign(runway=pd.Series(dtype="string"))
    on_runways = _from_runways(points, leaves, runways)
    found.loc[on_runways.index, list(on_runways)] = on_runways
    found = found.assign(bottom=leaves)[found["row"] >= 0]
    at, flown_m = found["bottom"].to_numpy(), found["flown_m"].to_numpy()
    return found.drop(columns="flown_m").assign(
        seconds=points.seconds[at] - flown_m / (points.groundspeed[at].clip(40) * MPS_PER_KT),
        height_ft=points.altitude[at] - elevations_ft(found["row"].to_numpy()),
        movement=pd.Series(TAKEOFF, found.index, "string"),
        **ahead(points.latitude[at], points.longitude[at], found["track"].to_numpy(), -flown_m),
    )


def _from_runways(points: Points, at: Ints, runways: pd.DataFrame) -> pd.DataFrame:
    fit = Alignment.of(points, at[:, None], runways, _CLIMB_OUT_M)
    past_m, aside_m, height_ft = fit.past_m[:, 0], fit.aside_m[:, 0], fit.height_ft[:, 0]
    # The roll may begin before a displaced threshold, and the turn as soon as the runway ends.
    beyond_m = (past_m - runways["length_m"].to_numpy()[fit.runway]).clip(0)
    fits = (past_m > -1000) & (aside_m < ASIDE_M + 0.3 * beyond_m)
    fits &= fit.off_course_deg[:, 0] < np.where(beyond_m > 0, _EARLY_TURN_DEG, OFF_COURSE_DEG)
    fits &= (height_ft > -PRESSURE_FT) & (
        height_ft < np.minimum(PRESSURE_FT + _STEEPEST_FT_PER_M * past_m, _CLIMB_OUT_FT)
    )
    misfit_m = aside_m + 0.05 * past_m + np.where(has_airline_service(fit.airport), 0.0, 1000.0)
    best = fit.best(np.where(fits, misfit_m, np.inf))
    runway = runways.iloc[fit.runway[best]].set_axis(fit.stretch[best])
    flown_m = (past_m[best] - _ROLL_SHARE * runway["length_m"]).clip(0)
    return runway[["runway"]].assign(row=fit.airport[best], track=runway["bearing_deg"], flown_m=flown_m)


def _from_airports(points: Points, at: Ints) -> pd.DataFrame:
    """The nearest airport, or -1 where the aircraft is too far from it, too high, or not headed away."""
    distances_m, rows = nearest_airports(points.latitude[at], points.longitude[at])
    away_m, row = distances_m[:, 0], rows[:, 0]
    offset_m = offsets(*positions(row), points.latitude[at], points.longitude[at])
    past_m = along_and_across(offset_m, points.track[at])[0]
    is_low = points.altitude[at] - elevations_ft(row) < _CLIMB_OUT_FT / 2
    fits = is_low & (away_m < _CLIMB_OUT_M / 2) & (past_m > -2000)
    return pd.DataFrame({"row": np.where(fits, row, -1), "track": points.track[at], "flown_m": past_m.clip(0)})
