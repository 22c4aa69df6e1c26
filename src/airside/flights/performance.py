"""Fuel flow by aircraft type, from openap."""

import warnings
from functools import cache
from typing import Any, TypeVar

import numpy as np

from airside.arrays import Floats
from airside.flights.units import MPS_PER_FPM, MPS_PER_KT

Number = TypeVar("Number", float, Floats)
GRAVITY_MPS2 = 9.80665
# ICAO's factor for burnt jet fuel.
CO2_PER_FUEL = 3.16
# Aircraft land well under their limit.
LANDING_MASS_SHARE = 0.9


@cache
def _model(typecode: str) -> Any:
    """None unless openap describes this very type: its synonyms would fly a turboprop as a jet."""
    import openap

    if typecode.lower() not in openap.prop.available_aircraft(use_synonym=False):
        return None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # some types borrow the drag polar of a relative
        return openap.FuelFlow(typecode, use_synonym=True)


def landing_mass_kg(typecode: str, share: float = LANDING_MASS_SHARE) -> float:
    """A share of the type's greatest landing mass. NaN for a type that openap lacks."""
    model = _model(typecode)
    return share * model.aircraft["mlw"] if model else np.nan


def fuel_flow_kgps(
    typecode: str,
    airspeed_kt: Floats,
    altitude_ft: Floats,
    climb_fpm: Floats | float = 0.0,
    turn_rate_dps: Floats | float = 0.0,
    mass_kg: Floats | float | None = None,
) -> Floats:
    """In steady flight with flaps up, at a true airspeed. The default mass is a landing mass. NaN for unknown types."""
    model = _model(typecode)
    if model is None:
        return np.full(np.shape(airspeed_kt), np.nan)
    mass = np.broadcast_to(landing_mass_kg(typecode) if mass_kg is None else mass_kg, np.shape(airspeed_kt))
    speed_mps = airspeed_kt * MPS_PER_KT
    # In a level turn the wings carry the weight times this.
    load = np.hypot(1, speed_mps * np.radians(turn_rate_dps) / GRAVITY_MPS2)
    drag = model.drag.clean(mass * load, airspeed_kt, altitude_ft, climb_fpm + np.zeros_like(speed_mps))
    thrust = drag + mass * GRAVITY_MPS2 * np.sin(np.arctan2(climb_fpm * MPS_PER_FPM, speed_mps))
    return np.reshape(model.at_thrust(thrust), np.shape(airspeed_kt))


def true_per_indicated(altitude_ft: Number) -> Number:
    """True airspeed over equivalent airspeed, in the troposphere of the standard atmosphere."""
    return (1 - 6.8756e-6 * altitude_ft) ** -2.128


def usual_turn_rate_dps(airspeed_kt: Any) -> Any:
    """Rate one, or 25° of bank if that is slower, as ICAO's holding procedures have it."""
    return np.minimum(3.0, np.degrees(GRAVITY_MPS2 * np.tan(np.radians(25)) / (airspeed_kt * MPS_PER_KT)))
