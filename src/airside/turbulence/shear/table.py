"""The tables `shear` and `headwinds`, a few sweeps at a time."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.readers.scans.rays import Rays
from airside.readers.site import Site
from airside.readers.sources import InputFiles
from airside.storage.memo import Memo
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import NO_DATA
from airside.turbulence.measuring.sweep import UnusableGates, independent_gates
from airside.turbulence.scans.batches import in_batches
from airside.turbulence.scans.shelf import layout_of
from airside.turbulence.scans.stream import Scan
from airside.turbulence.settings import ShearSettings
from airside.turbulence.shear.corridors import ARRIVAL, DEPARTURE, STEP_M, Corridor, RunwayLine, corridors, runway_line
from airside.turbulence.shear.headwind import LevelWind
from airside.turbulence.shear.ramps import ALERTS, NONE, Headwind

_SHEAR_COLUMNS = {
    "runway": "string",
    "scan_id": "string",
    "timestamp": "datetime64[ns, UTC]",
    "alert": "string",
    "corridor": "string",
    "change_kt": float,
    "length_m": float,
    "distance_to_threshold_m": float,
    "f_factor": float,
    "covered_share": float,
    "runway_covered_share": float,
    "arrival_alert": "string",
    "departure_alert": "string",
    "source": "string",
    "simulated": bool,
}
_HEADWIND_COLUMNS = {
    "runway": "string",
    "scan_id": "string",
    "distance_to_threshold_m": "float32",
    "headwind_kt": "float32",
}

Assessed = tuple[dict[str, Any], Floats]  # a row of `shear`, and its distances and headwinds where they were seen


def assess_sweep(sweep: Rays, site: Site, settings: ShearSettings) -> list[Assessed]:
    """For each runway end, its worse alerted corridor, or else its arrival. `sweep` is placed `at_site`, then split."""
    known = {"timestamp": pd.Timestamp(sweep.time.min(), tz="UTC")}
    wind: LevelWind | None = None
    assessed = []
    for runway in site.runway_ends:
        by_corridor = {name: _unseen(name) for name in (ARRIVAL, DEPARTURE)}
        if sweep.latitude is not None:
            line = runway_line(runway, site, sweep, settings.approaches, settings.shear)
            both = corridors(line, site, sweep, settings.approaches, settings.shear)
            if any(corridor.is_in_beam.any() for corridor in both):
                wind = wind or LevelWind.of(sweep)
                headwind = Headwind.of(wind.headwind_mps(line))
                by_corridor = {each.name: _assess_corridor(each, line, headwind, settings) for each in both}
        row, profile = max(by_corridor.values(), key=lambda found: _urgency(found[0]))
        alerts = {f"{name}_alert": found["alert"] for name, (found, _) in by_corridor.items()}
        assessed.append((known | row | alerts | {"runway": runway}, profile))
    return assessed


def _unseen(corridor: str) -> Assessed:
    return {"corridor": corridor, "alert": NO_DATA, "covered_share": 0.0, "runway_covered_share": 0.0}, np.empty((2, 0))


def _assess_corridor(corridor: Corridor, line: RunwayLine, headwind: Headwind, settings: ShearSettings) -> Assessed:
    """Shear on any part of a corridor is alerted, but steady wind on a small part says nothing of the rest."""
    ramp, headwind_kt = headwind.worst(corridor.is_searched, settings.shear)
    is_seen = np.isfinite(headwind_kt)

    def covered_share(is_part: Bools) -> float:
        return round(float((is_seen & corridor.is_in_beam)[is_part].mean()), 3)

    row = _unseen(corridor.name)[0] | {
        "covered_share": covered_share(corridor.is_airborne),
        "runway_covered_share": covered_share(line.is_runway),
    }
    if ramp and (ramp.alert != NONE or row["covered_share"] >= settings.approaches.min_covered_share):
        row |= {
            "alert": ramp.alert,
            "change_kt": ramp.change_kt,
            "length_m": (ramp.last - ramp.first) * STEP_M,
            "distance_to_threshold_m": 0.0 - line.past_m[[ramp.first, ramp.last]].mean(),
            "f_factor": ramp.f_factor,
        }
    return row, np.stack([0.0 - line.past_m[is_seen], headwind_kt[is_seen]])


def _urgency(row: dict[str, Any]) -> tuple[int, float]:
    return (ALERTS.index(row["alert"]), abs(row["change_kt"])) if row["alert"] in ALERTS[1:] else (0, 0.0)


def assess_files(
    files: InputFiles, site: Site, settings: ShearSettings, memo: Memo | None = None
) -> dict[str, ChunkedTable]:
    """Both tables. Without runway ends no file is read, and they are empty."""
    assess = partial(assess_scans, site=site, settings=settings, simulated=files.simulated)
    files = files if site.runway_ends else replace(files, paths=())
    shaped_by = (settings, files.simulated)
    tables, *_ = in_batches(
        assess, files, layout_of(settings), site, None, memo or Memo(), "turbulence.shear", shaped_by
    )
    return tables or {name: ChunkedTable.of(table) for name, table in assess([]).items()}


def assess_scans(scans: list[Scan], site: Site, settings: ShearSettings, simulated: bool) -> dict[str, pd.DataFrame]:
    """Both tables for the PPIs among these."""
    found: list[Assessed] = []
    for scan in (scan for scan in scans if scan.kind == "ppi" and site.runway_ends):
        with suppress(UnusableGates):
            sweep, _ = independent_gates(scan.rays, scan.rays.gate_length_m or settings.instrument.gate_length_m)
            if settings.instrument.min_cnr_db is not None:
                sweep = replace(sweep, min_cnr_db=settings.instrument.min_cnr_db)
            origin = {"scan_id": scan.scan_id, "source": scan.source, "simulated": simulated}
            found += [(row | origin, profile) for row, profile in assess_sweep(sweep, site, settings)]
    shear = pd.DataFrame([row for row, _ in found], columns=list(_SHEAR_COLUMNS)).astype(_SHEAR_COLUMNS)
    distance_m, headwind_kt = np.hstack([np.empty((2, 0)), *(profile for _, profile in found)])
    headwinds = shear.loc[shear.index.repeat([profile.shape[1] for _, profile in found]), ["runway", "scan_id"]]
    headwinds = headwinds.assign(distance_to_threshold_m=distance_m, headwind_kt=headwind_kt.round(2))
    return {"shear": shear, "headwinds": headwinds.astype(_HEADWIND_COLUMNS).reset_index(drop=True)}


def in_order(shear: pd.DataFrame) -> pd.DataFrame:
    return shear.sort_values(["runway", "timestamp"], ignore_index=True)


def worst_first(shear: pd.DataFrame) -> pd.DataFrame:
    """By alert, then arrivals before departures, then by the size of the change. `no_data` comes last."""
    ranks = pd.DataFrame(
        {
            "level": shear["alert"].map({alert: level for level, alert in enumerate(ALERTS)}).astype(float),
            "is_arrival": shear["corridor"] == ARRIVAL,
            "size_kt": shear["change_kt"].abs(),
        }
    )
    return shear.loc[ranks.sort_values(list(ranks), ascending=False).index]
