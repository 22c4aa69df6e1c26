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
from airside.flights.units import M_PER_FT
from airside.readers.echo_tops.frames import FileFrames, Lattice, NotEchoTops

STANDARD_NAME = "convective_cloud_top_altitude"
_NAMES = r"echo[_ ]?tops?([_ ]?(height|\d+))?|eth?|eet"
_METRES = {
    **dict.fromkeys(["m", "meter", "meters", "metre", "metres"], 1.0),
    **dict.fromkeys(["km", "kilometer", "kilometers", "kilometre", "kilometres"], 1000.0),
    **dict.fromkeys(["ft", "feet", "foot", "international_feet"], M_PER_FT),
    **dict.fromkeys(["kft", "kilofeet"], 1000 * M_PER_FT),
}
_AXES = {
    "y": r"projection_y_coordinate|latitude|lat|y\d*",
    "x": r"projection_x_coordinate|longitude|lon|x\d*",
}


def read_netcdf(path: Path, file: netCDF4.Dataset) -> FileFrames:
    variable = _tops_variable(file)
    name, dimensions, feet = variable.name, variable.dimensions, _metres_in(variable, path) / M_PER_FT
    y, x = (_axis(file, variable, which, path) for which in _AXES)
    time = _time_variable(file, variable, path)
    kept = {y.name, x.name, *time.dimensions}
    if extra := [each for each in dimensions if each not in kept and len(file.dimensions[each]) > 1]:
        raise AirsideError(f"{path}: {name} has the extra dimension '{extra[0]}'. Give one field for each time.")
    plane, along_time = (y.name, x.name), time.dimensions
    is_transposed = dimensions.index(x.name) < dimensions.index(y.name)

    def read(numbers: Sequence[int]) -> Iterator[Floats]:
        with netCDF4.Dataset(path) as opened:
            for number in numbers:
                where = [slice(None) if each in plane else number * (each in along_time) for each in dimensions]
                tops = np.ma.filled(opened[name][tuple(where)].astype(np.float32), np.nan)
                tops[tops < 0] = np.nan
                yield (tops.T if is_transposed else tops) * np.float32(feet)

    note = "Echo tops were read as CF netCDF. A fill value or a negative top is no coverage, and 0 is no echo."
    return FileFrames(path, _lattice(file, variable, y, x, path), _seconds(time, path), read, note)


def _tops_variable(file: netCDF4.Dataset) -> Any:
    for variable in file.variables.values():
        if getattr(variable, "standard_name", "") == STANDARD_NAME or re.fullmatch(_NAMES, variable.name.lower()):
            return variable
    raise NotEchoTops(f"none of its variables ({', '.join(file.variables)[:200]}) is echo_top or a {STANDARD_NAME}")


def _metres_in(variable: Any, path: Path) -> float:
    unit = str(getattr(variable, "units", "")).strip().lower()
    if unit not in _METRES:
        raise AirsideError(f"{path}: the units of {variable.name} are '{unit}'. Set them to m, km, ft or kft.")
    return _METRES[unit]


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
        crs, centres = "EPSG:4326", [y[:].astype(float), np.unwrap(x[:].astype(float), period=360)]
    else:
        try:
            projection = pyproj.CRS.from_cf(vars(file[variable.grid_mapping]))
        except (AttributeError, IndexError, KeyError, pyproj.exceptions.CRSError):
            raise AirsideError(f"{path}: {variable.name} has no grid_mapping that gives its projection.") from None
        unit_m = projection.axis_info[0].unit_conversion_factor
        crs, centres = projection.to_wkt(), [each[:].astype(float) * _metres_in(each, path) / unit_m for each in (y, x)]
    steps = [float(each[-1] - each[0]) / max(len(each) - 1, 1) for each in centres]
    if not all(step and np.allclose(np.diff(each), step, 0.02, 0) for each, step in zip(centres, steps, strict=True)):
        raise AirsideError(f"{path}: its cells are not evenly spaced. Regrid it first.")
    return Lattice(crs, (float(centres[0][0]), float(centres[1][0])), (steps[0], steps[1]), (len(y), len(x)))


def _time_variable(file: netCDF4.Dataset, variable: Any, path: Path) -> Any:
    for name in (*variable.dimensions, "time", "valid_time"):
        if " since " in str(getattr(file.variables.get(name), "units", "")):
            return file[name]
    raise AirsideError(f"{path} has no variable 'time' with units such as 'seconds since 1970-01-01'.")


def _seconds(time: Any, path: Path) -> Floats:
    values = np.atleast_1d(time[...])
    if not values.size or np.ma.is_masked(values) or not np.isfinite(values).all():
        raise AirsideError(f"{path}: '{time.name}' is empty or has gaps. Every frame needs its time.")
    times = netCDF4.num2date(values, time.units, only_use_cftime_datetimes=False, only_use_python_datetimes=True)
    return np.array(times, "datetime64[ms]").astype(np.int64) / 1000
