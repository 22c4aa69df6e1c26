"""The units and times of netCDF variables, by the same rules as a table's headings."""

import re
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from numpy.typing import NDArray

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.files.content import is_compressed, read_bytes
from airside.readers.spelling.units import factor, without_remarks
from airside.readers.times import Clock, in_utc
from airside.readers.times.spellings import split_zone

_EPOCH = re.compile(r"\d{1,4}-\d\d?-\d\d?([T ]+\d\d?(:\d\d(:\d\d(\.\d+)?)?)?)?")
_UNIX_EPOCH = re.compile(r"1970-0?1-0?1([T 0:.]*)")


def is_netcdf(start: bytes) -> bool:
    return start.startswith((b"CDF", b"\x89HDF"))


def open_netcdf(path: Path) -> netCDF4.Dataset:
    return netCDF4.Dataset(path, memory=read_bytes(path) if is_compressed(path) else None)


def floats(variable: Any) -> Floats:
    """A variable's values, with NaN for those that are missing."""
    return np.ma.filled(np.ma.asarray(variable[...]).astype(float), np.nan)


def unit_factor(path: Path, variable: Any, unit: str, assumed: str = "") -> float:
    """What turns a variable's values into `unit`. One with no `units` is in `assumed`, or else refused."""
    stated = str(getattr(variable, "units", "")).strip()
    scale = factor(without_remarks(stated) or assumed, unit)
    if scale is None:
        raise AirsideError(
            f"{path}: the units of {variable.name} are '{stated}', which do not convert to {unit}. Correct them."
        )
    return scale


def utc_of(path: Path, variable: Any, clock: Clock, reference: str | None = None) -> NDArray[np.datetime64]:
    """The times of a variable in units such as `seconds since 2024-02-01 00:00 UTC+8`, to the millisecond.

    `reference` stands in for what follows `since`.
    """
    step, _, since = variable.units.partition(" since ")
    # UDUNITS allows 0:0:0, and an offset with no sign.
    since = re.sub(r":(\d)(?!\d)", r":0\1", (reference or since).strip())
    epoch, zone = split_zone(re.sub(r"(:\d\d(?:\.\d+)?) +(\d\d?:?\d\d|0)$", r"\1 +\2", since))
    if not _EPOCH.fullmatch(epoch):
        raise AirsideError(
            f"{path}: the units of {variable.name}, '{variable.units}', are not understood. "
            "Write them as 'seconds since 2024-02-01 00:00:00 +01:00'."
        )
    values = np.atleast_1d(floats(variable))
    first = np.floor(values[np.isfinite(values)][0]) if np.isfinite(values).any() else 0.0
    dates: Any = netCDF4.num2date(
        [first, first + 1000],
        f"{step} since {epoch}",
        getattr(variable, "calendar", "standard"),
        only_use_cftime_datetimes=False,
        only_use_python_datetimes=True,
    )
    step_ms = (dates[1] - dates[0]).total_seconds()  # a thousand steps in seconds
    wall = np.datetime64(dates[0], "ns") + np.round((values - first) * step_ms).astype("timedelta64[ms]")
    return in_utc(wall, path, clock, zone or ("UTC" if _UNIX_EPOCH.fullmatch(epoch) else ""))
