"""Where each descent ends, and the runway or at least the airport that it leads to."""

import numba
import numpy as np
import pandas as pd

from airside.airports.places import elevations_ft, has_airline_service, nearest_airports, positions
from airside.airports.runways import Alignment, along_and_across
from airside.arrays import Bools, Floats, Ints
from airside.flights.geodesy import moved, offsets
from airside.flights.point_arrays import Points
from airside.flights.units import M_PER_FT, MPS_PER_KT

# After a silence so long, an aircraft may have been on the ground.
PAUSE_S = 200.0
CLIMB_FT = 300.0
# Pressure altitude is off by this much when the pressure at sea level is 36 hPa from the standard.
PRESSURE_FT = 1000.0
# Radar positions can lie 500 m beside the centre line.
ASIDE_M, OFF_COURSE_DEG = 650.0, 12.0
# On the ground, reported altitudes stay within this.
GROUND_FT = 40.0
_DESCENT_FT, _LEVEL_FT = 200.0, 100.0
_HIGHEST_FINAL_FT = 19_000.0
_FINAL_FT, _FINAL_M = 4500.0, 25_000.0
_GLIDE_FT_PER_M = np.tan(np.radians(3)) / M_PER_FT
_LOOK_BACK_S = np.arange(0.0, 151.0, 10.0)
_SHORT_OF_RUNWAY_M, TOUCHDOWN_PAST_THRESHOLD_M = 1000.0, 400.0
# Where no runway is known: from the touchdown to the airport's reference point, and the size of the field.
_TOUCHDOWN_TO_MIDDLE_M, _FIELD_M = 1200.0, 4000.0
_AIRPORTS_TRIED = 8


def find_approaches(points: Points, runways: pd.DataFrame, is_flying: Bools) -> pd.DataFrame:
    """A row for each descent that ends on the way to an airport, whether the aircraft then lands or not.

    It has the descent's `bottom` point, its `height_ft` there, the airport's `row`, the `runway` if the table has one
    that fits, and the `seconds`, `latitude`, `longitude` and `track` of the touchdown that it leads to.
    """
    bottom = _bottoms(points.bounds, points.seconds, points.altitude)
    bottom = bottom[points.altitude[bottom] < _HIGHEST_FINAL_FT]
    flight = points.flight_of(bottom)
    last_flying = np.maximum.accumulate(np.where(is_flying, np.arange(len(is_flying)), 0))[bottom]
    last_flying = np.maximum(last_flying, points.bounds[flight])
    finals = points.latest(flight[:, None], points.seconds[last_flying, None] - _LOOK_BACK_S)
    on_runways = _to_runways(points, finals, runways)
    others = np.setdiff1d(np.arange(len(bottom)), on_runways.index)
    found = on_runways.reindex(np.arange(len(bottom)))
    elsewhere = _to_airports(points, finals[others])
    found.loc[others[elsewhere.index], list(elsewhere)] = elsewhere.to_numpy()
    found = found.assign(bottom=bottom).dropna(subset="row").astype({"row": int}).reset_index(drop=True)
    return found.assign(height_ft=points.altitude[found["bottom"]] - elevations_ft(found["row"].to_numpy()))


def flying(points: Points) -> Bools:
    """False where a track slows more than any aircraft in the air: on the runway, or as its positions go stale."""
    speed_kt = points.groundspeed
    flight = np.repeat(np.arange(len(points.bounds) - 1), np.diff(points.bounds))
    slowest_kt = np.minimum(0.35 * np.maximum.reduceat(speed_kt, points.bounds[:-1]), 100.0)[flight]
    return (speed_kt >= slowest_kt) & (speed_kt >= 0.8 * points.between(speed_kt, flight, points.seconds - 20))


@numba.njit(cache=True, nogil=True)
def _bottoms(bounds: Ints, seconds: Floats, altitude: Floats) -> Ints:
    """The last point of each descent: before a climb, a pause or the end of the flight."""
    is_bottom = np.zeros(len(seconds), np.bool_)
    for flight in range(len(bounds) - 1):
        highest, lowest, bottom = -np.inf, np.inf, -1
        for at in range(bounds[flight], bounds[flight + 1]):
            if bottom >= 0 and altitude[at] > lowest + CLIMB_FT:
                is_bottom[bottom] = True
                highest, lowest, bottom = -np.inf, np.inf, -1
            highest = max(highest, altitude[at])
            if altitude[at] <= highest - _DESCENT_FT:
                lowest = min(lowest, altitude[at])
                if altitude[at] <= lowest + _LEVEL_FT:
                    bottom = at
            if bottom >= 0 and (at + 1 == bounds[flight + 1] or seconds[at + 1] - seconds[at] > PAUSE_S):
                is_bottom[at] = True
                highest, lowest, bottom = altitude[at], np.inf, -1
    return np.flatnonzero(is_bottom)


