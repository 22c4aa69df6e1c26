"""Time and peak memory of finding holdings and conflicts in ever more weeks, by `kedro run` and in Python."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from airside.holding import detect_holdings
from airside.holding.simulator import simulate_airport
from airside.readers import read_flights
from benchmarks._timing import ROOT, fastest, kedro

MILLIONS = (1, 10, 100)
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
            written, given = millions, f"--params=flights={flights},out={scratch}/out"
            case: dict[str, Any] = {"million_points": millions}
            case["holding_s"], case["holding_mb"] = kedro("run", "--pipeline=holding", given)
            case["conflict_s"], case["conflict_mb"] = kedro(
                "run", "--pipeline=conflict", "--tags=apply", f"{given},models={models}"
            )
            cases.append(case)
        # Last, since a child's peak memory starts from its parent's.
        for case in cases[:2]:
            paths = [str(path) for path in sorted(flights.iterdir())[: case["million_points"]]]
            case["holding_in_python_s"] = fastest(lambda paths=paths: len(detect_holdings(read_flights(paths))), 1)[0]
    growth = {
        f"{name}_memory_growth": cases[-1][f"{name}_mb"] / cases[-2][f"{name}_mb"] for name in ("holding", "conflict")
    }
    return {"cases": cases, **growth}
