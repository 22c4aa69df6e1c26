"""The paper's section 3.1.2: a cube of weather ahead of each sampled point, and the filter for severe weather."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.flights.frames import unix_seconds
from airside.learning.splits import TEST, TRAIN
from airside.prediction.motion import State
from airside.prediction.splits import cleaning_of
from airside.prediction.storms.settings import PAPERS_SEVERE_SHARE
from airside.prediction.storms.windows.drawing import FUTURE_S, Windows, WindowSource
from airside.prediction.storms.windows.kinds import FEWEST_OF_A_KIND
from airside.readers.echo_tops.frames import EchoTops
from airside.weather.settings import CubeSettings
from airside.weather.severity import SEVERE, severity_of_views, tops_in_view

# What the networks predict, and with the aligned time, what the samplers make.
VARIABLES = {
    "latitude": State.LATITUDE,
    "longitude": State.LONGITUDE,
    "altitude": State.ALTITUDE,
    "groundspeed": State.SPEED,
    "track": State.TRACK,
}
COLUMNS = ["aligned_s", *VARIABLES]
# The parts: single points of training flights for the samplers, and whole windows for the networks.
POINTS = "points"
_SEVERE_SHARE_OF_POINTS = 0.5
_TESTED_EVERY_S = 30.0
_TOO_FEW = "too few training or test flights met severe weather"


@dataclass(frozen=True)
class WeatherCubes:
    """Windows with their cubes, whose `clock_s` is the aligned time. `left_out` says why any part is missing."""

    parts: dict[str, Windows] = field(default_factory=dict)  # POINTS, TRAIN and TEST, which is all severe
    severe_ids: list[str] = field(default_factory=list)
    layer_ft: float = 0.0
    window: int = 0
    simulated: bool = False
    left_out: str = ""

    @property
    def past_s(self) -> Floats:
        return np.arange(1.0 - self.window, 1)

    @property
    def has_windows(self) -> bool:
        return TEST in self.parts

    @property
    def test(self) -> Windows:
        return self.parts[TEST]

    def is_severe(self, part: str) -> Bools:
        return self.parts[part].of_flights(self.severe_ids)

    def save(self, folder: Path) -> None:
        for name, windows in self.parts.items():
            windows.write(folder / f"{name}.npz")
        facts: dict[str, Any] = vars(self) | {"parts": list(self.parts)}
        (folder / "cubes.json").write_text(json.dumps(facts), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        facts = json.loads((folder / "cubes.json").read_bytes())
        return cls(**facts | {"parts": {name: Windows.read(folder / f"{name}.npz") for name in facts["parts"]}})


def cut_cubes(
    tracks: pd.DataFrame,
    origins: pd.DataFrame,
    tops: EchoTops,
    *,
    settings: CubeSettings,
    window: int,
    windows: int,
    points: int,
    seed: int,
) -> WeatherCubes:
    """Of the flights that have an origin of time. The training windows are 4.7% severe, as the paper's data are."""
    if origins.empty:
        return WeatherCubes(left_out="no flight is seen to take off, or passes near the waypoint")
    origin_s = pd.Series(unix_seconds(origins["origin"]), origins["flight_id"])
    tracks = tracks[tracks["flight_id"].isin(origin_s.index)]
    severe_ids = tracks["flight_id"][tracks["weather"] == SEVERE].unique().tolist()
    cubes = WeatherCubes({}, severe_ids, settings.layer_ft, window, bool(tracks["simulated"].all()))
    is_test, cleaning, rng = tracks["split"] == TEST, cleaning_of(tracks), np.random.default_rng(seed)
    training = WindowSource(tracks[~is_test], tops, settings, cleaning)
    test = WindowSource(tracks[is_test & (tracks["weather"] == SEVERE)], tops, settings, cleaning)
    if not (training.points["weather"] == SEVERE).any():
        return replace(cubes, left_out=_TOO_FEW)

    single = training.draw(np.empty(0), points, severe_ids, _SEVERE_SHARE_OF_POINTS, rng)
    # Where points are sparse, several moments share one.
    single = _aligned(single.take(np.unique(single.moments.point, return_index=True)[1]), origin_s)
    if single.of_flights(severe_ids).sum() < FEWEST_OF_A_KIND:
        return replace(cubes, left_out=_TOO_FEW)
    cubes = replace(cubes, parts={POINTS: single})
    if (step_s := np.median(single.moments.step_s)) > min(window / 2, FUTURE_S[0]):
        return replace(cubes, left_out=f"its window is {window} s long, and these points are {step_s:g} s apart")
    if test.points.empty:
        return replace(cubes, left_out=_TOO_FEW)

    drawn = {
        TRAIN: training.draw(cubes.past_s, windows, severe_ids, PAPERS_SEVERE_SHARE, rng),
        TEST: test.draw(cubes.past_s, windows, severe_ids, 1.0, rng, _TESTED_EVERY_S),
    }
    whole = {split: _aligned(_whole(each, cubes.past_s), origin_s) for split, each in drawn.items()}
    if min(each.of_flights(severe_ids).sum() for each in whole.values()) < FEWEST_OF_A_KIND:
        return replace(cubes, left_out=_TOO_FEW)
    return replace(cubes, parts=cubes.parts | whole)


def _aligned(windows: Windows, origin_s: pd.Series) -> Windows:
    known_s = windows.moments.issued_s - windows.moments.age_s
    return replace(windows, clock_s=known_s - origin_s[windows.flight_id].to_numpy())


def _whole(windows: Windows, past_s: Floats) -> Windows:
    return windows.take(np.flatnonzero(np.isfinite(windows.at(np.append(past_s, FUTURE_S))).all(axis=(1, 2))))


def filtered_points(cubes: WeatherCubes, settings: CubeSettings) -> pd.DataFrame:
    """The sampled points, each with the two measures of its echo tops that the filter judges."""
    points = cubes.parts[POINTS]
    max_top_ft, mean_top_ft = tops_in_view(points.views_ft)
    return pd.DataFrame(
        {"flight_id": points.flight_id, "severe_flight": cubes.is_severe(POINTS), "aligned_s": points.clock_s}
        | {name: points.moments.numbers[:, state] for name, state in VARIABLES.items()}
        | {"max_top_ft": max_top_ft, "mean_top_ft": mean_top_ft}
        | {"weather": severity_of_views(points.views_ft, settings)}
    )


def features_of(features: pd.DataFrame, part: str) -> Floats:
    """From the table of all cubes' features, those of one part."""
    return features[features["part"] == part].filter(like="feature_").to_numpy(float)
