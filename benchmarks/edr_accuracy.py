"""EDR against the truth, for gates of 20 to 100 m, on our own fields and on hipersim's. Training sees only ours."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from airside.turbulence.instrument import Instrument
from airside.turbulence.settings import TurbulenceSettings
from airside.turbulence.simulator.eddies import von_karman_tiles
from airside.turbulence.simulator.fields import plan_fields
from airside.turbulence.training.fitting import train_model
from airside.turbulence.training.scores import estimate_test_sectors, score_methods
from airside.turbulence.training.truth import measure_fields, simulate_sectors
from benchmarks._hipersim import hipersim_tiles

# Errors are shared within a field, and only 9% of uniform fields are severe, so recall needs many.
TEST_FIELDS = 1200
GATES_M = (30, 20, 50, 100)
SHOWN = [
    "median_error",
    "median_error_se",
    "bias",
    "accuracy",
    "severe_recall",
    "coverage",
    "relative_width",
    "no_data",
]


def score(gate_m: float, settings: TurbulenceSettings) -> list[dict[str, Any]]:
    instrument = replace(Instrument(), gate_spacing_m=gate_m, gate_length_m=gate_m, first_range_m=1.5 * gate_m)
    model = train_model(simulate_sectors([instrument], settings, seed=0), [instrument], settings, seed=0)
    rows = []
    for generator, make_tiles in (
        ("ours", von_karman_tiles),
        ("hipersim", partial(hipersim_tiles, cell_m=gate_m / 10)),
    ):
        test = measure_fields(plan_fields(instrument, "test", TEST_FIELDS, (2027, gate_m)), settings, make_tiles)
        scores = score_methods(estimate_test_sectors(test, model, settings.thresholds), settings.thresholds)
        rows += scores.assign(gate_m=gate_m, fields_by=generator).to_dict("records")
    return rows


def run() -> dict[str, Any]:
    table = pd.DataFrame([row for gate_m in GATES_M for row in score(gate_m, TurbulenceSettings())])
    table = table[(table["method"] == "pooled") | (table["gate_m"] == GATES_M[0])]
    table = table[["gate_m", "fields_by", "kind", "pulse", "method", *SHOWN]].round(3)
    print(table.to_string(index=False))
    return {"rows": table[table["method"] == "pooled"].to_dict("records")}
