"""Aircraft land: no prediction goes under the ground, and one on final approach stops on its runway."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.airports.places import elevations_ft, has_airline_service, nearest_airports
from airside.airports.runways import along_and_across
from airside.arrays import Bools, Floats, Ints, wrap_deg
from airside.flights.geodesy import EARTH_RADIUS_M, offsets, unit_vectors
from airside.flights.tracks import ALTITUDE, CLIMB, SPEED, TRACK, X, Y, Z
from airside.flights.units import MPS_PER_KT
from airside.prediction.ensemble.intent import runways_by_airport
from airside.prediction.forks import PLACES
from airside.prediction.moments import Moments
from airside.prediction.motion import ACROSS, ALONG, HEIGHT, POSITION, Motion, State, after_motion
from airside.prediction.predictor import Forecast
from airside.prediction.similar.library import Library

_HIGHEST_AIRPORT_FT, _LOWEST_GROUND_FT = 15_000.0, -1500.0
_AIRPORTS_AROUND, _ITS_GROUND_M = 4, 20_000.0
# Pressure altitude on the ground differs from the elevation by 27 ft a hectopascal. The latest tracks that ended
# at an airport show by how much. One that stops short proves no higher ground, so that takes several landing rolls,
# or several that end on a short final, whose slope leads down to it.
_AT_AIRPORT_M, _MOST_OFFSET_FT, _PRESSURE_LASTS_S = 5000.0, 1200.0, 6 * 3600.0
_LATEST_TRACKS, _FEWEST_ROLLS, _ROLLING_KT, _ROLLING_FPM = 5, 3, 110.0, 200.0
_SHORT_FINAL_M, _USUAL_FT_PER_M, _STEEPEST_FT_PER_M = 6000.0, 0.172, 0.35
# On final: this near to the threshold, lined up within these, and no higher than this above a steep glide slope.
_FINAL_M, _RUNWAYS_AROUND = 22_000.0, 24
_ASIDE_M, _ASIDE_PER_M, _OFF_COURSE_DEG = 120.0, 0.02, 8.0
_ABOVE_SLOPE_FT, _SLOPE_FT_PER_M = 300.0, 0.19
_DESCENDED_FT, _DESCENDED_IN_S, _FASTEST_FINAL_KT = 100.0, 20.0, 220.0
_AIRLINER_KT, _AIRLINER_RUNWAY_M = 125.0, 1500.0
_TOUCHDOWN_M, _LONGEST_ROLL_M, _FLARE_S = 400.0, 2500.0, 6.0


@dataclass(frozen=True)
class Grounded:
    """A forecast that knows the ground. The arrays are (moment, horizon)."""

    forecast: Forecast
    ground_ft: Floats  # as a pressure altitude
    landed: Bools

    @classmethod
    def of(cls, moments: Moments, forecast: Forecast, library: Library) -> Self:
        # The best estimate goes first, and its forks after it.
        paths = np.repeat(forecast.motion[:, None], 1 + forecast.forks.shape[1], axis=1)
        paths[:, 1:, :, :PLACES] += forecast.forks
        motion = paths.reshape(len(paths), paths.shape[1] * paths.shape[2], len(Motion))
        ground_ft, landed = np.full(motion.shape[:2], _LOWEST_GROUND_FT), np.zeros(motion.shape[:2], bool)
        altitude = moments.numbers[:, State.ALTITUDE, None]
        low = np.flatnonzero((altitude + motion[..., HEIGHT]).min(axis=1) < _HIGHEST_AIRPORT_FT)
        if len(low):
            motion[low], ground_ft[low], landed[low] = _landed(
                moments.take(low), motion[low], _pressure_offsets(library)
            )
        forks = paths[:, 1:, :, :PLACES] - paths[:, :1, :, :PLACES]
        best = slice(paths.shape[2])
        return cls(replace(forecast, motion=paths[:, 0], forks=forks), ground_ft[:, best], landed[:, best])


def _landed(moments: Moments, motion: Floats, pressure: pd.DataFrame) -> tuple[Floats, Floats, Bools]:
    final = _finals(moments, pressure)
    rows, columns = final.index.to_numpy(), {name: final[name].to_numpy()[:, None] for name in final}
    sin, cos = np.sin(np.radians(columns["turn_deg"])), np.cos(np.radians(columns["turn_deg"]))
    its = motion[rows]
    past_m = columns["past_m"] + its[..., ALONG] * cos + its[..., ACROSS] * sin
    is_down, has_stopped = past_m > _TOUCHDOWN_M, past_m > columns["stop_m"]
    # In the flare and the roll, the aircraft's own motion says more than the map does.
    is_placed = has_stopped | (is_down & (columns["past_m"] < -_TOUCHDOWN_M))
    ahead_m, right_m = np.minimum(past_m, columns["stop_m"]) - columns["past_m"], -columns["right_m"]
    on_runway = {
        ALONG: ahead_m * cos - right_m * sin,
        ACROSS: ahead_m * sin + right_m * cos,
        Motion.SPEED: np.where(has_stopped, -moments.numbers[rows, State.SPEED, None], its[..., Motion.SPEED]),
        Motion.TURN: columns["turn_deg"],
    }
    for quantity, values in on_runway.items():
        its[..., quantity] = np.where(is_placed, values, its[..., quantity])
    landed, placed = np.zeros((2, *motion.shape[:2]), bool)
    motion[rows], landed[rows], placed[rows] = its, is_down, is_placed

    airport = _airports_below(*after_motion(moments.start, motion)[POSITION].reshape(2, -1)).reshape(landed.shape)
    airport[rows] = columns["airport"]
    ground_ft = _ground_ft(airport.ravel(), np.repeat(moments.issued_s, landed.shape[1]), pressure).reshape(
        landed.shape
    )
    # Wherever the aircraft is now, the ground is no higher. If it is still sinking there, it has a flare to go.
    altitude = moments.numbers[:, State.ALTITUDE, None]
    flare_ft = moments.numbers[:, State.CLIMB, None].clip(max=0) * _FLARE_S / 60
    ground_ft = np.where(altitude < ground_ft, altitude + flare_ft, ground_ft)
    motion[..., HEIGHT] = np.where(placed, ground_ft - altitude, np.maximum(motion[..., HEIGHT], ground_ft - altitude))
    return motion, ground_ft, landed


def _airports_below(latitude: Floats, longitude: Floats) -> Ints:
    """There is no map of terrain, so an airport stands for it: a large one close by, or else the lowest around."""
    away_m, rows = nearest_airports(latitude, longitude, _AIRPORTS_AROUND)
    is_its = (has_airline_service(rows) & (away_m < _ITS_GROUND_M)) | (away_m < _AT_AIRPORT_M)
    rank = np.where(is_its.any(axis=1), is_its.argmax(axis=1), elevations_ft(rows).argmin(axis=1))
    return rows[np.arange(len(rows)), rank]


def _ground_ft(airport: Ints, seconds: Floats, pressure: pd.DataFrame) -> Floats:
    asked = pd.DataFrame({"airport": airport.astype(np.int64), "seconds": seconds}).sort_values("seconds")
    found = pd.merge_asof(
        asked, pressure, on="seconds", by="airport", tolerance=_PRESSURE_LASTS_S, allow_exact_matches=False
    )
    return elevations_ft(airport) + found["offset_ft"].fillna(0).to_numpy()[np.argsort(asked.index)]


def _pressure_offsets(library: Library) -> pd.DataFrame:
    """For each `airport`, from `seconds` on: the `offset_ft` of pressure altitude on its ground."""
    last = library.states[library.bounds[1:] - 1]
    latitude, longitude = np.degrees([np.arcsin(last[:, Z].clip(-1, 1)), np.arctan2(last[:, Y], last[:, X])])
    distances_m, nearest = nearest_airports(latitude, longitude)
    away_m, airport = distances_m[:, 0], nearest[:, 0]
    finals = _short_finals(latitude, longitude, last)
    airport[finals.index] = finals["airport"]
    ends = pd.DataFrame(
        {
            "airport": airport.astype(np.int64),
            "seconds": library.ended_s,
            "offset_ft": last[:, ALTITUDE] - elevations_ft(airport),
            "rolls": (last[:, SPEED] < _ROLLING_KT) & (np.abs(last[:, CLIMB]) < _ROLLING_FPM),
        }
    )
    ends["below_slope_ft"] = ends["offset_ft"] - finals["to_descend_ft"]
    is_near = (away_m < _AT_AIRPORT_M) & (ends["offset_ft"].abs() < _MOST_OFFSET_FT)
    ends = ends[is_near | (ends["below_slope_ft"].abs() < _MOST_OFFSET_FT)].sort_values("seconds", kind="stable")
    by_airport = ends.groupby("airport")[["seconds", "offset_ft", "rolls", "below_slope_ft"]]
    latest = np.array([by_airport.shift(back).to_numpy(float) for back in range(_LATEST_TRACKS)])
    latest[~(latest[..., 0] > ends["seconds"].to_numpy() - _PRESSURE_LASTS_S)] = np.nan
    _, offset_ft, rolls, below_slope_ft = np.moveaxis(latest, -1, 0)
    has_slopes = np.isfinite(below_slope_ft).sum(axis=0) >= _FEWEST_ROLLS
    proven_ft = np.where(has_slopes, np.fmin.reduce(below_slope_ft, axis=0), 0).clip(0)
    proven_ft[np.nansum(rolls, axis=0) >= _FEWEST_ROLLS] = np.inf
    return ends[["airport", "seconds"]].assign(offset_ft=np.minimum(np.nanmin(offset_ft, axis=0), proven_ft))


def _short_finals(latitude: Floats, longitude: Floats, states: Floats) -> pd.DataFrame:
    """By row of the states that descend on one: its `airport`, and the height `to_descend_ft` to the touchdown."""
    rows = np.flatnonzero((states[:, SPEED] < _FASTEST_FINAL_KT) & (states[:, CLIMB] < -_ROLLING_FPM))
    finals = _lined_up(rows, latitude, longitude, states[:, SPEED], states[:, TRACK])
    finals = finals[(finals["to_go_m"] < _SHORT_FINAL_M).to_numpy()]
    finals = finals[~finals.index.duplicated()]
    slope = -states[finals.index, CLIMB] / 60 / (states[finals.index, SPEED] * MPS_PER_KT)
    return finals.assign(to_descend_ft=finals["to_go_m"] * slope.clip(_USUAL_FT_PER_M, _STEEPEST_FT_PER_M))


@cache
def _thresholds() -> tuple[pd.DataFrame, KDTree]:
    ends = runways_by_airport()
    return ends, KDTree(unit_vectors(ends["latitude"].to_numpy(), ends["longitude"].to_numpy()))


def _finals(moments: Moments, pressure: pd.DataFrame) -> pd.DataFrame:
    """By row of the moments that are on final or in the landing roll: where they are in the frame of their runway."""
    has_descended = np.maximum(*(moments.motion_back(lag_s)[:, HEIGHT] for lag_s in (_DESCENDED_IN_S, 60.0)))
    is_slow = moments.numbers[:, State.SPEED] < _FASTEST_FINAL_KT
    may_be = np.flatnonzero(
        (has_descended > _DESCENDED_FT) & is_slow & (moments.numbers[:, State.CLIMB] < _ROLLING_FPM)
    )
    latitude, longitude, altitude, speed, track, _ = moments.start
    finals = _lined_up(may_be, latitude, longitude, speed, track)
    row = finals.index.to_numpy()
    height_ft = altitude[row] - _ground_ft(finals["airport"].to_numpy(), moments.issued_s[row], pressure)
    finals = finals[height_ft < _ABOVE_SLOPE_FT + _SLOPE_FT_PER_M * finals["to_go_m"].to_numpy()]
    return finals[~finals.index.duplicated()]


def _lined_up(rows: Ints, latitude: Floats, longitude: Floats, speed: Floats, track: Floats) -> pd.DataFrame:
    """Each of these rows, in the frame of each runway that it is lined up with, at any height. The best fits first."""
    ends, tree = _thresholds()
    where = unit_vectors(latitude[rows], longitude[rows])
    chords, near = tree.query(where, _RUNWAYS_AROUND, distance_upper_bound=_FINAL_M / EARTH_RADIUS_M)
    each, rank = np.nonzero(np.isfinite(chords))
    row, runway = rows[each], {name: values.to_numpy()[near[each, rank]] for name, values in ends.items()}
    offset_m = offsets(runway["latitude"], runway["longitude"], latitude[row], longitude[row])
    past_m, right_m = along_and_across(offset_m, runway["bearing_deg"])
    to_go_m, turn_deg = (_TOUCHDOWN_M - past_m).clip(0), wrap_deg(runway["bearing_deg"] - track[row])
    aside = np.abs(right_m) / (_ASIDE_M + _ASIDE_PER_M * to_go_m)
    fits = (aside < 1) & (np.abs(turn_deg) < _OFF_COURSE_DEG) & (past_m < runway["length_m"])
    fits &= (speed[row] < _AIRLINER_KT) | (runway["length_m"] > _AIRLINER_RUNWAY_M)
    stop_m = np.minimum(runway["length_m"], np.maximum(_LONGEST_ROLL_M, past_m + _TOUCHDOWN_M))
    table = {"past_m": past_m, "right_m": right_m, "turn_deg": turn_deg, "stop_m": stop_m, "airport": runway["airport"]}
    return pd.DataFrame(table | {"to_go_m": to_go_m, "aside": aside}, row)[fits].sort_values("aside", kind="stable")
