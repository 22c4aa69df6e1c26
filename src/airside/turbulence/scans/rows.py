"""One measured sweep as rows: one for each sector, and one for the sweep."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from airside.readers.scans.rays import Rays
from airside.turbulence.measuring.screening import Gate
from airside.turbulence.measuring.sweep import MeasuredSweep
from airside.turbulence.scans.ground import beam_height_m, positions


@dataclass(frozen=True)
class Scan:
    """One sweep of a user's file."""

    source: str
    stated: Rays  # as the file and the site give it
    measured: MeasuredSweep
    file_position_off_m: float  # how far the site is from where the file says that the LiDAR stood


def sector_rows(scan: Scan) -> pd.DataFrame:
    """A sweep's sectors, with their time and place."""
    measured = scan.measured
    sweep, grid, sectors = measured.sweep, measured.grid, measured.observed
    elevation_deg = measured.instrument.elevation_deg
    range_m = sectors["range_m"].to_numpy()
    # The ray nearest the middle: a mean would be wrong where the sweep's end meets its start.
    middle_ray = np.cos(np.radians(sweep.azimuth_deg - grid.azimuth_deg[:, None])).argmax(axis=1)
    height_m = beam_height_m(range_m, elevation_deg)
    latitude, longitude = positions(
        sweep.latitude,
        sweep.longitude,
        sectors["azimuth"].to_numpy(),
        range_m * np.cos(np.radians(elevation_deg)),
    )
    place = pd.DataFrame(
        {
            "timestamp": pd.to_datetime(np.repeat(sweep.time[middle_ray], len(grid.range_m)), utc=True),
            "azimuth": sectors["azimuth"],
            "elevation": round(elevation_deg, 3),
            "range_m": range_m,
            "height_m": height_m,
            "altitude_m": height_m + (np.nan if sweep.altitude_m is None else sweep.altitude_m),
            "latitude": latitude,
            "longitude": longitude,
            "source": scan.source,
        }
    )
    return pd.concat([place, sectors.drop(columns=["azimuth", "range_m"]).astype(np.float32)], axis=1)


def scan_row(scan: Scan) -> dict[str, Any]:
    """What is known of one sweep: its instrument, where each fact came from, and what became of its gates."""
    measured, stated = scan.measured, scan.stated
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
