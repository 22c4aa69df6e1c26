"""The worst EDR along each runway's final approach, scan by scan."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, wrap_deg
from airside.readers.site import Site, opposite_end
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import NO_DATA, SMOOTH_CLASSES
from airside.turbulence.scans.ground import beam_height_m, bearings, positions
from airside.turbulence.settings import Approaches

_THRESHOLD_CROSSING_M = 15.0
_STEP_M = 25.0
_COLUMNS = {
    "runway": "string",
    "scan_id": "string",
    "timestamp": "datetime64[ns, UTC]",
    "edr": float,
    "edr_low": float,
    "edr_high": float,
    "category": "string",
    "distance_to_threshold_m": float,
    "covered_share": float,
    "seen_edr": float,
    "source": "string",
    "simulated": bool,
}


@dataclass(frozen=True)
class GlidePath:
    runway: str
    distance_m: Floats  # before the threshold
    latitude: Floats
    longitude: Floats
    height_m: Floats  # above the threshold
    threshold_altitude_m: float | None


def path_height_m(distance_m: Floats, settings: Approaches) -> Floats:
    """The glide path's height above the threshold, so far before it."""
    return _THRESHOLD_CROSSING_M + distance_m * np.tan(np.radians(settings.glide_deg))


def glide_paths(site: Site, settings: Approaches) -> list[GlidePath]:
    """Points along the extended centre line before each runway end."""
    distance_m = np.arange(0, settings.length_m, _STEP_M)
    height_m = path_height_m(distance_m, settings)
    paths = []
    for name, end in site.runway_ends.items():
        far = site.runway_ends[opposite_end(name)]
        landing_deg, _ = bearings(end.latitude, end.longitude, np.array([far.latitude]), np.array([far.longitude]))
        outwards_deg = np.full(len(distance_m), landing_deg[0] + 180)
        points = positions(end.latitude, end.longitude, outwards_deg, distance_m)
        paths.append(GlidePath(name, distance_m, *points, height_m, end.altitude_m))
    return paths


def worst_on_approaches(edr: ChunkedTable, scans: pd.DataFrame, site: Site, settings: Approaches) -> pd.DataFrame:
    """A row for each runway end and each scan with a position.

    Rough air on any part of an approach makes it rough, but smooth air on a small part says nothing of the rest.
    Such an approach is `no_data`, and only `seen_edr` has the worst of the part that was seen.
    """
    paths, by_id = glide_paths(site, settings), scans.set_index("scan_id")
    rows = [
        _worst(path, sectors, by_id.loc[scan_id], settings) | {"scan_id": scan_id}
        for chunk in (edr if paths else [])
        for scan_id, sectors in chunk.dropna(subset="latitude").groupby("scan_id", sort=False)
        for path in paths
    ]
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    return table.sort_values(["runway", "timestamp"], ignore_index=True)


def crossings(path: GlidePath, sectors: pd.DataFrame, scan: pd.Series, settings: Approaches) -> Bools:
    """As (sector, point): whether the path runs through the sector there, and it has an EDR."""
    bearing_deg, distance_m = bearings(scan["latitude"], scan["longitude"], path.latitude, path.longitude)
    range_m = distance_m / np.cos(np.radians(scan["elevation_deg"]))
    has_altitudes = path.threshold_altitude_m is not None and np.isfinite(scan["altitude_m"])
    above_lidar_m = path.height_m + (path.threshold_altitude_m - scan["altitude_m"] if has_altitudes else 0.0)
    is_near_beam = np.abs(beam_height_m(range_m, scan["elevation_deg"]) - above_lidar_m) <= settings.height_tolerance_m
    return (
        is_near_beam
        & sectors[["edr"]].notna().to_numpy()
        & (np.abs(wrap_deg(sectors["azimuth"].to_numpy()[:, None] - bearing_deg)) <= scan["sector_width_deg"] / 2)
        & (np.abs(sectors["range_m"].to_numpy()[:, None] - range_m) <= scan["sector_length_m"] / 2)
    )


def _worst(path: GlidePath, sectors: pd.DataFrame, scan: pd.Series, settings: Approaches) -> dict[str, Any]:
    crosses = crossings(path, sectors, scan, settings)
    row = {
        "runway": path.runway,
        "covered_share": crosses.any(axis=0).mean(),
        **scan[["source", "simulated"]],
    }
    unknown = {"timestamp": scan["timestamp"], "category": NO_DATA}
    if not crosses.any():
        return row | unknown
    worst = np.where(crosses.any(axis=1), sectors["edr"], -1).argmax()
    row["seen_edr"] = sectors["edr"].iloc[worst]
    if sectors["category"].iloc[worst] in SMOOTH_CLASSES and row["covered_share"] < settings.min_covered_share:
        return row | unknown
    return row | {
        **sectors.iloc[worst][["timestamp", "edr", "edr_low", "edr_high", "category"]],
        "distance_to_threshold_m": path.distance_m[crosses[worst]].mean(),
    }
