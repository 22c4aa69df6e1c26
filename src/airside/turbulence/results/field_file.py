"""The EDR field as CF netCDF, written a scan at a time."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import pandas as pd

from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import NO_DATA, PAPER_CLASSES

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
        for chunk in self.edr:
            azimuths, ranges = np.union1d(azimuths, chunk["azimuth"]), np.union1d(ranges, chunk["range_m"])
        scans = self.scans.sort_values("timestamp", kind="stable", ignore_index=True)
        number = pd.Series(scans.index, scans["scan_id"])
        with netCDF4.Dataset(path, "w") as file:
            _define(file, scans, azimuths, ranges)
            for chunk in self.edr:
                chunk = chunk.assign(category=pd.Categorical(chunk["category"], _FLAGS).codes)
                for scan_id, sectors in chunk.groupby("scan_id", sort=False):
                    cells = (
                        np.searchsorted(azimuths, sectors["azimuth"]),
                        np.searchsorted(ranges, sectors["range_m"]),
                    )
                    for name, (kind, _) in _GRIDS.items():
                        grid = np.full((len(azimuths), len(ranges)), _fill_value(kind), kind)
                        grid[cells] = sectors[name]
                        file[name.removesuffix("_m")][number[scan_id]] = grid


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
    for column, (kind, attributes) in _GRIDS.items():
        variable = file.createVariable(
            column.removesuffix("_m"),
            kind,
            ("scan", "azimuth", "range"),
            compression="zlib",
            complevel=1,
            chunksizes=(1, len(azimuths), len(ranges)),
            chunk_cache=2**18,
            fill_value=_fill_value(kind),
        )
        variable.setncatts(attributes)
        if column.startswith("edr"):
            # UDUNITS has no fractional powers, so the unit cannot go in `units`.
            variable.comment = f"in {_EDR_UNITS}"
        if column.startswith("edr") or column == "category":
            variable.coordinates = "time scan_id elevation latitude longitude height"
