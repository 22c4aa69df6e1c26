"""The fuel of simulated holdings, wind fit included, beside traffic's `fuelflow` on each one's points."""

import warnings
from typing import Any

import pandas as pd

from airside.flights import clean_flights
from airside.flights.point_arrays import Points
from airside.holding.detection.search import find_holdings, labelled
from airside.holding.efficiency.fuel import burn, fit_winds, with_aircraft
from airside.holding.settings import FuelSettings
from airside.holding.simulator import simulate_airport
from airside.readers import InputFiles, read_aircraft
from benchmarks._timing import fastest


def run() -> dict[str, Any]:
    from traffic.core import Flight

    warnings.simplefilter("ignore")
    flights = clean_flights(simulate_airport(days=4, step_s=5).points.query("typecode != 'AT76'"))
    points, aircraft = Points.of(flights), read_aircraft(InputFiles())
    found = labelled(find_holdings(points, "combined"), flights, ("flight_id", "icao24", "typecode"))

    def ours() -> tuple[pd.DataFrame, float]:
        holdings = with_aircraft(found, aircraft, FuelSettings())
        return holdings, burn(points, holdings, fit_winds(points, holdings)[1])["fuel_kg"].sum()

    ours_s, (holdings, ours_kg) = fastest(ours)

    def theirs() -> float:
        return sum(
            Flight(flights[row.first : row.last + 1])
            .fuelflow(initial_mass=row.mass_kg, typecode=row.typecode)
            .data["fuel"]
            .iloc[-1]
            for row in holdings.itertuples()
        )

    peer_s, peer_kg = fastest(theirs, 1)
    # traffic leaves out the bank and the wind.
    assert 0.95 < ours_kg / peer_kg < 1.12
    return {
        "holdings": len(holdings),
        "fuel_over_peers": ours_kg / peer_kg,
        "ours_s": ours_s,
        "peer_s": peer_s,
        "ratio": peer_s / ours_s,
    }
