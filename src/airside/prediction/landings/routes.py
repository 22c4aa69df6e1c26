"""The plain way to a runway: its length, and the time that it takes with no delay."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from airside.airports.runways import along_and_across
from airside.arrays import Floats, wrap_deg
from airside.flights.geodesy import offsets
from airside.flights.units import M_PER_NM

REACH_NM = 100.0
# The columns of a state that its route depends on.
FLYING = ["latitude", "longitude", "altitude", "groundspeed", "track"]
# Added to times before their ratios are taken, so that the last seconds do not weigh most.
CUSHION_S = 60.0
# A slope of 3°.
GLIDE_FT_PER_NM = 318.0
# Vectors join the final about here, at 3,000 ft.
_JOIN_NM = 9.5
_TURN_RADIUS_NM = 1.7
# The steepest descent that a crew plans while it also slows down.
_STEEPEST_FT_PER_NM = 380.0
# A jet's usual ground speed at each distance to go: 160 kt to 4 NM, 250 kt indicated below 10,000 ft.
_TO_GO_NM = np.array([0, 4, 10, 20, 30, 50, 80, 120, 400])
_USUAL_KT = np.array([135, 150, 190, 240, 275, 330, 400, 440, 450])
_STEPS_NM = np.arange(0.0, 400.0, 0.5)
_USUAL_S = np.append(0, np.cumsum(1800 / np.interp(_STEPS_NM[1:] - 0.25, _TO_GO_NM, _USUAL_KT)))


@dataclass(frozen=True)
class Route:
    before_nm: Floats  # along the centre line to the touchdown; negative once past it
    aside_nm: Floats
    off_course_deg: Floats  # between the track and the runway
    off_route_deg: Floats  # between the track and the way to the final
    height_ft: Floats
    length_nm: Floats
    pace: Floats  # the log of the ground speed over the usual one
    seconds: Floats

    @property
    def steepness(self) -> Floats:
        """The log of the height over the usual one, of 250 ft for each mile to go."""
        return np.log((self.height_ft.clip(0) + 1500) / (250 * self.length_nm + 1500))

    @classmethod
    def of(cls, states: pd.DataFrame, targets: pd.DataFrame, when: str = "") -> Self:
        """From each state, or with `when="_then"` from the one before it, to the target in the same position.

        A target has the touchdown's `latitude`, `longitude`, `bearing_deg` and `elevation_ft`.
        """
        latitude, longitude, altitude, speed_kt, track = (states[name + when].to_numpy(float) for name in FLYING)
        bearing_deg = targets["bearing_deg"].to_numpy(float)
        offset_m = offsets(
            targets["latitude"].to_numpy(float), targets["longitude"].to_numpy(float), latitude, longitude
        )
        past_nm, right_nm = along_and_across(offset_m / M_PER_NM, bearing_deg)
        course_deg, aside_nm = wrap_deg(track - bearing_deg), np.abs(right_nm)

        # An aircraft that is already close to the centre line, and turning onto it, joins where it is.
        room_nm = 1.5 * aside_nm + _JOIN_NM * (1 - np.cos(np.radians(course_deg))) / 2
        join_nm = np.maximum(-past_nm - 0.5 * aside_nm - 0.5, room_nm).clip(0, _JOIN_NM)
        join_nm = np.where(past_nm > 0.5, _JOIN_NM, join_nm)
        leg_nm = np.hypot(-join_nm - past_nm, right_nm)
        leg_deg = np.degrees(np.arctan2(-right_nm, -join_nm - past_nm))
        off_route_deg = np.abs(wrap_deg(course_deg - leg_deg))
        is_on_final = (aside_nm < 0.6) & (np.abs(course_deg) < 20) & (past_nm < 2)
        turns_nm = _turn_nm(off_route_deg) + _turn_nm(np.abs(leg_deg))
        length_nm = np.where(is_on_final, (-past_nm).clip(0), leg_nm + join_nm + turns_nm)

        height_ft = altitude - targets["elevation_ft"].to_numpy(float)
        flown_nm = np.maximum(length_nm, (height_ft - 1000) / _STEEPEST_FT_PER_NM)
        speed_kt = np.maximum(speed_kt, 50 + height_ft.clip(0, 20_000) / 130)
        pace = np.log(speed_kt / np.interp(flown_nm, _TO_GO_NM, _USUAL_KT))
        # Jets all end at about one speed, so only part of a difference lasts. A slow aircraft stays slow.
        seconds = np.interp(flown_nm, _STEPS_NM, _USUAL_S) * np.exp(-0.5 * pace)
        seconds = np.maximum(seconds, 3600 * length_nm / speed_kt)
        off_route_deg = np.where(is_on_final, 0.0, off_route_deg)
        return cls(-past_nm, aside_nm, np.abs(course_deg), off_route_deg, height_ft, length_nm, pace, seconds)


def _turn_nm(angle_deg: Floats) -> Floats:
    """What a turn adds to a straight line."""
    return _TURN_RADIUS_NM * (np.radians(angle_deg) - np.sin(np.radians(angle_deg)))
