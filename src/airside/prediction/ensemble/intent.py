"""What the crew means to do, where the data tells: the selected altitude and heading, and the destination."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from airside.airports.places import airports, elevations_ft, positions
from airside.airports.runways import along_and_across
from airside.arrays import Floats, Ints, wrap_deg
from airside.flights.geodesy import offsets
from airside.flights.tracks import Tracks
from airside.prediction.features import FLIPS, KEEPS, Features, squash
from airside.prediction.moments import Moments
from airside.prediction.motion import POSITION, State
from airside.prediction.similar.library import destinations

SELECTED_ALTITUDE, SELECTED_HEADING = "selected_altitude", "selected_heading"
_CHANGED_WITHIN_S = 30.0
_SLOWEST_FPM, _USUAL_FPM = 300.0, 1200.0
# Nearer than this, a level aircraft is at its selected altitude, on a local pressure setting.
_ALREADY_THERE_FT = 700.0
_TERMINAL_M = 60_000.0
_DESCENT_FT_PER_M = 0.172  # three degrees


class Intent(Features):
    """All 0 where unknown."""

    HAS_ALTITUDE = 1, KEEPS
    TO_ALTITUDE_FT = 2000, KEEPS
    REACHES_IT_SOON = 1 / 2, KEEPS  # fades over 40 s at the present rate
    REACHES_IT_LATER = 1 / 2, KEEPS  # over 150 s
    HAS_HEADING = 1, KEEPS
    # A selected heading is magnetic, knows no drift, and lies idle on a managed route. So a change says more.
    TO_HEADING_DEG = 30, FLIPS
    HEADING_CHANGE_DEG = 15, FLIPS
    HAS_DESTINATION = 1, KEEPS
    NEAR_DESTINATION = 1, KEEPS
    DESTINATION_AHEAD = 1, KEEPS  # the cosine of its bearing from the track
    DESTINATION_RIGHT = 1, FLIPS
    MUST_DESCEND = 1, KEEPS  # 1 on a three-degree slope to it, 0 far below


class Cleared(Features):
    """At each horizon, where the aircraft would be on its way to the selected altitude. In usual sizes."""

    IS_KNOWN = 1, KEEPS
    HEIGHT_FT = 1, KEEPS


@dataclass(frozen=True)
class Aims:
    """By moment, and NaN where unknown."""

    altitude_ft: Floats
    heading_deg: Floats
    earlier_heading_deg: Floats
    airport: Ints  # a row of `airports()`, or -1

    @classmethod
    def of(cls, flights: pd.DataFrame, moments: Moments) -> Self:
        airport = airports().index.get_indexer(destinations(flights.iloc[moments.point]).astype(object))
        selected = flights.reindex(columns=[SELECTED_ALTITUDE, SELECTED_HEADING])
        altitude_ft, heading_deg = selected.iloc[moments.point].to_numpy(float, na_value=np.nan).T
        earlier_heading_deg = heading_deg
        if np.isfinite(heading_deg).any():
            earlier = Tracks.of(flights).last_point(moments.segment, moments.issued_s - _CHANGED_WITHIN_S)
            earlier_heading_deg = selected[SELECTED_HEADING].iloc[earlier].to_numpy(float, na_value=np.nan)
        # A selector that was never set reads 0.
        return cls(np.where(altitude_ft > 0, altitude_ft, np.nan), heading_deg, earlier_heading_deg, airport)

    def climb_ft(self, moments: Moments, ahead_s: Floats) -> Floats:
        """As (moment, horizon): at the present rate towards the selected altitude, or a usual one, and then level."""
        to_go_ft, climb_fpm = self.altitude_ft - moments.numbers[:, State.ALTITUDE], moments.numbers[:, State.CLIMB]
        towards_fpm = climb_fpm * np.sign(to_go_ft)
        starting_fpm = _USUAL_FPM * (np.abs(to_go_ft) > _ALREADY_THERE_FT)
        reach_ft = np.where(towards_fpm > _SLOWEST_FPM, towards_fpm, starting_fpm)[:, None] * ahead_s / 60
        return np.clip(to_go_ft[:, None], -reach_ft, reach_ft)

    def features(self, moments: Moments) -> Floats:
        altitude, track, climb = moments.start[[State.ALTITUDE, State.TRACK, State.CLIMB]]
        to_go_ft = self.altitude_ft - altitude
        to_go_s = 60 * np.abs(to_go_ft) / (climb * np.sign(to_go_ft)).clip(1)
        ahead_m, right_m = along_and_across(offsets(*moments.start[POSITION], *positions(self.airport)), track)
        away_m = np.where(self.airport >= 0, np.hypot(ahead_m, right_m) + 1000, np.nan)
        slope = (altitude - elevations_ft(self.airport)) / away_m / _DESCENT_FT_PER_M
        values = {
            Intent.HAS_ALTITUDE: np.isfinite(to_go_ft),
            Intent.TO_ALTITUDE_FT: to_go_ft,
            Intent.REACHES_IT_SOON: np.sign(to_go_ft) * np.exp(-to_go_s / 40),
            Intent.REACHES_IT_LATER: np.sign(to_go_ft) * np.exp(-to_go_s / 150),
            Intent.HAS_HEADING: np.isfinite(self.heading_deg),
            Intent.TO_HEADING_DEG: wrap_deg(self.heading_deg - track),
            Intent.HEADING_CHANGE_DEG: wrap_deg(self.heading_deg - self.earlier_heading_deg),
            Intent.HAS_DESTINATION: np.isfinite(away_m),
            Intent.NEAR_DESTINATION: np.exp(-away_m / _TERMINAL_M),
            Intent.DESTINATION_AHEAD: ahead_m / away_m,
            Intent.DESTINATION_RIGHT: right_m / away_m,
            Intent.MUST_DESCEND: slope.clip(0, 3),
        }
        scaled = np.column_stack([values[feature] / feature.scale for feature in Intent])
        return squash(np.nan_to_num(scaled)).astype(np.float32)
