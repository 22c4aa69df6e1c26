"""DeepTP's hourly storm grids: flags by level at a list of NAM 218 points, streamed from their archive."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyproj

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.echo_tops.frames import FileFrames, Lattice, NotEchoTops

_FLAGS = "ncwf_arr"
_CRS = "+proj=lcc +lat_0=25 +lat_1=25 +lat_2=25 +lon_0=-95 +R=6367470"
_CORNER = (-133.459, 12.19)
_CELL_M = 12_191.0
# The storms fit the tracks an hour after their stamps. Whether they are forecasts or the clock is off,
# waiting that hour shows no prediction its future.
_LATE_S = 3600.0
_NOTE = (
    "Echo tops were read as DeepTP's grids, each used from an hour after its stamp. A storm with no usable top is "
    "unknown. Within their area these grids cannot tell clear sky from no coverage."
)


def read_deeptp(path: Path) -> FileFrames:
    with np.load(path, allow_pickle=False) as arrays:
        if not {_FLAGS, "unique_alt", "smallgrid", "start_time"} <= set(arrays.files):
            raise NotEchoTops("an archive without DeepTP's arrays")
        levels_ft, points, stamps = 1000.0 * arrays["unique_alt"], arrays["smallgrid"], arrays["start_time"]
    x, y = pyproj.Proj(_CRS)(*_CORNER)
    whole = Lattice(_CRS, (y, x), (_CELL_M, _CELL_M), (0, 0))
    exact = whole.cells_at(points[:, 1], points[:, 0])
    cells = exact.round().astype(int)
    if np.abs(exact - cells).max() > 0.1:
        raise AirsideError(f"{path}: its points are not those of the NAM 218 grid, as DeepTP's are.")
    low = cells.min(axis=1)
    rows, columns = cells - low[:, None]
    first = (y + _CELL_M * low[0], x + _CELL_M * low[1])
    lattice = replace(whole, first=first, shape=(int(rows.max()) + 1, int(columns.max()) + 1))

    @cache
    def storms() -> list[tuple[np.ndarray, Floats]]:
        """For each hour, its stormy points and their tops. Reaching an hour unpacks all before it, so all are kept."""
        found = []
        for flags in _hours(path, (len(stamps), len(levels_ft), len(points))):
            stormy = np.flatnonzero(flags.any(axis=0))
            found.append((stormy, (flags[:, stormy] * levels_ft[:, None]).max(axis=0)))
        return found

    def read(numbers: Sequence[int]) -> Iterator[Floats]:
        for number in numbers:
            stormy, highest_ft = storms()[number]
            tops_ft = np.full(lattice.shape, np.nan, np.float32)
            tops_ft[rows, columns] = 0
            tops_ft[rows[stormy], columns[stormy]] = np.where(highest_ft > 0, highest_ft, np.nan)
            yield tops_ft

    stamped = pd.to_datetime(pd.DataFrame(stamps, columns=["year", "month", "day", "hour"]))
    return FileFrames(path, lattice, stamped.to_numpy("datetime64[s]").astype(float) + _LATE_S, read, _NOTE)


def _hours(path: Path, shape: tuple[int, int, int]) -> Iterator[np.ndarray]:
    """(level, point) for each hour. Unpacked whole, a month takes 1.3 GB."""
    with zipfile.ZipFile(path) as archive, archive.open(f"{_FLAGS}.npy") as stream:
        np.lib.format.read_magic(stream)
        stored_shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(stream)
        if stored_shape != shape or is_fortran or dtype.hasobject:
            raise AirsideError(f"{path}: {_FLAGS} must be numbers of shape {shape} in C order, not {stored_shape}.")
        size = shape[1] * shape[2] * dtype.itemsize
        for _ in range(shape[0]):
            yield np.frombuffer(stream.read(size), dtype).reshape(shape[1:])
