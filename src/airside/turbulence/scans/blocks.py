"""Measure the scans of one block of rays: the sectors of each PPI, and the layers of every scan."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from airside.readers.scans.joining import Block
from airside.readers.scans.patterns import ScanKind, split_scans
from airside.readers.scans.rays import Rays, after_epoch
from airside.readers.site import Site
from airside.turbulence.measuring.screening import Gate
from airside.turbulence.measuring.sweep import UnusableGates, measure_sweep
from airside.turbulence.profiles.gates import screened, usable_gates
from airside.turbulence.profiles.rows import profile_rows
from airside.turbulence.scans.ground import at_site, bearings
from airside.turbulence.scans.rows import Scan, scan_row, sector_rows
from airside.turbulence.settings import ProfilingSettings


@dataclass(frozen=True)
class MeasuredScan:
    kind: ScanKind
    layers: pd.DataFrame
    sectors: pd.DataFrame | None = None  # of a PPI
    facts: dict[str, Any] = field(default_factory=dict)  # its row of `scans`


def measure_block(
    block: Block, site: Site, settings: ProfilingSettings
) -> tuple[str, list[MeasuredScan], Counter[str]]:
    """The block's file, its scans, and its rays that gave none, by reason."""
    source, rays = block
    placed = at_site(rays, site)
    off_m = 0.0
    if rays.latitude is not None and rays.longitude is not None:
        _, (off_m,) = bearings(rays.latitude, rays.longitude, np.array([placed.latitude]), np.array([placed.longitude]))
    scans, left_out = split_scans(placed, settings.profiles.stare_window_s)
    measured = []
    for kind, scan in scans:
        try:
            measured.append(_sweep(source, scan, off_m, settings) if kind == "ppi" else _profile(kind, scan, settings))
        except UnusableGates as reason:
            left_out[str(reason)] += len(scan.time)
    return source, measured, left_out


def _profile(kind: ScanKind, scan: Rays, settings: ProfilingSettings) -> MeasuredScan:
    usable = usable_gates(kind, scan, settings.instrument)
    return MeasuredScan(kind, profile_rows(kind, usable, settings.instrument, settings.profiles))


def _sweep(source: str, sweep: Rays, off_m: float, settings: ProfilingSettings) -> MeasuredScan:
    measured = measure_sweep(sweep, settings.instrument, settings.sectors)
    usable = screened(measured.sweep, measured.verdict == Gate.USED)
    scan = Scan(source, sweep, measured, off_m)
    layers = profile_rows("ppi", usable, settings.instrument, settings.profiles)
    return MeasuredScan("ppi", layers, sector_rows(scan), scan_row(scan))


def blank_sweep(settings: ProfilingSettings) -> MeasuredScan:
    """Where the input has no PPI, this gives the empty tables of sectors and sweeps their columns."""
    steps = np.arange(12.0)
    rays = Rays(after_epoch(steps, "2000-01-01"), 5 * steps, np.ones(12), 30 * (steps + 1), np.full((12, 12), np.nan))
    return _sweep("", rays, 0.0, settings)
