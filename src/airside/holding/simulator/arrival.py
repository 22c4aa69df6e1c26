"""One simulated arrival: a list of legs, and a pilot who flies them."""

from dataclasses import dataclass
from typing import Any

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.flights.geodesy import moved, offsets, turn_deg
from airside.flights.performance import true_per_indicated, usual_turn_rate_dps
from airside.flights.simulator import fly
from airside.flights.units import M_PER_NM, MPS_PER_KT

# A leg is (kind, a, b, altitude in ft above the airport, indicated airspeed in kt).
# For these kinds, a and b are: east and north in NM; degrees; seconds; the hand of the turn and the heading.
TO_POINT, TURN_BY, STRAIGHT, TURN_TO = range(4)
# The runway points west. Each stack has its fix, and the side of the runway on which its traffic flies downwind.
_STACKS = ((-9.0, 17.0, 1), (19.0, 16.0, 1), (-12.0, -16.0, -1), (16.0, -19.0, -1))
_ENTRY_NM = 52.0
_LONGEST_S = 7200
_true_per_indicated: Any = numba.njit(true_per_indicated)
_turn_rate_dps = numba.njit(usual_turn_rate_dps)


@dataclass(frozen=True)
class Arrival:
    flown: Floats  # as `fly` gives it
    kind: str  # pattern, orbit, or nothing
    hold_s: tuple[int, int]  # from the start of the first turn to the end of the last


def simulate_arrival(
    airport: tuple[float, float, float],
    wind_kt: tuple[float, float],
    rng: np.random.Generator,
    laps: int = 0,
    orbits: int = 0,
    decoy: str = "",
) -> Arrival:
    """`airport` is latitude, longitude and elevation. A decoy turns without holding: see `_approach`."""
    east, north, side = _STACKS[rng.integers(len(_STACKS))]
    level, speed = 1000.0 * int(rng.integers(7, 15)), rng.uniform(205, 240)
    bearing = np.arctan2(east, north) + np.radians(rng.uniform(-14, 14))
    start = _ENTRY_NM * np.array([np.sin(bearing), np.cos(bearing)])
    legs: list[tuple] = [(TO_POINT, east, north, level, speed)]
    hand, leg_s = rng.choice([1, 1, -1]), rng.choice([45, 60, 60, 90])
    inbound = np.arctan2(east - start[0], north - start[1]) + np.radians(rng.uniform(-30, 30))
    drift = (wind_kt[0] * np.cos(inbound) - wind_kt[1] * np.sin(inbound)) / (speed * true_per_indicated(level))
    # Outbound, a pilot allows for the drift of the turns too.
    outbound_deg, inbound_deg = np.degrees([inbound + np.pi + 2 * drift, inbound - drift])
    turns = []
    for lap in range(laps):
        level = max(level - 1000 * (lap > 0), 7000)
        turns += [len(legs), len(legs) + 2]
        legs += [(TURN_TO, hand, outbound_deg, level, speed), (STRAIGHT, leg_s, 0, level, speed)]
        legs += [(TURN_TO, hand, inbound_deg, level, speed), (TO_POINT, east, north, level, speed)]
    legs += [(STRAIGHT, 45, 0, 6000, 220)]
    if orbits:
        turns = [len(legs)]
        legs += [(TURN_BY, 360 * orbits * hand, 0, 6000, 210), (STRAIGHT, 40, 0, 6000, 210)]
    legs += _approach(side, decoy, rng)
    heading, airspeed, height, begins = _pilot(np.array(legs, float), start, level + 6000, np.array(wind_kt))
    flown = _landing_at(airport, start, heading, airspeed, height, wind_kt)
    hold_s = (int(begins[turns[0]]), int(begins[turns[-1] + 1])) if turns else (0, 0)
    return Arrival(flown, "orbit" if orbits else "pattern" if laps else "", hold_s)


