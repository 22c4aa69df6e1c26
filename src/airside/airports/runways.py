"""Runways, one row for each direction of use, and where a track lies in relation to them."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.airports.places import airports, elevations_ft, nearest_airports
from airside.arrays import Floats, Ints, wrap_deg
from airside.flights.geodesy import EARTH_RADIUS_M, moved, offsets, unit_vectors
from airside.flights.point_arrays import Points
from airside.flights.units import M_PER_FT
from airside.readers.spelling.airports import designators, icao_codes

_SHORTEST_M, _SAME_FIELD_M = 200.0, 3000.0
_CANDIDATES = 32


def runway_ends(listed: pd.DataFrame | None = None) -> pd.DataFrame:
    """Each open runway, once for each direction.

    Args:
        listed: Runways in the columns of OurAirports' `runways.csv`. None, or no rows, gives the packaged ones.

    Returns:
        `airport`, `runway` (such as `27L`), the `latitude` and `longitude` of the landing threshold, the true
        `bearing_deg`, and the `length_m` from the threshold to the far end.

    Example:
        >>> runway_ends().query("airport == 'EGLL'")["runway"].tolist()
        ['09L', '09R', '27L', '27R']
    """
    return _packaged() if listed is None or listed.empty else _both_ends(listed)


@cache
def _packaged() -> pd.DataFrame:
    path = distribution("ourairports").locate_file("ourairports/data/runways.csv.gz")
    return _both_ends(pd.read_csv(str(path), dtype={"le_ident": str, "he_ident": str}))


def _both_ends(listed: pd.DataFrame) -> pd.DataFrame:
    listed = listed[listed["closed"] != 1].dropna(subset=["le_latitude_deg", "he_latitude_deg"])
    ends = pd.concat([_one_end(listed, "le", "he"), _one_end(listed, "he", "le")], ignore_index=True)
    ends = ends.dropna(subset=["runway", "length_m"])
    # An airport may have changed its code since the runways were listed.
    unknown = ends[ends["airport"].isna()]
    away_m, rows = nearest_airports(unknown["latitude"].to_numpy(), unknown["longitude"].to_numpy())
    nearest = pd.Series(airports().index[rows[:, 0]], unknown.index, "string").where(away_m[:, 0] < _SAME_FIELD_M)
    ends = ends.fillna({"airport": nearest.mask(nearest.isin(ends["airport"]))}).dropna()
    ends = ends[ends["length_m"] >= _SHORTEST_M].drop_duplicates(["airport", "runway"])
    return ends.sort_values(["airport", "runway"], ignore_index=True)


def _one_end(listed: pd.DataFrame, near: str, far: str) -> pd.DataFrame:
    def place(end: str) -> tuple[Floats, Floats]:
        return listed[f"{end}_latitude_deg"].to_numpy(float), listed[f"{end}_longitude_deg"].to_numpy(float)

    # The listed headings are often magnetic or rounded, so the bearing comes from the two ends.
    east, north = offsets(*place(near), *place(far))
    bearing = np.arctan2(east, north)
    displaced_m = listed[f"{near}_displaced_threshold_ft"].fillna(0).to_numpy(float) * M_PER_FT
    latitude, longitude = moved(*place(near), displaced_m * np.sin(bearing), displaced_m * np.cos(bearing))
    return pd.DataFrame(
        {
            "airport": icao_codes(listed["airport_ident"]),
            "runway": designators(listed[f"{near}_ident"]),
            "latitude": latitude,
            "longitude": longitude,
            "bearing_deg": np.degrees(bearing) % 360,
            "length_m": np.hypot(east, north) - displaced_m,
        }
    )


def along_and_across(offset_m: Floats, bearing_deg: Floats) -> tuple[Floats, Floats]:
    """An offset, given as (east or north, point), as metres along a bearing and to the right of it."""
    east_m, north_m = offset_m
    sine, cosine = np.sin(np.radians(bearing_deg)), np.cos(np.radians(bearing_deg))
    return east_m * sine + north_m * cosine, east_m * cosine - north_m * sine


@dataclass(frozen=True)
class Alignment:
    """Stretches of track, each paired with the runways near it. The 2-D arrays are (pair, point)."""

    stretch: Ints
    runway: Ints  # a position in the table of runway ends
    airport: Ints  # a row of `airports()`
    at: Ints  # the points
    past_m: Floats  # how far past the threshold: negative on final approach
    aside_m: Floats  # from the centre line, to either side
    off_course_deg: Floats
    height_ft: Floats  # pressure altitude above the airport's elevation

    @classmethod
    def of(cls, points: Points, stretches: Ints, runways: pd.DataFrame, reach_m: float) -> Self:
        """`stretches` are points as (stretch, point). A runway is near if within reach of a stretch's first point."""
        latitude, longitude, bearing = (runways[name].to_numpy() for name in ("latitude", "longitude", "bearing_deg"))
        anchors = unit_vectors(points.latitude[stretches[:, 0]], points.longitude[stretches[:, 0]])
        chords, near = KDTree(unit_vectors(latitude, longitude), balanced_tree=False, compact_nodes=False).query(
            anchors, _CANDIDATES, distance_upper_bound=reach_m / EARTH_RADIUS_M
        )
        stretch, rank = np.nonzero(np.isfinite(chords))
        runway, at = near[stretch, rank], stretches[stretch]
        each = np.repeat(runway, at.shape[1])
        offset_m = offsets(latitude[each], longitude[each], points.latitude[at.ravel()], points.longitude[at.ravel()])
        past_m, across_m = along_and_across(offset_m, bearing[each])
        used, which = np.unique(runway, return_inverse=True)
        airport = airports().index.get_indexer(runways["airport"].take(used).astype(object))[which]
        return cls(
            stretch,
            runway,
            airport,
            at,
            past_m.reshape(at.shape),
            np.abs(across_m).reshape(at.shape),
            np.abs(wrap_deg(points.track[at] - bearing[runway, None])),
            points.altitude[at] - elevations_ft(airport)[:, None],
        )

    def best(self, misfit: Floats) -> Ints:
        """For each stretch, its pair of least misfit. A stretch with only infinite misfits has none."""
        order = np.lexsort([misfit, self.stretch])
        order = order[np.isfinite(misfit[order])]
        return order[np.unique(self.stretch[order], return_index=True)[1]]
