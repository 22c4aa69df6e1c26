"""The seconds of an encounter in which a runway's procedures, or the tower, separate the two aircraft."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from airside.airports.approaches import ASIDE_M
from airside.airports.places import elevations_ft, nearest_airports, positions
from airside.airports.runways import along_and_across
from airside.airports.takeoffs import TAKEOFF
from airside.arrays import Bools, Floats, wrap_deg
from airside.conflict.losses.encounter import Aircraft, Encounter, on_plane_m
from airside.flights.units import M_PER_NM

# These explain nothing by themselves: both are on one final at whatever spacing, or each uses its own runway.
ONE_FINAL, TWO_RUNWAYS = "one_final", "two_runways"
_CONTEXTS = ("parallel_finals", "reduced_spacing", "parallel_departures", "runway", ONE_FINAL, TWO_RUNWAYS)
# ICAO Doc 4444: independent approaches and departures, the zone between two finals, and the least spacing on one.
_FINALS_APART_M, _DEPARTURES_APART_M, _NO_TRANSGRESSION_M = 1035.0, 760.0, 610.0
_REDUCED_M, _REDUCED_WITHIN_M, _PARALLEL_DEG = 2.5 * M_PER_NM, 10 * M_PER_NM, 15.0
_FINAL_M, _ESTABLISHED_DEG, _ROLL_OUT_M = 25 * M_PER_NM, 15.0, 3000.0
_FINAL_S, _CLIMB_OUT_S, _CLIMB_OUT_M = 900.0, 300.0, 15 * M_PER_NM
_DRIFT_M, _DIVERGING_DEG = 300.0, 60.0
# The spacing on one final shrinks as the leader slows to land, and from there on the tower has both in sight.
_SHORT_FINAL_M, _ON_SHORT_FINAL_M = 4 * M_PER_NM, 2 * M_PER_NM
_TOWER_M, _RUNWAY_SPACING_M, _ONE_RUNWAY_M = 5 * M_PER_NM, 1800.0, 150.0
# An arrival gains on a departure that is still gathering speed. Another departure should not.
_ARRIVAL_GAINS_KT, _DEPARTURE_GAINS_KT = 60.0, 25.0
_CIRCUIT_M, _CIRCUIT_FT, _LIGHT_KT, _CIRCUIT_TURN_DEG = 5 * M_PER_NM, 2500.0, 130.0, 150.0
_LIGHT_FINAL_KT, _CLEAR_M, _CLEAR_FT = 100.0, 1000.0, 500.0


@dataclass(frozen=True)
class RunwayUse:
    """An aircraft against the runway of its take-off, or of its landing or go-around."""

    airport: str
    bearing_deg: float
    place_m: Floats  # of the lift-off or touchdown
    past_m: Floats
    right_m: Floats
    is_using: Bools  # established on final, or climbing out

    @classmethod
    def of(cls, encounter: Encounter, aircraft: Aircraft, movement: Any) -> Self:
        place_m = _on_the_plane(encounter, np.array([movement.latitude]), np.array([movement.longitude]))
        # Meridians converge, so a bearing at the runway is not quite that on the encounter's plane.
        turned_deg = wrap_deg(movement.longitude - encounter.loss.longitude) * np.sin(np.radians(movement.latitude))
        bearing_deg = movement.track - turned_deg
        past_m, right_m = along_and_across(aircraft.place_m - place_m, bearing_deg)
        since_s = encounter.seconds - movement.seconds
        if movement.movement == TAKEOFF:
            is_using = (since_s > -60) & (since_s < _CLIMB_OUT_S) & (np.hypot(past_m, right_m) < _CLIMB_OUT_M)
        else:
            is_using = (since_s < (60 if movement.movement == "landing" else 0)) & (np.abs(right_m) < ASIDE_M)
            is_using &= (past_m > -_FINAL_M) & (past_m < _ROLL_OUT_M)
            is_using &= np.abs(wrap_deg(aircraft.track - bearing_deg)) < _ESTABLISHED_DEG
        return cls(movement.airport, bearing_deg, place_m, past_m, right_m, is_using)

    def right_of(self, other: Self) -> float:
        """How far this runway lies to the right of the other."""
        return float(along_and_across(self.place_m - other.place_m, np.array(other.bearing_deg))[1][0])

    def is_parallel_to(self, other: Self) -> bool:
        return bool(np.abs(wrap_deg(np.array(self.bearing_deg - other.bearing_deg))) < _PARALLEL_DEG)


def runway_contexts(encounter: Encounter, movements_a: list[Any], movements_b: list[Any]) -> dict[str, Bools]:
    """The movements are each aircraft's rows of `find_movements`, with their time as `seconds`."""
    never = np.zeros(len(encounter.seconds), bool)
    found = dict.fromkeys(_CONTEXTS, never)
    for a, a_departs in _uses(encounter, encounter.a, movements_a):
        for b, b_departs in _uses(encounter, encounter.b, movements_b):
            if a_departs or b_departs:
                applying = _with_a_departure(encounter, a, b, a_departs and b_departs)
            else:
                applying = _on_final(encounter, a, b)
            applying[TWO_RUNWAYS] = ~never & (abs(b.right_of(a)) > _ONE_RUNWAY_M)
            found |= {name: found[name] | (a.is_using & b.is_using & seconds) for name, seconds in applying.items()}
    return found


