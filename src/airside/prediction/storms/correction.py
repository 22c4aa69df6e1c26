"""What a trajectory model knows of storms, and how that is stored with it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from airside.prediction.storms.predictor import StormCalibration, StormPredictor
from airside.storage.models import pack_arrays, read_model, unpack_arrays, write_model
from airside.weather.settings import CubeSettings

_FORMAT_VERSION = 1
_CALIBRATION = "storm_calibration.npz"
_FACTS = ("left_out", "dataset", "simulated", "training_flights", "severe_training_flights")
ArrayFiles = dict[str, dict[str, np.ndarray]]


@dataclass(frozen=True)
class StormCorrection:
    """With no `predictor`, `left_out` says why there is none."""

    predictor: StormPredictor | None = None
    left_out: str = "the model was trained without any"
    dataset: str | None = None  # whose unaided predictor it corrects
    simulated: bool = False
    training_flights: int = 0
    severe_training_flights: int = 0

    def stored(self, into: ArrayFiles) -> dict[str, Any]:
        """Add its arrays by file name, and return its other facts."""
        facts: dict[str, Any] = {"storms": {name: getattr(self, name) for name in _FACTS}}
        if self.predictor:
            into[_CALIBRATION] = asdict(self.predictor.calibration)
            into |= {_network_file(number): weights for number, weights in enumerate(self.predictor.members)}
            facts["storm_predictor"] = {
                "method": self.predictor.method,
                "cubes": self.predictor.cubes.model_dump(),
                "networks": len(self.predictor.members),
            }
        return facts

    @classmethod
    def restored(cls, facts: dict[str, Any], arrays: ArrayFiles) -> Self:
        """A trajectory model of format 1 has none of these facts, and one of format 2 has its scores among them."""
        predictor = None
        if told := facts.get("storm_predictor"):
            members = [arrays[_network_file(number)] for number in range(told["networks"])]
            calibration = StormCalibration(**arrays[_CALIBRATION])
            predictor = StormPredictor(told["method"], CubeSettings(**told["cubes"]), members, calibration)
        return cls(predictor, **{name: value for name, value in facts.get("storms", {}).items() if name in _FACTS})

    def save(self, folder: Path) -> None:
        arrays: ArrayFiles = {}
        facts = self.stored(arrays)
        write_model(folder, _FORMAT_VERSION, facts, {name: pack_arrays(each) for name, each in arrays.items()})

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        facts, files = read_model(Path(folder), _FORMAT_VERSION)
        return cls.restored(facts, {name: unpack_arrays(content) for name, content in files.items()})


def _network_file(number: int) -> str:
    return f"storm_network_{number}.npz"
