"""The world's airports, from airportsdata. Cleaning takes the height of the ground from them."""

from functools import cache

import airportsdata
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.arrays import Floats, Ints
from airside.flights.geodesy import EARTH_RADIUS_M, unit_vectors


@cache
def airports() -> pd.DataFrame:
    """By ICAO code: `iata`, `name`, `city`, `latitude`, `longitude`, `elevation_ft` and `timezone`."""
    table = pd.DataFrame(
        list(airportsdata.load().values()), columns=["icao", "iata", "name", "city", "lat", "lon", "elevation", "tz"]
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
