"""One simulated arrival: its route to a stack, its holding if any, its vectors and its landing."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from airside.arrays import Floats
from airside.flights.geodesy import moved, offsets
from airside.flights.simulator import fly
from airside.flights.units import M_PER_NM
from airside.holding.simulator.approaches import VECTORS, Approach
from airside.holding.simulator.holds import STACKS, Stack, entry_for, racetrack
from airside.holding.simulator.pilot import Do, Flown, Leg, Wind, fly_legs

# Billund lends its position and its runway (from OurAirports), and nothing else.
AIRPORT = "EKBI"
_LATITUDE, _LONGITUDE, _ELEVATION_FT = 55.7403, 9.15178, 247.0
_RUNWAY_ENDS = {"09": (55.73970, 9.13244), "27": (55.74120, 9.18177)}
_TOUCHDOWN_M = 450.0  # from the runway's end
_START_NM, _TERMINAL_NM = 52.0, 40.0
_STRONG_WIND_KT = 35.0


@dataclass(frozen=True)
class Arrival:
    """Times are seconds from the start."""

    flown: Floats  # as `fly` gives it
    truth: dict[str, Any]  # runway, stack, vectors, go_arounds, entered, touchdown, unimpeded_s
    holding: dict[str, Any] | None  # start, stop, kind, entry, leg_s, wind_kt


def simulate_arrival(runway: str, wind: Wind, rng: np.random.Generator, laps: int = 0, orbits: int = 0) -> Arrival:
    """A holding runs from its first turn, or from the fix at which its entry begins, to the end of its last turn."""
    stack = STACKS[rng.integers(len(STACKS))]
    fix_nm = np.array([stack.east_nm, stack.north_nm])
    level_ft, speed_kt = 1000.0 * rng.integers(7, 11), rng.uniform(215, 240)
    start_nm, heading_deg = _route_to(fix_nm, rng)
    way = Approach(*_touchdown(runway), fix_nm, level_ft)
    to_fix, onward = Leg(Do.FLY_OVER, level_ft, speed_kt, *fix_nm), Leg(Do.STRAIGHT, level_ft, 220, seconds=45)
    unimpeded = fly_legs([to_fix, onward, *way.direct()], start_nm, level_ft + 7000, wind)

    legs, holding = [to_fix, onward], None
    if laps:
        legs, holding = _stacked(stack, to_fix, heading_deg, laps, wind, rng)
        turns = 1, len(legs) - 1
        legs.append(onward)
    elif orbits:
        holding, turns = {"kind": "orbit", "entry": "direct", "leg_s": 0}, (2, 3)
        legs += [Leg(Do.TURN_BY, level_ft, 210, degrees=360 * orbits, hand=rng.choice([1, -1])), onward]
    vectors = rng.choice(list(VECTORS), p=[share for _, share in VECTORS.values()])
    flown = fly_legs(legs + VECTORS[vectors][0](way, rng), start_nm, level_ft + 7000, wind)
    if holding:
        holding |= {"start": flown.begins[turns[0]], "stop": flown.begins[turns[1]]}
        holding["wind_kt"] = round(np.hypot(*wind.aloft_kt))
    truth = {
        "runway": runway,
        "stack": stack.name,
        "vectors": vectors,
        "go_arounds": int(vectors == "go-around"),
        "entered": _entered_s(flown),
        "touchdown": len(flown.height_ft) - 1,
        "unimpeded_s": len(unimpeded.height_ft) - 1 - _entered_s(unimpeded),
    }
    return Arrival(_with_taxiing(_on_the_globe(flown), way.course_deg), truth, holding)


def _route_to(fix_nm: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
    """The start and the course of one of the three routes that meet at a fix."""
    course = np.arctan2(*-fix_nm) + np.radians(rng.choice([-28, 0, 28]) + rng.uniform(-4, 4))
    along = np.array([np.sin(course), np.cos(course)])
    length_nm = fix_nm @ along + np.sqrt((fix_nm @ along) ** 2 + _START_NM**2 - fix_nm @ fix_nm)
    return fix_nm - length_nm * along, np.degrees(course)


def _stacked(
    stack: Stack, to_fix: Leg, heading_deg: float, laps: int, wind: Wind, rng: np.random.Generator
) -> tuple[list[Leg], dict[str, Any]]:
    is_long = rng.random() < (0.5 if np.hypot(*wind.aloft_kt) > _STRONG_WIND_KT else 0.08)
    leg_s = int(rng.integers(200, 301) if is_long else rng.choice([45, 60, 60, 90]))
    entry = entry_for(stack, heading_deg)
    legs = racetrack(
        stack, entry, (laps + 1) // 2 if is_long else laps, leg_s, to_fix.height_ft, to_fix.indicated_kt, wind.aloft_kt
    )
    return [to_fix._replace(height_ft=legs[0].height_ft), *legs], {"kind": "pattern", "entry": entry, "leg_s": leg_s}


@cache
def _touchdown(runway: str) -> tuple[Floats, float]:
    """Its place in NM from the airport, and the runway's course."""
    ends = np.array(sorted(_RUNWAY_ENDS.values(), key=lambda end: end != _RUNWAY_ENDS[runway]))
    near_m, far_m = offsets(np.full(2, _LATITUDE), np.full(2, _LONGITUDE), *ends.T.copy()).T
    along = (far_m - near_m) / np.linalg.norm(far_m - near_m)
    return (near_m + _TOUCHDOWN_M * along) / M_PER_NM, np.degrees(np.arctan2(*along)) % 360


def _entered_s(flown: Flown) -> int:
    return int(np.argmax(np.hypot(*flown.place_nm) <= _TERMINAL_NM))


def _on_the_globe(flown: Flown) -> Floats:
    count = len(flown.height_ft)
    latitude, longitude = moved(np.full(count, _LATITUDE), np.full(count, _LONGITUDE), *(flown.place_nm * M_PER_NM))
    # Away from the airport, north on the plane is not true north.
    convergence_deg = (longitude - _LONGITUDE) * np.sin(np.radians(_LATITUDE))
    track = (np.degrees(np.arctan2(*flown.velocity_kt)) + convergence_deg) % 360
    altitude, climb_fpm = flown.height_ft + _ELEVATION_FT, np.gradient(flown.height_ft) * 60
    return np.stack([latitude, longitude, altitude, np.hypot(*flown.velocity_kt), track, climb_fpm])


def _with_taxiing(flown: Floats, course_deg: float) -> Floats:
    latitude, longitude, _, speed_kt, _, _ = flown[:, -1]
    seconds = np.arange(240.0)
    heading = course_deg + np.interp(seconds, [50, 65, 90, 105], [0, 90, 90, 180])
    rolling = fly(
        latitude, longitude, heading, np.interp(seconds, [0, 45], [speed_kt, 14]), np.full(240, _ELEVATION_FT)
    )
    return np.hstack([flown[:, :-1], rolling])
