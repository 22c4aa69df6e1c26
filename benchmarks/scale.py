"""Time and peak memory of the three pipelines of flights, by `kedro run`, at 10 and 100 million points."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from airside.holding.simulator import simulate_airport
from benchmarks._timing import ROOT, kedro

MILLIONS = (10, 100)
_DAYS_A_FILE = 7


def write_weeks(folder: Path, week: pd.DataFrame, files: range) -> None:
    for number in files:
        later = week["timestamp"] + pd.Timedelta(days=_DAYS_A_FILE * number)
        week.assign(timestamp=later).to_parquet(folder / f"{number:03d}.parquet", index=False)


def run() -> dict[str, Any]:
    week = simulate_airport(days=_DAYS_A_FILE, step_s=1).points.head(1_000_000)
    cases, written = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        flights, models = Path(scratch, "flights"), Path(scratch, "models")
        flights.mkdir()
        models.mkdir()
        for name in ("conflict", "conflict_paths"):
            (models / name).symlink_to(ROOT / "tests" / "stored" / f"{name}_1")
        for millions in MILLIONS:
            write_weeks(flights, week, range(written, millions))
            # Each pipeline has an `out` of its own, so that each cleans the flights.
            written, given = millions, f"--params=flights={flights},out={scratch}/out"
            case: dict[str, Any] = {"million_points": millions}
            case["holding_s"], case["holding_mb"] = kedro(
                "run", "--pipeline=holding", "--tags=answer", f"{given}/holding"
            )
            case["conflict_s"], case["conflict_mb"] = kedro(
                "run", "--pipeline=conflict", "--tags=apply", f"{given}/conflict,models={models}"
            )
            case["trajectory_s"], case["trajectory_mb"] = kedro(
                "run", "--pipeline=trajectory", "--tags=answer", f"{given}/trajectory"
            )
            cases.append(case)
    growth = {
        f"{name}_memory_growth": cases[-1][f"{name}_mb"] / cases[-2][f"{name}_mb"]
        for name in ("holding", "conflict", "trajectory")
    }
    return {"cases": cases, **growth}
