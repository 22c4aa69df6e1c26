"""The paper's samples: windows of splined points, each with the next point as its label."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from airside.arrays import Floats, Ints, wrap_deg
from airside.flights.geodesy import offsets
from airside.flights.resampling import resample_flights
from airside.flights.tracks import Tracks
from airside.flights.units import M_PER_FT
from airside.prediction.motion import after_motion, dead_reckoning, motion_between, unexplained
from airside.readers.flights.layouts import NUMBERS

Targets = Literal["published", "relative"]


@dataclass(frozen=True)
class Windows:
    numbers: Floats  # (column, window, step): traffic's numbers, the last step being the label
    start_rank: Floats  # of each window's flight by start time, from 0 to 1
    step_s: float
    reference: Floats  # latitude, longitude and altitude of the landing field

    @property
    def last_known(self) -> Floats:
        return self.numbers[..., -2]

    def reckoned(self) -> Floats:
        return dead_reckoning(self.last_known, np.full((self.numbers.shape[1], 1), self.step_s))

    def published_features(self) -> Floats:
        """Its Table 1: position, speed, track, and distance and angle from the landing field."""
        latitude, longitude, altitude, speed, track, _ = self.numbers[..., :-1]
        origin = np.outer(self.reference[:2], np.ones(latitude.size))
        east, north = offsets(origin[0], origin[1], latitude.ravel(), longitude.ravel()).reshape(2, *latitude.shape)
        distance_m = np.sqrt(east**2 + north**2 + ((altitude - self.reference[2]) * M_PER_FT) ** 2)
        angle = np.arctan2(north, east)
        return np.stack(
            [latitude, longitude, altitude, speed, track, distance_m, np.sin(angle), np.cos(angle)], axis=-1
        )

    def relative_features(self) -> Floats:
        """The same window as seen from the aircraft: what dead reckoning backwards leaves unexplained."""
        past = motion_between(self.last_known, self.numbers[..., :-1])
        past = unexplained(self.last_known, past, self.step_s * np.arange(past.shape[1])[::-1])
        return np.concatenate([past, np.moveaxis(self.numbers[[2, 3, 5], :, :-1], 0, -1)], axis=-1)


class Scaling:
    """Inputs and labels for one kind of target, scaled on the training windows alone."""

    def __init__(self, windows: Windows, targets: Targets, training: Ints) -> None:
        self._windows, self._targets = windows, targets
        if targets == "published":
            features, labels, scaler = windows.published_features(), windows.numbers[:3, :, -1].T, MinMaxScaler
        else:
            departure = motion_between(windows.last_known, windows.numbers[..., -1:]) - windows.reckoned()
            features, labels, scaler = windows.relative_features(), departure[:, 0, :3], StandardScaler
        flat = scaler().fit(features[training].reshape(-1, features.shape[-1]))
        self._label_scaler = scaler().fit(labels[training])
        self.inputs = (
            flat.transform(features.reshape(-1, features.shape[-1])).reshape(features.shape).astype(np.float32)
        )
        self.labels = self._label_scaler.transform(labels).astype(np.float32)

    def positions(self, outputs: Floats, rows: Ints) -> Floats:
        """Latitude, longitude and altitude from a network's outputs, as (column, window)."""
        values = self._label_scaler.inverse_transform(outputs.astype(float))
        if self._targets == "published":
            return values.T
        motion = self._windows.reckoned()[rows]
        motion[:, 0, :3] += values
        return after_motion(self._windows.last_known[:, rows], motion)[:3, :, 0]


def make_windows(flights: pd.DataFrame, step_s: float, length: int, most: int, rng: np.random.Generator) -> Windows:
    points = resample_flights(flights, step_s, "cubic")
    bounds = Tracks.of(points).bounds
    segment = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    firsts = np.flatnonzero(segment[length:] == segment[:-length])
    firsts = np.sort(rng.choice(firsts, min(most, len(firsts)), replace=False))
    starts = flights.groupby("flight_id", observed=True)["timestamp"].min().rank(pct=True, method="first")
    # Where flights end lowest is the landing field.
    ends = flights.groupby("flight_id", observed=True)[["latitude", "longitude", "altitude"]].last()
    reference = ends[ends["altitude"] <= ends["altitude"].quantile(0.25)].median().to_numpy()
    numbers = points[list(NUMBERS)].to_numpy().T[:, firsts[:, None] + np.arange(length + 1)]
    return Windows(numbers, starts[points["flight_id"].iloc[firsts]].to_numpy(), step_s, reference)


def axis_errors(predicted: Floats, truth: Floats) -> dict[str, float]:
    """RMSE and MAE of latitude and longitude in degrees and of altitude in metres, and the mean distance in metres."""
    miss = {
        "latitude": predicted[0] - truth[0],
        "longitude": wrap_deg(predicted[1] - truth[1]),
        "altitude": (predicted[2] - truth[2]) * M_PER_FT,
    }
    east, north = offsets(truth[0], truth[1], predicted[0], predicted[1])
    return {
        **{f"rmse_{axis}": float(np.sqrt(np.mean(values**2))) for axis, values in miss.items()},
        **{f"mae_{axis}": float(np.mean(np.abs(values))) for axis, values in miss.items()},
        "distance_m": float(np.mean(np.sqrt(east**2 + north**2 + miss["altitude"] ** 2))),
    }
