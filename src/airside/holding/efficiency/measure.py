"""All that is taken from the tracks, for one partition of flights."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from airside.airports.places import airports
from airside.flights.geodesy import distances_m
from airside.flights.performance import CO2_PER_FUEL
from airside.flights.point_arrays import Points
from airside.flights.units import M_PER_NM
from airside.holding.detection.search import find_holdings, labelled
from airside.holding.efficiency.arrivals import list_legs, time_arrivals
from airside.holding.efficiency.fuel import burn, fit_winds, with_aircraft
from airside.holding.settings import HoldingSettings

_LABELS = ("flight_id", "icao24", "callsign", "typecode", "source", "dataset")
_MOST_DRAWN = 300


def measure_flights(
    flights: pd.DataFrame,
    aircraft: pd.DataFrame,
    named: list[str],
    settings: HoldingSettings,
    simulated_datasets: Collection[str] = (),
) -> dict[str, pd.DataFrame]:
    """The tables `holdings`, `arrivals`, `slices` (of holdings by half hour), `paths` (to draw) and `tally`.

    With airports `named`, flights to any other are left out, and only counted in the tally.
    """
    points, reach_m = Points.of(flights), settings.max_distance_nm * M_PER_NM
    holdings = labelled(find_holdings(points, settings.detector), flights, _LABELS)
    legs = list_legs(flights, points, named, holdings["first"].to_numpy(), reach_m)
    holdings = _placed(holdings.assign(leg=np.searchsorted(legs["last"], holdings["first"])), legs, points, reach_m)
    found = len(holdings)
    if named:
        holdings = holdings[holdings["airport"].isin(named)].reset_index(drop=True)
    # Some recordings of an aircraft lack the type that others have.
    typed = flights[["icao24", "typecode"]].dropna().drop_duplicates("icao24").astype("string").set_index("icao24")
    holdings["typecode"] = holdings["typecode"].fillna(holdings["icao24"].map(typed["typecode"]).astype("string"))
    holdings = with_aircraft(holdings, aircraft, settings.fuel)
    wind_kt, equivalent_kt = fit_winds(points, holdings)
    slices = burn(points, holdings, equivalent_kt)
    fuel_kg = slices.groupby("holding")["fuel_kg"].sum(min_count=1)
    holdings = holdings.assign(
        holding_s=(holdings["stop"] - holdings["start"]).dt.total_seconds(),
        wind_kt=np.hypot(*wind_kt).round(),
        fuel_kg=fuel_kg,
        co2_kg=fuel_kg * CO2_PER_FUEL,
        simulated=holdings["dataset"].isin(simulated_datasets),
    )
    is_arrival = legs["airport"].isin(named) if named else legs["airport"].notna()
    arrivals = _with_holding(labelled(time_arrivals(points, legs[is_arrival], settings), flights, _LABELS), holdings)
    tally = {"flights": len(points.bounds) - 1, "holdings_elsewhere": found - len(holdings)}
    tally["arrivals_elsewhere"] = int(legs["airport"].notna().sum()) - len(arrivals)
    firsts = flights.take(points.bounds[:-1])
    tally["in_aircraft_table"] = sum(
        int(firsts[key].isin(aircraft[key].dropna()).sum()) for key in ("flight_id", "icao24")
    )
    of_holding = holdings[["flight_id", "airport", "simulated"]].assign(holding_start=holdings["start"])
    return {
        "holdings": holdings.drop(columns=["first", "last", "flight", "leg"]),
        "arrivals": arrivals.drop(columns=["first", "last", "row"]).assign(
            simulated=arrivals["dataset"].isin(simulated_datasets)
        ),
        "slices": slices.join(of_holding, on="holding").drop(columns="holding"),
        "paths": _paths(points, holdings),
        "tally": pd.DataFrame([tally]),
    }


def _placed(holdings: pd.DataFrame, legs: pd.DataFrame, points: Points, reach_m: float) -> pd.DataFrame:
    """Adds each holding's middle, and the airport of its leg if that is within reach."""
    spans = [slice(first, last + 1) for first, last in zip(holdings["first"], holdings["last"], strict=True)]
    latitude, altitude = (
        np.array([np.median(each[span]) for span in spans]) for each in (points.latitude, points.altitude)
    )
    longitude = np.degrees(np.angle([np.exp(1j * np.radians(points.longitude[span])).sum() for span in spans]))
    airport = legs["airport"].take(holdings["leg"]).reset_index(drop=True)
    home = airports().reindex(airport)
    away_m = distances_m(latitude, longitude, home["latitude"].to_numpy(), home["longitude"].to_numpy())
    return holdings.assign(
        airport=airport.where(away_m <= reach_m),
        latitude=latitude,
        longitude=longitude,
        altitude=altitude,
        distance_nm=np.where(away_m <= reach_m, away_m / M_PER_NM, np.nan).round(1),
    )


def _with_holding(arrivals: pd.DataFrame, holdings: pd.DataFrame) -> pd.DataFrame:
    by_leg = holdings[holdings["airport"].notna()].groupby("leg")
    fuel_kg = by_leg["fuel_kg"].sum(min_count=1).reindex(arrivals.index, fill_value=0.0)
    return arrivals.assign(
        typecode=by_leg["typecode"].last().reindex(arrivals.index).fillna(arrivals["typecode"]),
        holdings=by_leg.size().reindex(arrivals.index, fill_value=0),
        holding_s=by_leg["holding_s"].sum().reindex(arrivals.index, fill_value=0.0),
        fuel_kg=fuel_kg,
        co2_kg=fuel_kg * CO2_PER_FUEL,
    )


def _paths(points: Points, holdings: pd.DataFrame) -> pd.DataFrame:
    """The points of a few holdings, ten seconds or more apart."""
    drawn = holdings.dropna(subset="airport")
    drawn = drawn.iloc[:: len(drawn) // _MOST_DRAWN + 1]
    spans = [np.arange(first, last + 1) for first, last in zip(drawn["first"], drawn["last"], strict=True)]
    spans = [span[np.unique(points.seconds[span] // 10, return_index=True)[1]] for span in spans]
    at = np.concatenate([np.zeros(0, int), *spans])
    paths = drawn.loc[drawn.index.repeat(list(map(len, spans))), ["flight_id", "start", "airport", "kind", "simulated"]]
    return paths.assign(latitude=points.latitude[at], longitude=points.longitude[at])
