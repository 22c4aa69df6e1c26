"""Stacks: the places where holdings gather, named by where they lie from their airport."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.airports.places import airports
from airside.flights.geodesy import offsets
from airside.flights.units import M_PER_NM

_STACK_RADIUS_M = 16_000.0
_CELL_M = 1000.0
_FEWEST_HOLDINGS = 3
_POINTS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")


def from_airport_m(table: pd.DataFrame, airport: str) -> np.ndarray:
    """The rows' positions as (row, east or north)."""
    latitude, longitude = (np.full(len(table), airports().at[airport, name]) for name in ("latitude", "longitude"))
    return offsets(latitude, longitude, table["latitude"].to_numpy(), table["longitude"].to_numpy()).T


def name_stacks(holdings: pd.DataFrame) -> pd.Series:
    """Such as `NE 21 NM`, and empty for a holding that few others share a place with."""
    names = pd.Series(pd.NA, holdings.index, "string")
    for (airport, _), group in holdings.groupby(["airport", "simulated"]):
        place_m = from_airport_m(group, airport)
        cells, cell_of, counts = np.unique((place_m / _CELL_M).round(), axis=0, return_inverse=True, return_counts=True)
        tree = KDTree(cells * _CELL_M)
        near = tree.sparse_distance_matrix(tree, _STACK_RADIUS_M / 3, output_type="ndarray")
        # The densest place first; each takes the holdings round it that are still free.
        for cell in np.argsort(-np.bincount(near["i"], counts[near["j"]]), kind="stable"):
            if not counts[cell]:
                continue
            around = [each for each in tree.query_ball_point(tree.data[cell], _STACK_RADIUS_M) if counts[each]]
            if counts[around].sum() >= _FEWEST_HOLDINGS:
                members, counts[around] = np.isin(cell_of, around), 0
                names[group.index[members]] = _name(*np.median(place_m[members], axis=0))
    return names


def _name(east_m: float, north_m: float) -> str:
    point = _POINTS[round(np.degrees(np.arctan2(east_m, north_m)) / 22.5) % 16]
    return f"{point} {np.hypot(east_m, north_m) / M_PER_NM:.0f} NM"
