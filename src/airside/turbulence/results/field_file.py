"""The EDR field as CF netCDF, written a few scans at a time."""

from dataclasses import dataclass
from importlib.metadata import version
from math import prod
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.parallel.threads import prefetched
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import NO_DATA, PAPER_CLASSES

_SCANS_A_BLOCK, _BLOCKS_CACHED = 32, 3
_EDR_UNITS = "m2/3 s-1"
# Programs read these by number, so a class never changes its place.
_FLAGS = (*PAPER_CLASSES, NO_DATA, "nil")
_GRIDS: dict[str, tuple[str, dict[str, Any]]] = {
    "edr": (
        "f4",
        {"long_name": "cube root of the eddy dissipation rate", "ancillary_variables": "edr_low edr_high"},
    ),
    "edr_low": ("f4", {"long_name": "lower end of the 90% interval of EDR"}),
    "edr_high": ("f4", {"long_name": "upper end of the 90% interval of EDR"}),
    "category": (
        "i1",
        {
            "long_name": "turbulence class",
            "flag_values": np.arange(len(_FLAGS), dtype="i1"),
            "flag_meanings": " ".join(_FLAGS),
        },
    ),
    "latitude": ("f8", {"standard_name": "latitude", "units": "degrees_north"}),
    "longitude": ("f8", {"standard_name": "longitude", "units": "degrees_east"}),
    "height_m": ("f4", {"long_name": "height above the LiDAR", "units": "m", "positive": "up"}),
}
_BY_SCAN = {
    "elevation_deg": ("elevation", "elevation of the beam", "degree"),
    "sector_width_deg": ("sector_width", "width of a sector", "degree"),
    "sector_length_m": ("sector_length", "length of a sector", "m"),
}


@dataclass(frozen=True)
class EdrField:
    """EDR on (scan, azimuth, range). Mixed instruments share the union of their grids."""

    edr: ChunkedTable
    scans: pd.DataFrame

    def save(self, path: Path) -> None:
        azimuths, ranges = np.empty(0), np.empty(0)
        for chunk in self.edr.with_columns(["azimuth", "range_m"]):
            azimuths = np.union1d(azimuths, chunk["azimuth"].unique())
            ranges = np.union1d(ranges, chunk["range_m"].unique())
        scans = self.scans.sort_values("timestamp", kind="stable", ignore_index=True)
        scan_ids = pd.Index(scans["scan_id"])
        with netCDF4.Dataset(path, "w") as file:
            _define(file, scans, azimuths, ranges)
            for chunk in prefetched(filter(len, self.edr.with_columns(["scan_id", "azimuth", "range_m", *_GRIDS]))):
                scan, its_ids = pd.factorize(chunk["scan_id"])
                cell = np.searchsorted(azimuths, chunk["azimuth"]) * len(ranges) + np.searchsorted(
                    ranges, chunk["range_m"]
                )
                chunk = chunk.assign(category=pd.Categorical(chunk["category"], _FLAGS).codes)
                _write(
                    file, {name: chunk[name].to_numpy() for name in _GRIDS}, scan_ids.get_indexer(its_ids)[scan], cell
                )


def _write(file: Any, columns: dict[str, np.ndarray], scan: Ints, cell: Ints) -> None:
    """Sectors, each with the number of its scan and of its cell. Scans that follow each other are written together."""
    numbers = np.unique(scan)
    is_start = (np.diff(numbers) > 1) | (numbers[1:] % _SCANS_A_BLOCK == 0)
    for run in np.split(numbers, np.flatnonzero(is_start) + 1):
        rows = np.flatnonzero((scan >= run[0]) & (scan <= run[-1]))
        for name, (kind, _) in _GRIDS.items():
            variable = file[name.removesuffix("_m")]
            grids = np.full((len(run), *variable.shape[1:]), _fill_value(kind), kind)
            grids.reshape(len(run), -1)[scan[rows] - run[0], cell[rows]] = columns[name][rows]
            variable[run[0] : run[-1] + 1] = grids


def _fill_value(kind: str) -> float:
    return -1 if kind == "i1" else np.nan


def _define(file: Any, scans: pd.DataFrame, azimuths: np.ndarray, ranges: np.ndarray) -> None:
    file.setncatts(
        {
            "Conventions": "CF-1.8",
            "title": "Eddy dissipation rate from Doppler LiDAR scans",
            "source": "simulated scans" if scans["simulated"].any() else "Doppler LiDAR scans",
            "history": f"Written by Airside {version('airside')}",
        }
    )

    def add(name: str, dimension: str, values: Any, **attributes: str) -> None:
        if dimension not in file.dimensions:
            file.createDimension(dimension, len(values))
        variable = file.createVariable(name, str if values.dtype == object else "f8", (dimension,))
        variable[:] = np.asarray(values)
        variable.setncatts(attributes)

    add("azimuth", "azimuth", azimuths, long_name="bearing of the sector's centre from north", units="degree")
    add("range", "range", ranges, long_name="distance along the beam to the sector's centre", units="m")
    add("scan_id", "scan", scans["scan_id"], long_name="file and number of the sweep")
    add(
        "time",
        "scan",
        (scans["timestamp"] - pd.Timestamp(0, tz="UTC")).dt.total_seconds(),
        standard_name="time",
        long_name="start of the sweep",
        units="seconds since 1970-01-01 00:00:00",
        calendar="standard",
    )
    for column, (name, meaning, units) in _BY_SCAN.items():
        add(name, "scan", scans[column], long_name=meaning, units=units)
    block = [max(size, 1) for size in (min(len(scans), _SCANS_A_BLOCK), len(azimuths), len(ranges))]
    is_dense = scans.filter(regex="^sectors_").to_numpy().sum() > len(scans) * len(azimuths) * len(ranges) / 2
    for column, (kind, attributes) in _GRIDS.items():
        variable = file.createVariable(
            column.removesuffix("_m"),
            kind,
            ("scan", "azimuth", "range"),
            # Measured values hardly pack, unless much of the grid is other instruments'.
            compression=None if column.startswith("edr") and is_dense else "zlib",
            shuffle=False,
            complevel=1,
            chunksizes=block,
            chunk_cache=_BLOCKS_CACHED * 8 * prod(block),
            fill_value=_fill_value(kind),
        )
        variable.setncatts(attributes)
        variable.set_auto_maskandscale(False)
        if column.startswith("edr"):
            # UDUNITS has no fractional powers, so the unit cannot go in `units`.
            variable.comment = f"in {_EDR_UNITS}"
        if column.startswith("edr") or column == "category":
            variable.coordinates = "time scan_id elevation latitude longitude height"
