"""What the crew means to do, where the data tells: the selected altitude and heading, and the destination."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from airside.airports.places import airports, elevations_ft, positions
from airside.airports.runways import along_and_across, runway_ends
from airside.arrays import Bools, Floats, Ints, ranges, wrap_deg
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
# A selection that has stood so long, with the aircraft not on its way there, is stale or waits for a later clearance.
_UNHEEDED_S = 60.0
# On an approach it is rightly above the aircraft, at the altitude of the intercept or of the missed approach.
_APPROACH_KT, _MISSED_APPROACH_FT = 220.0, 6000.0
_TERMINAL_M, _CIRCUIT_M = 60_000.0, 20_000.0
# In choosing a runway, what a metre to go and a metre past its threshold count for, beside one off its centre line.
_TO_GO_COSTS, _PAST_COSTS = 0.02, 0.5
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
    # Of the destination's runways, the one whose final approach is nearest. These fade with the distance.
    TO_THRESHOLD_M = 4000, KEEPS
    RIGHT_OF_RUNWAY_M = 1500, FLIPS
    RUNWAY_AHEAD = 1 / 2, KEEPS  # the cosine of its bearing from the track
    RUNWAY_RIGHT = 1 / 2, FLIPS
    UNMIRRORED = 1 / 2, FLIPS  # since circuits are mostly flown to the left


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
        altitude_ft = np.where(altitude_ft > 0, altitude_ft, np.nan)
        if np.isfinite(altitude_ft).any():
            altitude_ft[_is_unheeded(flights, moments, altitude_ft)] = np.nan
        return cls(altitude_ft, heading_deg, earlier_heading_deg, airport)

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
        latitude, longitude = moments.start[POSITION]
        ahead_m, right_m = along_and_across(offsets(latitude, longitude, *positions(self.airport)), track)
        away_m = np.where(self.airport >= 0, np.hypot(ahead_m, right_m) + 1000, np.nan)
        slope = (altitude - elevations_ft(self.airport)) / away_m / _DESCENT_FT_PER_M
        past_m, right_of_runway_m, turn_rad = _nearest_final(self.airport, moments.numbers)
        in_circuit = np.exp(-away_m / _CIRCUIT_M) * np.isfinite(past_m)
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
            Intent.TO_THRESHOLD_M: -past_m * in_circuit,
            Intent.RIGHT_OF_RUNWAY_M: right_of_runway_m * in_circuit,
            Intent.RUNWAY_AHEAD: np.cos(turn_rad) * in_circuit,
            Intent.RUNWAY_RIGHT: np.sin(turn_rad) * in_circuit,
            Intent.UNMIRRORED: in_circuit,
        }
        scaled = np.column_stack([values[feature] / feature.scale for feature in Intent])
        return squash(np.nan_to_num(scaled)).astype(np.float32)


def _is_unheeded(flights: pd.DataFrame, moments: Moments, selected_ft: Floats) -> Bools:
    earlier = Tracks.of(flights).last_point(moments.segment, moments.issued_s - _UNHEEDED_S)
    has_stood = flights[SELECTED_ALTITUDE].iloc[earlier].to_numpy(float, na_value=np.nan) == selected_ft
    altitude, speed, climb = moments.start[[State.ALTITUDE, State.SPEED, State.CLIMB]]
    to_go_ft = selected_ft - altitude
    stays_away = (np.abs(to_go_ft) > _ALREADY_THERE_FT) & (climb * np.sign(to_go_ft) < _SLOWEST_FPM)
    is_on_approach = (speed < _APPROACH_KT) & (to_go_ft > 0) & (to_go_ft < _MISSED_APPROACH_FT)
    return has_stood & stays_away & ~is_on_approach


def _nearest_final(airport: Ints, numbers: Floats) -> Floats:
    """As (3, moment): metres past the threshold and right of the centre line, and radians to turn onto its bearing."""
    finals = np.full((3, len(airport)), np.nan)
    if (airport >= 0).any():
        ends = runways_by_airport()
        first, end = (np.searchsorted(ends["airport"], airport, side) for side in ("left", "right"))
        moment, row = ranges(first, end - first)
        latitude, longitude, bearing = (ends[name].to_numpy()[row] for name in ("latitude", "longitude", "bearing_deg"))
        past_m, right_m = along_and_across(offsets(latitude, longitude, *numbers[moment].T[POSITION]), bearing)
        order = np.lexsort([np.abs(right_m) + np.maximum(-_TO_GO_COSTS * past_m, _PAST_COSTS * past_m), moment])
        best = order[np.unique(moment[order], return_index=True)[1]]
        turn_rad = np.radians(bearing - numbers[moment, State.TRACK])
        finals[:, moment[best]] = past_m[best], right_m[best], turn_rad[best]
    return finals


@cache
def runways_by_airport() -> pd.DataFrame:
    """The packaged runway ends, in the order of their `airport`, which is a row of `airports()`."""
    ends = runway_ends()
    ends = ends.assign(airport=airports().index.get_indexer(ends["airport"].astype(object)))
    return ends.sort_values("airport", kind="stable", ignore_index=True)
