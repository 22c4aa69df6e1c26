"""Scans in netCDF: CfRadial (flat, or in sweep groups as WindCube writes it) and ARM."""

from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.files.content import is_compressed
from airside.readers.scans.rays import HALO_MIN_SNR_DB, USUAL_MIN_CNR_DB, NotAScan, Rays, snr_db
from airside.readers.spelling.netcdf_units import floats, open_netcdf, unit_factor, utc_of
from airside.readers.times import Clock

_VELOCITY = ("radial_wind_speed", "radial_velocity", "VEL", "VRADH", "velocity")
_VELOCITY_STANDARD_NAME = "radial_velocity_of_scatterers"
_CNR = ("cnr", "CNR", "SNR", "snr", "signal_to_noise_ratio")
_ONE_AT_A_TIME = Lock()  # the netCDF library is not safe in threads


def read_netcdf(path: Path, clock: Clock) -> list[Rays]:
    try:
        with _ONE_AT_A_TIME, open_netcdf(path) as root:
            groups = [group for group in (root, *root.groups.values()) if _velocity(group) is not None]
            if not groups:
                raise NotAScan("a netCDF file with no radial velocity")
            _check_whole(path, root)
            return [rays for group in groups for rays in _by_gates(_rays(path, root, group, clock))]
    except AirsideError:
        raise
    except (OSError, RuntimeError, ValueError, AttributeError) as error:
        raise AirsideError(f"{path} is a damaged netCDF file ({error}). Move it out of the input.") from None


def _by_gates(rays: Rays) -> list[Rays]:
    """In a DBS scan each ray has its own ranges, so that the gates of all lie at the same heights."""
    if rays.range_m.ndim == 1:
        return [rays]
    layouts, layout_of = np.unique(np.nan_to_num(rays.range_m, nan=-1).round(), axis=0, return_inverse=True)
    return [
        replace(rays, range_m=range_m).take_rays(np.flatnonzero(layout_of == number)).take_gates(placed)
        for number, range_m in enumerate(layouts)
        if len(placed := np.flatnonzero(range_m >= 0))
    ]


def _check_whole(path: Path, root: Any) -> None:
    """The library reads the missing end of a classic file as zeros, which would pass for calm air."""
    data_bytes = (
        sum(variable.size * variable.dtype.itemsize for variable in root.variables.values())
        if (root.file_format.startswith("NETCDF3"))
        else 0
    )
    if not is_compressed(path) and path.stat().st_size < data_bytes:
        raise AirsideError(f"{path} is cut short. Copy it again, or move it out of the input.")


def _velocity(group: Any) -> Any:
    by_name = (group.variables[name] for name in _VELOCITY if name in group.variables)
    by_meaning = (
        variable
        for variable in group.variables.values()
        if getattr(variable, "standard_name", "").startswith(_VELOCITY_STANDARD_NAME)
    )
    return next(by_name, next(by_meaning, None))


def _in_unit(path: Path, variable: Any, unit: str) -> Floats:
    return floats(variable) * unit_factor(path, variable, unit, assumed=unit)


def _scalar(path: Path, group: Any, *names: str, unit: str, assumed: str = "") -> float | None:
    """One finite value from the first of these variables or attributes that has one."""
    for name in names:
        variable = group.variables.get(name)
        values = pd.to_numeric(getattr(group, name, np.nan), errors="coerce") if variable is None else floats(variable)
        values = np.ravel(values)[np.abs(np.ravel(values)) < 9000]  # also drops fill values that are not declared
        if len(values):
            return float(np.median(values)) * unit_factor(path, variable, unit, assumed or unit)
    return None


def _times(path: Path, root: Any, group: Any, clock: Clock) -> np.ndarray:
    reference = None
    if group["time"].units.endswith("since time_reference"):
        reference = str((group if "time_reference" in group.variables else root)["time_reference"][...])
    return utc_of(path, group["time"], clock, reference)


def _rays(path: Path, root: Any, group: Any, clock: Clock) -> Rays:
    missing = [name for name in ("time", "azimuth", "elevation", "range") if name not in group.variables]
    if missing:
        raise AirsideError(f"{path} has radial velocity but no variable {', '.join(missing)}.")
    velocity = _velocity(group)
    if velocity.shape != (group["time"].size, *group["range"].shape[-1:]) or velocity.ndim != 2:
        raise NotAScan("its radial velocity is not laid out by time and range")
    cnr = next((_in_unit(path, group[name], "dB") for name in _CNR if name in group.variables), None)
    is_halo = cnr is None and "intensity" in group.variables
    is_windcube = "leosphere" in f"{getattr(root, 'title', '')} {getattr(root, 'institution', '')}".lower() or (
        velocity.name == "radial_wind_speed"
    )
    corrections = root.groups.get("georeference_correction", root)
    correction_deg = _scalar(path, corrections, "azimuth_correction", unit="deg") or 0.0
    latitude = _scalar(path, root, "latitude", "lat", unit="deg")
    longitude = _scalar(path, root, "longitude", "lon", unit="deg")
    pulse_ns = _scalar(path, group, "pulse_width", unit="ns", assumed="s")
    # Instruments with no position fix write 0, 0.
    is_placed = latitude is not None and longitude is not None and (latitude, longitude) != (0, 0)
    return Rays(
        time=_times(path, root, group, clock),
        # WindCube has added its correction already; CfRadial otherwise leaves that to the reader.
        azimuth_deg=(_in_unit(path, group["azimuth"], "deg") + (0.0 if is_windcube else correction_deg)) % 360,
        elevation_deg=_in_unit(path, group["elevation"], "deg"),
        range_m=_in_unit(path, group["range"], "m"),
        velocity_mps=_in_unit(path, velocity, "m/s")
        * (-1 if "toward" in getattr(velocity, "standard_name", "") else 1),
        cnr_db=snr_db(floats(group["intensity"])) if is_halo else cnr,
        min_cnr_db=HALO_MIN_SNR_DB if is_halo else USUAL_MIN_CNR_DB,
        pulse_ns=pulse_ns if pulse_ns and pulse_ns > 0 else None,
        gate_length_m=_scalar(path, group, "range_gate_length", unit="m"),
        # A WindCube turns steadily through a PPI; ARM's Halos stop for each ray.
        swept_share=1.0 if is_windcube else 0.0 if is_halo else None,
        azimuth_at_ray_end=is_windcube,
        azimuth_is_corrected=correction_deg != 0,
        latitude=latitude if is_placed else None,
        longitude=longitude if is_placed else None,
        altitude_m=_scalar(path, root, "altitude", "alt", unit="m"),
    )
