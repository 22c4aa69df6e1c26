"""The real `--watch` beside a writer that keeps to the clock: from each write to its printed alert and its rows.

The flights are those of benchmarks/live.py, as an SBS log and as aircraft.json. A tick's latency runs from the moment
at which its second has been written, so it includes the wait for proof that the second is complete.

For one feed, and less of it: python -m benchmarks.watching --feeds sbs --minutes 3
"""

import argparse
import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import psutil

from airside.turbulence.simulator.airport import write_airport
from benchmarks._timing import TRAINED, kedro
from benchmarks.live import traffic

FEEDS = ("sbs", "json", "scans")
_SCANS, _SCAN_EVERY_S = 24, 3


def as_sbs(points: pd.DataFrame) -> bytes:
    lines = []
    for row in points.itertuples():
        head = f"1,1,{row.icao24.upper()},1" + 2 * f",{row.timestamp:%Y/%m/%d,%H:%M:%S}.000"
        lines += [f"MSG,1,{head},{row.callsign},,,,,,,,,,,\n"] if row.timestamp.second % 5 == 0 else []
        lines += [
            f"MSG,4,{head},,,{row.groundspeed:.0f},{row.track:.1f},,,{row.vertical_rate:.0f},,,,,\n",
            f"MSG,3,{head},,{row.altitude:.0f},,,{row.latitude:.5f},{row.longitude:.5f},,,0,0,0,{-row.onground}\n",
        ]
    return "".join(lines).replace("nan", "").encode()


def as_snapshot(points: pd.DataFrame) -> bytes:
    names = {"icao24": "hex", "callsign": "flight", "latitude": "lat", "longitude": "lon", "altitude": "alt_baro"}
    names |= {"groundspeed": "gs", "track": "track", "vertical_rate": "baro_rate"}
    aircraft = points[list(names)].rename(columns=names).assign(seen_pos=0.0)
    aircraft["alt_baro"] = aircraft["alt_baro"].astype(object).mask(points["onground"], "ground")
    now = points["timestamp"].iloc[0].timestamp()
    return f'{{"now": {now}, "aircraft": {aircraft.to_json(orient="records")}}}'.encode()


@contextmanager
def watching(folder: Path, pipelines: str, parameters: str) -> Iterator[tuple[list[tuple[float, str]], psutil.Process]]:
    """Each line that the command prints, with the moment at which it came."""
    options = [f"--pipelines={pipelines}", "--tags=apply", "--watch", f"--params={parameters},out=out"]
    lines: list[tuple[float, str]] = []
    with subprocess.Popen([sys.executable, "-m", "airside", *options], cwd=folder, stdout=subprocess.PIPE) as process:
        printed = ((time.time(), line.decode()) for line in process.stdout or ())
        threading.Thread(target=lambda: [lines.append(each) for each in printed], daemon=True).start()
        try:
            while not any("Watching" in line for _, line in lines):
                assert process.poll() is None
                time.sleep(0.1)
            yield lines, psutil.Process(process.pid)
        finally:
            process.terminate()
            process.wait()


def replayed(writes: list[Callable[[], object]], every_s: float, table: Path, process: psutil.Process) -> dict:
    """When each write was made, and when the table changed."""
    written, changed, megabytes = [], set(), []
    began, cpu_s = time.time(), sum(process.cpu_times()[:2])
    for number in range(len(writes) + 3):
        while time.time() < began + number * every_s:
            changed.add(table.stat().st_mtime)
            time.sleep(0.02)
        for write in writes[number : number + 1]:
            write()
            written.append(time.time())
        megabytes.append(process.memory_info().rss / 2**20)
    return {
        "written": np.array(written),
        "changed": np.array(sorted(changed)),
        "cpu_share": round((sum(process.cpu_times()[:2]) - cpu_s) / (time.time() - began), 2),
        "mb_by_third": [round(max(third)) for third in np.array_split(megabytes, 3)],
    }


def summary(seen: dict, due: np.ndarray, **more_s: Any) -> dict[str, Any]:
    """`due` are the moments of the writes that must change the table."""
    changed = np.append(seen["changed"], np.inf)
    latencies = {"to_rows_s": changed[np.searchsorted(changed, due)] - due, **more_s}
    shares = {"median": 0.5, "p99": 0.99}
    return {
        name: {"count": len(each)} | {key: round(float(pd.Series(each).quantile(at)), 2) for key, at in shares.items()}
        for name, each in latencies.items()
    } | {name: seen[name] for name in ("cpu_share", "mb_by_third")}


def of_flights(feed: str, folder: Path, models: Path, points: pd.DataFrame) -> dict[str, Any]:
    path = folder / ("log.sbs" if feed == "sbs" else "aircraft.json")
    seconds = {time: (as_sbs if feed == "sbs" else as_snapshot)(rows) for time, rows in points.groupby("timestamp")}

    def write(content: bytes) -> None:
        with path.open("ab" if feed == "sbs" else "wb") as file:
            file.write(content)

    with watching(folder, "trajectory,conflict,holding", f"flights={path.name},models={models}") as (lines, process):
        writes = [partial(write, content) for content in seconds.values()]
        seen = replayed(writes, 1, folder / "out/07_model_output/trajectory/predictions.parquet", process)
    written = pd.Series(seen["written"], [f"{time:%Y-%m-%d %H:%M:%S}" for time in seconds])
    alerts = [at - written[found[1]] for at, line in lines if (found := re.search(r"CONFLICT at (.{19})", line))]
    return summary(seen, written[written.index.str.endswith(":00")].to_numpy(), to_alert_s=alerts)


def of_scans(folder: Path, models: Path) -> dict[str, Any]:
    """A sweep's alerts are printed before its rows are written."""
    write_airport(folder)
    gates = pd.read_parquet(folder / "scans.parquet")
    sweeps = np.array_split(np.arange(len(gates)), 12)
    (folder / "scans").mkdir()
    files = [
        gates.iloc[sweeps[number % 12]].assign(time=lambda rows: rows["time"] + pd.Timedelta(hours=number // 12))  # noqa: B023
        for number in range(_SCANS)
    ]
    writes = [partial(rows.to_parquet, folder / f"scans/{number:03d}.parquet") for number, rows in enumerate(files)]
    with watching(folder, "turbulence", f"scans=scans,site=site.yml,models={models}") as (_, process):
        seen = replayed(writes, _SCAN_EVERY_S, folder / "out/07_model_output/turbulence/shear.parquet", process)
    return summary(seen, seen["written"])


def run(models: Path | None = None, feeds: Any = FEEDS, aircraft: int = 1000, minutes: int = 5) -> dict[str, Any]:
    if models is None:
        kedro("run", "--tags=answer", f"--params=out={TRAINED}")
    models, results = (models or TRAINED / "06_models").resolve(), {}
    for feed in feeds:
        with TemporaryDirectory() as folder:
            if feed == "scans":
                results[feed] = of_scans(Path(folder), models)
            else:
                results[feed] = of_flights(feed, Path(folder), models, traffic(aircraft, minutes))
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path)
    parser.add_argument("--feeds", nargs="+", choices=FEEDS, default=FEEDS)
    parser.add_argument("--aircraft", type=int, default=1000)
    parser.add_argument("--minutes", type=int, default=5)
    print(json.dumps(run(**vars(parser.parse_args()))))
