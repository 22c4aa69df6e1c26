"""Sectors as shapes on the ground."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import shapely

from airside.storage.tables import ChunkedTable
from airside.turbulence.scans.ground import WGS84

_PROPERTIES = ["scan_id", "timestamp", "elevation", "height_m", "edr", "edr_low", "edr_high", "category", "simulated"]
_ALONG_ARC = np.linspace(-0.5, 0.5, 4)


def cells_of(sectors: pd.DataFrame, width_deg: float | pd.Series, length_m: float | pd.Series) -> pd.DataFrame:
    """Sectors overlap by half, so the middle half of each tiles the ground."""
    level = np.cos(np.radians(sectors["elevation"]))
    return pd.DataFrame(
        {
            "azimuth_deg": sectors["azimuth"],
            "width_deg": width_deg / 2,
            "near_m": ((sectors["range_m"] - length_m / 4) * level).round(),
            "far_m": ((sectors["range_m"] + length_m / 4) * level).round(),
        }
    )


def outlined_scans(scans: pd.DataFrame, most_sectors: int) -> pd.DataFrame:
    """The roughest scans that have a position, as far as their sectors fit in a file that a GIS will open."""
    if scans.empty:
        return scans
    placed = scans.dropna(subset="latitude").sort_values("worst_edr", ascending=False)
    counts = placed.filter(regex="^sectors_").sum(axis=1)
    return placed[counts.cumsum() - counts < most_sectors]


def sector_outlines(edr: ChunkedTable, scans: pd.DataFrame) -> ChunkedTable:
    """The sectors of these scans, each with its `geometry`."""
    if scans.empty:
        return ChunkedTable.of(scans)
    return ChunkedTable(partial(_outlined, edr, scans.set_index("scan_id")))


def _outlined(edr: ChunkedTable, scans: pd.DataFrame) -> Iterator[pd.DataFrame]:
    sectors = edr.having("scan_id", scans.index).to_pandas()
    its = scans.loc[sectors["scan_id"], ["sector_width_deg", "sector_length_m", "longitude", "latitude"]].set_axis(
        sectors.index
    )
    cells = cells_of(sectors, its["sector_width_deg"], its["sector_length_m"])
    azimuth_deg, width_deg, near_m, far_m = cells.to_numpy(float).T[..., None]
    azimuth_deg = azimuth_deg + width_deg * np.concatenate([_ALONG_ARC, -_ALONG_ARC])
    distance_m = np.repeat(np.hstack([near_m, far_m]), len(_ALONG_ARC), axis=1)
    east, north = (
        np.repeat(its[[name]].to_numpy(float), 2 * len(_ALONG_ARC), axis=1) for name in ("longitude", "latitude")
    )
    longitude, latitude, _ = WGS84.fwd(east, north, azimuth_deg, distance_m)
    shapes = shapely.polygons(np.stack([longitude, latitude], axis=-1))
    yield sectors[_PROPERTIES].round({"edr": 3, "edr_low": 3, "edr_high": 3}).assign(geometry=shapes)
