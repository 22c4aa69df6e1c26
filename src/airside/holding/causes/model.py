"""The saved model of causes: boosted trees, their calibration, and the climate that they were trained in."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from scipy.special import expit

from airside.arrays import Floats
from airside.holding.causes.classifier import log_odds
from airside.storage.models import pack_arrays, read_model, unpack_arrays, write_model

FORMAT_VERSION = 1


@dataclass(frozen=True)
class CauseModel:
    facts: dict[str, Any]
    boosters: Sequence[lightgbm.Booster] = ()  # the model, then its resamples. None without enough regulations.
    climate: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    prior: float = 0.5  # the share of weather among the labelled periods
    calibration: tuple[float, float] = (1.0, 0.0)  # slope and offset on the log odds
    threshold: float = 0.5  # the chance that a cause needs, to be named

    @property
    def is_trained(self) -> bool:
        return bool(self.boosters)

    def chances(self, weather: Floats) -> Floats:
        """Of weather being the cause, as (booster, period)."""
        slope, offset = self.calibration
        return np.array([expit(slope * log_odds(booster, weather) + offset) for booster in self.boosters])

    def shapley_values(self, weather: Floats) -> Floats:
        return log_odds(self.boosters[0], weather, pred_contrib=True)[:, :-1]

    def save(self, folder: Path) -> None:
        files = {f"trees_{number}.txt": each.model_to_string().encode() for number, each in enumerate(self.boosters)}
        files |= {
            "climate.npz": pack_arrays({"weather": self.climate}),
            "results.json": json.dumps(self.facts).encode(),
        }
        numbers = {"prior": self.prior, "calibration": self.calibration, "threshold": self.threshold}
        about = {name: self.facts[name] for name in ("labelled", "sources", "simulated")}
        write_model(folder, FORMAT_VERSION, {"boosters": len(self.boosters), **numbers, "trained_on": about}, files)

    @classmethod
    def load(cls, folder: str | Path) -> "CauseModel":
        manifest, files = read_model(Path(folder), FORMAT_VERSION, ("holding", "climate.npz"))
        return cls(
            json.loads(files["results.json"]),
            [
                lightgbm.Booster(model_str=files[f"trees_{number}.txt"].decode())
                for number in range(manifest["boosters"])
            ],
            unpack_arrays(files["climate.npz"])["weather"],
            manifest["prior"],
            tuple(manifest["calibration"]),
            manifest["threshold"],
        )
