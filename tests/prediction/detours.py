"""Eastbound flights that turn away from a storm beside their way. tests/stored/trajectory_2 learnt from forty."""

import numpy as np
import pandas as pd

from airside.flights.simulator import as_received, fly
from tests.support import NOON
from tests.weather.made import storm, tops_file

TURNS_AT_S = 150


def detours(folder, sides, start=NOON):
    """A flight an hour. Side 1 has a storm ahead and to the north, -1 to the south, and 0 has none."""
    rng, elapsed_s, flights, frames = np.random.default_rng(0), np.arange(600.0), [], []
    for number, side in enumerate(sides):
        heading = 90 + side * (elapsed_s - TURNS_AT_S).clip(0, 25)
        flown = fly(45.0, 4.0, heading, np.full(600, rng.normal(450, 5)), np.full(600, 35_000.0))
        flights.append(as_received(flown, start.timestamp() + 3600 * number, 10, rng, flight_id=f"f{number}"))
        frames.append(abs(side) * storm(45 + side * rng.uniform(0.08, 0.12), 5.3, rng.uniform(18, 22)))
    points = pd.concat(flights, ignore_index=True)
    points.to_parquet(folder / "flights.parquet")
    return points, tops_file(folder / "tops.nc", np.stack(frames), 60 * np.arange(len(sides)), start=start)
