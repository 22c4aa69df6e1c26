"""From the text of METARs to weather features, beside metafora's own parser and features."""

from typing import Any

import numpy as np
import pandas as pd

from airside.holding.simulator import simulate_airport
from airside.weather.metar import decode_metars
from benchmarks._timing import fastest

COUNTS = (100, 17_520)  # two days, and a year


def compare(reports: list[str]) -> dict[str, Any]:
    from metafora.engineering import machine_learning_features, process_metars, reports_to_dataframe

    times = pd.date_range("2024", periods=len(reports), freq="30min")
    dated = [{"report": report, "time": time.isoformat()} for report, time in zip(reports, times, strict=True)]

    def theirs() -> pd.DataFrame:
        return machine_learning_features(reports_to_dataframe(process_metars(dated, errors="raise")))

    ours_s, ours = fastest(lambda: decode_metars(reports))
    peer_s, peer = fastest(theirs, 1)
    np.testing.assert_allclose(np.sort(ours["speed"]), np.sort(peer["wind_speed"].astype(float)), atol=0.01)
    return {"reports": len(reports), "ours_s": ours_s, "peer_s": peer_s, "ratio": peer_s / ours_s}


def run() -> dict[str, Any]:
    lines = [line[line.index("EKBI") :].rstrip("=") for line in simulate_airport(days=10).metars]
    cases = [compare(np.resize(lines, count).tolist()) for count in COUNTS]
    return {"cases": cases, "ratio": min(case["ratio"] for case in cases)}
