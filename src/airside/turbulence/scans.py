"""From a user's files to tables of sectors, one file at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.progress import track
from airside.readers.scans.files import read_rays
from airside.readers.scans.rays import NotAScan, Rays
from airside.readers.scans.sweeps import split_sweeps
from airside.readers.site import Site
from airside.readers.sources import InputFiles, damage
from airside.turbulence.ground import at_site, beam_height_m, bearings, positions
from airside.turbulence.measure import MeasuredSweep, UnusableGates, measure_sweep
from airside.turbulence.screening import Gate
from airside.turbulence.settings import TurbulenceSettings
from airside.workers import mapped

_SECTORS_A_CHUNK = 20_000
_SMALL_BYTES = 2**25
_NAMES_SHOWN = 6


@dataclass(frozen=True)
class Scan:
    """One sweep of a user's file."""

    scan_id: str
    source: str
    stated: Rays  # as the file and the site give it
    measured: MeasuredSweep
    file_position_off_m: float  # how far the site is from where the file says that the LiDAR stood


def scans_of_file(
    path: Path, source: str, site: Site, settings: TurbulenceSettings, left_out: Counter[str]
) -> Iterator[Scan]:
    """Measure each sweep of a file. Rays that give none are counted in `left_out` by reason."""
    try:
        blocks = read_rays(path, settings.reading.columns.model_dump(), settings.reading.day_first)
    except NotAScan as reason:
        left_out[str(reason)] = 0
        return
    number = 0
    for rays in blocks:
        placed = at_site(rays, site)
        off_m = 0.0
        if rays.latitude is not None and rays.longitude is not None:
            off_m = bearings(rays.latitude, rays.longitude, np.array([placed.latitude]), np.array([placed.longitude]))[
                1
            ][0]
        sweeps, dropped = split_sweeps(placed)
        left_out.update(dropped)
        for sweep in sweeps:
            try:
                measured = measure_sweep(sweep, settings.instrument, settings.sectors)
            except UnusableGates as reason:
                left_out[str(reason)] += len(sweep.time)
                continue
            number += 1
            yield Scan(f"{source}#{number}", source, sweep, measured, off_m)
    if not number and not left_out:
        left_out["a file with no rays"] = 0


def _measure_file(
    file: tuple[Path, str], site: Site, settings: TurbulenceSettings, skip: bool, among_others: bool
) -> tuple[list[tuple[pd.DataFrame, dict[str, Any]]], Counter[str]]:
    left_out: Counter[str] = Counter()
    try:
        return [
            (sector_rows(scan), scan_row(scan)) for scan in scans_of_file(*file, site, settings, left_out)
        ], left_out
    except AirsideError as error:
        return [], Counter({damage(error, file[0], skip, among_others): 0})


def measure_files(files: InputFiles, site: Site, settings: TurbulenceSettings) -> Iterator[dict[str, pd.DataFrame]]:
    """Chunks of the tables `sectors`, `scans` and `left_out`. No scan is split between chunks."""
    sectors: list[pd.DataFrame] = []
    scans: list[dict[str, Any]] = []
    skipped: list[dict[str, Any]] = []
    has_any = False
    labels = files.labels()
    measure = partial(
        _measure_file, site=site, settings=settings, skip=files.skip_damaged, among_others=len(labels) > 1
    )
    results = mapped(measure, labels.items(), are_small=all(path.stat().st_size < _SMALL_BYTES for path in labels))
    for source, (measured, left_out) in zip(track(labels.values(), "Scan files"), results, strict=True):
        gave_none, has_any = not measured, has_any or bool(measured)
        for rows, facts in measured:
            sectors.append(rows.assign(simulated=files.simulated))
            scans.append(facts | {"simulated": files.simulated})
            if sum(map(len, sectors)) >= _SECTORS_A_CHUNK:
                yield {"sectors": pd.concat(sectors, ignore_index=True), "scans": pd.DataFrame(scans)}
                sectors, scans = [], []
        skipped += [
            {"source": source, "reason": reason, "rays": rays, "whole_file": gave_none}
            for reason, rays in left_out.items()
        ]
    if not has_any:
        reasons = " ".join(describe_left_out(pd.DataFrame(skipped)))
        raise AirsideError(f"scans: '{files.name}' holds no PPI sweep, which EDR maps need. {reasons}")
    if sectors:
        yield {"sectors": pd.concat(sectors, ignore_index=True), "scans": pd.DataFrame(scans)}
    yield {"left_out": pd.DataFrame(skipped)}


def describe_left_out(left_out: pd.DataFrame) -> list[str]:
    """A line for each reason, naming its first files."""
    lines = []
    for (is_whole, reason), rows in left_out.groupby(["whole_file", "reason"]) if len(left_out) else []:
        names = ", ".join(rows["source"].head(_NAMES_SHOWN))
        names += f" and {len(rows) - _NAMES_SHOWN} more" if len(rows) > _NAMES_SHOWN else ""
        part = "" if is_whole else f"{rows['rays'].sum():,} rays of "
        lines.append(f"Skipped {part}{names}: {reason}.")
    return lines


def sector_rows(scan: Scan) -> pd.DataFrame:
    """A sweep's sectors, with their time and place."""
    measured = scan.measured
    sweep, grid, sectors = measured.sweep, measured.grid, measured.sectors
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
            "scan_id": scan.scan_id,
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
        "scan_id": scan.scan_id,
        "timestamp": pd.Timestamp(stated.time.min(), tz="UTC"),
        "rays": len(stated.time),
        **asdict(measured.instrument),
        **{name: np.nan if value is None else float(value) for name, value in optional.items()},
        "min_cnr_db": measured.sweep.min_cnr_db,
        "sector_width_deg": measured.grid.width_deg,
        "sector_length_m": measured.grid.length_m,
        "outer_scale_m": measured.outer_scale_m,
        "fitted_pulse_ns": measured.fitted_pulse_ns,
        "pulse_in_file": stated.pulse_ns is not None,
        "gate_length_in_file": stated.gate_length_m is not None,
        "swept_share_in_file": stated.swept_share is not None,
        "azimuth_corrected_in_file": stated.azimuth_is_corrected,
        "file_position_off_m": scan.file_position_off_m,
        **{f"gates_{gate.name.lower()}": int(counts[gate]) for gate in Gate},
        "source": scan.source,
    }
