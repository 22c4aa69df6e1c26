"""A replay of 1,000 aircraft through `LiveTraffic`, a second at a time: latency, memory, and a batch run's alerts.

The traffic is real flights around Paris, each with a point a second. Six stretches of the afternoon fly there at once,
where the models know the routes, and others are moved to the largest airports of Europe. A tick's latency runs from
its second's points to its rows, and includes any wait behind the seconds before.

For a shorter replay: python -m benchmarks.live --minutes 5
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside import airports, conflict, flights, prediction, readers
from airside.airports.places import airports as all_airports
from airside.live import KEYS, LiveTraffic
from airside.storage.labels import concat_tables
from benchmarks._timing import TRAINED, kedro

START = pd.Timestamp("2021-10-08 12:00Z")
AT_PARIS = 6
ELSEWHERE = (
    "EGLL EHAM EDDF LEBL LIRF EDDB LOWW EKCH ENGM ESSA EFHK EIDW LPPT EPWA LKPR LHBP LGAV LTFM EGCC EGPH LFMN LFBO "
    "LFRS LIMC LIPZ LEPA LEMG LEVC LPPR EDDH LROP LYBE LDZA EVRA EYVI LICC LMML LIBD ENBR ESGG EPGD LGTS LEBB LIEE "
    "EFOU ENVA ENTC ESPA EETN LBSF LBVA LTAI LTAC LGIR LCLK LUKK LWSK LIEO LEST LEAM GMMN DAAG DTTA LRCL"
)


def traffic(aircraft: int, minutes: int) -> pd.DataFrame:
    """Copies are added until so many aircraft are in the air on average."""
    paris, places = readers.read_flights("sample:quickstart"), all_airports()[["latitude", "longitude"]]
    first, length = paris["timestamp"].min().floor("h"), pd.Timedelta(minutes=minutes)
    airborne, copies, flown_s = flights.clean_flights(paris)["timestamp"], [], 0
    for number, airport in enumerate(["LFPG"] * AT_PARIS + ELSEWHERE.split()):
        begin = first + (pd.Timedelta(minutes=23 * number) % (pd.Timedelta(hours=3) - length))
        copy = paris[paris["timestamp"].between(begin, begin + length, "right")]
        (north, east), (home_north, home_east) = places.loc[airport], places.loc["LFPG"]
        latitude = copy["latitude"] + north - home_north
        stretch = np.cos(np.radians(copy["latitude"])) / np.cos(np.radians(latitude))
        addresses, callsigns = copy["icao24"].cat, copy["callsign"].cat
        copies.append(
            copy.assign(
                timestamp=copy["timestamp"] + (START - begin),
                latitude=latitude,
                longitude=east + (copy["longitude"] - home_east) * stretch,
                icao24=addresses.rename_categories(
                    [f"{number + 1:02x}{each:04x}" for each in range(len(addresses.categories))]
                ),
                callsign=callsigns.rename_categories(callsigns.categories + f"{number:02d}"),
            )
        )
        flown_s += airborne.between(begin, begin + length, "right").sum()
        if flown_s >= aircraft * length.total_seconds():
            break
    return concat_tables(copies).sort_values("timestamp", kind="stable", ignore_index=True)


def resident_mb() -> float:
    """Now, and not at the peak, which the making of the traffic sets."""
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) / 1024


def replay(live: LiveTraffic, points: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each tick, and the alerts."""
    ticks, alerts, behind_s = [], [], 0.0
    for now, rows in points.groupby("timestamp").indices.items():
        batch, began, began_cpu = points.take(rows), time.perf_counter(), time.process_time()
        new = live.update(batch, now)
        latency_s, cpu_s = behind_s + time.perf_counter() - began, time.process_time() - began_cpu
        behind_s = max(latency_s - 1, 0)
        alerts.append(new.get("conflict.alerts"))
        if live.answered_until == now:
            ticks.append((now, latency_s, cpu_s, len(live.picture().aircraft), resident_mb()))
    return pd.DataFrame(ticks, columns=["time", "latency_s", "cpu_s", "aircraft", "resident_mb"]), pd.concat(alerts)


def run(models: Path | None = None, aircraft: int = 1000, minutes: int = 30) -> dict[str, Any]:
    if models is None:
        kedro("run", "--tags=answer", f"--params=out={TRAINED}")
        models = TRAINED / "06_models"
    points = traffic(aircraft, minutes)
    # A batch run knows from the start which airports will have traffic.
    terminal = set(airports.find_movements(flights.clean_flights(points))["airport"])
    live = LiveTraffic(models, terminal_airports=terminal)
    live.warm_up()
    before_mb = resident_mb()
    ticks, ours = replay(live, points)
    batch = conflict.find_alerts(points, models / "conflict", prediction.PathModel.load(models / "conflict_paths"))
    batch = batch[batch["timestamp"] <= live.answered_until]
    both = ours.merge(batch, on=KEYS["conflict.alerts"])
    quantiles = {"median": 0.5, "p90": 0.9, "p99": 0.99, "most": 1.0}
    return {
        "minutes": minutes,
        "ticks": len(ticks),
        "aircraft": int(ticks["aircraft"].median()),
        "points": len(points),
        **{
            column: {name: round(ticks[column].quantile(share), 2) for name, share in quantiles.items()}
            for column in ("latency_s", "cpu_s")
        },
        "cpu_s_by_second": ticks.groupby(ticks["time"].dt.second)["cpu_s"].max().round(2).to_dict(),
        # Flights are kept for half an hour after their end, so this levels off after about an hour.
        "added_mb_by_10_min": (ticks["resident_mb"][59::60] - before_mb).round().tolist(),
        "alerts": {"live": len(ours), "batch": len(batch), "both": len(both)},
        "most_probability_differs": float((both["probability_x"] - both["probability_y"]).abs().max()),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.live", description=__doc__)
    parser.add_argument("--models", type=Path, help="a run's 06_models, instead of training them")
    parser.add_argument("--aircraft", type=int, default=1000)
    parser.add_argument("--minutes", type=int, default=30)
    print(json.dumps(run(**vars(parser.parse_args()))))
