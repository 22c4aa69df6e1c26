"""Where airports are, and where things lie from them."""

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.flights.aerodromes import airports as airports
from airside.flights.aerodromes import nearest_airports as nearest_airports
from airside.flights.geodesy import moved, offsets


def positions(rows: Ints) -> tuple[Floats, Floats]:
    """The latitudes and longitudes of rows of `airports()`."""
    return airports()["latitude"].to_numpy()[rows], airports()["longitude"].to_numpy()[rows]


def elevations_ft(rows: Ints) -> Floats:
    return airports()["elevation_ft"].to_numpy()[rows]


def has_airline_service(rows: Ints) -> Bools:
    """Judged by whether the airport has an IATA code."""
    return airports()["iata"].to_numpy()[rows] != ""


def from_airport_m(table: pd.DataFrame, airport: str) -> Floats:
    """The `latitude` and `longitude` of each row, as (row, east or north)."""
    rows = np.full(len(table), airports().index.get_loc(airport))
    return offsets(*positions(rows), table["latitude"].to_numpy(), table["longitude"].to_numpy()).T


def moved_from_airport(airport: str, east_m: float, north_m: float) -> tuple[float, float]:
    """The latitude and longitude of one such offset."""
    home = positions(np.array([airports().index.get_loc(airport)]))
    latitude, longitude = moved(*home, np.array([east_m]), np.array([north_m]))[:, 0]
    return latitude, longitude
