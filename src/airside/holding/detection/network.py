"""The trained holding detector that traffic ships, run on all windows of all flights at once."""

from functools import cache
from typing import Any

import numba
import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.flights.geodesy import turn_deg
from airside.readers.sources import traffic_folder

# The windows that the network was trained on.
_WINDOW_S, _STEP_S, _SHORTEST_S, _SAMPLES = 360.0, 120.0, 300.0, 30
_BATCH = 4096


def judge_windows(seconds: Floats, track: Floats, bounds: Ints) -> tuple[Ints, Ints, Bools]:
    """Each window's first and last point, and whether it holds. Flight f is the points bounds[f] to bounds[f + 1]."""
    first, last, turned = _windows(seconds, track, bounds)
    scaler, classifier = _sessions()
    flags = [
        _run(classifier, _run(scaler, turned[at : at + _BATCH]))[:, 0] > 0.5 for at in range(0, len(first), _BATCH)
    ]
    return first, last, np.concatenate([np.zeros(0, bool), *flags])


def joined(first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """The unions of ranges of points that overlap. They are in order of `first`."""
    reach = np.maximum.accumulate(last)
    begins = np.append(True, first[1:] > reach[:-1])[: len(first)]
    return first[begins], reach[np.roll(begins, -1)]


def _run(session: Any, batch: Floats) -> Floats:
    return session.run(None, {session.get_inputs()[0].name: batch})[0]


@cache
def _sessions() -> list[Any]:
    import onnx
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the network is too small to share out
    sessions = []
    for name in ("scaler", "classifier"):
        model = onnx.load(traffic_folder() / "algorithms" / "navigation" / "holding_pattern" / f"{name}.onnx")
        # Both files are fixed at one window a call.
        for value in (*model.graph.input, *model.graph.output):
            value.type.tensor_type.shape.dim[0].dim_param = "windows"
        sessions.append(onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"]))
    return sessions


@numba.njit(cache=True, nogil=True)
def _windows(seconds: Floats, track: Floats, bounds: Ints) -> tuple[Ints, Ints, Floats]:
    """As traffic cuts them: each starts at the first point over two minutes after the last one's start."""
    spans = []
    for flight in range(len(bounds) - 1):
        start, stop, end = bounds[flight], bounds[flight], bounds[flight + 1]
        while start < end:
            stop = max(stop, start)
            while stop + 1 < end and seconds[stop + 1] < seconds[start] + _WINDOW_S:
                stop += 1
            if seconds[stop] - seconds[start] >= _SHORTEST_S:
                spans.append((start, stop))
            start += np.searchsorted(seconds[start:end], seconds[start] + _STEP_S, side="right")
    first, last = np.empty(len(spans), np.int64), np.empty(len(spans), np.int64)
    turned = np.empty((len(spans), _SAMPLES), np.float32)
    for window, (start, stop) in enumerate(spans):
        first[window], last[window], at, so_far = start, stop, start, 0.0
        for sample in range(_SAMPLES):
            wanted_s = seconds[start] + (seconds[stop] - seconds[start]) * sample / (_SAMPLES - 1)
            while at < stop and seconds[at + 1] - wanted_s <= wanted_s - seconds[at]:
                step = track[at + 1] - track[at]
                so_far, at = so_far + (step if abs(step) <= 180 else turn_deg(track[at], track[at + 1])), at + 1
            turned[window, sample] = so_far
    return first, last, turned
