"""The pressure altitude of an airport's ground, which differs from its elevation by 27 ft a hectopascal."""

import numpy as np
import pandas as pd

from airside.airports.places import elevations_ft, nearest_airports
from airside.arrays import Bools, Floats, Ints
from airside.flights.tracks import ALTITUDE, CLIMB, SPEED, TRACK, X, Y, Z
from airside.flights.units import MPS_PER_KT
from airside.prediction.ground.finals import FASTEST_FINAL_KT, ROLLING_FPM, USUAL_FT_PER_M, Thresholds
from airside.prediction.similar.library import Library

AT_AIRPORT_M, MOST_OFFSET_FT = 5000.0, 1200.0
_PRESSURE_LASTS_S = 6 * 3600.0
# The latest tracks that ended at an airport show the offset. One that stops short proves no higher ground, so that
# takes several landing rolls, or a short final, whose slope leads down to it.
_LATEST_TRACKS, _FEWEST_ROLLS, _ROLLING_KT = 5, 3, 110.0
_SHORT_FINAL_M, _STEEPEST_FT_PER_M = 6000.0, 0.35
# A track's short final is sought among so many of the library's last points, since a roll may follow it.
_LAST_POINTS = 7


def pressure_offsets(library: Library, thresholds: Thresholds) -> pd.DataFrame:
    """For each `airport`, from `seconds` on: the `offset_ft` on its ground, and whether a landing has `proven` it."""
    last = library.states[library.bounds[1:] - 1]
    distances_m, nearest = nearest_airports(*_places(last))
    away_m, airport = distances_m[:, 0], nearest[:, 0]
    finals = _short_finals(library, thresholds)
    airport[finals.index] = finals["airport"]
    ends = pd.DataFrame(
        {
            "airport": airport.astype(np.int64),
            "seconds": library.ended_s,
            "offset_ft": last[:, ALTITUDE] - elevations_ft(airport),
            "rolls": (last[:, SPEED] < _ROLLING_KT) & (np.abs(last[:, CLIMB]) < ROLLING_FPM),
        }
    )
    ends["below_slope_ft"] = finals["below_slope_ft"]
    is_near = (away_m < AT_AIRPORT_M) & (ends["offset_ft"].abs() < MOST_OFFSET_FT)
    ends = ends[is_near | ends["below_slope_ft"].notna()].sort_values("seconds", kind="stable")
    by_airport = ends.groupby("airport")[["seconds", "offset_ft", "rolls", "below_slope_ft"]]
    latest = np.array([by_airport.shift(back).to_numpy(float) for back in range(_LATEST_TRACKS)])
    latest[~(latest[..., 0] > ends["seconds"].to_numpy() - _PRESSURE_LASTS_S)] = np.nan
    _, offset_ft, rolls, below_slope_ft = np.moveaxis(latest, -1, 0)
    proven_ft = np.fmin.reduce(below_slope_ft, axis=0)
    proven_ft[np.nansum(rolls, axis=0) >= _FEWEST_ROLLS] = np.inf
    offset_ft = np.minimum(np.nanmin(offset_ft, axis=0), np.fmax(proven_ft, 0))
    return ends[["airport", "seconds"]].assign(offset_ft=offset_ft, proven=~np.isnan(proven_ft))


def ground_at(airport: Ints, seconds: Floats, offsets: pd.DataFrame) -> tuple[Floats, Bools]:
    """The pressure altitude of each airport's ground as it was known by then, and whether that was proven."""
    asked = pd.DataFrame({"airport": airport.astype(np.int64), "seconds": seconds}).sort_values("seconds")
    found = pd.merge_asof(
        asked, offsets, on="seconds", by="airport", tolerance=_PRESSURE_LASTS_S, allow_exact_matches=False
    ).iloc[np.argsort(asked.index)]
    return elevations_ft(airport) + found["offset_ft"].fillna(0).to_numpy(), found["proven"].eq(True).to_numpy()


def _short_finals(library: Library, thresholds: Thresholds) -> pd.DataFrame:
    """By segment that ends on one: its `airport`, and how far above the elevation its slope leads, `below_slope_ft`."""
    points = np.maximum(library.bounds[1:, None] - 1 - np.arange(_LAST_POINTS), library.bounds[:-1, None])
    speed, climb = library.states[points, SPEED], library.states[points, CLIMB]
    descends = (speed < FASTEST_FINAL_KT) & (climb < -ROLLING_FPM)
    has_rolled = (speed[:, 0] < _ROLLING_KT) & (np.abs(climb[:, 0]) < ROLLING_FPM)
    rows = np.flatnonzero(descends[:, 0] | (has_rolled & descends.any(axis=1)))
    states = library.states[points[np.arange(len(points)), descends.argmax(axis=1)]]
    finals = thresholds.lined_up(rows, *_places(states), states[:, SPEED], states[:, TRACK])
    its = states[finals.index]
    slope = (-its[:, CLIMB] / 60 / (its[:, SPEED] * MPS_PER_KT)).clip(USUAL_FT_PER_M, _STEEPEST_FT_PER_M)
    finals["below_slope_ft"] = (
        its[:, ALTITUDE] - finals["to_go_m"] * slope - elevations_ft(finals["airport"].to_numpy())
    )
    finals = finals[(finals["to_go_m"] < _SHORT_FINAL_M) & (finals["below_slope_ft"].abs() < MOST_OFFSET_FT)]
    return finals[~finals.index.duplicated()]


def _places(states: Floats) -> tuple[Floats, Floats]:
    return np.degrees(np.arcsin(states[:, Z].clip(-1, 1))), np.degrees(np.arctan2(states[:, Y], states[:, X]))