def _to_runways(points: Points, finals: Ints, runways: pd.DataFrame) -> pd.DataFrame:
    """The centre line decides. Height only has to be possible, since it moves with the day's pressure."""
    fit = Alignment.of(points, finals, runways, _FINAL_M)
    before_m = (-fit.past_m).clip(0)
    slope_ft = before_m * _GLIDE_FT_PER_M
    is_possible = (fit.height_ft > slope_ft / 2 - PRESSURE_FT) & (fit.height_ft < 2 * slope_ft + 1.3 * PRESSURE_FT)
    is_possible &= fit.past_m < runways["length_m"].to_numpy()[fit.runway, None]
    is_lined_up = is_possible & (fit.aside_m < ASIDE_M) & (fit.off_course_deg < OFF_COURSE_DEG)
    # A track that turns off the centre line was not on final, unless it had reached the runway. There, tracks wander.
    has_reached = (is_lined_up & (before_m < _SHORT_OF_RUNWAY_M)).any(axis=1)
    has_reached &= np.hypot(fit.past_m[:, 0], fit.aside_m[:, 0]) < 1.5 * _FIELD_M
    ends_there = (is_lined_up[:, 0] & (fit.height_ft[:, 0] < _FINAL_FT)) | (
        has_reached & (fit.height_ft[:, 0] < PRESSURE_FT)
    )

    pair = np.arange(len(fit.runway))
    nearest = np.where(is_lined_up, np.abs(fit.past_m), np.inf).argmin(axis=1)
    # The last mile counts most, since an aircraft may sidestep to a parallel runway.
    weight = is_lined_up * np.exp(-np.abs(fit.past_m) / 1500)
    misfit_m = (weight * fit.aside_m).sum(axis=1) / weight.sum(axis=1).clip(1e-30)
    misfit_m += 0.05 * np.abs(fit.past_m[pair, nearest]) + 0.2 * np.abs(fit.height_ft - slope_ft)[pair, nearest]
    misfit_m += np.where(has_airline_service(fit.airport), 0.0, 1000.0)
    best = fit.best(np.where(ends_there, misfit_m, np.inf))

    at, runway = fit.at[best, nearest[best]], runways.iloc[fit.runway[best]]
    left_m = TOUCHDOWN_PAST_THRESHOLD_M - fit.past_m[best, nearest[best]]
    threshold = runway["latitude"].to_numpy(), runway["longitude"].to_numpy()
    past_m = np.full(len(best), TOUCHDOWN_PAST_THRESHOLD_M)
    touchdown = ahead(*threshold, runway["bearing_deg"].to_numpy(), past_m)
    found = {"row": fit.airport[best], "seconds": points.seconds[at] + _time_to_fly_s(points, at, left_m)}
    return pd.DataFrame(found | touchdown | {"runway": runway["runway"].array}, fit.stretch[best])


def _to_airports(points: Points, finals: Ints) -> pd.DataFrame:
    """The airport that lies ahead, at about the distance that a glide path of 3° would reach."""
    bottom = finals[:, 0]
    rows = nearest_airports(points.latitude[bottom], points.longitude[bottom], _AIRPORTS_TRIED)[1]
    ahead_m, aside_m = _to_airport_m(points, np.repeat(bottom, _AIRPORTS_TRIED), rows.ravel()).reshape(2, *rows.shape)
    away_m, height_ft = np.hypot(ahead_m, aside_m), points.altitude[bottom, None] - elevations_ft(rows)
    fits = ((ahead_m > 0.8 * away_m) | (away_m < _FIELD_M)) & (away_m < _FINAL_M) & (height_ft < _FINAL_FT)
    fits &= (points.altitude[finals].max(axis=1) - points.altitude[bottom] > _LEVEL_FT)[:, None]
    off_slope_ft = np.abs(height_ft - (ahead_m - _TOUCHDOWN_TO_MIDDLE_M).clip(0) * _GLIDE_FT_PER_M)
    # Over the field, the heading says little.
    misfit_m = (
        np.abs(aside_m) * (away_m / (2 * _FIELD_M)).clip(max=1) ** 2
        + 0.05 * away_m
        + 3 * (off_slope_ft - PRESSURE_FT).clip(0)
    )
    misfit_m += np.where(has_airline_service(rows), 0.0, _FIELD_M)
    misfit_m = np.where(fits & (misfit_m < 1.5 * _FIELD_M), misfit_m, np.inf)
    found = np.flatnonzero(np.isfinite(misfit_m.min(axis=1)))
    row, finals = rows[found, misfit_m[found].argmin(axis=1)], finals[found]

    # Where the aircraft is seen to roll, the first point of the roll is its touchdown.
    is_down = points.altitude[finals] <= points.altitude[finals[:, :1]] + GROUND_FT
    at = finals[np.arange(len(found)), np.cumprod(is_down, axis=1).sum(axis=1) - 1]
    left_m = (_to_airport_m(points, at, row)[0] - _TOUCHDOWN_TO_MIDDLE_M).clip(0)
    touchdown = ahead(points.latitude[at], points.longitude[at], points.track[at], left_m)
    seconds = points.seconds[at] + _time_to_fly_s(points, at, left_m)
    return pd.DataFrame({"row": row, "seconds": seconds} | touchdown, found)


def _to_airport_m(points: Points, at: Ints, rows: Ints) -> Floats:
    """As (ahead or to the right, point)."""
    offset_m = offsets(points.latitude[at], points.longitude[at], *positions(rows))
    return np.array(along_and_across(offset_m, points.track[at]))


def ahead(latitude: Floats, longitude: Floats, track: Floats, distance_m: Floats) -> dict[str, Floats]:
    """The `latitude`, `longitude` and `track` after so many metres straight on."""
    there = moved(latitude, longitude, distance_m * np.sin(np.radians(track)), distance_m * np.cos(np.radians(track)))
    return {"latitude": there[0], "longitude": there[1], "track": track}


def _time_to_fly_s(points: Points, at: Ints, left_m: Floats) -> Floats:
    """An airliner slows steadily to about 140 kt, which it holds for the last 3 NM."""
    speed_mps = points.groundspeed[at].clip(40) * MPS_PER_KT
    landing_mps = np.minimum(speed_mps, 140 * MPS_PER_KT)
    slowing_m = (left_m - 5500).clip(0)
    return 2 * slowing_m / (speed_mps + landing_mps) + (left_m - slowing_m) / landing_mps
