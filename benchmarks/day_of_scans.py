"""Time and peak memory of `kedro run --tags=apply` as the scan files grow to a day's worth and beyond."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from airside.turbulence.instrument import Instrument
from airside.turbulence.simulator.airport import gate_table, scene_at
from airside.turbulence.simulator.lidar import simulate_sweep
from benchmarks._timing import kedro

# The paper's instrument takes 36 s a sweep, which is 2,400 a day.
FILE_COUNTS = (24, 240, 2400)


def run() -> dict[str, Any]:
    rng, cases = np.random.default_rng(0), []
    sweeps = [gate_table(simulate_sweep(Instrument(), scene_at(step / 23), rng).rays) for step in range(24)]
    with TemporaryDirectory() as folder:
        scans, out = Path(folder, "scans"), Path(folder, "out")
        scans.mkdir()
        kedro("run", "--pipeline=turbulence", "--env=test", f"--params=out={out}")
        for count in FILE_COUNTS:
            for number in range(len(list(scans.iterdir())), count):
                sweep = sweeps[number % len(sweeps)]
                later = sweep.assign(time=sweep["time"] + pd.Timedelta(seconds=36 * number))
                later.to_parquet(scans / f"{number:05d}.parquet")
            seconds, megabytes = kedro(
                "run", "--pipeline=turbulence", "--tags=apply", f"--params=out={out},scans={scans}"
            )
            cases.append({"files": count, "seconds": round(seconds, 1), "peak_mb": round(megabytes)})
    return {"cases": cases, "memory_growth": cases[-1]["peak_mb"] / cases[-2]["peak_mb"]}
