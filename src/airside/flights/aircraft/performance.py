"""Fuel flow by aircraft type: openap's where it is fitted, and a relative's or a class's elsewhere."""

import warnings
from functools import cache
from typing import Any, TypeVar

import numpy as np

from airside.arrays import Floats
from airside.flights.aircraft.types import FITTED, SCALED, TURBOPROP, TURBOPROP_LANDING_T, aircraft_class
from airside.flights.units import MPS_PER_FPM, MPS_PER_KT

Number = TypeVar("Number", float, Floats)
GRAVITY_MPS2 = 9.80665
# ICAO's factor for burnt jet fuel.
CO2_PER_FUEL = 3.16
# Aircraft land well under their limit.
LANDING_MASS_SHARE = 0.9
# In arrival management: EUROCONTROL, Standard Inputs for Economic Analyses 10.0.1.
_CLASS_KG_PER_MIN = {"wide-body": 85.2, "narrow-body": 35.2, "regional jet": 19.9, "business jet": 7.7}
# A turboprop burns in proportion to its power, weight times speed over L/D and the propellers' efficiency. With round
# values (105 m/s, 15, 0.82, and 0.33 kg of fuel a kWh), that is so much for each kilogram of its mass.
_TURBOPROP_PER_S = GRAVITY_MPS2 * 105 / (15 * 0.82) * 0.33 / 3.6e6


@cache
def _fitted(typecode: str) -> Any:
    import openap

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # some types borrow the drag polar of a relative
        return openap.FuelFlow(typecode, use_synonym=True)


def fuel_basis(typecode: str) -> str | None:
    """`fitted` (openap's own curve), `scaled` (a relative's), `class` (a flat rate), or None if there is no flow."""
    if typecode in FITTED:
        return "fitted"
    if typecode in SCALED:
        return "scaled"
    return "class" if aircraft_class(typecode) in {TURBOPROP, *_CLASS_KG_PER_MIN} else None


def landing_mass_kg(typecode: str, share: float = LANDING_MASS_SHARE) -> float:
    """A share of the type's greatest landing mass. NaN where that is not known."""
    if typecode in FITTED:
        return share * _fitted(typecode).aircraft["mlw"]
    tonnes = SCALED[typecode].landing_t if typecode in SCALED else TURBOPROP_LANDING_T.get(typecode, np.nan)
    return share * 1000 * tonnes


def fuel_flow_kgps(
    typecode: str,
    airspeed_kt: Floats,
    altitude_ft: Floats,
    climb_fpm: Floats | float = 0.0,
    turn_rate_dps: Floats | float = 0.0,
    mass_kg: Floats | float | None = None,
) -> Floats:
    """In steady flight with flaps up, at a true airspeed. The default mass is a landing mass. NaN for unknown types."""
    typecode = typecode.upper()
    mass = np.broadcast_to(landing_mass_kg(typecode) if mass_kg is None else mass_kg, np.shape(airspeed_kt))
    if typecode in SCALED:
        relative, ratio, _ = SCALED[typecode]
        as_full = mass * landing_mass_kg(relative) / landing_mass_kg(typecode)
        return ratio * fuel_flow_kgps(relative, airspeed_kt, altitude_ft, climb_fpm, turn_rate_dps, as_full)
    if typecode in TURBOPROP_LANDING_T:
        return mass * _TURBOPROP_PER_S
    if typecode not in FITTED:
        return np.full(np.shape(airspeed_kt), _CLASS_KG_PER_MIN.get(aircraft_class(typecode) or "", np.nan) / 60)
    model, speed_mps = _fitted(typecode), airspeed_kt * MPS_PER_KT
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
