"""One measured sweep as rows: one for each sector, and one for the sweep."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from airside.turbulence.measuring.screening import Gate
from airside.turbulence.measuring.sweep import MeasuredSweep
from airside.turbulence.scans.ground import beam_height_m, positions
from airside.turbulence.scans.stream import Scan


def sector_columns(scan: Scan, measured: MeasuredSweep) -> dict[str, Any]:
    """A sweep's sectors, with their time and place."""
    sweep, grid, sectors = measured.sweep, measured.grid, measured.observed
    elevation_deg = measured.instrument.elevation_deg
    range_m = sectors["range_m"]
    # The ray nearest the middle: a mean would be wrong where the sweep's end meets its start.
    middle_ray = np.cos(np.radians(sweep.azimuth_deg - grid.azimuth_deg[:, None])).argmax(axis=1)
    height_m = beam_height_m(range_m, elevation_deg)
    latitude, longitude = positions(
        sweep.latitude,
        sweep.longitude,
        sectors["azimuth"],
        range_m * np.cos(np.radians(elevation_deg)),
    )
    place = {
        "timestamp": np.repeat(sweep.time[middle_ray], len(grid.range_m)),
        "azimuth": sectors["azimuth"],
        "elevation": round(elevation_deg, 3),
        "range_m": range_m,
        "height_m": height_m,
        "altitude_m": height_m + (np.nan if sweep.altitude_m is None else sweep.altitude_m),
        "latitude": latitude,
        "longitude": longitude,
        "source": scan.source,
    }
    return place | {name: values.astype(np.float32) for name, values in sectors.items() if name not in place}


def scan_row(scan: Scan, measured: MeasuredSweep) -> dict[str, Any]:
    """What is known of one sweep: its instrument, where each fact came from, and what became of its gates."""
    stated = scan.rays
    counts = np.bincount(measured.verdict.ravel(), minlength=len(Gate))
    optional = {
        "pulse_ns": measured.instrument.pulse_ns,
        "latitude": stated.latitude,
        "longitude": stated.longitude,
        "altitude_m": stated.altitude_m,
    }
    return {
        "timestamp": pd.Timestamp(stated.time.min(), tz="UTC"),
        "rays": len(stated.time),
        **asdict(measured.instrument),
        **{name: np.nan if value is None else float(value) for name, value in optional.items()},
        "min_cnr_db": measured.sweep.min_cnr_db,
        "sector_width_deg": measured.grid.width_deg,
        "sector_length_m": measured.grid.length_m,
        "outer_scale_m": measured.outer_scale_m,
        "sweep_pulse_ns": measured.fitted_pulse_ns,
        "signal_groups": measured.candidates.groups.as_cell(),
        "pulse_in_file": stated.pulse_ns is not None,
        "gate_length_in_file": stated.gate_length_m is not None,
        "swept_share_in_file": stated.swept_share is not None,
        "azimuth_corrected_in_file": stated.azimuth_is_corrected,
        "file_position_off_m": scan.file_position_off_m,
        **{f"gates_{gate.name.lower()}": int(counts[gate]) for gate in Gate},
        "source": scan.source,
    }
