"""Stacks: the places where holdings gather, named after their fix or else by where they lie from their airport."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.airports.fixes import nearest_fix
from airside.airports.places import from_airport_m, moved_from_airport
from airside.arrays import Bools, Floats
from airside.flights.units import M_PER_NM

_STACK_RADIUS_M = 16_000.0
_CELL_M = 1000.0
# A stack has this share of its airport's patterns and, unless it lies at a fix, this many.
_LEAST_SHARE, _FEWEST_PATTERNS = 0.02, 3
# How far from its fix a stack's first turns begin. Waypoints lie so thickly that only a close one is evidence.
_FIX_WITHIN_M = {"VOR": 4 * M_PER_NM, "waypoint": 2 * M_PER_NM, "NDB": 2 * M_PER_NM}
_POINTS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")


def name_stacks(holdings: pd.DataFrame) -> pd.Series:
    """Such as `LAM`, or `NE 21 NM` where no fix is known. Empty for a stray holding that is at no fix."""
    names = pd.Series(pd.NA, holdings.index, "string")
    for (airport, simulated), group in holdings.groupby(["airport", "simulated"]):
        starts = group.assign(latitude=group["start_latitude"], longitude=group["start_longitude"])
        start_m, middle_m = from_airport_m(starts, airport), from_airport_m(group, airport)
        is_pattern = (group["kind"] == "pattern").to_numpy(bool)
        for members in _gatherings(start_m):
            # Orbits are flown anywhere, so only patterns make a stack.
            patterns = members & is_pattern
            if patterns.sum() < max(_LEAST_SHARE * is_pattern.sum(), 1):
                continue
            # A simulated airport has none of the real one's procedures.
            fix = None if simulated else fix_at(*moved_from_airport(airport, *np.median(start_m[patterns], axis=0)))
            if fix or patterns.sum() >= _FEWEST_PATTERNS:
                names[group.index[members]] = fix or _bearing_name(*np.median(middle_m[members], axis=0))
    return names


def _gatherings(place_m: Floats) -> Iterator[Bools]:
    """The densest place first; each takes the holdings round it that are still free."""
    cells, cell_of, counts = np.unique((place_m / _CELL_M).round(), axis=0, return_inverse=True, return_counts=True)
    tree = KDTree(cells * _CELL_M)
    near = tree.sparse_distance_matrix(tree, _STACK_RADIUS_M / 3, output_type="ndarray")
    for cell in np.argsort(-np.bincount(near["i"], counts[near["j"]]), kind="stable"):
        if counts[cell]:
            around = [each for each in tree.query_ball_point(tree.data[cell], _STACK_RADIUS_M) if counts[each]]
            counts[around] = 0
            yield np.isin(cell_of, around)


def fix_at(latitude: float, longitude: float) -> str | None:
    """The fix at which a holding is flown whose first turn begins here."""
    for kind, within_m in _FIX_WITHIN_M.items():
        away_m, fix = nearest_fix(latitude, longitude, kind)
        if away_m <= within_m:
            return fix["name"]
    return None


def _bearing_name(east_m: float, north_m: float) -> str:
    point = _POINTS[round(np.degrees(np.arctan2(east_m, north_m)) / 22.5) % 16]
    return f"{point} {np.hypot(east_m, north_m) / M_PER_NM:.0f} NM"
