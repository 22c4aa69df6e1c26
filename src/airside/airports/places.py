"""The world's airports, from airportsdata."""

from functools import cache

import airportsdata
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.arrays import Floats, Ints
from airside.flights.geodesy import EARTH_RADIUS_M, unit_vectors


@cache
def airports() -> pd.DataFrame:
    """By ICAO code: `iata`, `name`, `latitude`, `longitude` and `elevation_ft`."""
    table = pd.DataFrame(
        list(airportsdata.load().values()), columns=["icao", "iata", "name", "lat", "lon", "elevation"]
    )
    return table.set_index("icao").rename(columns={"lat": "latitude", "lon": "longitude", "elevation": "elevation_ft"})


@cache
def _by_any_code() -> dict[str, str]:
    return {iata: icao for icao, iata in airports()["iata"].items() if iata} | {icao: icao for icao in airports().index}


def icao_codes(codes: pd.Series) -> pd.Series:
    """The ICAO code for each ICAO or IATA code, in any case. Empty where there is no such airport."""
    return codes.astype("string").str.normalize("NFKC").str.strip(" .").str.upper().map(_by_any_code()).astype("string")


@cache
def _tree() -> KDTree:
    return KDTree(unit_vectors(airports()["latitude"].to_numpy(), airports()["longitude"].to_numpy()))


def nearest_airports(latitude: Floats, longitude: Floats, count: int = 1) -> tuple[Floats, Ints]:
    """Metres to the nearest few airports and their rows in `airports()`, each as (point, rank)."""
    chords, rows = _tree().query(unit_vectors(latitude, longitude), k=np.arange(1, count + 1))
    return chords * EARTH_RADIUS_M, rows
