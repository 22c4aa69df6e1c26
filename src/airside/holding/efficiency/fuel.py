"""The minutes and the fuel of each holding, by half hour."""

import numpy as np
import pandas as pd

from airside.arrays import Floats, ranges
from airside.errors import AirsideError
from airside.flights.frames import as_times, unix_seconds
from airside.flights.performance import fuel_flow_kgps, landing_mass_kg, true_per_indicated, usual_turn_rate_dps
from airside.flights.point_arrays import Points
from airside.holding.detection.paths import Paths
from airside.holding.settings import FuelSettings

PERIOD_S = 1800
# Of the greatest landing mass. From empty to full, any airliner is within this share of it.
_MASS_WITHIN = 0.55
_STEP_S = 10  # divides a period
_CLIMB_SPAN_S = 30.0
# Pulls towards calm a wind that the few points of a sparse track leave open.
_WIND_PRIOR_KT = 15.0


def with_aircraft(holdings: pd.DataFrame, aircraft: pd.DataFrame, settings: FuelSettings) -> pd.DataFrame:
    """Adds `mass_kg` and `fuel_type`, the type that openap flies. What `aircraft` says goes before the tracks."""
    given = {}
    for name in ("typecode", "mass_kg"):
        by_flight, by_address = (
            holdings[key].map(
                aircraft.dropna(subset=[key, name]).drop_duplicates(key, keep="last").set_index(key)[name]
            )
            for key in ("flight_id", "icao24")
        )
        given[name] = by_flight.astype(aircraft[name].dtype).fillna(by_address.astype(aircraft[name].dtype))
    typecode = given["typecode"].fillna(holdings["typecode"]).str.upper()
    fuel_type = typecode.replace({name.upper(): other.upper() for name, other in settings.stand_ins.items()})
    masses = {name: landing_mass_kg(name, settings.landing_mass_share) for name in fuel_type.dropna().unique()}
    usual_kg = fuel_type.map(masses).astype(float)
    if (
        is_wrong := ((given["mass_kg"] / usual_kg * settings.landing_mass_share).astype(float) - 1).abs() > _MASS_WITHIN
    ).any():
        at = is_wrong.idxmax()
        raise AirsideError(
            f"aircraft: {given['mass_kg'][at]:,.0f} kg is no mass for type {typecode[at]}, which lands at about "
            f"{usual_kg[at]:,.0f} kg. Give kilograms, or name the column 'mass (lb)'."
        )
    return holdings.assign(
        typecode=typecode, fuel_type=fuel_type.where(usual_kg.notna()), mass_kg=given["mass_kg"].fillna(usual_kg)
    )


def fit_winds(points: Points, holdings: pd.DataFrame) -> tuple[Floats, Floats]:
    """Each holding's wind as (east or north, holding), and its equivalent airspeed, all in knots.

    At a steady indicated speed the ground velocities of a lap lie on a circle round the wind, so
    |v|² = 2 v·wind + (speed · factor of the altitude)² − |wind|², which is nearly linear in the unknowns.
    """
    each, at = ranges(holdings["first"].to_numpy(), (holdings["last"] - holdings["first"] + 1).to_numpy())
    speed, track = points.groundspeed[at], np.radians(points.track[at])
    velocity, factor = speed * np.array([np.sin(track), np.cos(track)]), true_per_indicated(points.altitude[at])
    terms = np.vstack([2 * velocity, factor**2])

    def sums(values: Floats) -> np.ndarray:
        return np.bincount(each, values, len(holdings))

    normal = (
        np.array([[sums(one * other) for other in terms] for one in terms]).T
        + np.diag([1, 1, 0]) * 4 * _WIND_PRIOR_KT**2
    )
    wind = np.linalg.solve(normal, np.array([sums(one * speed**2) for one in terms]).T[..., None])[:, :2, 0].T
    equivalent = pd.Series(np.hypot(*(velocity - wind[:, each])) / factor).groupby(each).median()
    return wind, equivalent.to_numpy()


def burn(points: Points, holdings: pd.DataFrame, equivalent_kt: Floats) -> pd.DataFrame:
    """A row for each `holding` (its position in the table) and period `start`, with `holding_s` and `fuel_kg`."""
    start_s, stop_s = unix_seconds(holdings["start"]), unix_seconds(holdings["stop"])
    first_step = (start_s // _STEP_S).astype(int)
    each, step = ranges(first_step, np.ceil(stop_s / _STEP_S).astype(int) - first_step)
    begins, ends = np.maximum(step * _STEP_S, start_s[each]), np.minimum((step + 1) * _STEP_S, stop_s[each])
    flight, middle = holdings["flight"].to_numpy()[each], (begins + ends) / 2
    below, altitude, above = (
        points.between(points.altitude, flight, middle + shift * _CLIMB_SPAN_S) for shift in (-0.5, 0, 0.5)
    )
    airspeed_kt = equivalent_kt[each] * true_per_indicated(altitude)
    paths = Paths.of(points)
    turned = np.interp(
        points.clock(flight, np.array([begins, ends])), points.clock(paths.flight, paths.seconds), paths.turned_deg
    )
    # The corners of an interpolated track are sharper than any turn that was flown.
    turn_rate_dps = np.minimum(np.abs(turned[1] - turned[0]) / (ends - begins), 1.2 * usual_turn_rate_dps(airspeed_kt))
    climb_fpm, mass_kg = (above - below) * 60 / _CLIMB_SPAN_S, holdings["mass_kg"].to_numpy()[each]
    flow_kgps = np.full(len(each), np.nan)
    codes, types = pd.factorize(holdings["fuel_type"])
    for code, name in enumerate(types):
        its = codes[each] == code
        flow_kgps[its] = fuel_flow_kgps(
            name, airspeed_kt[its], altitude[its], climb_fpm[its], turn_rate_dps[its], mass_kg[its]
        )
    steps = pd.DataFrame({"holding_s": ends - begins, "fuel_kg": flow_kgps * (ends - begins)})
    periods = pd.Series(as_times(begins // PERIOD_S * PERIOD_S), name="start")
    return steps.groupby([pd.Series(each, name="holding"), periods]).sum(min_count=1).reset_index()
