"""Windows: a piece of flight around one moment, with the weather that lay ahead."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.flights.settings import Cleaning
from airside.flights.tracks import Tracks
from airside.prediction.moments import LAGS_S, Moments, history, issue_times, observe, outcome
from airside.prediction.storms.survey import views_at
from airside.readers.echo_tops.frames import EchoTops
from airside.storage.models import pack_arrays, unpack_arrays
from airside.weather.settings import CubeSettings
from airside.weather.severity import NO_DATA, severity_of_views

FUTURE_S = np.arange(30.0, 301, 30)
_EVERY_S = 10.0


@dataclass(frozen=True)
class Windows:
    moments: Moments
    path_s: Floats  # negative from the last known point, and positive from the moment of issue
    path: Floats  # (window, time, quantity): the motion at those times, NaN where it is unknown
    views_ft: Floats
    clock_s: Floats  # of the last known point: since the segment began, or since the origin of aligned time
    flight_id: np.ndarray
    stands_for: Floats  # how many like it were there to draw from, since stormy flights are drawn more densely

    def __len__(self) -> int:
        return len(self.moments)

    def take(self, rows: Ints | slice) -> Self:
        by_window = {name: values[rows] for name, values in vars(self).items() if name not in {"moments", "path_s"}}
        return replace(self, moments=self.moments.take(rows), **by_window)

    def at(self, seconds: Floats) -> Floats:
        """The motion at some of `path_s`."""
        return self.path[:, np.searchsorted(self.path_s, seconds)]

    def of_flights(self, flight_ids: Collection[str]) -> Bools:
        return pd.Series(self.flight_id).isin(flight_ids).to_numpy()

    @property
    def elapsed_s(self) -> Floats:
        """Since the last known point, as (window, time)."""
        return self.path_s + self.moments.age_s[:, None] * (self.path_s > 0)

    def write(self, path: Path) -> None:
        arrays: dict[str, Any] = vars(self) | {"flight_id": self.flight_id.astype(str)}
        path.write_bytes(pack_arrays(vars(arrays.pop("moments")) | arrays))

    @classmethod
    def read(cls, path: Path) -> Self:
        arrays: dict[str, Any] = unpack_arrays(path.read_bytes())
        moments = Moments(**{each.name: arrays.pop(each.name) for each in fields(Moments)})
        return cls(moments, **arrays | {"flight_id": arrays["flight_id"].astype(object)})


@dataclass(frozen=True)
class WindowSource:
    """Cleaned points with their weather."""

    points: pd.DataFrame
    tops: EchoTops
    cubes: CubeSettings
    cleaning: Cleaning

    def draw(
        self,
        wanted_s: Floats,
        most: int,
        stormy_ids: Collection[str],
        stormy_share: float,
        rng: np.random.Generator,
        every_s: float = _EVERY_S,
    ) -> Windows:
        """Windows with known weather and some known future. Their paths include the times `wanted_s`."""
        tracks = Tracks.of(self.points)
        segment, seconds = issue_times(tracks, every_s, self.cleaning.max_gap_s)
        is_stormy = self.points["flight_id"].isin(stormy_ids).to_numpy()[tracks.bounds[segment]]
        stormy_rate = min(stormy_share * most / max(is_stormy.sum(), 1), 1)
        calm_rate = min((most - stormy_rate * is_stormy.sum()) / max((~is_stormy).sum(), 1), 1)
        rate = np.where(is_stormy, stormy_rate, calm_rate)
        drawn = np.flatnonzero(rng.random(len(rate)) < rate)
        moments = observe(tracks, segment[drawn], seconds[drawn])
        known_s, path_s = tracks.seconds[moments.point], np.unique(np.concatenate([-LAGS_S, FUTURE_S, wanted_s]))
        past = history(tracks, moments.segment, known_s, moments.start, -path_s[path_s <= 0])
        future, views_ft = outcome(tracks, moments, path_s[path_s > 0]), views_at(self.tops, moments, self.cubes)
        windows = Windows(
            moments=moments,
            path_s=path_s,
            path=np.hstack([past, future]),
            views_ft=views_ft,
            clock_s=known_s - tracks.start_s[moments.segment],
            flight_id=self.points["flight_id"].iloc[moments.point].to_numpy(object),
            stands_for=1 / rate[drawn],
        )
        has_weather = severity_of_views(views_ft, self.cubes) != NO_DATA
        return windows.take(np.flatnonzero(has_weather & np.isfinite(future).any(axis=(1, 2))))
