"""The paper's classifier: min-max scaled structure functions into XGBoost, with the Kolmogorov fit as its label."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from sklearn.preprocessing import MinMaxScaler

from airside.arrays import Floats
from airside.turbulence.classes import CLASSES, NO_DATA, classify
from airside.turbulence.measuring.spectrum import KOLMOGOROV_C
from airside.turbulence.measuring.sweep import PAPER_LAGS_M, STRUCTURE_COLUMNS, paper_edr
from airside.turbulence.settings import TurbulenceSettings

LABEL = "label"


def paper_features(sectors: pd.DataFrame) -> Floats:
    """The ten lags. One with no pair of gates takes the value of the fit to the others."""
    structure = sectors[STRUCTURE_COLUMNS].to_numpy(float)
    fitted = KOLMOGOROV_C * paper_edr(structure)[:, None] ** 2 * PAPER_LAGS_M ** (2 / 3)
    return np.where(np.isnan(structure), fitted, structure)


def paper_sample(sectors: pd.DataFrame, split: str, rows: int, settings: TurbulenceSettings, seed: int) -> pd.DataFrame:
    """Simulated sectors with the paper's mix of classes: the ten lags, the paper's label and the true class."""
    chosen = sectors[
        (sectors["split"] == split)
        & sectors["kind"].isin(["uniform", "patchy"])
        & sectors["pulse_is_known"]
        & sectors["edr_paper_fit"].notna()
    ]
    chosen = chosen.sample(min(rows, len(chosen)), random_state=seed)
    return pd.DataFrame(paper_features(chosen), columns=STRUCTURE_COLUMNS).assign(
        **{LABEL: classify(chosen["edr_paper_fit"], settings.thresholds)},
        true_class=classify(chosen["true_edr"], settings.thresholds),
        field=chosen["field"].to_numpy(),
    )


def paper_training_table(simulated: pd.DataFrame, settings: TurbulenceSettings, seed: int) -> pd.DataFrame:
    """What the samplers may see: the ten lags and the label, of training fields only."""
    return paper_sample(simulated, "train", settings.paper.training_sectors, settings, seed)[
        [*STRUCTURE_COLUMNS, LABEL]
    ]


@dataclass(frozen=True)
class PaperClassifier:
    booster: xgboost.Booster
    lowest: Floats
    extent: Floats

    @classmethod
    def fit(cls, features: Floats, labels: np.ndarray, boosting: dict[str, Any], seed: int) -> "PaperClassifier":
        scaler = MinMaxScaler().fit(features)
        rows = xgboost.DMatrix(scaler.transform(features), pd.Categorical(labels, CLASSES).codes)
        options = {name: value for name, value in boosting.items() if name != "n_estimators"}
        options |= {"objective": "multi:softprob", "num_class": len(CLASSES), "base_score": 0.5, "seed": seed}
        return cls(xgboost.train(options, rows, boosting["n_estimators"]), scaler.data_min_, 1 / scaler.scale_)

    def predict(self, features: Floats) -> np.ndarray:
        known = np.isfinite(features).all(axis=1)
        answers = np.full(len(features), NO_DATA, object)
        if known.any():
            chances = self.booster.inplace_predict(self._scaled(features[known]))
            answers[known] = np.array(CLASSES, object)[chances.argmax(axis=1)]
        return answers

    def mean_shap(self, features: Floats) -> Floats:
        """Mean absolute SHAP value, as (class, lag), from XGBoost's own exact TreeSHAP."""
        values = self.booster.predict(xgboost.DMatrix(self._scaled(features)), pred_contribs=True)
        return np.abs(values[..., :-1]).mean(axis=0)

    def _scaled(self, features: Floats) -> Floats:
        return (features - self.lowest) / self.extent
