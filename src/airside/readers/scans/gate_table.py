"""Scans as a table in any format, with one row for each gate."""

from pathlib import Path

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.scans.layout import ScanLayout
from airside.readers.scans.rays import NotAScan, Rays
from airside.readers.table import MissingColumns, UserTable, read_table
from airside.readers.times import Clock, utc_times

REQUIRED = ("time", "azimuth", "elevation", "range", "radial_velocity")
_ALSO_SPELT = {"time": ["timestamp"], "range": ["range gate", "gate", "gate number", "gate index"]}
_GATE_WORDS = ("gate", "gates", "number", "index")
_NEAREST_RANGE_M = 15
_LEAST_REACH_M = 25
_MOST_BLIND_GATES = 2
_BLIND_JUMP_MPS = 20.0
_POINTING = ["time", "elevation", "azimuth"]
_ANGLE_DECIMALS = 6  # so that an angle given in radians falls on the same side of a sector's edge
_MAX_CELLS_A_ROW = 20
_MOST_AZIMUTHS_IN_6_DEG = 15
_MOST_RAYS_IN_ONE_TICK = 5


def read_gate_table(path: Path, layout: ScanLayout, clock: Clock) -> list[Rays]:
    spellings: dict[str, list[str | int]] = {}
    for name, column in layout.columns.model_dump().items():
        usual = [name, *_ALSO_SPELT.get(name, [])]
        # A position is for tables that lack our headings.
        spellings[name] = [*usual, column] if isinstance(column, int) else [column, *usual]
    advice = "If they have other names, map them under turbulence.reading.columns."
    try:
        table = read_table(path, spellings, REQUIRED, advice)
    except MissingColumns as error:
        if error.found < len(REQUIRED) - 2:
            raise NotAScan(
                "not a known scan format (nor a table with the columns "
                f"{', '.join(REQUIRED)}; other names go in turbulence.reading.columns)"
            ) from None
        raise
    gates = gates_of(table, layout.gate_length_m, clock)
    return [
        rays_of(table, group, None if np.isnan(pulse_ns) else float(pulse_ns))
        for pulse_ns, group in gates.groupby("pulse_ns", dropna=False)
    ]


def gates_of(table: UserTable, gate_length_m: float | None, clock: Clock) -> pd.DataFrame:
    """The table in our units."""
    has = table.cells.columns
    gates = pd.DataFrame(
        {
            "time": utc_times(table, "time", clock).dt.tz_localize(None),
            "azimuth": table.numbers("azimuth", unit="deg", needed=True).round(_ANGLE_DECIMALS) % 360,
            "elevation": table.numbers("elevation", unit="deg", needed=True, within=(-90, 180)).round(_ANGLE_DECIMALS),
            "range": _range_m(table, gate_length_m).round(2),
            "velocity": table.numbers("radial_velocity", unit="m/s"),
            "cnr": table.numbers("cnr", unit="dB") if "cnr" in has else np.nan,
            "pulse_ns": table.numbers("pulse_ns", unit="ns", within=(10, 2000)) if "pulse_ns" in has else np.nan,
        }
    )
    if gates["azimuth"].max() <= 2 * np.pi and gates["azimuth"].round(2).nunique() > _MOST_AZIMUTHS_IN_6_DEG:
        raise AirsideError(
            f"{table.path}: column '{table.headings['azimuth']}' seems to be in radians. "
            "Put (rad) after the heading of each angle that is."
        )
    if gates["pulse_ns"].nunique() == 1:
        gates["pulse_ns"] = gates["pulse_ns"].max()  # stated once, on the first row
    return gates


def _range_m(table: UserTable, gate_length_m: float | None) -> Floats:
    """The column holds either ranges or the numbers of gates, the first of which is 0 and begins at the LiDAR."""
    values = table.numbers("range", unit="m", remarks=_GATE_WORDS, needed=True, within=(0, 500_000))
    distinct = np.sort(pd.unique(values))
    counts_up = (distinct % 1 == 0).all() and (np.diff(distinct) == 1).any()
    # Some LiDARs do give a range for every metre, but none sees so near.
    is_numbered = counts_up and (distinct[0] < _NEAREST_RANGE_M or "gate" in table.headings["range"].lower())
    has_unit = table.stated_unit("range", _GATE_WORDS)
    if not (is_numbered or has_unit) and distinct[-1] < _LEAST_REACH_M and (distinct % 1).any():
        raise AirsideError(
            f"{table.path}: column '{table.headings['range']}' reaches only {distinct[-1]:g}, so it is not in metres. "
            "Put its unit after the heading, as in (km)."
        )
    if not is_numbered or has_unit:
        return values
    if gate_length_m is None:
        raise AirsideError(
            f"{table.path}: column '{table.headings['range']}' numbers the gates, and the file does not say how long "
            "they are. Set turbulence.reading.gate_length_m, for example to 30."
        )
    return (values + 0.5) * gate_length_m


def rays_of(table: UserTable, gates: pd.DataFrame, pulse_ns: float | None) -> Rays:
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
    velocity[:, : _blind_gates(velocity)] = np.nan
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


def _blind_gates(velocity: Floats) -> int:
    """How many of the first gates see the pulse still leaving. No shear would explain their velocities."""
    if velocity.shape[1] <= _MOST_BLIND_GATES:
        return 0
    jumps_mps = np.abs(velocity[:, :_MOST_BLIND_GATES] - velocity[:, [_MOST_BLIND_GATES]])
    return int(np.cumprod((jumps_mps > _BLIND_JUMP_MPS).mean(axis=0) > 0.8).sum())


def _in_scan_order(pointing: pd.DataFrame) -> np.ndarray:
    """By time. Rays of one time keep the file's order, unless that is plainly no order of scanning."""
    by_time = pointing.sort_values("time", kind="stable")
    turn = np.sign((by_time["azimuth"].diff() + 180) % 360 - 180)
    is_shuffled = (turn != turn.shift()).mean() > 0.4
    if is_shuffled and len(pointing) > _MOST_RAYS_IN_ONE_TICK * pointing["time"].nunique():
        by_time = pointing.assign(elevation=pointing["elevation"].round()).sort_values(_POINTING)
    return by_time.index.to_numpy()
