"""The fuel of simulated holdings, wind fit included, beside traffic's `fuelflow` on each one's points."""

import warnings
from typing import Any

import pandas as pd

from airside.flights import clean_flights
from airside.flights.listing import list_flights
from airside.flights.point_arrays import Points
from airside.holding.detection.search import find_holdings, labelled
from airside.holding.efficiency.airspeeds import fit_winds, steps_flown
from airside.holding.efficiency.fuel import burn, with_aircraft
from airside.holding.settings import FuelSettings
from airside.holding.simulator import simulate_airport
from airside.readers.aircraft import read_aircraft
from airside.readers.sources import InputFiles
from benchmarks._timing import fastest


def run() -> dict[str, Any]:
    from traffic.core import Flight

    warnings.simplefilter("ignore")
    # For these types, both use openap's own curves.
    flights = clean_flights(
        simulate_airport(days=4, step_s=5).points.query("typecode in ['A320', 'A321', 'A333', 'B738', 'E190']")
    )
    points, aircraft = Points.of(flights), read_aircraft(InputFiles())
    found = labelled(find_holdings(points, "combined"), flights, ("flight_id", "given_id", "icao24", "typecode"))
    found, listed = found.assign(airport=None, simulated=True), list_flights(flights)

    def ours() -> tuple[pd.DataFrame, float]:
        steps = steps_flown(points, found, fit_winds(points, found)[1])
        holdings, _ = burn(with_aircraft(found, listed, aircraft, FuelSettings()), [steps])
        return holdings, holdings["fuel_kg"].sum()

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
