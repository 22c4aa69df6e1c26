"""The worst EDR along each runway's final approach, scan by scan."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, wrap_deg
from airside.readers.site import Site, opposite_end
from airside.storage.memo import Memo, joined
from airside.storage.tables import Chunk, ChunkedTable
from airside.turbulence.classes import NO_DATA, SMOOTH_CLASSES
from airside.turbulence.scans.ground import beam_height_m, bearings, positions
from airside.turbulence.settings import Approaches

_THRESHOLD_CROSSING_M = 15.0
_STEP_M = 25.0
_OF_A_SCAN = [
    *["scan_id", "timestamp", "source", "simulated", "latitude", "longitude", "altitude_m"],
    *["elevation_deg", "sector_width_deg", "sector_length_m"],
]
_OF_THE_WORST = ["timestamp", "edr", "edr_low", "edr_high", "category"]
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


def worst_on_approaches(
    edr: ChunkedTable, scans: pd.DataFrame, site: Site, settings: Approaches, memo: Memo | None = None
) -> pd.DataFrame:
    """A row for each runway end and each scan with a position.

    Rough air on any part of an approach makes it rough, but smooth air on a small part says nothing of the rest.
    Such an approach is `no_data`, and only `seen_edr` has the worst of the part that was seen.
    """
    placed = scans.dropna(subset="latitude").set_index("scan_id", drop=False)[_OF_A_SCAN]
    items = (
        (chunk, placed.loc[placed.index.intersection(chunk.load(["scan_id"])["scan_id"].unique())])
        for chunk in (edr.chunks() if site.runway_ends else [])
    )
    with (memo or Memo()).step("turbulence.approaches", site, settings) as step:
        kept = step.each(partial(follow_finals, site=site, settings=settings), items, are_small=True, holds_lock=True)
    table = joined(kept)["approaches"].to_pandas() if kept else _table([])
    return table.sort_values(["runway", "timestamp"], ignore_index=True)


def follow_finals(sweeps: tuple[Chunk, pd.DataFrame], site: Site, settings: Approaches) -> dict[str, pd.DataFrame]:
    """The same rows, for some rows of `edr` and of `scans`."""
    edr, paths = sweeps[0].load(["scan_id", "azimuth", "range_m", *_OF_THE_WORST]), glide_paths(site, settings)
    edr = edr.assign(timestamp=edr["timestamp"].dt.tz_localize(None))
    columns, rows_of, rows = {name: edr[name].to_numpy() for name in edr}, edr.groupby("scan_id").indices, []
    for scan in sweeps[1].dropna(subset="latitude").to_dict("records"):
        sectors = {name: values[rows_of[scan["scan_id"]]] for name, values in columns.items()}
        rows += [_worst(path, sectors, scan, settings) for path in paths]
    return {"approaches": _table(rows)}


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def crossings(path: GlidePath, sectors: Any, scan: Any, settings: Approaches) -> Bools:
    """As (sector, point): whether the path runs through the sector there, and it has an EDR.

    `sectors` has the columns of `edr`, and `scan` the values of a row of `scans`.
    """
    bearing_deg, distance_m = bearings(scan["latitude"], scan["longitude"], path.latitude, path.longitude)
    range_m = distance_m / np.cos(np.radians(scan["elevation_deg"]))
    has_altitudes = path.threshold_altitude_m is not None and np.isfinite(scan["altitude_m"])
    above_lidar_m = path.height_m + (path.threshold_altitude_m - scan["altitude_m"] if has_altitudes else 0.0)
    is_near_beam = np.abs(beam_height_m(range_m, scan["elevation_deg"]) - above_lidar_m) <= settings.height_tolerance_m
    (azimuths, wedge), (ranges, ring) = (
        np.unique(sectors[name], return_inverse=True) for name in ("azimuth", "range_m")
    )
    in_wedge = is_near_beam & (np.abs(wrap_deg(azimuths[:, None] - bearing_deg)) <= scan["sector_width_deg"] / 2)
    in_ring = np.abs(ranges[:, None] - range_m) <= scan["sector_length_m"] / 2
    return in_wedge[wedge] & in_ring[ring] & np.isfinite(np.asarray(sectors["edr"]))[:, None]


def _worst(path: GlidePath, sectors: dict[Any, Any], scan: dict[Any, Any], settings: Approaches) -> dict[str, Any]:
    crosses = crossings(path, sectors, scan, settings)
    row = {name: scan[name] for name in ("scan_id", "source", "simulated")}
    row |= {"runway": path.runway, "covered_share": crosses.any(axis=0).mean()}
    unknown = {"timestamp": scan["timestamp"], "category": NO_DATA}
    if not crosses.any():
        return row | unknown
    worst = np.where(crosses.any(axis=1), sectors["edr"], -1).argmax()
    row["seen_edr"] = sectors["edr"][worst]
    if sectors["category"][worst] in SMOOTH_CLASSES and row["covered_share"] < settings.min_covered_share:
        return row | unknown
    return row | {
        **{name: sectors[name][worst] for name in _OF_THE_WORST},
        "timestamp": pd.Timestamp(sectors["timestamp"][worst], tz="UTC"),
        "distance_to_threshold_m": path.distance_m[crosses[worst]].mean(),
    }
