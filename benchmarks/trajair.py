"""Our predictor under the protocol of TrajAir (Patrikar et al. 2022), beside constant velocity.

Eleven seconds of a light aircraft are seen, and twelve points predicted at steps of 10 s. The errors are in three
dimensions: the mean over those points, and the last. The folder holds the weeks, as archives or unpacked, each with
`train` and `test` files of: frame (s), aircraft, x, y, z (km), wind.
"""

import io
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.flights.frames import as_times
from airside.flights.geodesy import moved, offsets
from airside.flights.tracks import Tracks
from airside.flights.units import M_PER_FT, MPS_PER_KT
from airside.prediction.ensemble.training import train_predictor
from airside.prediction.forks import Nearness
from airside.prediction.moments import observe
from airside.prediction.predictor import TrajectoryPredictor
from airside.prediction.settings import PredictorSettings

SEEN, HORIZONS_S, WINDOW_EVERY_S = 11, np.arange(10, 121, 10), 5
# The origin of the data, and the true bearing of its x axis, which runs along the runway at KBTP.
_ORIGIN, _X_BEARING_RAD = (40.774548, -79.959237), np.radians(71.9)
_VELOCITY_OVER = 3
_SHORTEST_TO_LEARN = 40
_WINDOWS_A_BATCH = 4096
# The protocol's own measure: plain distance, with all points alike.
_NEARNESS = Nearness(horizon_power=0.0, metres_a_foot=M_PER_FT)
SETTINGS = PredictorSettings()


def run(folder: Path) -> dict[str, Any]:
    weeks = read_weeks(folder)
    if not weeks:
        sys.exit(f"{folder} holds no week of TrajAir: a folder or a .tar.xz with train/*.txt and test/*.txt.")
    rows = [{"week": name, **score(fit(parts["train"]), parts["test"])} for name, parts in weeks.items()]
    table = pd.DataFrame(rows).set_index("week")
    print(table.round(3).T.to_string())
    return {"weeks": rows, **table.drop(columns="windows").mean()}


def read_weeks(folder: Path) -> dict[str, dict[str, list[Floats]]]:
    """By week and part: each unbroken track of an aircraft, as (second, x or y or z) in metres."""
    weeks: dict[str, dict[str, list[Floats]]] = {}
    for path, content in sorted(dict(_files(folder)).items()):
        if path.parent.name in ("train", "test") and content.strip():
            rows = np.loadtxt(io.BytesIO(content), usecols=range(5), ndmin=2)
            rows = rows[np.lexsort((rows[:, 0], rows[:, 1]))]
            breaks = np.flatnonzero((np.diff(rows[:, 0]) != 1) | (np.diff(rows[:, 1]) != 0)) + 1
            week = weeks.setdefault(str(path.parent.parent), {"train": [], "test": []})
            week[path.parent.name] += np.split(1000 * rows[:, 2:], breaks)
    return {name: parts for name, parts in weeks.items() if all(parts.values())}


def _files(folder: Path) -> Iterator[tuple[PurePath, bytes]]:
    for path in folder.rglob("*.txt"):
        yield path.relative_to(folder), path.read_bytes()
    for path in folder.glob("*.tar*"):
        with tarfile.open(path) as archive:
            for member in archive:
                if member.name.endswith(".txt") and (file := archive.extractfile(member)):
                    yield PurePath(member.name), file.read()


def fit(tracks: list[Floats], settings: PredictorSettings = SETTINGS) -> TrajectoryPredictor:
    flights = as_flights([track for track in tracks if len(track) >= _SHORTEST_TO_LEARN], "train", first_s=0)
    return train_predictor(
        flights,
        HORIZONS_S.tolist(),
        settings,
        memory_s=SEEN - 1,
        carries_over=False,
        follows_leaders=False,
        nearness=_NEARNESS,
    )


