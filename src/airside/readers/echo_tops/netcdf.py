"""CF netCDF, such as the CIWS mosaic: on a projection, or on even steps of latitude and longitude."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import pyproj

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.echo_tops.frames import FileFrames, Lattice, NotEchoTops
from airside.readers.spelling.netcdf_units import open_netcdf, unit_factor, utc_of
from airside.readers.times import Clock

STANDARD_NAME = "convective_cloud_top_altitude"
_NAMES = r"echo[_ ]?tops?([_ ]?(height|\d+))?|eth?|eet"
_AXES = {
    "y": r"projection_y_coordinate|latitude|lat|y\d*",
    "x": r"projection_x_coordinate|longitude|lon|x\d*",
}


def read_netcdf(path: Path, file: netCDF4.Dataset, clock: Clock) -> FileFrames:
    variable = _tops_variable(file)
    name, dimensions, feet = variable.name, variable.dimensions, unit_factor(path, variable, "ft")
    y, x = (_axis(file, variable, which, path) for which in _AXES)
    time = _time_variable(file, variable, path)
    kept = {y.name, x.name, *time.dimensions}
    if extra := [each for each in dimensions if each not in kept and len(file.dimensions[each]) > 1]:
        raise AirsideError(f"{path}: {name} has the extra dimension '{extra[0]}'. Give one field for each time.")
    plane, along_time = (y.name, x.name), time.dimensions
    is_transposed = dimensions.index(x.name) < dimensions.index(y.name)

    def read(numbers: Sequence[int]) -> Iterator[Floats]:
        with open_netcdf(path) as opened:
            for number in numbers:
                where = [slice(None) if each in plane else number * (each in along_time) for each in dimensions]
                tops = np.ma.filled(opened[name][tuple(where)].astype(np.float32), np.nan)
                tops[tops < 0] = np.nan
                yield (tops.T if is_transposed else tops) * np.float32(feet)

    note = "Echo tops were read as CF netCDF. A fill value or a negative top is no coverage, and 0 is no echo."
    return FileFrames(path, _lattice(file, variable, y, x, path), _seconds(time, path, clock), read, note)


def _tops_variable(file: netCDF4.Dataset) -> Any:
    for variable in file.variables.values():
        if getattr(variable, "standard_name", "") == STANDARD_NAME or re.fullmatch(_NAMES, variable.name.lower()):
            return variable
    raise NotEchoTops(f"none of its variables ({', '.join(file.variables)[:200]}) is echo_top or a {STANDARD_NAME}")


def _axis(file: netCDF4.Dataset, variable: Any, which: str, path: Path) -> Any:
    for name in variable.dimensions:
        spellings = (name.lower(), getattr(file.variables.get(name), "standard_name", ""))
        if name in file.variables and any(re.fullmatch(_AXES[which], each) for each in spellings):
            return file[name]
    raise AirsideError(
        f"{path}: {variable.name} has no {which} coordinate. It needs x and y with a grid_mapping, or latitude and "
        "longitude, each along one dimension."
    )


def _lattice(file: netCDF4.Dataset, variable: Any, y: Any, x: Any, path: Path) -> Lattice:
    if str(getattr(y, "units", "")).startswith("degree") or y.name.lower().startswith("lat"):
        latitude, longitude = (each[:].astype(float) * unit_factor(path, each, "deg", "deg") for each in (y, x))
        crs, centres = "EPSG:4326", [latitude, np.unwrap(longitude, period=360)]
    else:
        try:
            projection = pyproj.CRS.from_cf(vars(file[variable.grid_mapping]))
        except (AttributeError, IndexError, KeyError, pyproj.exceptions.CRSError):
            raise AirsideError(f"{path}: {variable.name} has no grid_mapping that gives its projection.") from None
        unit_m = projection.axis_info[0].unit_conversion_factor
        crs = projection.to_wkt()
        centres = [each[:].astype(float) * unit_factor(path, each, "m") / unit_m for each in (y, x)]
    steps = [float(each[-1] - each[0]) / max(len(each) - 1, 1) for each in centres]
    if not all(step and np.allclose(np.diff(each), step, 0.02, 0) for each, step in zip(centres, steps, strict=True)):
        raise AirsideError(f"{path}: its cells are not evenly spaced. Regrid it first.")
    return Lattice(crs, (float(centres[0][0]), float(centres[1][0])), (steps[0], steps[1]), (len(y), len(x)))


def _time_variable(file: netCDF4.Dataset, variable: Any, path: Path) -> Any:
    for name in (*variable.dimensions, "time", "valid_time"):
        if " since " in str(getattr(file.variables.get(name), "units", "")):
            return file[name]
    raise AirsideError(f"{path} has no variable 'time' with units such as 'seconds since 1970-01-01'.")


def _seconds(time: Any, path: Path, clock: Clock) -> Floats:
    values = np.atleast_1d(time[...])
    if not values.size or np.ma.is_masked(values) or not np.isfinite(values).all():
        raise AirsideError(f"{path}: '{time.name}' is empty or has gaps. Every frame needs its time.")
    return utc_of(path, time, clock).astype("datetime64[ms]").astype(np.int64) / 1000
