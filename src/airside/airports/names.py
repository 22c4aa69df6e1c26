"""Places as a sentence names them."""

import numpy as np
import pandas as pd

from airside.airports.places import airports, has_airline_service, nearest_airports
from airside.airports.runways import runway_ends
from airside.arrays import Floats
from airside.flights.geodesy import distances_m, unit_vectors

_AIRPORTS_TRIED, _NEAR_M, _MOST_WORDS = 150, 250_000.0, 3


def is_one_place(points: pd.DataFrame) -> bool:
    """Whether most of these points lie near their middle, as those along a long route do not."""
    middle = _middle(points)
    away_m = distances_m(points["latitude"].to_numpy(float), points["longitude"].to_numpy(float), middle[0], middle[1])
    return bool(np.median(away_m) < _NEAR_M)


def city_near(points: pd.DataFrame) -> str:
    """The city of the main airport near the middle of these points. Empty if there is none."""
    middle = _middle(points)
    away_m, rows = (each[0] for each in nearest_airports(middle[0], middle[1], _AIRPORTS_TRIED))
    codes, ends = airports().index[rows], runway_ends()
    runways_m = ends[ends["airport"].isin(codes)].groupby("airport")["length_m"].sum().reindex(codes).fillna(1.0)
    weight = (
        runways_m.to_numpy(float) ** 2 * np.exp(-away_m / 50_000) * (has_airline_service(rows) & (away_m < _NEAR_M))
    )
    return city_of(codes[weight.argmax()]) if weight.any() else ""


def city_of(airport: str) -> str:
    """Or its code, where the city is unknown or has a long name."""
    city = airports()["city"].get(airport, "").split("/")[0].split(",")[0].replace(".", "").strip()
    return city if 0 < len(city.split()) <= _MOST_WORDS else airport


def _middle(points: pd.DataFrame) -> Floats:
    """Its latitude and its longitude, each as an array of one."""
    x, y, z = np.median(unit_vectors(points["latitude"].to_numpy(float), points["longitude"].to_numpy(float)), axis=0)
    return np.degrees([[np.arctan2(z, np.hypot(x, y))], [np.arctan2(y, x)]])