def score(predictor: TrajectoryPredictor, tracks: list[Floats]) -> dict[str, float]:
    """Mean errors in km. Each window is a flight of eleven points, so the predictor can see nothing else of it."""
    wanted = np.r_[:SEEN, SEEN - 1 + HORIZONS_S]
    windows = [track[first + wanted] for track in tracks for first in range(0, len(track) - wanted[-1], WINDOW_EVERY_S)]
    batches = np.array_split(np.array(windows), len(windows) // _WINDOWS_A_BATCH + 1)
    errors = pd.concat(_errors_m(predictor, batch[:, :SEEN], batch[:, SEEN:]) for batch in batches)
    return {"windows": len(errors), **errors.mean() / 1000}


def _errors_m(predictor: TrajectoryPredictor, seen: Floats, flown: Floats) -> pd.DataFrame:
    flights = as_flights(list(seen), "test", first_s=predictor.library.ended_s.max() + 86_400)
    tracks = Tracks.of(flights)
    moments = observe(tracks, np.arange(len(seen)), tracks.stop_s)
    forecast = predictor.forecast(flights, moments)
    lone = forecast.single(forecast.motion, forecast.bounds, forecast.familiar)
    reckoned = seen[:, -1:] + (seen[:, -1:] - seen[:, -2:-1]) * HORIZONS_S[:, None]
    answers = {
        "best_of_five": _as_metres(forecast.places(moments)),
        "best_estimate": _as_metres(lone.places(moments)),
        "constant_velocity": reckoned[:, None],
    }
    errors = {}
    for name, paths in answers.items():
        apart_m = np.linalg.norm(paths - flown[:, None], axis=-1)
        # The final error is that of the path with the least mean error. Some papers take the least final error.
        best_m = apart_m[np.arange(len(paths)), apart_m.mean(axis=-1).argmin(axis=-1)]
        errors |= {f"{name}_mean_km": best_m.mean(axis=-1), f"{name}_final_km": best_m[:, -1]}
        if paths.shape[1] > 1:
            errors[f"{name}_least_final_km"] = apart_m[..., -1].min(axis=-1)
    return pd.DataFrame(errors)


def as_flights(tracks: list[Floats], name: str, first_s: float) -> pd.DataFrame:
    """As cleaned flights. The files tell no time of day, so the flights are put a day apart.

    The data is in the frame of the airfield's runway. The predictor is told of that as each flight's destination.
    """
    sizes = np.array([len(track) for track in tracks])
    flight, (x, y, z) = np.repeat(np.arange(len(tracks)), sizes), np.concatenate(tracks).T
    first = (np.cumsum(sizes) - sizes)[flight]
    east, north = _turned(x, y)
    # From earlier points alone, but for a track's first few.
    later = np.maximum(np.arange(len(x)), first + _VELOCITY_OVER)
    east_mps, north_mps, up_mps = (
        (each[later] - each[later - _VELOCITY_OVER]) / _VELOCITY_OVER for each in (east, north, z)
    )
    latitude, longitude = moved(*np.tile(_ORIGIN, (len(x), 1)).T.copy(), east, north)
    return pd.DataFrame(
        {
            "flight_id": pd.Categorical.from_codes(flight, [f"{name}_{number}" for number in range(len(tracks))]),
            "segment": 0,
            "timestamp": as_times(first_s + 86_400.0 * flight + np.arange(len(x)) - first),
            "latitude": latitude,
            "longitude": longitude,
            "altitude": z / M_PER_FT,
            "groundspeed": np.hypot(east_mps, north_mps) / MPS_PER_KT,
            "track": np.degrees(np.arctan2(east_mps, north_mps)) % 360,
            "vertical_rate": 60 * up_mps / M_PER_FT,
        }
    ).assign(icao24=None, callsign=None, destination="KBTP")


def _turned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """East and north. y is to the left of x."""
    sin, cos = np.sin(_X_BEARING_RAD), np.cos(_X_BEARING_RAD)
    return x * sin - y * cos, x * cos + y * sin


def _as_metres(places: Floats) -> Floats:
    latitude, longitude, altitude = places.reshape(-1, 3).T.copy()
    east, north = offsets(*np.tile(_ORIGIN, (len(latitude), 1)).T.copy(), latitude, longitude)
    sin, cos = np.sin(_X_BEARING_RAD), np.cos(_X_BEARING_RAD)
    return np.stack([east * sin + north * cos, north * sin - east * cos, altitude * M_PER_FT], -1).reshape(places.shape)
