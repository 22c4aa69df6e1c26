"""Scans as a plain table, CSV or Parquet, with one row for each gate."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.readers.scans.rays import NotAScan, Rays
from airside.readers.table import MissingColumns, UserTable, read_table
from airside.readers.times import Clock, utc_times

REQUIRED = ("time", "azimuth", "elevation", "range", "radial_velocity")
OPTIONAL = ("cnr", "pulse_ns")
_UNITS = {
    "range": ("metres", "km"),
    "radial_velocity": ("m/s", "kt|knot|km/h|cm/s|mph"),
    "azimuth": ("degrees", "rad"),
}
_POINTING = ["time", "elevation", "azimuth"]
_MAX_CELLS_A_ROW = 20
_MOST_AZIMUTHS_IN_6_DEG = 15
_MOST_RAYS_IN_ONE_TICK = 5


def read_gate_table(path: Path, columns: Mapping[str, str], day_first: bool | None) -> list[Rays]:
    """`columns` maps our names to the file's, where they differ."""
    spellings = {name: [columns.get(name, name), name] for name in REQUIRED + OPTIONAL}
    spellings["time"].append("timestamp")
    advice = "If they have other names, map them under turbulence.reading.columns."
    try:
        table = read_table(path, spellings, REQUIRED, advice)
    except MissingColumns as error:
        if error.found < len(REQUIRED) - 2:
            raise NotAScan(
                "not a known scan format, nor a table with the columns "
                f"{', '.join(REQUIRED)} (other names go in turbulence.reading.columns)"
            ) from None
        raise
    gates = _gates(table, day_first)
    return [
        _rays(table, group, None if np.isnan(pulse_ns) else float(pulse_ns))
        for pulse_ns, group in gates.groupby("pulse_ns", dropna=False)
    ]


def _gates(table: UserTable, day_first: bool | None) -> pd.DataFrame:
    has = table.cells.columns
    for name, (unit, others) in _UNITS.items():
        if re.search(rf"[(\[]\s*({others})", table.headings[name], re.IGNORECASE):
            raise AirsideError(f"{table.path}: column '{table.headings[name]}' must be in {unit}. Convert it.")
    gates = pd.DataFrame(
        {
            "time": utc_times(
                table, "time", Clock(None, day_first, "scans", "turbulence.reading.day_first")
            ).dt.tz_localize(None),
            "azimuth": table.numbers("azimuth", needed=True) % 360,
            "elevation": table.numbers("elevation", needed=True, within=(-90, 180)),
            "range": table.numbers("range", needed=True, within=(0, 500_000)).round(2),
            "velocity": table.numbers("radial_velocity"),
            "cnr": table.numbers("cnr") if "cnr" in has else np.nan,
            "pulse_ns": table.numbers("pulse_ns", within=(10, 2000)) if "pulse_ns" in has else np.nan,
        }
    )
    if gates["azimuth"].max() <= 2 * np.pi and gates["azimuth"].round(2).nunique() > _MOST_AZIMUTHS_IN_6_DEG:
        raise AirsideError(f"{table.path}: column '{table.headings['azimuth']}' seems to be in radians. Use degrees.")
    if gates["pulse_ns"].nunique() == 1:
        gates["pulse_ns"] = gates["pulse_ns"].max()  # stated once, on the first row
    return gates


def _rays(table: UserTable, gates: pd.DataFrame, pulse_ns: float | None) -> Rays:
    ray = gates.groupby(_POINTING, sort=False).ngroup().to_numpy()
    gate, range_m = pd.factorize(gates["range"], sort=True)
    shape = (ray.max() + 1, len(range_m))
    if shape[0] * shape[1] > _MAX_CELLS_A_ROW * len(gates):
        raise AirsideError(
            f"{table.path}: the rows do not form rays. All gates of a ray need the same time, azimuth and "
            "elevation, and the rays need the same ranges."
        )
    velocity, cnr = np.full(shape, np.nan), np.full(shape, np.nan)
    velocity[ray, gate] = np.where(gates["velocity"].isna(), np.inf, gates["velocity"])
    cnr[ray, gate] = gates["cnr"]
    clashes = (velocity[ray, gate] != gates["velocity"]) & gates["velocity"].notna()
    if clashes.any():
        table.refuse(
            "radial_velocity",
            clashes,
            "differs from a later row with the same time, angles and range. Are the times rounded too far?",
        )
    velocity[np.isinf(velocity)] = np.nan
    pointing = gates[_POINTING].iloc[np.unique(ray, return_index=True)[1]].reset_index(drop=True)
    order = _in_scan_order(pointing)
    return Rays(
        time=pointing["time"].to_numpy(),
        azimuth_deg=pointing["azimuth"].to_numpy(),
        elevation_deg=pointing["elevation"].to_numpy(),
        range_m=range_m.to_numpy(),
        velocity_mps=velocity,
        cnr_db=cnr if np.isfinite(cnr).any() else None,
        pulse_ns=pulse_ns,
    ).take_rays(order)


def _in_scan_order(pointing: pd.DataFrame) -> np.ndarray:
    """By time. Rays of one time keep the file's order, unless that is plainly no order of scanning."""
    by_time = pointing.sort_values("time", kind="stable")
    turn = np.sign((by_time["azimuth"].diff() + 180) % 360 - 180)
    is_shuffled = (turn != turn.shift()).mean() > 0.4
    if is_shuffled and len(pointing) > _MOST_RAYS_IN_ONE_TICK * pointing["time"].nunique():
        by_time = pointing.assign(elevation=pointing["elevation"].round()).sort_values(_POINTING)
    return by_time.index.to_numpy()
