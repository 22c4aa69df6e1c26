"""Set each pilot report beside the sector that was nearest to it in time, place and height."""

from typing import Any

import numpy as np
import pandas as pd

from airside.flights.units import M_PER_FT
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import CLASSES, without_nil
from airside.turbulence.scans.ground import bearings
from airside.turbulence.settings import PilotMatching

MATCHED = "matched"
# A report gets as far down this list as its best sector takes it.
OUTCOMES = (
    "no intensity, position or altitude in the report",
    "no scan at that time",
    "no position or altitude for the LiDAR",
    "no sector with signal near that place",
    "no sector at that height",
    MATCHED,
)
_FOUND = {
    "scan_id": "string",
    "edr": float,
    "category": "string",
    "category_paper": "string",
    "distance_m": float,
}


def match_reports(reports: pd.DataFrame, edr: ChunkedTable, limits: PilotMatching) -> pd.DataFrame:
    """The reports with their `outcome` and, where matched, the sector's EDR and classes."""
    stage = reports[["reported", "latitude", "longitude", "altitude"]].notna().all(axis=1).to_numpy().astype(int)
    best_cost = np.full(len(reports), np.inf)
    found: dict[int, dict] = {}
    window = pd.Timedelta(minutes=limits.minutes)
    for chunk in edr if len(reports) else []:
        in_period = reports["timestamp"].between(chunk["timestamp"].min() - window, chunk["timestamp"].max() + window)
        for index in np.flatnonzero(in_period & (stage > 0)).tolist():
            report = reports.iloc[index]
            apart = ((chunk["timestamp"] - report["timestamp"]).abs() / window).to_numpy()
            sectors, apart = chunk[apart <= 1], apart[apart <= 1]
            _, distance_m = bearings(
                report["latitude"],
                report["longitude"],
                sectors["latitude"].to_numpy(),
                sectors["longitude"].to_numpy(),
            )
            above_m = np.abs(sectors["altitude_m"].to_numpy() - report["altitude"] * M_PER_FT)
            is_placed = np.isfinite(distance_m + above_m)
            is_near = is_placed & (distance_m <= limits.distance_m) & sectors["edr"].notna().to_numpy()
            fits = is_near & (above_m <= limits.height_m)
            hurdles_passed = sum([len(sectors) > 0, is_placed.any(), is_near.any(), fits.any()])
            stage[index] = max(stage[index], 1 + hurdles_passed)
            cost = np.where(
                fits,
                apart**2 + (distance_m / limits.distance_m) ** 2 + (above_m / limits.height_m) ** 2,
                np.inf,
            )
            if fits.any() and cost.min() < best_cost[index]:
                best_cost[index] = cost.min()
                found[index] = {**sectors.iloc[cost.argmin()], "distance_m": distance_m[cost.argmin()]}
    matches = pd.DataFrame(list(found.values()), list(found), list(_FOUND)).reindex(range(len(reports))).astype(_FOUND)
    outcome = pd.Series(np.array(OUTCOMES)[stage], dtype="string", name="outcome")
    return pd.concat([reports.reset_index(drop=True), outcome, matches], axis=1)


def classes_above_crews(matched: pd.DataFrame) -> pd.Series:
    """By how many classes the LiDAR is above each report. Below is a miss, and above a false alarm."""
    rank = {name: number for number, name in enumerate(CLASSES)}
    return matched["category"].map(rank).astype(float) - matched["reported"].map(rank).astype(float)


def pilot_metrics(checked: pd.DataFrame) -> dict[str, Any]:
    matched = checked[checked["outcome"] == MATCHED]
    above, by_paper = classes_above_crews(matched), matched.dropna(subset="category_paper")
    return {
        "reports": len(checked),
        "matched": len(matched),
        "outcomes": checked["outcome"].value_counts().to_dict(),
        "agreement": (above == 0).mean(),
        "misses": int((above < 0).sum()),
        "false_alarms": int((above > 0).sum()),
        "agreement_paper": (by_paper["category_paper"] == without_nil(by_paper["reported"])).astype(float).mean(),
    }
