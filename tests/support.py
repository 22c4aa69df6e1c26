"""What several test files need."""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod, Proj

from airside.turbulence.instrument import Instrument
from airside.turbulence.simulator.airport import gate_table
from airside.turbulence.simulator.lidar import Faults, simulate_sweep
from airside.turbulence.simulator.scene import Scene

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("AIRSIDE_DATA", ROOT.parent / "shared" / "data")).resolve()
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
PIPELINES = ("turbulence", "trajectory", "holding", "conflict", "augmentation")


def real(name):
    """A file or folder of public data, or a skip."""
    if not (DATA / name).exists():
        pytest.skip(f"needs the public data {name}; set AIRSIDE_DATA to the folder that holds it")
    return DATA / name


def sweep_of(scene=None, seed=0, faults=None, **instrument):
    rng = np.random.default_rng(seed)
    return simulate_sweep(replace(Instrument(), **instrument), scene or Scene(0.2), rng, faults or Faults()).rays


def small_table():
    """A sector scan of 12 rays by 15 gates, on a date that reads only one way."""
    table = gate_table(sweep_of(span_deg=60, reach_m=480))
    return table.assign(time=table["time"] + np.timedelta64(22, "D"), range=table["range"] + 900)


@dataclass
class Run:
    code: int
    log: str
    errors: str
    printed: str = ""


def kedro(*arguments):
    return python("kedro", *arguments)


def python(module, *arguments, cwd=ROOT):
    """Run the real command in a process of its own."""
    done = subprocess.run(
        [sys.executable, "-m", module, *arguments],
        cwd=cwd,
        capture_output=True,
        text=True,
        env=os.environ | {"AIRSIDE_DATA": str(DATA)},
    )
    return Run(done.returncode, done.stdout, done.stderr)


NOON = pd.Timestamp("2024-06-23 12:00Z")


def flight(latitude=45.0, longitude=5.0, track=90.0, seconds=600, step_s=5, start=NOON, speed_kt=450, **columns):
    """Level flight along a geodesic, as pyproj draws it."""
    elapsed = np.arange(0, seconds + step_s / 2, step_s)
    ones = np.ones(len(elapsed))
    east, north, back = Geod(ellps="WGS84").fwd(
        longitude * ones, latitude * ones, track * ones, speed_kt * 1852 / 3600 * elapsed
    )
    points = {
        "timestamp": start + pd.to_timedelta(elapsed, "s"),
        "icao24": "3944e1",
        "callsign": "AFR1",
        "latitude": north,
        "longitude": east,
        "altitude": 35_000.0,
        "groundspeed": float(speed_kt),
        "track": (back + 180) % 360,
        "vertical_rate": 0.0,
    }
    return pd.DataFrame(points | columns)


def metres_apart(first, second):
    return Geod(ellps="WGS84").inv(first["longitude"], first["latitude"], second["longitude"], second["latitude"])[2]


def manoeuvre(*legs, step_s=5, speed_kt=220, wind_kt=(0, 0), altitude=9000, place=(50.0, -20.0), start=NOON, **columns):
    """Legs of (seconds, degrees a second, optionally ft/min), summed on a plane and put on the globe by pyproj."""
    rate, climb = (np.concatenate([np.full(leg[0], (*leg, 0)[item], float) for leg in legs]) for item in (1, 2))
    heading = np.radians(90 + np.cumsum(rate))
    east, north = speed_kt * np.sin(heading) + wind_kt[0], speed_kt * np.cos(heading) + wind_kt[1]
    plane = Proj(proj="aeqd", lat_0=place[0], lon_0=place[1], ellps="WGS84")
    longitude, latitude = plane(np.cumsum(east) * 1852 / 3600, np.cumsum(north) * 1852 / 3600, inverse=True)
    points = {
        "timestamp": start + pd.to_timedelta(np.arange(len(rate)), "s"),
        "icao24": "3944e1",
        "callsign": "AFR1",
        "latitude": latitude,
        "longitude": longitude,
        "altitude": altitude + np.cumsum(climb) / 60,
        "groundspeed": np.hypot(east, north),
        "track": np.degrees(np.arctan2(east, north)) % 360,
        "vertical_rate": climb,
    }
    return pd.DataFrame(points | columns)[::step_s].reset_index(drop=True)


def digests(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and ".airside" not in path.parts]
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


@contextmanager
def web_server(folder):
    """The folder's URL on loopback, and the paths that have been fetched from it."""
    fetched = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            if self.command == "GET":
                fetched.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", fetched
        finally:
            server.shutdown()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
