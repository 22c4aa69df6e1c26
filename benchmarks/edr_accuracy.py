"""EDR against the truth, for gates of 20 to 100 m, on hipersim's fields. Training sees only our own."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from airside.turbulence.instrument import Instrument
from airside.turbulence.settings import TurbulenceSettings
from airside.turbulence.simulator.fields import TEST_CASES, plan_case, plan_fields
from airside.turbulence.training.fitting import train_model
from airside.turbulence.training.scores import estimate_test_sectors, score_methods
from airside.turbulence.training.truth import measure_fields, simulate_sectors
from benchmarks._hipersim import hipersim_tiles

# Errors are shared within a field, and only 9% of uniform fields are severe, so recall needs many.
TEST_FIELDS = 1200
FEWER_FIELDS = 400  # for the other gates
FIELDS_A_CASE = 200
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


def score(gate_m: int, settings: TurbulenceSettings) -> list[dict[str, Any]]:
    instrument = replace(Instrument(), gate_spacing_m=gate_m, gate_length_m=gate_m, first_range_m=1.5 * gate_m)
    model = train_model(simulate_sectors([instrument], settings, seed=0), [instrument], settings, seed=0)
    is_papers = gate_m == GATES_M[0]
    planned = {"ideal": plan_fields(instrument, "test", TEST_FIELDS if is_papers else FEWER_FIELDS, (2027, gate_m))}
    for case in TEST_CASES if is_papers else ():
        planned.setdefault(case, plan_case(instrument, case, FIELDS_A_CASE, (2028, gate_m)))
    rows = []
    for case, fields in planned.items():
        test = measure_fields(fields, settings, partial(hipersim_tiles, cell_m=gate_m / 10))
        scores = score_methods(estimate_test_sectors(test, model, settings.thresholds), settings.thresholds)
        rows += scores.assign(gate_m=gate_m, case=case).to_dict("records")
    return rows


def run() -> dict[str, Any]:
    table = pd.DataFrame([row for gate_m in GATES_M for row in score(gate_m, TurbulenceSettings())])
    table = table[(table["method"] == "pooled") | (table["gate_m"] == GATES_M[0])]
    table = table[["gate_m", "case", "kind", "pulse", "method", *SHOWN]].round(3)
    print(table.to_string(index=False))
    return {"rows": table[table["method"] == "pooled"].to_dict("records")}
