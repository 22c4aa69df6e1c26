"""Flights at even steps of time. This looks ahead to the next point, so it builds truth, never a model's input."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.linalg import solve_banded

from airside.arrays import Floats, Ints
from airside.errors import AirsideError
from airside.flights.frames import as_times, like_its_input
from airside.flights.tracks import ALTITUDE, TRACK, Tracks, X, Y, Z, in_flight_order
from airside.readers.flights.layouts import NUMBERS


@like_its_input
def resample_flights(
    flights: pd.DataFrame, step_s: float = 5.0, method: Literal["linear", "cubic"] = "linear"
) -> pd.DataFrame:
    """Cleaned flights at each multiple of the step, within their segments and never across a gap."""
    if step_s < 0.1 or method not in {"linear", "cubic"}:
        raise AirsideError(
            f"Resampling needs a step of at least 0.1 s, and 'linear' or 'cubic'; not {step_s}, {method!r}."
        )
    flights = in_flight_order(flights)
    tracks = Tracks.of(flights)
    segment, seconds = tracks.ticks(step_s)
    before = tracks.last_point(segment, seconds)
    numbers = tracks.at(segment, seconds) if method == "linear" else _splined(tracks, before, seconds)
    resampled = flights.drop(columns=["timestamp", *NUMBERS]).take(before).reset_index(drop=True)
    return resampled.assign(timestamp=as_times(seconds), **dict(zip(NUMBERS, numbers, strict=True)))


def _splined(tracks: Tracks, before: Ints, seconds: Floats) -> Floats:
    """Natural cubic splines of all segments, as one tridiagonal system in which no row links two segments."""
    if not len(before):
        return np.empty((len(NUMBERS), 0))
    values = tracks.states.copy()
    values[:, TRACK] = np.unwrap(values[:, TRACK], period=360)
    is_inner = np.ones(len(values), bool)
    is_inner[tracks.bounds[:-1]] = is_inner[tracks.bounds[1:] - 1] = False
    step = np.append(np.diff(tracks.seconds), 1.0)
    step[tracks.bounds[1:] - 1] = 1.0
    slope = np.diff(values, axis=0, append=values[-1:]) / step[:, None]
    earlier = np.roll(step, 1)
    diagonals = [
        np.roll(step * is_inner, 1),
        np.where(is_inner, 2 * (earlier + step), 1),
        np.roll(earlier * is_inner, -1),
    ]
    bend = solve_banded((1, 1), np.stack(diagonals), 6 * (slope - np.roll(slope, 1, axis=0)) * is_inner[:, None])

    after, width = np.minimum(before + 1, len(values) - 1), step[before, None]
    share = (seconds - tracks.seconds[before])[:, None] / width
    curve = values[before] + share * width * slope[before]
    curve += width**2 / 6 * (((1 - share) ** 3 - (1 - share)) * bend[before] + (share**3 - share) * bend[after])
    curve[:, TRACK] %= 360
    latitude = np.degrees(np.arctan2(curve[:, Z], np.hypot(curve[:, X], curve[:, Y])))
    return np.vstack([latitude, np.degrees(np.arctan2(curve[:, Y], curve[:, X])), curve[:, ALTITUDE:].T])
