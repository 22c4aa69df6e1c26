"""Runways and fixes as the ground of a map."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from airside.airports.fixes import fixes
from airside.airports.places import airports
from airside.airports.runways import runway_ends
from airside.arrays import Columns, Floats, rows_of, wrap_deg
from airside.flights.geodesy import EARTH_RADIUS_M
from airside.reporting.style import INK, MUTED
from airside.reporting.viewer.maps import Layer, Map, Marks, Position, Track, from_centre_m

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
    is_close = chart.reach_m <= _CLOSE_M
    if not is_close:
        ends = rows_of(ends, np.array([code in named or code in _with_iata_code() for code in ends["airport"]], bool))
    names = ends | {"label": ends["runway"]} if is_close else _airports_of(ends)
    near = _within(_fixes_of_zone(round(chart.centre[0]), _zone_deg(chart.reach_m)), chart.centre, chart.reach_m)
    labels = {name: np.concatenate([names[name], near[name]]) for name in ("label", "east_m", "north_m")}
    is_fix = np.arange(len(labels["label"])) >= len(names["label"])
    is_kept = np.array([label in named for label in labels["label"]], bool) | (~is_fix & is_close)
    is_kept = _spread(np.column_stack([labels["east_m"], labels["north_m"]]), is_kept, _LABEL_SPACING * chart.reach_m)
    ground: list[Layer] = [
        Marks("fix", pd.DataFrame(rows_of(labels, is_kept & is_fix)), MUTED, "triangle-up-open", size=6),
        Track("runway", _centre_lines(ends), INK, width=3),
        Marks("", pd.DataFrame(rows_of(labels, is_kept & ~is_fix)), INK, size=1),
    ]
    return replace(chart, layers=[*ground, *chart.layers])


@cache
def _with_iata_code() -> set[str]:
    return set(airports().index[airports()["iata"] != ""])


def _airports_of(ends: Columns) -> Columns:
    """The airport with the most runway first, since it is labelled first."""
    codes, airport, counts = np.unique(ends["airport"], return_inverse=True, return_counts=True)
    sums = {name: np.bincount(airport, ends[name]) for name in ("east_m", "north_m", "length_m")}
    middles = {"label": codes, "east_m": sums["east_m"] / counts, "north_m": sums["north_m"] / counts}
    return rows_of(middles, np.argsort(-sums["length_m"], kind="stable"))


def _zone_deg(reach_m: float) -> int:
    return int(np.degrees(_BEYOND_REACH * reach_m / EARTH_RADIUS_M)) + 2


@lru_cache(16)
def _fixes_of_zone(latitude: int, half_width_deg: int) -> pd.DataFrame:
    """Beacons first. A report draws hundreds of maps at about one latitude."""
    zone = fixes()[(fixes()["latitude"] - latitude).abs() <= half_width_deg]
    return zone.sort_values("kind", key=lambda kind: kind != "VOR", kind="stable").rename(columns={"name": "label"})


def _within(table: pd.DataFrame, centre: Position, reach_m: float) -> Columns:
    """The rows that a map shows, with their `east_m` and `north_m`."""
    reach_deg = np.degrees(_BEYOND_REACH * reach_m / EARTH_RADIUS_M)
    north_deg, east_deg = table["latitude"].to_numpy() - centre[0], table["longitude"].to_numpy() - centre[1]
    rows = np.flatnonzero(np.abs(north_deg) < reach_deg)
    rows = rows[np.abs(wrap_deg(east_deg[rows])) * np.cos(np.radians(centre[0])) < reach_deg]
    near = {name: np.asarray(column.array[rows]) for name, column in table.items()}
    east_m, north_m = from_centre_m(near["latitude"], near["longitude"], centre)
    return near | {"east_m": east_m, "north_m": north_m}


def _spread(places_m: Floats, is_kept: np.ndarray, spacing_m: float) -> np.ndarray:
    """Adds, in order, each place that is far enough from all that are kept."""
    is_kept, is_free = is_kept.copy(), np.ones(len(places_m), bool)
    waiting = list(np.flatnonzero(is_kept))
    while waiting or is_free.any():
        at = waiting.pop() if waiting else is_free.argmax()
        is_kept[at] = True
        is_free &= np.hypot(*(places_m - places_m[at]).T) > spacing_m
    return is_kept


def _centre_lines(ends: Columns) -> pd.DataFrame:
    bearing, along_m = np.radians(ends["bearing_deg"])[:, None], ends["length_m"][:, None] * [0, 1, np.nan]
    return pd.DataFrame(
        {
            "east_m": (ends["east_m"][:, None] + along_m * np.sin(bearing)).ravel(),
            "north_m": (ends["north_m"][:, None] + along_m * np.cos(bearing)).ravel(),
        }
    )
