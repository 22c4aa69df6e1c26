"""The saved trajectory model: the predictor, what it was trained on, and the results of the paper's experiments."""

import io
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from airside.errors import AirsideError
from airside.prediction.library import Library
from airside.prediction.predictor import Calibration, TrajectoryPredictor
from airside.storage.models import read_model, write_model

FORMAT_VERSION = 1


@dataclass(frozen=True)
class TrajectoryModel:
    predictor: TrajectoryPredictor
    trained_on: dict[str, int]  # flights of each data set
    paper: dict[str, Any]

    def check_horizons(self, horizons_s: list[int]) -> None:
        trained = self.predictor.horizons_s.astype(int).tolist()
        if trained != horizons_s:
            raise AirsideError(
                f"The saved model predicts {trained} s ahead, but trajectory.horizons_s is {horizons_s}. "
                "Set it to the model's, or run without --tags=apply to train for these."
            )

    def save(self, folder: Path) -> None:
        predictor = self.predictor
        arrays = {"library.npz": _arrays_of(predictor.library), "calibration.npz": _arrays_of(predictor.calibration)}
        arrays |= {f"network_{number}.npz": weights for number, weights in enumerate(predictor.members)}
        facts = {
            "horizons_s": predictor.horizons_s.tolist(),
            "networks": len(predictor.members),
            "similar_flights": predictor.similar_flights,
            "longest_step_s": predictor.longest_step_s,
            "trained_on": self.trained_on,
            "paper": self.paper,
        }
        write_model(folder, FORMAT_VERSION, facts, {name: _packed(each) for name, each in arrays.items()})

    @classmethod
    def load(cls, folder: str | Path) -> "TrajectoryModel":
        facts, files = read_model(Path(folder), FORMAT_VERSION)
        if "library.npz" not in files:
            raise AirsideError(f"{folder} holds a model of another pipeline, not a trajectory model.")
        arrays = {name: dict(np.load(io.BytesIO(content), allow_pickle=False)) for name, content in files.items()}
        predictor = TrajectoryPredictor(
            np.array(facts["horizons_s"]),
            [arrays[f"network_{number}.npz"] for number in range(facts["networks"])],
            Library(**arrays["library.npz"]),
            facts["similar_flights"],
            facts["longest_step_s"],
            Calibration(**arrays["calibration.npz"]),
        )
        return cls(predictor, facts["trained_on"], facts["paper"])


def _arrays_of(record: Any) -> dict[str, np.ndarray]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _packed(arrays: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()
