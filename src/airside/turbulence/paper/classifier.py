"""The paper's classifier: min-max scaled structure functions into XGBoost, with the Kolmogorov fit as its label."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from sklearn.preprocessing import MinMaxScaler

from airside.arrays import Floats
from airside.storage.models import read_model, write_model
from airside.turbulence.classes import NO_DATA, PAPER_CLASSES
from airside.turbulence.measuring.spectrum import KOLMOGOROV_C
from airside.turbulence.measuring.sweep import PAPER_LAGS_M, STRUCTURE_COLUMNS, paper_edr

_FORMAT_VERSION = 1
_FILE = "paper_classifier.ubj"


def paper_features(sectors: pd.DataFrame) -> Floats:
    """The ten lags. One with no pair of gates takes the value of the fit to the others."""
    structure = sectors[STRUCTURE_COLUMNS].to_numpy(float)
    fitted = KOLMOGOROV_C * paper_edr(structure)[:, None] ** 2 * PAPER_LAGS_M ** (2 / 3)
    return np.where(np.isnan(structure), fitted, structure)


@dataclass(frozen=True)
class PaperClassifier:
    booster: xgboost.Booster
    lowest: Floats
    extent: Floats
    thresholds: dict[str, float] | None = None  # those of its labels; only a saved classifier needs them

    @classmethod
    def fit(cls, features: Floats, labels: np.ndarray, boosting: dict[str, Any], seed: int) -> "PaperClassifier":
        scaler = MinMaxScaler().fit(features)
        rows = xgboost.DMatrix(scaler.transform(features), pd.Categorical(labels, PAPER_CLASSES).codes)
        options = {name: value for name, value in boosting.items() if name != "n_estimators"}
        options |= {"objective": "multi:softprob", "num_class": len(PAPER_CLASSES), "base_score": 0.5, "seed": seed}
        return cls(xgboost.train(options, rows, boosting["n_estimators"]), scaler.data_min_, 1 / scaler.scale_)

    def predict(self, features: Floats) -> np.ndarray:
        known = np.isfinite(features).all(axis=1)
        answers = np.full(len(features), NO_DATA, object)
        if known.any():
            chances = self.booster.inplace_predict(self._scaled(features[known]))
            answers[known] = np.array(PAPER_CLASSES, object)[chances.argmax(axis=1)]
        return answers

    def mean_shap(self, features: Floats) -> Floats:
        """Mean absolute SHAP value, as (class, lag), from XGBoost's own exact TreeSHAP."""
        values = self.booster.predict(xgboost.DMatrix(self._scaled(features)), pred_contribs=True)
        return np.abs(values[..., :-1]).mean(axis=0)

    def stored(self, files: dict[str, bytes]) -> dict[str, Any]:
        """Add the trees to a model's files, and give the facts that go with them."""
        files[_FILE] = bytes(self.booster.save_raw())
        return {"lowest": self.lowest.tolist(), "extent": self.extent.tolist()}

    @classmethod
    def restored(
        cls, facts: dict[str, Any], files: dict[str, bytes], thresholds: dict[str, float]
    ) -> "PaperClassifier":
        booster = xgboost.Booster(model_file=bytearray(files[_FILE]))
        return cls(booster, np.array(facts["lowest"]), np.array(facts["extent"]), thresholds)

    def save(self, folder: Path) -> None:
        files: dict[str, bytes] = {}
        write_model(folder, _FORMAT_VERSION, self.stored(files) | {"thresholds": self.thresholds}, files)

    @classmethod
    def load(cls, folder: Path) -> "PaperClassifier":
        facts, files = read_model(folder, _FORMAT_VERSION)
        return cls.restored(facts, files, facts["thresholds"])

    def _scaled(self, features: Floats) -> Floats:
        return (features - self.lowest) / self.extent
