"""A forecast that is kept above the ground, and brought to a stop on the runway."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from airside.airports.places import elevations_ft, has_airline_service, nearest_airports
from airside.arrays import Bools, Floats, Ints
from airside.prediction.forks import PLACES
from airside.prediction.ground.finals import FASTEST_FINAL_KT, ROLLING_FPM, TOUCHDOWN_M, USUAL_FT_PER_M, Thresholds
from airside.prediction.ground.pressure import AT_AIRPORT_M, MOST_OFFSET_FT, ground_at, pressure_offsets
from airside.prediction.moments import Moments
from airside.prediction.motion import ACROSS, ALONG, HEIGHT, Motion, State, after_motion
from airside.prediction.predictor import Forecast
from airside.prediction.similar.library import Library

_HIGHEST_AIRPORT_FT, _LOWEST_GROUND_FT = 15_000.0, -1500.0
_AIRPORTS_AROUND, _ITS_GROUND_M = 4, 20_000.0
# A fork that is this far above the ground under the best estimate is given that same ground.
_WELL_ABOVE_FT = 3000.0
# On final: lined up, descending, and no higher than this above a steep glide slope.
_ABOVE_SLOPE_FT, _SLOPE_FT_PER_M = 300.0, 0.19
_DESCENDED_FT, _DESCENDED_OVER_S = 100.0, (20.0, 60.0)
# An aircraft that has kept to these slopes is on the glide path, which leads to the ground within so many feet.
_GLIDES_FT_PER_M, _GLIDE_SLACK_FT = (0.14, 0.205), 100.0
_FLARE_S = 6.0


@dataclass(frozen=True)
class Grounded:
    """A forecast that knows the ground. The arrays are (moment, horizon)."""

    forecast: Forecast
    ground_ft: Floats  # as a pressure altitude
    landed: Bools

    @classmethod
    def of(cls, moments: Moments, forecast: Forecast, library: Library, thresholds: Thresholds | None = None) -> Self:
        # The best estimate goes first, and its forks after it.
        paths = np.repeat(forecast.motion[:, None], 1 + forecast.forks.shape[1], axis=1)
        paths[:, 1:, :, :PLACES] += forecast.forks
        motion = paths.reshape(len(paths), paths.shape[1] * paths.shape[2], len(Motion))
        ground_ft, landed = np.full(motion.shape[:2], _LOWEST_GROUND_FT), np.zeros(motion.shape[:2], bool)
        altitude = moments.numbers[:, State.ALTITUDE, None]
        low = np.flatnonzero((altitude + motion[..., HEIGHT]).min(axis=1) < _HIGHEST_AIRPORT_FT)
        if len(low):
            thresholds = thresholds or Thresholds.of()
            pressure = pressure_offsets(library, thresholds)
            final = _finals(moments.take(low), pressure, thresholds)
            motion[low], ground_ft[low], landed[low] = _landed(
                moments.take(low), motion[low], paths.shape[2], final, pressure
            )
        forks = paths[:, 1:, :, :PLACES] - paths[:, :1, :, :PLACES]
        best = slice(paths.shape[2])
        return cls(replace(forecast, motion=paths[:, 0], forks=forks), ground_ft[:, best], landed[:, best])


def _landed(
    moments: Moments, motion: Floats, horizons: int, final: pd.DataFrame, pressure: pd.DataFrame
) -> tuple[Floats, Floats, Bools]:
    rows, columns = final.index.to_numpy(), {name: final[name].to_numpy()[:, None] for name in final}
    sin, cos = np.sin(np.radians(columns["turn_deg"])), np.cos(np.radians(columns["turn_deg"]))
    its = motion[rows]
    past_m = columns["past_m"] + its[..., ALONG] * cos + its[..., ACROSS] * sin
    is_down, has_stopped = past_m > TOUCHDOWN_M, past_m > columns["stop_m"]
    # In the flare and the roll, the aircraft's own motion says more than the map does.
    is_placed = has_stopped | (is_down & (columns["past_m"] < -TOUCHDOWN_M))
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

    ground_ft = _ground_below(moments, motion, horizons, pressure)
    ground_ft[rows] = columns["ground_ft"]
    # Wherever the aircraft is now, the ground is no higher. If it is still sinking there, it has a flare to go.
    altitude = moments.numbers[:, State.ALTITUDE, None]
    flare_ft = moments.numbers[:, State.CLIMB, None].clip(max=0) * _FLARE_S / 60
    ground_ft = np.where(altitude < ground_ft, altitude + flare_ft, ground_ft)
    motion[..., HEIGHT] = np.where(placed, ground_ft - altitude, np.maximum(motion[..., HEIGHT], ground_ft - altitude))
    return motion, ground_ft, landed


def _ground_below(moments: Moments, motion: Floats, horizons: int, pressure: pd.DataFrame) -> Floats:
    """As (moment, path and horizon). The search for airports is slow, so forks high above are spared it."""
    latitude, longitude, altitude, *_ = after_motion(moments.start, motion)
    issued_s = np.broadcast_to(moments.issued_s[:, None], altitude.shape)

    def below(cells: Bools) -> Floats:
        return ground_at(_airports_below(latitude[cells], longitude[cells]), issued_s[cells], pressure)[0]

    is_best = np.broadcast_to(np.arange(motion.shape[1]) < horizons, altitude.shape)
    ground_ft = np.tile(below(is_best).reshape(-1, horizons), motion.shape[1] // horizons)
    is_near = ~is_best & (altitude < ground_ft + _WELL_ABOVE_FT)
    ground_ft[is_near] = below(is_near)
    return ground_ft


def _airports_below(latitude: Floats, longitude: Floats) -> Ints:
    """There is no map of terrain, so an airport stands for it: a large one close by, or else the lowest around."""
    away_m, rows = nearest_airports(latitude, longitude, _AIRPORTS_AROUND)
    is_its = (has_airline_service(rows) & (away_m < _ITS_GROUND_M)) | (away_m < AT_AIRPORT_M)
    rank = np.where(is_its.any(axis=1), is_its.argmax(axis=1), elevations_ft(rows).argmin(axis=1))
    return rows[np.arange(len(rows)), rank]


def _finals(moments: Moments, pressure: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """By row of the moments that are on final or in the landing roll: where they are in the frame of their runway."""
    back = np.stack([moments.motion_back(lag_s) for lag_s in _DESCENDED_OVER_S])
    latitude, longitude, altitude, speed, track, climb = moments.start
    may_be = (back[..., HEIGHT].max(axis=0) > _DESCENDED_FT) & (speed < FASTEST_FINAL_KT) & (climb < ROLLING_FPM)
    finals = thresholds.lined_up(np.flatnonzero(may_be), latitude, longitude, speed, track)
    row, airport, to_go_m = finals.index.to_numpy(), finals["airport"].to_numpy(), finals["to_go_m"].to_numpy()
    ground_ft, is_proven = ground_at(airport, moments.issued_s[row], pressure)

    # Until a landing has shown the day's pressure, the aircraft's own glide path does.
    flown_m, (least, most) = -back[:, row, ALONG], _GLIDES_FT_PER_M
    glides = ((least * flown_m <= back[:, row, HEIGHT]) & (back[:, row, HEIGHT] <= most * flown_m)).all(axis=0)
    own_ft = altitude[row] - USUAL_FT_PER_M * to_go_m
    is_higher = (own_ft > ground_ft + _GLIDE_SLACK_FT) & (own_ft < elevations_ft(airport) + MOST_OFFSET_FT)
    finals["ground_ft"] = ground_ft = np.where(glides & is_higher & ~is_proven, own_ft, ground_ft)
    finals = finals[altitude[row] - ground_ft < _ABOVE_SLOPE_FT + _SLOPE_FT_PER_M * to_go_m]
    return finals[~finals.index.duplicated()]
