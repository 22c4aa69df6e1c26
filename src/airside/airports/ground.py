"""Runways and fixes as the ground of a map."""

from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from airside.airports.fixes import fixes
from airside.airports.places import airports
from airside.airports.runways import runway_ends
from airside.arrays import Floats, wrap_deg
from airside.flights.geodesy import EARTH_RADIUS_M
from airside.reporting.style import INK, MUTED
from airside.reporting.viewer.maps import Layer, Map, Marks, Position, Track, on_plane_m

# A wide map shows this much more than its reach from side to side.
_BEYOND_REACH = 1.5
# Labels stand this share of the reach apart, so that they can be read on a phone.
_LABEL_SPACING = 0.33
# Beyond this reach, small airfields are left out and an airport's code stands for its runways' names.
_CLOSE_M = 12_000.0


def with_ground(chart: Map, runways: pd.DataFrame | None = None, named: Collection[str] = ()) -> Map:
    """The map with its runways and fixes underneath.

    Args:
        runways: As `runway_ends` gives them; the packaged ones by default.
        named: Fixes and airports to label before any other, such as a stack's fix.
    """
    if chart.centre is None:
        return chart
    ends = _within(runway_ends() if runways is None else runways, chart.centre, chart.reach_m)
    if chart.reach_m > _CLOSE_M:
        ends = ends[(airports()["iata"].reindex(ends["airport"]) != "").to_numpy() | ends["airport"].isin(named)]
        # The airport with the most runway first, since it is labelled first.
        by_airport = ends.groupby("airport").agg({"east_m": "mean", "north_m": "mean", "length_m": "sum"})
        names = by_airport.sort_values("length_m", ascending=False).rename_axis("label").reset_index()
    else:
        names = ends.rename(columns={"runway": "label"})
    near = _within(_fixes_of_zone(round(chart.centre[0]), _zone_deg(chart.reach_m)), chart.centre, chart.reach_m)
    columns = ["label", "east_m", "north_m"]
    tables = names[columns].assign(is_fix=False), near[columns].assign(is_fix=True)
    labels = pd.concat([table.astype({"label": object}) for table in tables], ignore_index=True)
    is_kept = labels["label"].isin(named).to_numpy() | (~labels["is_fix"].to_numpy() & (chart.reach_m <= _CLOSE_M))
    labels = labels[_spread(labels[columns[1:]].to_numpy(float), is_kept, _LABEL_SPACING * chart.reach_m)]
    ground: list[Layer] = [
        Marks("fix", labels[labels["is_fix"]], MUTED, "triangle-up-open", size=6),
        Track("runway", _centre_lines(ends), INK, width=3),
        Marks("", labels[~labels["is_fix"]], INK, size=1),
    ]
    return replace(chart, layers=[*ground, *chart.layers])


def _zone_deg(reach_m: float) -> int:
    return int(np.degrees(_BEYOND_REACH * reach_m / EARTH_RADIUS_M)) + 2


@lru_cache(16)
def _fixes_of_zone(latitude: int, half_width_deg: int) -> pd.DataFrame:
    """Beacons first. A report draws hundreds of maps at about one latitude."""
    zone = fixes()[(fixes()["latitude"] - latitude).abs() <= half_width_deg]
    return zone.sort_values("kind", key=lambda kind: kind != "VOR", kind="stable").rename(columns={"name": "label"})


def _within(table: pd.DataFrame, centre: Position, reach_m: float) -> pd.DataFrame:
    """The rows that a map shows, with `east_m` and `north_m` in place of their degrees."""
    reach_deg = np.degrees(_BEYOND_REACH * reach_m / EARTH_RADIUS_M)
    north_deg, east_deg = table["latitude"].to_numpy() - centre[0], table["longitude"].to_numpy() - centre[1]
    rows = np.flatnonzero(np.abs(north_deg) < reach_deg)
    rows = rows[np.abs(wrap_deg(east_deg[rows])) * np.cos(np.radians(centre[0])) < reach_deg]
    near = table.take(rows)
    east_m, north_m = on_plane_m(near, centre)
    return near.drop(columns=["latitude", "longitude"]).assign(east_m=east_m, north_m=north_m)


def _spread(places_m: Floats, is_kept: np.ndarray, spacing_m: float) -> np.ndarray:
    """Adds, in order, each place that is far enough from all that are kept."""
    is_kept, is_free = is_kept.copy(), np.ones(len(places_m), bool)
    waiting = list(np.flatnonzero(is_kept))
    while waiting or is_free.any():
        at = waiting.pop() if waiting else is_free.argmax()
        is_kept[at] = True
        is_free &= np.hypot(*(places_m - places_m[at]).T) > spacing_m
    return is_kept


def _centre_lines(ends: pd.DataFrame) -> pd.DataFrame:
    bearing, length_m = np.radians(ends["bearing_deg"].to_numpy(float)), ends["length_m"].to_numpy(float)
    along_m = length_m[:, None] * [0, 1, np.nan]
    return pd.DataFrame(
        {
            "east_m": (ends["east_m"].to_numpy()[:, None] + along_m * np.sin(bearing)[:, None]).ravel(),
            "north_m": (ends["north_m"].to_numpy()[:, None] + along_m * np.cos(bearing)[:, None]).ravel(),
        }
    )
