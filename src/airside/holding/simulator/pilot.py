"""A pilot who flies a list of legs, on a plane whose origin is the airport."""

from enum import IntEnum
from typing import Any, NamedTuple

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.flights.aircraft.performance import true_per_indicated, usual_turn_rate_dps
from airside.flights.geodesy import turn_deg

_LONGEST_S = 9000
_ENTRY_KT = 260.0
# The wind grows from that at the ground to that aloft over this height.
_FRICTION_LAYER_FT = 4000.0
_true_per_indicated: Any = numba.njit(true_per_indicated)
_turn_rate_dps = numba.njit(usual_turn_rate_dps)


class Do(IntEnum):
    FLY_OVER = 0  # the point east_nm, north_nm
    FLY_BY = 1  # the same, but the next turn starts short of it
    TURN_BY = 2  # degrees, to the hand
    TURN_TO = 3  # the heading in degrees, to the hand
    STRAIGHT = 4  # for seconds


class Leg(NamedTuple):
    do: Do
    height_ft: float  # above the airport
    indicated_kt: float
    east_nm: float = 0.0
    north_nm: float = 0.0
    degrees: float = 0.0
    hand: int = 0  # 1 is right, -1 left, and 0 the shorter way
    seconds: float = 0.0


class Wind(NamedTuple):
    """Each blows towards (east, north)."""

    ground_kt: Floats
    aloft_kt: Floats


class Flown(NamedTuple):
    """For each second, but `begins`: the second at which each leg begins, and then the last one's end."""

    place_nm: Floats  # (east or north, second)
    velocity_kt: Floats  # over the ground, likewise
    height_ft: Floats
    begins: Ints


def fly_legs(legs: list[Leg], start_nm: Floats, height_ft: float, wind: Wind) -> Flown:
    """The aircraft starts towards the first leg's point."""
    heading = np.degrees(np.arctan2(legs[0].east_nm - start_nm[0], legs[0].north_nm - start_nm[1]))
    return Flown(*_fly(np.array(legs, float), start_nm, heading, height_ft, *wind))


@numba.njit(cache=True)
def _fly(
    legs: Floats, start_nm: Floats, heading: float, height: float, ground_kt: Floats, aloft_kt: Floats
) -> tuple[Floats, Floats, Floats, Ints]:
    place, velocity, heights = np.empty((2, _LONGEST_S)), np.empty((2, _LONGEST_S)), np.empty(_LONGEST_S)
    begins, indicated, second = np.zeros(len(legs) + 1, np.int64), _ENTRY_KT, 0
    east, north = start_nm
    for number in range(len(legs)):
        do, level, speed, to_east, to_north, degrees, hand, left_s = legs[number]
        if do == Do.TURN_TO.value:
            hand = hand if hand != 0 else np.sign(turn_deg(heading, degrees))
            degrees = (hand * (degrees - heading)) % 360
        while second < _LONGEST_S:
            true, aloft = indicated * _true_per_indicated(height), min(height / _FRICTION_LAYER_FT, 1.0)
            wind_east = ground_kt[0] + aloft * (aloft_kt[0] - ground_kt[0])
            wind_north = ground_kt[1] + aloft * (aloft_kt[1] - ground_kt[1])
            rate, sink_fps = _turn_rate_dps(true), 25.0
            if do == Do.FLY_OVER.value or do == Do.FLY_BY.value:
                away_nm, course = (
                    np.hypot(to_east - east, to_north - north),
                    np.arctan2(to_east - east, to_north - north),
                )
                crab = np.arcsin((wind_east * np.cos(course) - wind_north * np.sin(course)) / true)
                error = turn_deg(heading, np.degrees(course - crab))
                # A point inside the turning circle is passed by, or the pilot would orbit it.
                if away_nm < (0.05 if do == Do.FLY_OVER.value else 1.3) or (away_nm < 4 and abs(error) > 90):
                    break
                heading += min(max(error, -rate), rate) * (away_nm > 0.3)
                along_kt = true + wind_east * np.sin(course) + wind_north * np.cos(course)
                sink_fps = min(max((height - level) * along_kt / 3600 / away_nm, 5.0), 45.0)
            elif do == Do.STRAIGHT.value and left_s > 0:
                left_s -= 1
            elif do != Do.STRAIGHT.value and degrees > 0:
                heading, degrees = heading + hand * min(rate, degrees), degrees - rate
            else:
                break
            height += min(max(level - height, -sink_fps), 35.0)
            indicated += min(max(speed - indicated, -0.7), 0.7)
            velocity[0, second] = true * np.sin(np.radians(heading)) + wind_east
            velocity[1, second] = true * np.cos(np.radians(heading)) + wind_north
            east, north = east + velocity[0, second] / 3600, north + velocity[1, second] / 3600
            place[0, second], place[1, second], heights[second] = east, north, height
            second += 1
        begins[number + 1] = second
    return place[:, :second], velocity[:, :second], heights[:second], begins
