"""Which runway an aircraft is lined up with."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.airports.places import airports
from airside.airports.runways import along_and_across
from airside.arrays import Floats, Ints, wrap_deg
from airside.flights.geodesy import EARTH_RADIUS_M, offsets, unit_vectors
from airside.prediction.ensemble.intent import runways_by_airport

TOUCHDOWN_M, FASTEST_FINAL_KT, ROLLING_FPM = 400.0, 220.0, 200.0
USUAL_FT_PER_M = 0.172  # three degrees
# Lined up: this near to the threshold, and within these of its centre line and its bearing.
_FINAL_M, _RUNWAYS_AROUND = 22_000.0, 24
_ASIDE_M, _ASIDE_PER_M, _OFF_COURSE_DEG = 120.0, 0.02, 8.0
_AIRLINER_KT, _AIRLINER_RUNWAY_M = 125.0, 1500.0
_LONGEST_ROLL_M = 2500.0


@dataclass(frozen=True)
class Thresholds:
    """Runway ends, whose `airport` is a row of `airports()`."""

    ends: pd.DataFrame

    @staticmethod
    def of(runways: pd.DataFrame | None = None) -> "Thresholds":
        """From the table that `runway_ends` gives, or else the packaged one."""
        if runways is None:
            return _packaged()
        ends = runways.assign(airport=airports().index.get_indexer(runways["airport"].astype(object)))
        return Thresholds(ends[ends["airport"] >= 0])

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(unit_vectors(self.ends["latitude"].to_numpy(), self.ends["longitude"].to_numpy()))

    def lined_up(self, rows: Ints, latitude: Floats, longitude: Floats, speed: Floats, track: Floats) -> pd.DataFrame:
        """Each of these rows, in the frame of each runway that it is lined up with, at any height. Best fits first."""
        where = unit_vectors(latitude[rows], longitude[rows])
        chords, near = self._tree.query(where, _RUNWAYS_AROUND, distance_upper_bound=_FINAL_M / EARTH_RADIUS_M)
        each, rank = np.nonzero(np.isfinite(chords))
        row, runway = rows[each], self.ends.iloc[near[each, rank]]
        bearing_deg, length_m, *place = runway[["bearing_deg", "length_m", "latitude", "longitude"]].to_numpy(float).T
        past_m, right_m = along_and_across(offsets(place[0], place[1], latitude[row], longitude[row]), bearing_deg)
        to_go_m, turn_deg = (TOUCHDOWN_M - past_m).clip(0), wrap_deg(bearing_deg - track[row])
        aside = np.abs(right_m) / (_ASIDE_M + _ASIDE_PER_M * to_go_m)
        fits = (aside < 1) & (np.abs(turn_deg) < _OFF_COURSE_DEG) & (past_m < length_m)
        fits &= (speed[row] < _AIRLINER_KT) | (length_m > _AIRLINER_RUNWAY_M)
        table = {
            "airport": runway["airport"].to_numpy(),
            "past_m": past_m,
            "right_m": right_m,
            "turn_deg": turn_deg,
            "stop_m": np.minimum(length_m, np.maximum(_LONGEST_ROLL_M, past_m + TOUCHDOWN_M)),
            "to_go_m": to_go_m,
            "aside": aside,
        }
        return pd.DataFrame(table, row)[fits].sort_values("aside", kind="stable")


@cache
def _packaged() -> Thresholds:
    return Thresholds(runways_by_airport())
