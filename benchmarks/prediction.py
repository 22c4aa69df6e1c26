"""One batch of 5,000 aircraft through the trajectory predictor, beside the same aircraft one at a time."""

from typing import Any

import numpy as np

from airside.flights import clean_flights
from airside.flights.tracks import Tracks
from airside.prediction.ensemble.training import train_predictor
from airside.prediction.moments import issue_times, observe
from airside.readers import read_flights
from benchmarks._timing import fastest

AIRCRAFT = 5000


def run() -> dict[str, Any]:
    flights = clean_flights(read_flights("sample:switzerland"))
    training_s, predictor = fastest(lambda: train_predictor(flights), 1)
    tracks = Tracks.of(flights)
    segment, seconds = issue_times(tracks, 60, 130)
    rows = np.sort(np.random.default_rng(0).choice(len(segment), AIRCRAFT, replace=False))

    def motion(chosen: np.ndarray) -> np.ndarray:
        return predictor.forecast(flights, observe(tracks, segment[chosen], seconds[chosen])).motion

    ours_s, together = fastest(lambda: motion(rows))
    peer_s, singly = fastest(lambda: np.concatenate([motion(row) for row in rows[:, None]]), 1)
    np.testing.assert_allclose(together, singly, atol=1)
    return {"training_s": training_s, "ours_s": ours_s, "peer_s": peer_s, "ratio": peer_s / ours_s}
