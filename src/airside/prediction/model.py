"""The saved trajectory model: its predictors, what they were trained on, and the results of the papers' experiments."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.flights.settings import Cleaning
from airside.flights.tracks import Tracks
from airside.prediction.predictor import Calibration, TrajectoryPredictor, as_cleaned, batches, prediction_rows
from airside.prediction.similar.library import Library
from airside.prediction.storms.correction import StormCorrection
from airside.prediction.storms.forecasting import Weather
from airside.readers.echo_tops.frames import EchoTops
from airside.storage.models import pack_arrays, read_model, unpack_arrays, write_model
from airside.weather.settings import CubeSettings

FORMAT_VERSION = 2
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class TrajectoryModel:
    predictor: TrajectoryPredictor
    trained_on: dict[str, int]  # flights of each data set
    paper: dict[str, Any]
    # By data set, the predictors of simulated flights that came beside real ones.
    apart: dict[str, TrajectoryPredictor] = field(default_factory=dict)
    storms: StormCorrection = field(default_factory=StormCorrection)
    storm_paper: dict[str, Any] = field(default_factory=dict)

    def check_horizons(self, horizons_s: list[int]) -> None:
        trained = self.predictor.horizons_s.astype(int).tolist()
        if trained != horizons_s:
            raise AirsideError(
                f"The saved model predicts {trained} s ahead, but trajectory.horizons_s is {horizons_s}. "
                "Set it to the model's, or run without --tags=apply to train for these."
            )

    def weather(self, tops: EchoTops, cubes: CubeSettings) -> Weather:
        """What `predict_all` needs in order to use these echo tops."""
        if self.storms.predictor and self.storms.predictor.cubes != cubes:
            raise AirsideError(
                f"The saved model was trained with trajectory.weather.cubes at {self.storms.predictor.cubes}. "
                "Set them to the model's, or run without --tags=apply to train for yours."
            )
        return Weather(tops, cubes, self.storms.predictor, self.predictor_for(self.storms.dataset))

    def predictor_for(self, dataset: str | None) -> TrajectoryPredictor:
        return self.apart.get(dataset or "", self.predictor)

    def why_weather_is_unused(self, dataset: str) -> str:
        """Empty if it is used for the flights of this data set."""
        if not self.storms.predictor:
            return self.storms.left_out
        if self.predictor_for(dataset) is not self.predictor_for(self.storms.dataset):
            return "the model knows storms only from its simulated flights. Train it on yours, with their echo tops"
        return ""

    def predict(
        self,
        flights: Any,
        tops: EchoTops,
        every_s: float = 60.0,
        cleaning: Cleaning = Cleaning(),  # noqa: B008
    ) -> pd.DataFrame:
        """As `TrajectoryPredictor.predict`, but with the weather, and in order of time."""
        flights, storms, tables = as_cleaned(flights, cleaning), self.storms.predictor, []
        base, tracks = self.predictor_for(next(iter(flights.get("dataset", [])), None)), Tracks.of(flights)
        weather = self.weather(tops, storms.cubes if storms else CubeSettings())
        for moments in batches(tracks, every_s, cleaning, by_time=True):
            forecast, severity = weather.forecast(flights, tracks, moments, base, base.forecast(flights, moments))
            rows = prediction_rows(flights, moments, forecast, base.horizons_s)
            tables.append(rows.assign(weather=np.repeat(severity, len(base.horizons_s))))
        return pd.concat(tables, ignore_index=True)

    def save(self, folder: Path) -> None:
        arrays: dict[str, Arrays] = {}
        facts = store_predictor(self.predictor, "", arrays) | {
            "trained_on": self.trained_on,
            "paper": self.paper,
            "apart": {
                name: store_predictor(each, f"apart_{at}_", arrays)
                for at, (name, each) in enumerate(self.apart.items())
            },
            "storm_paper": self.storm_paper,
        }
        facts |= self.storms.stored(arrays)
        write_model(folder, FORMAT_VERSION, facts, {name: pack_arrays(each) for name, each in arrays.items()})

    @classmethod
    def load(cls, folder: str | Path) -> "TrajectoryModel":
        """Format 1 is format 2 with no storms and nothing apart."""
        facts, files = read_model(Path(folder), FORMAT_VERSION, ("trajectory", "library.npz"))
        arrays = {name: unpack_arrays(content) for name, content in files.items()}
        apart = {
            name: restore_predictor(each, f"apart_{at}_", arrays)
            for at, (name, each) in enumerate(facts.get("apart", {}).items())
        }
        return cls(
            restore_predictor(facts, "", arrays),
            facts["trained_on"],
            facts["paper"],
            apart,
            StormCorrection.restored(facts, arrays),
            facts.get("storm_paper", {}),
        )


def store_predictor(predictor: TrajectoryPredictor, prefix: str, into: dict[str, Arrays]) -> dict[str, Any]:
    """Add its arrays by file name, and return its other facts."""
    into[f"{prefix}library.npz"] = _arrays_of(predictor.library)
    _store_networks(predictor, prefix, into)
    return {
        "horizons_s": predictor.horizons_s.tolist(),
        "networks": len(predictor.members),
        "similar_flights": predictor.similar_flights,
        "longest_step_s": predictor.longest_step_s,
    }


def _store_networks(predictor: TrajectoryPredictor, prefix: str, into: dict[str, Arrays]) -> None:
    into[f"{prefix}calibration.npz"] = _arrays_of(predictor.calibration)
    into |= {f"{prefix}network_{number}.npz": weights for number, weights in enumerate(predictor.members)}


def _members(facts: dict[str, Any], prefix: str, arrays: dict[str, Arrays]) -> list[Arrays]:
    return [arrays[f"{prefix}network_{number}.npz"] for number in range(facts["networks"])]


def restore_predictor(facts: dict[str, Any], prefix: str, arrays: dict[str, Arrays]) -> TrajectoryPredictor:
    return TrajectoryPredictor(
        np.array(facts["horizons_s"]),
        _members(facts, prefix, arrays),
        Library(**arrays[f"{prefix}library.npz"]),
        facts["similar_flights"],
        facts["longest_step_s"],
        Calibration(**arrays[f"{prefix}calibration.npz"]),
    )


def _arrays_of(record: Any) -> dict[str, np.ndarray]:
    return {each.name: getattr(record, each.name) for each in fields(record)}
