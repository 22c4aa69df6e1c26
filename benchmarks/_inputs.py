"""Inputs of any size, as files that a user would bring."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from airside.readers import read_flights
from airside.turbulence.instrument import Instrument
from airside.turbulence.simulator.airport import gate_table, scene_at
from airside.turbulence.simulator.lidar import simulate_sweep

POINT_COLUMNS = ["timestamp", "icao24", "callsign", "latitude", "longitude", "altitude", "groundspeed", "track"]


@cache
def paris() -> pd.DataFrame:
    return read_flights("sample:quickstart")[[*POINT_COLUMNS, "vertical_rate", "onground"]]


def write_days(folder: Path, days: int) -> None:
    """The same three hours around Paris on each of so many later days, at 0.28 million points a day."""
    for day in range(1, days + 1):
        later = paris().assign(timestamp=paris()["timestamp"] + pd.Timedelta(days=day))
        later.to_csv(folder / f"{day:03d}.csv", index=False)


def write_scans(folder: Path, files: int) -> None:
    """The paper's instrument takes 36 s a sweep, which is 2,400 a day."""
    rng = np.random.default_rng(0)
    sweeps = [gate_table(simulate_sweep(Instrument(), scene_at(step / 23), rng).rays) for step in range(24)]
    for number in range(files):
        sweep = sweeps[number % len(sweeps)]
        sweep.assign(time=sweep["time"] + pd.Timedelta(seconds=36 * number)).to_parquet(
            folder / f"{number:05d}.parquet"
        )


def write_labelled(folder: Path, rows: int) -> None:
    table = paris()[[*POINT_COLUMNS[3:], "vertical_rate"]].dropna().sample(rows, random_state=0)
    table["kind"] = np.where(table.pop("vertical_rate") > 3000, "steep", "usual")
    table.to_csv(folder / "table.csv", index=False)
