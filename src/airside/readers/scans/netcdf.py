"""Scans in netCDF: CfRadial (flat, or in sweep groups as WindCube writes it) and ARM."""

from pathlib import Path
from threading import Lock
from typing import Any

import netCDF4
import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.scans.rays import HALO_MIN_SNR_DB, USUAL_MIN_CNR_DB, NotAScan, Rays, after_epoch, snr_db

_VELOCITY = ("radial_wind_speed", "radial_velocity", "VEL", "VRADH", "velocity")
_VELOCITY_STANDARD_NAME = "radial_velocity_of_scatterers"
_CNR = ("cnr", "CNR", "SNR", "snr", "signal_to_noise_ratio")
_METRES = {"km": 1000.0, "kilometers": 1000.0, "kilometres": 1000.0}
_NANOSECONDS = {"ns": 1.0, "nanoseconds": 1.0, "us": 1e3, "microseconds": 1e3}
_ONE_AT_A_TIME = Lock()  # the netCDF library is not safe in threads


def is_netcdf(magic: bytes) -> bool:
    return magic.startswith((b"CDF", b"\x89HDF"))


def read_netcdf(path: Path) -> list[Rays]:
    try:
        with _ONE_AT_A_TIME, netCDF4.Dataset(path) as root:
            groups = [group for group in (root, *root.groups.values()) if _velocity(group) is not None]
            if not groups:
                raise NotAScan("a netCDF file with no radial velocity")
            _check_whole(path, root)
            return [_rays(path, root, group) for group in groups]
    except AirsideError:
        raise
    except (OSError, RuntimeError, ValueError, AttributeError) as error:
        raise AirsideError(f"{path} is a damaged netCDF file ({error}). Move it out of the input.") from None


def _check_whole(path: Path, root: Any) -> None:
    """The library reads the missing end of a classic file as zeros, which would pass for calm air."""
    data_bytes = (
        sum(variable.size * variable.dtype.itemsize for variable in root.variables.values())
        if (root.file_format.startswith("NETCDF3"))
        else 0
    )
    if path.stat().st_size < data_bytes:
        raise AirsideError(f"{path} is cut short. Copy it again, or move it out of the input.")


def _velocity(group: Any) -> Any:
    by_name = (group.variables[name] for name in _VELOCITY if name in group.variables)
    by_meaning = (
        variable
        for variable in group.variables.values()
        if getattr(variable, "standard_name", "").startswith(_VELOCITY_STANDARD_NAME)
    )
    return next(by_name, next(by_meaning, None))


def _floats(variable: Any) -> Floats:
    return np.ma.filled(np.ma.asarray(variable[...]).astype(float), np.nan)


def _scalar(group: Any, *names: str) -> float | None:
    """One finite value from the first of these variables or attributes that has one."""
    for name in names:
        if name in group.variables:
            values = _floats(group[name]).ravel()
        else:
            values = np.ravel(pd.to_numeric(getattr(group, name, np.nan), errors="coerce"))
        values = values[np.abs(values) < 9000]  # also drops fill values that are not declared
        if len(values):
            return float(np.median(values))
    return None


def _times(root: Any, group: Any) -> np.ndarray:
    unit, _, epoch = group["time"].units.partition(" since ")
    if epoch == "time_reference":
        epoch = str((group if epoch in group.variables else root)[epoch][...])
    dates: Any = netCDF4.num2date(
        [0, 1], f"{unit} since {epoch}", only_use_cftime_datetimes=False, only_use_python_datetimes=True
    )
    return after_epoch(_floats(group["time"]) * (dates[1] - dates[0]).total_seconds(), np.datetime64(dates[0]))


def _pulse_ns(group: Any) -> float | None:
    width = _scalar(group, "pulse_width")
    if width is None or width <= 0:
        return None
    return width * _NANOSECONDS.get(getattr(group.variables.get("pulse_width"), "units", "s"), 1e9)


def _rays(path: Path, root: Any, group: Any) -> Rays:
    missing = [name for name in ("time", "azimuth", "elevation", "range") if name not in group.variables]
    if missing:
        raise AirsideError(f"{path} has radial velocity but no variable {', '.join(missing)}.")
    velocity = _velocity(group)
    if group["range"].ndim != 1 or velocity.shape != (group["time"].size, group["range"].size):
        raise NotAScan("its rays do not share their gates, as in a wind profile (DBS) scan")
    cnr = next((_floats(group[name]) for name in _CNR if name in group.variables), None)
    is_halo = cnr is None and "intensity" in group.variables
    is_windcube = "leosphere" in f"{getattr(root, 'title', '')} {getattr(root, 'institution', '')}".lower() or (
        velocity.name == "radial_wind_speed"
    )
    correction_deg = _scalar(root.groups.get("georeference_correction", root), "azimuth_correction") or 0.0
    latitude, longitude = _scalar(root, "latitude", "lat"), _scalar(root, "longitude", "lon")
    # Instruments with no position fix write 0, 0.
    is_placed = latitude is not None and longitude is not None and (latitude, longitude) != (0, 0)
    return Rays(
        time=_times(root, group),
        # WindCube has added its correction already; CfRadial otherwise leaves that to the reader.
        azimuth_deg=(_floats(group["azimuth"]) + (0.0 if is_windcube else correction_deg)) % 360,
        elevation_deg=_floats(group["elevation"]),
        range_m=_floats(group["range"]) * _METRES.get(getattr(group["range"], "units", "m"), 1.0),
        velocity_mps=_floats(velocity) * (-1 if "toward" in getattr(velocity, "standard_name", "") else 1),
        cnr_db=snr_db(_floats(group["intensity"])) if is_halo else cnr,
        min_cnr_db=HALO_MIN_SNR_DB if is_halo else USUAL_MIN_CNR_DB,
        pulse_ns=_pulse_ns(group),
        gate_length_m=_scalar(group, "range_gate_length"),
        # A WindCube turns steadily through a PPI; ARM's Halos stop for each ray.
        swept_share=1.0 if is_windcube else 0.0 if is_halo else None,
        azimuth_at_ray_end=is_windcube,
        azimuth_is_corrected=correction_deg != 0,
        latitude=latitude if is_placed else None,
        longitude=longitude if is_placed else None,
        altitude_m=_scalar(root, "altitude", "alt"),
    )
