"""The paper's section 2: splined flights with their distance and angle from the field, cut into windows."""

from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.flights.resampling import resample_flights
from airside.flights.units import M_PER_FT
from airside.learning.splits import TEST, TRAIN, VALIDATION, split_by_time
from airside.prediction.motion import offsets_from
from airside.prediction.splits import main_flights
from airside.readers.flights.layouts import NUMBERS

FIELD_FEATURES = ["distance_m", "sin_angle", "cos_angle"]
# The split of the windows that follow one test flight step by step. They are drawn, and never scored.
TRACK = "track"
FEWEST_WINDOWS = 20
_TRACK_STEPS = 180
_VALIDATION_SHARE = 0.2
_STEP_SLACK = 1.25
_SECOND_SPARSER_BY = 2


def choose_datasets(flights: pd.DataFrame, step_s: float) -> tuple[dict[str, Any], dict[str, Any]]:
    """The data sets for its sections 4.4 and 4.5: each a `dataset` and `step_s`, or why it is `left_out`.

    Of those whose points are close enough, the largest comes first. The second may be taken at twice the step.
    """
    flights = main_flights(flights)
    steps_s = (flights["stop"] - flights["start"]).dt.total_seconds() / (flights["points"] - 1)
    found = flights.assign(step_s=steps_s).groupby("dataset").agg({"step_s": "median", "points": "sum"})
    found["is_sparse"] = found["step_s"] > _STEP_SLACK * step_s
    found = found[found["step_s"] <= _STEP_SLACK * _SECOND_SPARSER_BY * step_s]
    if found["is_sparse"].all():
        reason = {"left_out": f"it predicts {step_s:g} s ahead, and these points are {steps_s.median():.0f} s apart"}
        return reason, reason
    chosen: list[dict[str, Any]] = [
        {
            "dataset": dataset,
            "step_s": _SECOND_SPARSER_BY * step_s if is_sparse else step_s,
            "simulated": bool(flights["simulated"].all()),
        }
        for dataset, is_sparse in found.sort_values(["is_sparse", "points"], ascending=[True, False])[
            "is_sparse"
        ].items()
    ]
    chosen.append({"left_out": "the input has no second data set whose points are close enough together"})
    return chosen[0], chosen[1]


def spline(points: pd.DataFrame, step_s: float, test_share: float) -> pd.DataFrame:
    """Cleaned flights on cubic splines, with the features of its equations 5 and 6, and each flight's `split`."""
    by_flight = points.groupby("flight_id", observed=True)
    starts, ends = by_flight["timestamp"].min(), by_flight[["latitude", "longitude", "altitude"]].last()
    # The landing field is taken to be where flights end lowest.
    field = ends[ends["altitude"] <= ends["altitude"].quantile(0.25)].median()
    splined = resample_flights(points[["flight_id", "segment", "timestamp", *NUMBERS]], step_s, "cubic")
    east_m, north_m = offsets_from(field, splined["latitude"], splined["longitude"])
    up_m, angle = (splined["altitude"] - field["altitude"]) * M_PER_FT, np.arctan2(north_m, east_m)
    flights = pd.DataFrame({"flight_start": starts, "split": split_by_time(starts, test_share, _VALIDATION_SHARE)})
    return splined.join(flights, on="flight_id").assign(
        distance_m=np.sqrt(east_m**2 + north_m**2 + up_m**2), sin_angle=np.sin(angle), cos_angle=np.cos(angle)
    )


def cut_windows(splined: pd.DataFrame, length: int, most: int, seed: int) -> pd.DataFrame:
    """Its Figure 1: a row for each `window` and `step`, the last step being the label. Empty if there are too few."""
    if splined.empty:
        return pd.DataFrame()
    segment = splined.groupby(["flight_id", "segment"], observed=True, sort=False).ngroup().to_numpy()
    firsts = np.flatnonzero(segment[length:] == segment[:-length])
    drawn = np.sort(np.random.default_rng(seed).choice(firsts, min(most, len(firsts)), replace=False))
    split = splined["split"].to_numpy()
    if min((split[drawn] == name).sum() for name in (TRAIN, VALIDATION, TEST)) < FEWEST_WINDOWS:
        return pd.DataFrame()
    track = _example_track(splined, segment, firsts[split[firsts] == TEST])
    rows = np.concatenate([drawn, track])[:, None] + np.arange(length + 1)
    window, step = np.indices(rows.shape).reshape(2, -1)
    windows = splined.take(rows.ravel()).set_axis(pd.MultiIndex.from_arrays([window, step], names=["window", "step"]))
    return windows.assign(split=windows["split"].where(window < len(drawn), TRACK)).reset_index()


def _example_track(splined: pd.DataFrame, segment: Ints, firsts: Ints) -> Ints:
    """Of the ends of the test flights, the one whose altitude changes most."""
    ends = pd.DataFrame({"segment": segment, "altitude": splined["altitude"].to_numpy()}).take(firsts)
    ends = ends.groupby("segment").tail(_TRACK_STEPS)
    altitudes = ends.groupby("segment")["altitude"]
    return ends.index[ends["segment"] == (altitudes.max() - altitudes.min()).idxmax()].to_numpy()
