"""Weather cubes along DeepTP's tracks, beside SciPy's interpolation at one track point after another."""

import subprocess
import sys
from dataclasses import replace
from typing import Any

import numpy as np
from pyproj import Geod
from scipy.interpolate import RegularGridInterpolator

from airside.flights import clean_flights
from airside.flights.frames import unix_seconds
from airside.flights.settings import Cleaning
from airside.readers import read_flights
from airside.readers.echo_tops.files import read_echo_tops
from airside.readers.echo_tops.frames import EchoTops
from airside.weather.cubes import AHEAD, RIGHT, as_cubes, views_ahead
from benchmarks._timing import ROOT, fastest

CELL_M, LAYER_FT = 4000.0, 5000.0
POINTS = 4000


def _points() -> np.ndarray:
    """As (time, latitude, longitude, track or altitude; point), in order of time."""
    flights = clean_flights(read_flights("public:deeptp"), Cleaning(max_gap_s=310)).sort_values("timestamp")
    return np.vstack([unix_seconds(flights["timestamp"]), flights[["latitude", "longitude", "track", "altitude"]].T])


def _ours(tops: EchoTops, points: np.ndarray) -> np.ndarray:
    seconds, latitude, longitude, track, altitude = points
    return as_cubes(views_ahead(tops, seconds, latitude, longitude, track, CELL_M), altitude, LAYER_FT)


def _with_scipy(tops: EchoTops, points: np.ndarray) -> np.ndarray:
    ahead_m, right_m = np.meshgrid(AHEAD * CELL_M, RIGHT * CELL_M, indexing="ij")
    bearing, range_m, ones = np.degrees(np.arctan2(right_m, ahead_m)), np.hypot(ahead_m, right_m), np.ones_like(right_m)
    frames, axes, earth = tops.latest(points[0]), [np.arange(size) for size in tops.lattice.shape], Geod(ellps="WGS84")
    lookups = {frame: RegularGridInterpolator(axes, tops[frame], bounds_error=False) for frame in set(frames)}
    views = []
    for frame, (_, latitude, longitude, track, _) in zip(frames, points.T, strict=True):
        east, north, _ = earth.fwd(longitude * ones, latitude * ones, track + bearing, range_m)
        views.append(lookups[frame](tuple(tops.lattice.cells_at(north, east))))
    return as_cubes(np.array(views, np.float32), points[4], LAYER_FT)


def month() -> None:
    """Read every frame, make every cube, and print the peak megabytes."""
    import resource

    tops = read_echo_tops("public:deeptp")
    assert max(np.nanmax(frame) for frame in tops.frames(range(tops.shape[0]))) == 69_000
    _ours(tops, _points())
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def run() -> dict[str, Any]:
    command = [sys.executable, "-c", "from benchmarks.cubes import month; month()"]
    month_s, printed = fastest(lambda: subprocess.check_output(command, cwd=ROOT), 1)
    tops, points = read_echo_tops("public:deeptp"), _points()
    points = points[:, tops.latest(points[0]) >= 0][:, :POINTS]
    # Both sides take their frames from memory, so that unpacking the archive is in neither time.
    used = np.unique(tops.latest(points[0]))
    held = dict(zip(used, tops.frames(used), strict=True))
    tops = EchoTops([replace(tops.files[0], read=lambda numbers: map(held.__getitem__, numbers))])
    ours_s, ours = fastest(lambda: _ours(tops, points))
    peer_s, theirs = fastest(lambda: _with_scipy(tops, points), 2)
    # At a storm's edge, tops change by 4 ft for each metre of position.
    assert np.nanmax(ours) > 10_000
    assert np.nanmax(np.abs(ours - theirs)) < 200
    assert (np.isnan(ours) != np.isnan(theirs)).mean() < 1e-4
    times = {"ours_s": ours_s, "peer_s": peer_s, "ratio": peer_s / ours_s}
    return {"cubes": POINTS, "month_s": month_s, "month_mb": float(printed), **times}
