"""The fuel that was burnt in each holding, and in each arrival's additional time."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from airside.airports.places import airports
from airside.arrays import Floats, ratio
from airside.errors import AirsideError
from airside.flights.aircraft.performance import (
    CO2_PER_FUEL,
    fuel_basis,
    fuel_flow_kgps,
    landing_mass_kg,
    true_per_indicated,
)
from airside.holding.settings import FuelSettings

LEG = ["flight_id", "leg"]
_HOLDING = ["flight_id", "holding_start"]
# Of the greatest landing mass. From empty to full, any airliner is within this share of it.
_MASS_WITHIN = 0.55
# A longer path adds level flight, whatever the aircraft was doing meanwhile. This is typical of it.
_VECTORED_KT, _VECTORED_HEIGHT_FT = 220.0, 8000.0


def with_fuel(
    holdings: pd.DataFrame,
    arrivals: pd.DataFrame,
    steps: Iterable[pd.DataFrame],
    flights: pd.DataFrame,
    aircraft: pd.DataFrame,
    settings: FuelSettings,
) -> dict[str, pd.DataFrame]:
    """The `holdings` and `arrivals` with their fuel, and the `slices` of holdings by half hour."""
    flights = flights.reindex(columns=["icao24", "typecode"]).astype("string")
    holdings, slices = burn(with_aircraft(holdings, flights, aircraft, settings), steps)
    arrivals = _with_arrival_fuel(with_aircraft(arrivals, flights, aircraft, settings), holdings)
    return {"holdings": holdings, "arrivals": arrivals, "slices": slices}


def with_aircraft(
    rows: pd.DataFrame, flights: pd.DataFrame, aircraft: pd.DataFrame, settings: FuelSettings
) -> pd.DataFrame:
    """Completes `typecode`, and adds `mass_kg`, `fuel_type` (the type that is flown for it) and `fuel_basis`.

    What `aircraft` says goes first, then the flight's own track, then the latest of the aircraft's other `flights`.
    """

    def looked_up(table: pd.DataFrame, name: str, key: str, by: str) -> pd.Series:
        values = table.dropna(subset=[key, name]).drop_duplicates(key, keep="last").set_index(key)[name]
        return rows[by].map(values).astype(aircraft[name].dtype)

    def given(name: str) -> pd.Series:
        by_id = looked_up(aircraft, name, "flight_id", "flight_id")
        by_given_id = looked_up(aircraft, name, "flight_id", "given_id")
        return by_id.fillna(by_given_id).fillna(looked_up(aircraft, name, "icao24", "icao24"))

    typecode = given("typecode").fillna(rows["typecode"]).fillna(looked_up(flights, "typecode", "icao24", "icao24"))
    typecode, mass_kg = typecode.str.upper(), given("mass_kg")
    fuel_type = typecode.replace({name.upper(): other.upper() for name, other in settings.stand_ins.items()})
    types = fuel_type.dropna().unique()
    greatest_kg = fuel_type.map({name: landing_mass_kg(name, 1.0) for name in types}).astype(float)
    usual_kg = greatest_kg * settings.landing_mass_share
    if (is_wrong := (mass_kg / greatest_kg - 1).abs() > _MASS_WITHIN).any():
        at = is_wrong.idxmax()
        raise AirsideError(
            f"aircraft: {mass_kg[at]:,.0f} kg is no mass for type {typecode[at]}, which lands at about "
            f"{usual_kg[at]:,.0f} kg. Give kilograms, or name the column 'mass (lb)'."
        )
    basis = fuel_type.map({name: fuel_basis(name) for name in types}).astype("string")
    return rows.assign(
        typecode=typecode,
        is_in_aircraft_table=given("typecode").notna() | mass_kg.notna(),
        fuel_type=fuel_type.where(basis.notna()),
        fuel_basis=basis.mask(basis.notna() & (fuel_type != typecode), "stand-in"),
        mass_kg=mass_kg.fillna(usual_kg),
    )


def burn(holdings: pd.DataFrame, steps: Iterable[pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The holdings with their `fuel_kg` and `co2_kg`, and their slices: a row for each holding and half hour."""
    by_key = holdings.rename(columns={"start": "holding_start"}).set_index(_HOLDING)
    slices = pd.concat([_slices(chunk, by_key) for chunk in steps])
    fuel_kg = slices.groupby(_HOLDING)["fuel_kg"].sum(min_count=1).reindex(by_key.index).to_numpy()
    slices = slices.join(by_key[["airport", "simulated"]], on=_HOLDING)
    return (
        holdings.assign(fuel_kg=fuel_kg, co2_kg=fuel_kg * CO2_PER_FUEL),
        slices.sort_values(["start", *_HOLDING], ignore_index=True),
    )


def _slices(steps: pd.DataFrame, holdings: pd.DataFrame) -> pd.DataFrame:
    steps = steps.join(holdings[["fuel_type", "mass_kg"]], on=_HOLDING)
    steps["fuel_kg"] = _flow_kgps(steps) * steps["holding_s"]
    return steps.groupby([*_HOLDING, "start"])[["holding_s", "fuel_kg"]].sum(min_count=1).reset_index()


def _flow_kgps(states: pd.DataFrame) -> Floats:
    flow_kgps = np.full(len(states), np.nan)
    columns = states[["airspeed_kt", "altitude", "vertical_rate", "turn_rate_dps", "mass_kg"]].to_numpy(float)
    for name, rows in states.groupby("fuel_type").indices.items():
        flow_kgps[rows] = fuel_flow_kgps(name, *columns[rows].T)
    return flow_kgps


def _with_arrival_fuel(arrivals: pd.DataFrame, holdings: pd.DataFrame) -> pd.DataFrame:
    """Adds the `fuel_kg` and `co2_kg` of each arrival's holding, and the `additional_fuel_kg` of its additional time.

    The part of the additional time that was spent holding burns what the holding did, and the rest is level flight.
    """
    by_leg = holdings[holdings["airport"].notna()].groupby(LEG)["fuel_kg"].sum(min_count=1)
    fuel_kg = by_leg.reindex(pd.MultiIndex.from_frame(arrivals[LEG]), fill_value=0.0).to_numpy(float)
    altitude = airports()["elevation_ft"].reindex(arrivals["airport"]).to_numpy() + _VECTORED_HEIGHT_FT
    level_kgps = _flow_kgps(
        arrivals.assign(
            airspeed_kt=_VECTORED_KT * true_per_indicated(altitude),
            altitude=altitude,
            vertical_rate=0.0,
            turn_rate_dps=0.0,
        )
    )
    held_s = np.minimum(arrivals["inner_holding_s"], arrivals["additional_s"].clip(0))
    held_kg = held_s * np.nan_to_num(ratio(fuel_kg, arrivals["holding_s"].to_numpy()))
    additional_kg = held_kg + (arrivals["additional_s"] - held_s) * level_kgps
    return arrivals.assign(
        fuel_kg=fuel_kg,
        co2_kg=fuel_kg * CO2_PER_FUEL,
        additional_fuel_kg=additional_kg,
    )
