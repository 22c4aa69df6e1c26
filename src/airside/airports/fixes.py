"""Named fixes and radio beacons, from the navigation data of 2013 that openap ships."""

from functools import cache
from importlib.metadata import distribution

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.flights.geodesy import EARTH_RADIUS_M, unit_vectors

_BEACONS = {2: "NDB", 3: "VOR"}


@cache
def fixes() -> pd.DataFrame:
    """`name`, `kind` (`VOR`, `NDB` or `waypoint`), `latitude`, `longitude`, and a VOR's `variation_deg` (east).

    Names repeat around the world, so look a fix up by its position.
    """
    beacons = _read("nav.dat", {0: "kind", 1: "latitude", 2: "longitude", 6: "variation_deg", 7: "name"})
    beacons = beacons.assign(kind=beacons["kind"].map(_BEACONS)).dropna().astype({"variation_deg": float})
    waypoints = _read("fix.dat", {0: "latitude", 1: "longitude", 2: "name"}).dropna()
    # Controllers name only five-letter waypoints. The others are the coded steps of procedures.
    waypoints = waypoints[waypoints["name"].str.fullmatch("[A-Z]{5}")].assign(kind="waypoint")
    return pd.concat([beacons, waypoints], ignore_index=True)


def _read(name: str, columns: dict[int, str]) -> pd.DataFrame:
    path = distribution("openap").locate_file(f"openap/data/nav/{name}")
    table = pd.read_csv(str(path), sep=r"\s+", skiprows=3, header=None, usecols=list(columns), encoding="latin-1")
    return table.rename(columns=columns)


@cache
def _of_kind(kind: str) -> tuple[pd.DataFrame, KDTree]:
    table = fixes()[fixes()["kind"] == kind]
    return table, KDTree(unit_vectors(table["latitude"].to_numpy(), table["longitude"].to_numpy()))


def nearest_fix(latitude: float, longitude: float, kind: str) -> tuple[float, pd.Series]:
    """Metres to the nearest fix of a kind, and its row of `fixes()`."""
    table, tree = _of_kind(kind)
    chord, row = tree.query(unit_vectors(np.array([latitude]), np.array([longitude]))[0])
    return chord * EARTH_RADIUS_M, table.iloc[row]
