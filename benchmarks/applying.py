"""Each pipeline's saved model on small and large inputs: by `kedro run --tags=apply`, and by the Python API.

The command's time runs from start-up to report. Python's covers reading and the answer, after a first call.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from airside import conflict, holding, prediction, readers, sampling, turbulence
from benchmarks._inputs import write_days, write_labelled, write_scans
from benchmarks._timing import TRAINED, apart, fastest, kedro

# What a user of traffic would write for the same answer. It gives no fuel, cause or report.
TRAFFIC_SCRIPT = """
import sys, pandas
from traffic.core import Traffic
flights = Traffic(pandas.read_csv(sys.argv[1], parse_dates=["timestamp"], dtype={"icao24": str}))
print(sum(len(list(each.holding_pattern())) for each in flights.assign_id().filter().resample("1s").eval(desc=None)))
"""


def edr(folder: Path, models: Path) -> int:
    return len(turbulence.TurbulenceModel.load(models / "turbulence").predict(folder))


def predictions(folder: Path, models: Path) -> int:
    return len(prediction.TrajectoryModel.load(models / "trajectory").predict(readers.read_flights(folder)))


def holdings(folder: Path, _: Path) -> int:
    return len(holding.detect_holdings(readers.read_flights(folder)))


def alerts(folder: Path, models: Path) -> int:
    return len(conflict.find_alerts(folder, models / "conflict", prediction.PathModel.load(models / "conflict_paths")))


def new_rows(folder: Path, _: Path) -> int:
    table = pd.read_csv(folder / "table.csv")
    return len(sampling.Smote(random_state=0).fit_resample(table.drop(columns="kind"), table["kind"])[0])


# The parameters, what writes the input, its sizes, the call in Python, and the table that has as many rows.
CASES = {
    "turbulence": ("scans={}", write_scans, (24, 240, 2400), edr, "edr"),
    "trajectory": ("flights={}", write_days, (1, 30), predictions, "predictions"),
    "holding": ("flights={}", write_days, (1, 30), holdings, "holdings"),
    "conflict": ("flights={}", write_days, (1, 30), alerts, "alerts"),
    "augmentation": ("table={},label=kind", write_labelled, (2000, 150_000), new_rows, "augmented"),
}


def in_python(call: Callable[[Path, Path], int], smallest: Path, folder: Path, models: Path) -> tuple[float, int]:
    call(smallest, models)
    return fastest(partial(call, folder, models), 1)


def run() -> dict[str, Any]:
    kedro("run", "--tags=answer", f"--params=out={TRAINED}")
    cases = []
    with TemporaryDirectory() as scratch:
        models, out = TRAINED / "06_models", Path(scratch, "out")
        for name, (given, write, sizes, call, table) in CASES.items():
            folders = [Path(scratch, f"{write.__name__}_{size}") for size in sizes]
            for size, folder in zip(sizes, folders, strict=True):
                if not folder.exists():
                    folder.mkdir()
                    apart(write, folder, size)
                options = f"--params={given.format(folder)},models={models},out={out}"
                seconds, megabytes = kedro("run", f"--pipeline={name}", "--tags=apply", options)
                python_s, rows = apart(in_python, call, folders[0], folder, models)
                assert rows == pq.read_metadata(out / "07_model_output" / name / f"{table}.parquet").num_rows
                cases.append(
                    {"pipeline": name, "size": size, "kedro_s": seconds, "mb": megabytes, "python_s": python_s}
                )
        script = [sys.executable, "-c", TRAFFIC_SCRIPT, Path(scratch, "write_days_1", "001.csv")]
        peer_s, _ = fastest(lambda: subprocess.run(script, check=True, capture_output=True), 1)
    ours_s = next(case["kedro_s"] for case in cases if case["pipeline"] == "holding")
    return {"cases": cases, "holding_with_traffic_s": peer_s, "ratio": peer_s / ours_s}
