"""Finding holdings, beside traffic's `holding_pattern` on the same cleaned flights; then alone, on ever more."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from airside.flights import clean_flights
from airside.holding import detect_holdings
from airside.holding.simulator import simulate_airport
from airside.readers import read_flights
from benchmarks._timing import fastest

POINTS = (300_000, 3_000_000, 30_000_000)


def compare() -> dict[str, Any]:
    from traffic.core import Traffic

    flights = clean_flights(read_flights("sample:quickstart"))
    traffic = Traffic(flights.astype(dict.fromkeys(flights.select_dtypes("category"), object)))
    ours_s, _ = fastest(lambda: detect_holdings(flights), 5)
    peer_s, theirs = fastest(lambda: {each.flight_id for each in traffic if list(each.holding_pattern())}, 1)
    assert set(detect_holdings(flights, "network")["flight_id"]) == theirs
    return {"ours_s": ours_s, "peer_s": peer_s, "ratio": peer_s / ours_s}


def scale(one: pd.DataFrame, points: int) -> dict[str, Any]:
    """Four in ten of these flights hold, which is the detector's worst case."""
    copies, ids = round(points / len(one)), one["flight_id"].cat
    flights = one.take(np.tile(np.arange(len(one)), copies)).reset_index(drop=True)
    codes = np.tile(ids.codes.to_numpy(int), copies) + len(ids.categories) * np.repeat(np.arange(copies), len(one))
    flights["flight_id"] = pd.Categorical.from_codes(codes, np.arange(codes.max() + 1).astype(str))
    seconds, found = fastest(lambda: detect_holdings(flights), 1)
    return {"points": len(flights), "holdings": len(found), "ns_a_point": round(seconds / len(flights) * 1e9)}


def run() -> dict[str, Any]:
    warnings.simplefilter("ignore")
    compared, one = compare(), clean_flights(simulate_airport(days=2, step_s=1).points)
    detect_holdings(one)
    return {"scaling": [scale(one, points) for points in POINTS], **compared}
