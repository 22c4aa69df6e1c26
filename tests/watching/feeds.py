"""Traffic as receivers write it, and a watch that a test steps by hand."""

import json
import time
from pathlib import Path

import pandas as pd
from kedro.framework.session import KedroSession

from airside.project.config import AirsideConfigLoader
from airside.watching.job import Job
from airside.watching.loop import Watch
from tests.support import NOON, ROOT, flight


def head_on(seconds=420, step_s=5):
    """Two pairs that meet head on, one 200 s and the other 380 s after noon."""
    pairs = []
    for number, (latitude, meets_s) in enumerate([(45.0, 200), (47.0, 380)]):
        east = flight(latitude, seconds=2 * meets_s, step_s=step_s).iloc[-1]
        west = (east["latitude"], east["longitude"], (east["track"] + 180) % 360)
        pairs += [
            flight(latitude, seconds=seconds, step_s=step_s, icao24=f"aa000{number}", callsign=f"EAST{number}"),
            flight(*west, seconds=seconds, step_s=step_s, icao24=f"bb000{number}", callsign=f"WEST{number}"),
        ]
    return pd.concat(pairs).sort_values("timestamp", kind="stable", ignore_index=True)


def between(points, first_s, stop_s):
    return points[(points["timestamp"] - NOON).dt.total_seconds().between(first_s, stop_s, "left")]


def as_sbs(points):
    """The callsign comes once a minute, and each velocity in a message of its own before the position."""
    lines = []
    for row in points.itertuples():
        head = f"1,1,{row.icao24.upper()},1" + 2 * f",{row.timestamp:%Y/%m/%d,%H:%M:%S}.000"
        lines += [f"MSG,1,{head},{row.callsign},,,,,,,,,,,"] if row.timestamp.second == 0 else []
        lines += [
            f"MSG,4,{head},,,{row.groundspeed:.0f},{row.track:.1f},,,{row.vertical_rate:.0f},,,,,",
            f"MSG,3,{head},,{row.altitude:.0f},,,{row.latitude:.5f},{row.longitude:.5f},,,0,0,0,0",
        ]
    return "".join(f"{line}\r\n" for line in lines).encode()


def as_snapshots(points):
    names = {"icao24": "hex", "callsign": "flight", "latitude": "lat", "longitude": "lon", "altitude": "alt_baro"}
    names |= {"groundspeed": "gs", "track": "track", "vertical_rate": "baro_rate"}
    for now, rows in points.groupby("timestamp"):
        aircraft = rows[list(names)].rename(columns=names).assign(seen_pos=0.0).to_dict("records")
        yield json.dumps({"now": now.timestamp(), "aircraft": aircraft}, indent=1).encode()


def append(path, content):
    with Path(path).open("ab") as file:
        file.write(content)


class Stepped:
    """Its clock runs ahead of the machine's as far as the test lets time pass. Closing it is as a kill."""

    def __init__(self, pipelines, **parameters):
        self.parameters = {key: str(value) if isinstance(value, Path) else value for key, value in parameters.items()}
        self.out, self.ahead_s = Path(parameters["out"]), 1.0
        self.watch = Watch(
            Job(tuple(pipelines), AirsideConfigLoader(str(ROOT / "conf"), None, self.parameters)), self.run
        )

    def __enter__(self):
        self.watch.start(self.now)
        return self

    def __exit__(self, *_):
        self.watch.close()

    def now(self):
        return time.time() + self.ahead_s

    def run(self, pipelines):
        with KedroSession.create(ROOT, runtime_params=self.parameters) as session:
            session.run(pipeline_names=pipelines, tags=["apply"])

    def step(self, passing_s=0.0):
        self.ahead_s += passing_s
        while self.watch.step(self.now()):
            pass

    def table(self, name):
        """With a check that the CSV has the same rows and columns."""
        path = self.out / "07_model_output" / name
        table, csv = pd.read_parquet(f"{path}.parquet"), pd.read_csv(f"{path}.csv")
        assert (len(csv), list(csv)) == (len(table), list(table))
        return table

    def page(self, pipeline):
        return (self.out / "08_reporting" / pipeline / "report.html").read_text(encoding="utf-8")
