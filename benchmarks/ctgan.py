"""A whole fit of the improved CTGAN beside the `ctgan` package's, and the MMD of each to held-out rows.

Both have the same layers, batch and number of steps. Each time covers the mixtures, any compiling and warm-up,
the training, and the drawing of 2,000 rows. Imports are left out.
"""

from functools import partial
from importlib import import_module
from typing import Any

import pandas as pd

from airside.errors import AirsideError
from airside.readers import read_flights
from airside.sampling import Ctgan, OriginalCtgan, mmd
from airside.sampling.samplers.original_ctgan import check_installed
from benchmarks._timing import fastest

EPOCHS_BY_ROWS = {10_000: 300, 100_000: 30}
HELD_OUT_ROWS = 2000
COLUMNS = ["latitude", "longitude", "altitude", "groundspeed", "track", "vertical_rate"]
STEEP_CLIMB_FT_PER_MIN = 3000


def compare(points: pd.DataFrame, rows: int, epochs: int) -> dict[str, Any]:
    is_steep = points["vertical_rate"] > STEEP_CLIMB_FT_PER_MIN
    held_out, training = slice(HELD_OUT_ROWS), slice(HELD_OUT_ROWS, HELD_OUT_ROWS + rows)
    # As many new rows of each class as are held out.
    totals = is_steep[: training.stop].value_counts().to_dict()
    result: dict[str, Any] = {"rows": rows, "epochs": epochs, "real_mmd": mmd(points[held_out], points[training])}
    for name, kind in (("ours", Ctgan), ("peer", OriginalCtgan)):
        sampler = kind(sampling_strategy=totals, epochs=epochs, random_state=0)
        seconds, (made, _) = fastest(partial(sampler.fit_resample, points[training], is_steep[training]), 1)
        result |= {f"{name}_s": seconds, f"{name}_mmd": mmd(points[held_out], made[rows:])}
    return result | {"ratio": result["peer_s"] / result["ours_s"]}


def real_points() -> pd.DataFrame:
    points = read_flights("sample:quickstart")[COLUMNS].dropna().astype(float)
    return points.sample(frac=1, random_state=0, ignore_index=True)


def run() -> dict[str, Any]:
    try:
        check_installed()
    except AirsideError as error:
        return {"skipped": str(error)}
    for module in ("airside.sampling.ctgan.networks", "ctgan"):
        import_module(module)
    points = real_points()
    cases = [compare(points, rows, epochs) for rows, epochs in EPOCHS_BY_ROWS.items()]
    return {
        "cases": cases,
        "mmd_no_higher": all(case["ours_mmd"] <= case["peer_mmd"] for case in cases),
        "ratio": min(case["ratio"] for case in cases),
    }
