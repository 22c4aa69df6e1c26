"""Routes taken from real flights over Switzerland, on the plane of the simulated radar."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyproj
import shapely

from airside.arrays import Floats
from airside.flights.cleaning import clean_flights
from airside.readers.flights.files import read_flights

CENTRE = (46.85, 8.2)
PLANE = f"+proj=laea +lat_0={CENTRE[0]} +lon_0={CENTRE[1]} +ellps=WGS84"
_CORNER_TOLERANCE_M = 1500.0
_SHORTEST_M = 200_000.0


@dataclass(frozen=True)
class Route:
    waypoints_m: Floats  # (waypoint, x or y)
    speed_kt: float
    elapsed_s: Floats  # with the next, the real flight's profile
    altitude_ft: Floats


def real_routes(count: int, rng: np.random.Generator) -> list[Route]:
    flights = clean_flights(read_flights("sample:switzerland"))
    x, y = pyproj.Proj(PLANE)(flights["longitude"], flights["latitude"])
    by_flight = flights.assign(x=x, y=y).groupby("flight_id", observed=True)
    span = by_flight[["x", "y"]].last() - by_flight[["x", "y"]].first()
    crossing = span.index[np.hypot(span["x"], span["y"]) >= _SHORTEST_M]
    return [_route(by_flight.get_group(name)) for name in rng.choice(np.array(crossing), count, replace=False)]


def _route(points: pd.DataFrame) -> Route:
    corners = shapely.LineString(points[["x", "y"]]).simplify(_CORNER_TOLERANCE_M)
    elapsed_s = (points["timestamp"] - points["timestamp"].iloc[0]).dt.total_seconds()
    return Route(
        np.array(corners.coords),
        points["groundspeed"].median(),
        elapsed_s.to_numpy(),
        points["altitude"].rolling(3, center=True, min_periods=1).median().to_numpy(),
    )
