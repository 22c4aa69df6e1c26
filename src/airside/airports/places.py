"""The world's airports, from airportsdata."""

from functools import cache

import airportsdata
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.arrays import Bools, Floats, Ints
from airside.flights.geodesy import EARTH_RADIUS_M, moved, offsets, unit_vectors


@cache
def airports() -> pd.DataFrame:
    """By ICAO code: `iata`, `name`, `latitude`, `longitude`, `elevation_ft` and `timezone`."""
    table = pd.DataFrame(
        list(airportsdata.load().values()), columns=["icao", "iata", "name", "lat", "lon", "elevation", "tz"]
    )
    names = {"lat": "latitude", "lon": "longitude", "elevation": "elevation_ft", "tz": "timezone"}
    return table.set_index("icao").rename(columns=names)


@cache
def _tree() -> KDTree:
    return KDTree(unit_vectors(airports()["latitude"].to_numpy(), airports()["longitude"].to_numpy()))


def nearest_airports(latitude: Floats, longitude: Floats, count: int = 1) -> tuple[Floats, Ints]:
    """Metres to the nearest few airports and their rows in `airports()`, each as (point, rank)."""
    chords, rows = _tree().query(unit_vectors(latitude, longitude), k=np.arange(1, count + 1))
    return chords * EARTH_RADIUS_M, rows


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
