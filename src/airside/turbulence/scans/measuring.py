"""Measure some scans: the sectors of each PPI, and the layers of every scan."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from airside.readers.scans.rays import Rays, after_epoch
from airside.turbulence.measuring.screening import Gate
from airside.turbulence.measuring.sweep import UnusableGates, measure_sweep
from airside.turbulence.profiles.gates import screened, usable_gates
from airside.turbulence.profiles.rows import profile_columns
from airside.turbulence.scans.rows import scan_row, sector_columns
from airside.turbulence.scans.stream import Scan
from airside.turbulence.settings import ProfilingSettings

_TEXT_OF_LAYERS = {"scan_kind": "string", "note": "string"}


def measure_scans(scans: list[Scan], settings: ProfilingSettings, simulated: bool = False) -> dict[str, pd.DataFrame]:
    """Those that have rows of the tables `sectors` and `scans` (both of PPIs alone), `layers`, and `unusable`."""
    sectors, layers, rows = [], [], defaultdict(list)
    for scan in scans:
        try:
            if scan.kind == "ppi":
                measured = measure_sweep(scan.rays, settings.instrument, settings.sectors)
                usable = screened(measured.sweep, measured.verdict == Gate.USED)
                sectors.append({"scan_id": scan.scan_id, **sector_columns(scan, measured)})
                rows["scans"].append({"scan_id": scan.scan_id, **scan_row(scan, measured), "simulated": simulated})
            else:
                usable = usable_gates(scan.kind, scan.rays, settings.instrument)
            columns = profile_columns(scan.kind, usable, settings.instrument, settings.profiles)
            layers.append({"scan_id": scan.scan_id, **columns, "source": scan.source})
        except UnusableGates as reason:
            rows["unusable"].append({"source": scan.source, "reason": str(reason), "rays": len(scan.rays.time)})
    tables = {name: pd.DataFrame(its) for name, its in rows.items()}
    if sectors:
        tables["sectors"] = _stacked(sectors, simulated)
    if layers:
        tables["layers"] = _stacked(layers, simulated).astype(_TEXT_OF_LAYERS)
    return tables


def _stacked(scans: list[dict[str, Any]], simulated: bool) -> pd.DataFrame:
    """From each scan's columns, of which some have one value for all its rows. What a scan lacks is empty."""
    lengths = [len(scan["height_m"]) for scan in scans]
    columns: dict[str, Any] = {}
    for name in dict.fromkeys(name for scan in scans for name in scan):
        values = [scan.get(name, np.nan) for scan in scans]
        if any(isinstance(each, np.ndarray) for each in values):
            whole = (each if np.ndim(each) else np.full(rows, each) for each, rows in zip(values, lengths, strict=True))
            columns[name] = np.concatenate(list(whole))
        else:
            columns[name] = pd.Series(values).to_numpy().repeat(lengths)
    columns["timestamp"] = pd.DatetimeIndex(columns["timestamp"], tz="UTC").as_unit("ns")
    return pd.DataFrame(columns | {"simulated": simulated}, copy=False)


def blank_tables(settings: ProfilingSettings) -> dict[str, pd.DataFrame]:
    """Of a sweep with no data, to give empty tables their columns."""
    steps = np.arange(12.0)
    rays = Rays(after_epoch(steps, "2000-01-01"), 5 * steps, np.ones(12), 30 * (steps + 1), np.full((12, 12), np.nan))
    tables = measure_scans([Scan("", "", "ppi", rays)], settings)
    return {name: table.astype({"scan_id": "string", "source": "string"}) for name, table in tables.items()}
