"""The paper's samples: a window of points a second apart and a cube in, five minutes of flight out."""

import numpy as np
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from airside.arrays import Floats, wrap_deg
from airside.prediction.motion import State, after_motion, dead_reckoning, unexplained
from airside.prediction.storms.settings import StormTargets
from airside.prediction.storms.windows.drawing import FUTURE_S, Windows
from airside.weather.cubes import as_cubes

_CUBE_UNIT_FT = 10_000.0


class Samples:
    """Inputs and labels for one kind of target, scaled on the real training windows alone."""

    def __init__(self, training: Windows, past_s: Floats, targets: StormTargets, layer_ft: float) -> None:
        self._past_s, self._is_relative, self._layer_ft = past_s, targets == "relative", layer_ft
        scaler = StandardScaler if self._is_relative else MinMaxScaler
        self._point_scaler = scaler().fit(np.vstack(list(self._points(training))))
        self._label_scaler = scaler().fit(self._labels(training).reshape(len(training), -1))

    def _points(self, windows: Windows) -> Floats:
        past, start = windows.at(self._past_s), windows.moments.start
        states = _states(windows, past)
        if self._is_relative:
            return np.dstack([unexplained(start, past, -self._past_s), states[..., [State.ALTITUDE, State.SPEED]]])
        # How long it is until a flight passes the waypoint is not yet known, so until then its time is 0.
        return np.dstack([np.maximum(windows.clock_s[:, None] + self._past_s, 0), states])

    def _labels(self, windows: Windows) -> Floats:
        future = windows.at(FUTURE_S)
        return future - reckoned(windows) if self._is_relative else _states(windows, future)

    def inputs(self, windows: Windows) -> list[Floats]:
        points = self._points(windows)
        scaled = self._point_scaler.transform(points.reshape(-1, points.shape[-1])).reshape(points.shape)
        return [scaled.astype(np.float32), scaled_cubes(windows, self._layer_ft)]

    def labels(self, windows: Windows) -> Floats:
        labels = self._labels(windows)
        return self._label_scaler.transform(labels.reshape(len(labels), -1)).reshape(labels.shape).astype(np.float32)

    def last_states(self, windows: Windows, outputs: Floats) -> Floats:
        """The five variables five minutes ahead, as (window, variable), from a network's outputs."""
        values = self._label_scaler.inverse_transform(outputs.reshape(len(outputs), -1).astype(float)).reshape(
            outputs.shape
        )
        return last_states(windows, values + reckoned(windows)) if self._is_relative else values[:, -1]


def scaled_cubes(windows: Windows, layer_ft: float) -> Floats:
    cubes = as_cubes(windows.views_ft, windows.moments.numbers[:, State.ALTITUDE], layer_ft) / _CUBE_UNIT_FT
    return np.nan_to_num(cubes, nan=-1.0)  # unknown is not clear


def reckoned(windows: Windows) -> Floats:
    return dead_reckoning(windows.moments.start, windows.moments.ahead_s(FUTURE_S))


def last_states(windows: Windows, motion: Floats) -> Floats:
    return _states(windows, motion)[:, -1]


def _states(windows: Windows, motion: Floats) -> Floats:
    """(window, time, variable). The track runs on past north, so that no window has a jump in it."""
    start = windows.moments.start
    states = np.moveaxis(after_motion(start, motion), 0, -1)
    track = start[State.TRACK, :, None]
    states[..., State.TRACK] = track + wrap_deg(states[..., State.TRACK] - track)
    return states
