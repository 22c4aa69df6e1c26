"""Cleaning and resampling, beside traffic's `filter().resample()`; then alone, on ever more copies of the flights."""

import tracemalloc
import warnings
from typing import Any

import numpy as np
import pandas as pd

from airside.flights import clean_flights, resample_flights
from airside.flights.geodesy import offsets
from benchmarks._timing import fastest

COPIES = (1, 10, 105)  # of 0.28 million points


def spikes(flights: pd.DataFrame) -> int:
    """Steps of one second that no airliner makes."""
    steps = flights.groupby("flight_id", observed=True)[["timestamp", "altitude", "groundspeed"]].diff()
    position = flights[["latitude", "longitude"]].astype(float)
    jump_m = np.hypot(*offsets(*position.shift().to_numpy().T, *position.to_numpy().T))
    is_wild = (steps["altitude"].abs() > 300) | (steps["groundspeed"].abs() > 50) | (jump_m > 1500)
    return int((is_wild & (steps["timestamp"] == pd.Timedelta(seconds=1))).sum())


def compare(name: str, step_s: int) -> dict[str, Any]:
    from traffic.data import samples

    traffic = getattr(samples, name)
    ours_s, ours = fastest(lambda: resample_flights(clean_flights(traffic), step_s).data, 5)
    peer_s, peer = fastest(lambda: traffic.assign_id().filter().resample(f"{step_s}s").eval(desc=None).data, 1)
    both = ours.merge(peer.astype({"icao24": object, "timestamp": ours["timestamp"].dtype}), on=["icao24", "timestamp"])
    apart_m = np.hypot(*offsets(*both[["latitude_x", "longitude_x", "latitude_y", "longitude_y"]].to_numpy(float).T))
    assert len(both) > 0.95 * len(ours)
    assert np.median(apart_m) < 10
    assert spikes(ours) <= spikes(peer)
    times = {"ours_s": ours_s, "peer_s": peer_s, "ratio": peer_s / ours_s}
    return {"flights": name, "our_spikes": spikes(ours), "peer_spikes": spikes(peer), **times}


def scale(copies: int) -> dict[str, Any]:
    from airside.readers import read_flights

    one = read_flights("sample:quickstart")
    points = one.take(np.tile(np.arange(len(one)), copies)).reset_index(drop=True)
    addresses = len(one["icao24"].cat.categories)
    codes = points["icao24"].cat.codes.to_numpy(int) + addresses * np.repeat(np.arange(copies), len(one))
    points["icao24"] = pd.Categorical.from_codes(codes, [f"{code:06x}" for code in range(addresses * copies)])
    tracemalloc.start()
    seconds, _ = fastest(lambda: len(resample_flights(clean_flights(points), 5)), 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "points": len(points),
        "ns_a_point": round(seconds / len(points) * 1e9),
        "bytes_a_point": peak // len(points),
    }


def run() -> dict[str, Any]:
    warnings.simplefilter("ignore")
    cases = [compare("quickstart", 1), compare("switzerland", 10)]
    return {
        "cases": cases,
        "scaling": [scale(copies) for copies in COPIES],
        "ratio": min(case["ratio"] for case in cases),
    }