def _approach(side: int, decoy: str, rng: np.random.Generator) -> list[tuple]:
    base_nm = rng.uniform(10, 14) + (rng.uniform(6, 12) if decoy == "long downwind" else 0)
    final = [(TO_POINT, 7, 0, 2200, 165), (TO_POINT, 0, 0, 0, 140)]
    circuit = [(TO_POINT, base_nm, 4.5 * side, 4000, 200), (TO_POINT, base_nm, 0.8 * side, 3200, 180), *final]
    if decoy == "procedure turn":
        outbound = [(TO_POINT, 0, 0, 4000, 190), (TO_POINT, 9, 0, 3000, 180), (TURN_BY, 45, 0, 3000, 180)]
        return [*outbound, (STRAIGHT, 70, 0, 3000, 180), (TURN_BY, -180, 0, 3000, 180), *final]
    if decoy == "go-around":
        away = [(STRAIGHT, 70, 0, 3000, 180), (TURN_BY, 180 * side, 0, 3000, 190)]
        return [*circuit[:-1], (TO_POINT, 1.5, 0, 450, 140), *away, (TO_POINT, 10, 3.5 * side, 3000, 190), *final]
    return circuit


def _landing_at(
    airport: tuple[float, float, float],
    start_nm: Floats,
    heading: Floats,
    airspeed: Floats,
    height: Floats,
    wind_kt: tuple[float, float],
) -> Floats:
    """The pilot steers on a flat Earth, so the start is moved by as much as that would miss the runway."""
    here = np.array(airport[:2])[:, None]
    start = moved(*here, *(start_nm[:, None] * M_PER_NM))
    end = fly(start[0, 0], start[1, 0], heading, airspeed, height, wind_kt)[:2, -1:]
    start = moved(*start, *offsets(*np.ascontiguousarray(end), *here))
    return fly(start[0, 0], start[1, 0], heading, airspeed, height + airport[2], wind_kt)


@numba.njit(cache=True)
def _pilot(legs: Floats, start_nm: Floats, height: float, wind_kt: Floats) -> tuple[Floats, Floats, Floats, Ints]:
    """Heading, true airspeed and height for each second, and the second at which each leg begins."""
    held, begins = np.empty((3, _LONGEST_S)), np.zeros(len(legs) + 1, np.int64)
    east, north = start_nm
    heading, indicated, second = np.degrees(np.arctan2(legs[0, 1] - east, legs[0, 2] - north)), 260.0, 0
    for number in range(len(legs)):
        kind, a, b, level, speed = legs[number]
        left, nearest_nm = (a * (b - heading)) % 360 if kind == TURN_TO else abs(a), np.inf
        while second < _LONGEST_S:
            true = indicated * _true_per_indicated(height)
            rate, sink = _turn_rate_dps(true), 25.0
            if kind == TO_POINT:
                away_nm, course = np.hypot(a - east, b - north), np.arctan2(a - east, b - north)
                if away_nm < 0.1 or nearest_nm < min(away_nm, 3.0):
                    break
                crab = np.arcsin((wind_kt[0] * np.cos(course) - wind_kt[1] * np.sin(course)) / true)
                error = turn_deg(heading, np.degrees(course - crab))
                nearest_nm = away_nm if abs(error) < 90 or away_nm < 2 else np.inf
                heading += min(max(error, -rate), rate) * (away_nm > 0.5)
                sink = min(max((height - level) * true / 3600 / away_nm, 5.0), 45.0)
            elif left <= 0:
                break
            elif kind != STRAIGHT:
                heading, left = heading + np.sign(a) * min(rate, left), left - rate
            else:
                left -= 1
            height += min(max(level - height, -sink), 35.0)
            indicated += min(max(speed - indicated, -0.7), 0.7)
            east += (true * np.sin(np.radians(heading)) + wind_kt[0]) * MPS_PER_KT / M_PER_NM
            north += (true * np.cos(np.radians(heading)) + wind_kt[1]) * MPS_PER_KT / M_PER_NM
            held[0, second], held[1, second], held[2, second] = heading, true, height
            second += 1
        begins[number + 1] = second
    return held[0, :second], held[1, :second], held[2, :second], begins
