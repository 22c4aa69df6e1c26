"""Scans as a table in any format, with one row for each gate."""

from pathlib import Path

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints, wrap_deg
from airside.errors import AirsideError
from airside.readers.scans.layout import ScanLayout
from airside.readers.scans.rays import NotAScan, Rays
from airside.readers.table import MissingColumns, UserTable, read_table
from airside.readers.times import Clock, utc_times

Gates = dict[str, np.ndarray]  # a value for each row of a table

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
    pulses_ns = _pulses_ns(table)
    stated = np.unique(pulses_ns[~np.isnan(pulses_ns)]).tolist()
    if len(stated) <= 1:  # it may be stated once, on the first row
        return [rays_of(table, gates, next(iter(stated), None))]
    groups = {pulse_ns: pulses_ns == pulse_ns for pulse_ns in stated} | {None: np.isnan(pulses_ns)}
    return [
        rays_of(table, {name: values[is_its] for name, values in gates.items()}, pulse_ns)
        for pulse_ns, is_its in groups.items()
        if is_its.any()
    ]


def gates_of(table: UserTable, gate_length_m: float | None, clock: Clock) -> Gates:
    """The table in our units."""
    gates = {
        "row": table.cells.index.to_numpy(),
        "time": utc_times(table, "time", clock).to_numpy("datetime64[ns]"),
        "azimuth": table.numbers("azimuth", unit="deg", needed=True).round(_ANGLE_DECIMALS) % 360,
        "elevation": table.numbers("elevation", unit="deg", needed=True, within=(-90, 180)).round(_ANGLE_DECIMALS),
        "range": _range_m(table, gate_length_m).round(2),
        "velocity": table.numbers("radial_velocity", unit="m/s"),
        "cnr": table.numbers("cnr", unit="dB") if "cnr" in table.cells else np.full(len(table.cells), np.nan),
    }
    if gates["azimuth"].max() <= 2 * np.pi and len(pd.unique(gates["azimuth"].round(2))) > _MOST_AZIMUTHS_IN_6_DEG:
        raise AirsideError(
            f"{table.path}: column '{table.headings['azimuth']}' seems to be in radians. "
            "Put (rad) after the heading of each angle that is."
        )
    return gates


def _pulses_ns(table: UserTable) -> Floats:
    return table.numbers("pulse_ns", unit="ns", within=(10, 2000)) if "pulse_ns" in table.cells else np.empty(0)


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


def rays_of(table: UserTable, gates: Gates, pulse_ns: float | None) -> Rays:
    ray, first_rows = _ray_numbers(gates)
    gate, range_m = pd.factorize(gates["range"], sort=True)
    shape = (len(first_rows), len(range_m))
    if shape[0] * shape[1] > _MAX_CELLS_A_ROW * len(ray):
        raise AirsideError(
            f"{table.path}: the rows do not form rays. All gates of a ray need the same time, azimuth and "
            "elevation, and the rays need the same ranges."
        )
    velocity, cnr, cell = np.full(shape, np.nan), np.full(shape, np.nan), ray * len(range_m) + gate
    velocity.ravel()[cell], cnr.ravel()[cell] = gates["velocity"], gates["cnr"]
    clashes = (velocity.ravel()[cell] != gates["velocity"]) & ~np.isnan(gates["velocity"])
    if clashes.any():
        table.refuse(
            "radial_velocity",
            pd.Series(clashes, gates["row"]),
            "differs from a later row with the same time, angles and range. Are the times rounded too far?",
        )
    velocity[np.isinf(velocity)] = np.nan
    velocity[:, : _blind_gates(velocity)] = np.nan
    time, elevation, azimuth = (gates[name][first_rows] for name in _POINTING)
    rays = Rays(time, azimuth, elevation, range_m, velocity, cnr if np.isfinite(cnr).any() else None, pulse_ns=pulse_ns)
    return rays.take_rays(_in_scan_order(rays))


def _ray_numbers(gates: Gates) -> tuple[Ints, Ints]:
    """The ray of each row, in the order in which they first come, and the first row of each."""
    pointing = [gates[name] for name in _POINTING]
    # Most files keep the rows of a ray together, so only the first of each run need be looked up.
    runs = np.flatnonzero(np.r_[True, np.any([each[1:] != each[:-1] for each in pointing], axis=0)])
    ray = np.zeros(len(runs), int)
    for each in pointing:
        codes, values = pd.factorize(each[runs])
        ray, _ = pd.factorize(ray * len(values) + codes)
    return ray.repeat(np.diff(runs, append=len(pointing[0]))), runs[np.unique(ray, return_index=True)[1]]


def _blind_gates(velocity: Floats) -> int:
    """How many of the first gates see the pulse still leaving. No shear would explain their velocities."""
    if velocity.shape[1] <= _MOST_BLIND_GATES:
        return 0
    jumps_mps = np.abs(velocity[:, :_MOST_BLIND_GATES] - velocity[:, [_MOST_BLIND_GATES]])
    return int(np.cumprod((jumps_mps > _BLIND_JUMP_MPS).mean(axis=0) > 0.8).sum())


def _in_scan_order(rays: Rays) -> Ints:
    """By time. Rays of one time keep the file's order, unless that is plainly no order of scanning."""
    by_time = np.argsort(rays.time, kind="stable")
    turn = np.sign(wrap_deg(np.diff(rays.azimuth_deg[by_time], prepend=np.nan)))
    is_shuffled = (np.diff(turn, prepend=np.nan) != 0).mean() > 0.4
    if is_shuffled and len(by_time) > _MOST_RAYS_IN_ONE_TICK * len(np.unique(rays.time)):
        return np.lexsort([rays.azimuth_deg, rays.elevation_deg.round(), rays.time])
    return by_time