def _uses(encounter: Encounter, aircraft: Aircraft, movements: list[Any]) -> list[tuple[RunwayUse, bool]]:
    first_s, last_s = encounter.loss.start_s - _CLIMB_OUT_S, encounter.loss.stop_s + _FINAL_S
    return [
        (RunwayUse.of(encounter, aircraft, each), each.movement == TAKEOFF)
        for each in movements
        if first_s <= each.seconds <= last_s
    ]


def _sides_apart_m(encounter: Encounter, a: RunwayUse, b: RunwayUse) -> Floats:
    """The distance across the runways' direction, which is negative if the two have swapped sides."""
    return along_and_across(encounter.offset_m, np.array(a.bearing_deg))[1] * np.sign(b.right_of(a))


def _on_final(encounter: Encounter, a: RunwayUse, b: RunwayUse) -> dict[str, Bools]:
    if not a.is_parallel_to(b):
        return {}
    if abs(b.right_of(a)) >= _FINALS_APART_M:
        return {"parallel_finals": _sides_apart_m(encounter, a, b) >= _NO_TRANSGRESSION_M}
    # Runways that are closer than that count as one.
    to_go_m = -np.maximum(a.past_m, b.past_m)
    least_m = np.where(to_go_m < _SHORT_FINAL_M, _ON_SHORT_FINAL_M, _REDUCED_M)
    return {
        "reduced_spacing": (to_go_m < _REDUCED_WITHIN_M) & (encounter.apart_m >= least_m),
        ONE_FINAL: to_go_m < np.inf,
    }


def _with_a_departure(encounter: Encounter, a: RunwayUse, b: RunwayUse, both_depart: bool) -> dict[str, Bools]:
    spacing_m, found = abs(b.right_of(a)), {}
    if a.is_parallel_to(b) and spacing_m >= _DEPARTURES_APART_M:
        keeps_its_side = _sides_apart_m(encounter, a, b) >= max(spacing_m - _DRIFT_M, _NO_TRANSGRESSION_M)
        found["parallel_departures" if both_depart else "runway"] = keeps_its_side
    elif both_depart and max(spacing_m, abs(a.right_of(b))) >= _DEPARTURES_APART_M:
        # Runways that fan out serve as parallel ones do, for as long as the two draw apart.
        angle_deg = np.abs(wrap_deg(encounter.a.track - encounter.b.track))
        draw_apart = (encounter.closing_kt <= 0) & (encounter.apart_m >= _DEPARTURES_APART_M)
        found["parallel_departures"] = draw_apart & (angle_deg >= _PARALLEL_DEG) & (angle_deg < _DIVERGING_DEG)
    if a.airport == b.airport:
        is_near = np.maximum(np.hypot(a.past_m, a.right_m), np.hypot(b.past_m, b.right_m)) < _TOWER_M
        # The tower spaces them by the runway, and they must not be catching up or meeting.
        gains_kt = _DEPARTURE_GAINS_KT if both_depart else _ARRIVAL_GAINS_KT
        is_spaced = (encounter.apart_m >= _RUNWAY_SPACING_M) & (encounter.closing_kt < gains_kt)
        found["runway"] = found.get("runway", False) | (is_near & is_spaced)
    return found


def in_the_circuit(encounter: Encounter, on_one_final: Bools) -> Bools:
    """Both are low and near one aerodrome, and one that is no airliner is slow or flies the circuit's turns.

    An airliner in a headwind is as slow over the ground as a light aircraft, and one that goes around turns as far.
    """
    loss, sides = encounter.loss, (encounter.a, encounter.b)
    rows = nearest_airports(np.array([loss.latitude]), np.array([loss.longitude]), count=3)[1][0]
    found = np.zeros(len(encounter.seconds), bool)
    for field_m, field_ft in zip(_on_the_plane(encounter, *positions(rows)).T, elevations_ft(rows), strict=True):
        inside = [
            (np.hypot(*(each.place_m - field_m[:, None])) < _CIRCUIT_M) & (each.altitude < field_ft + _CIRCUIT_FT)
            for each in sides
        ]
        if any(_flies_a_circuit(each, its) for each, its in zip(sides, inside, strict=True) if its.any()):
            found |= inside[0] & inside[1]
    if encounter.a.is_airliner or encounter.b.is_airliner:
        found &= (encounter.apart_m >= _CLEAR_M) | (np.abs(encounter.above_ft) >= _CLEAR_FT)
    return found & ~(on_one_final & (np.minimum(encounter.a.speed_kt, encounter.b.speed_kt) > _LIGHT_FINAL_KT))


def _flies_a_circuit(aircraft: Aircraft, is_inside: Bools) -> bool:
    turned_deg = np.ptp(np.unwrap(aircraft.track[is_inside], period=360))
    is_slow_or_turns = np.nanmax(aircraft.speed_kt) < _LIGHT_KT or turned_deg >= _CIRCUIT_TURN_DEG
    return bool(is_slow_or_turns) and not aircraft.is_airliner


def _on_the_plane(encounter: Encounter, latitude: Floats, longitude: Floats) -> Floats:
    return on_plane_m((encounter.loss.latitude, encounter.loss.longitude), latitude, longitude)


def movements_by_flight(movements: pd.DataFrame, seconds: Floats) -> dict[str, list[Any]]:
    by_flight: dict[str, list[Any]] = {}
    for movement in movements.assign(seconds=seconds).itertuples():
        by_flight.setdefault(str(movement.flight_id), []).append(movement)
    return by_flight
