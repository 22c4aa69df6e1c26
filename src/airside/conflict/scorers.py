"""From a pair's features to its log odds of conflict: boosted trees, or a relevance vector machine."""

from dataclasses import dataclass
from typing import Self

import lightgbm
import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.conflict.features import FEATURES
from airside.conflict.rvm import RelevanceVectorClassifier
from airside.storage.models import pack_arrays, unpack_arrays

_TREE_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.1,
    "num_leaves": 31,
    "min_data_in_leaf": 300,
    "feature_fraction": 0.5,
    "lambda_l2": 50,
    "max_delta_step": 2,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,  # more gain little, and on a busy machine they wait on each other
    "verbose": -1,
}
# The machine gets few features, since its kernel weighs them all alike. Each has a stand-in for when there is no path.
_MACHINE_FEATURES = {
    **{name: name for name in ("steady", "miss", "entry_s", "both_level", "turning", "apart", "upper_ft")},
    **{"path": "steady", "path_miss": "miss", "upper_level": "upper_level", "lower_level": "lower_level"},
}
_MACHINE_GAMMA = 0.05
_WIDEST_MARGIN = 4.0


def matrix(pairs: pd.DataFrame) -> Floats:
    return pairs[list(FEATURES)].to_numpy(np.float32)


@dataclass(frozen=True)
class Trees:
    booster: lightgbm.Booster

    @classmethod
    def fit(cls, training: pd.DataFrame, validation: pd.DataFrame, most_trees: int, seed: int) -> Self:
        rows, checks = (
            lightgbm.Dataset(matrix(each), each["conflict"], weight=each["weight"]) for each in (training, validation)
        )
        stopping = lightgbm.early_stopping(20, verbose=False)
        return cls(lightgbm.train(_TREE_SETTINGS | {"seed": seed}, rows, most_trees, [checks], callbacks=[stopping]))

    def log_odds(self, features: Floats) -> Floats:
        return np.asarray(self.booster.predict(features, raw_score=True, num_threads=1))

    def to_bytes(self) -> bytes:
        return self.booster.model_to_string().encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(lightgbm.Booster(model_str=content.decode()))


@dataclass(frozen=True)
class Machine:
    classifier: RelevanceVectorClassifier

    @classmethod
    def fit(cls, training: pd.DataFrame, samples: int, seed: int) -> Self:
        """On as many conflicts as safe pairs. Calibration brings its odds back to the real rate."""
        drawn = training.sample(frac=1, random_state=seed).groupby("conflict").head(samples // 2)
        inputs = _machine_inputs(matrix(drawn))
        classifier = RelevanceVectorClassifier(gamma=_MACHINE_GAMMA / inputs.var(axis=0).clip(1e-2), random_state=seed)
        return cls(classifier.fit(inputs, drawn["conflict"]))

    def log_odds(self, features: Floats) -> Floats:
        return self.classifier.decision_function(_machine_inputs(features))

    def to_bytes(self) -> bytes:
        return pack_arrays({name: value for name, value in vars(self.classifier).items() if name.endswith("_")})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        classifier = RelevanceVectorClassifier()
        for name, value in unpack_arrays(content).items():
            setattr(classifier, name, value[()])
        return cls(classifier)


def _machine_inputs(features: Floats) -> Floats:
    def column(name: str) -> Floats:
        return features[:, FEATURES.index(name)].astype(float)

    inputs = [
        np.where(np.isnan(column(name)), column(other), column(name)) for name, other in _MACHINE_FEATURES.items()
    ]
    margins = [
        each if name in {"entry_s", "upper_ft"} else each.clip(max=_WIDEST_MARGIN)
        for name, each in zip(_MACHINE_FEATURES, inputs, strict=True)
    ]
    sigmas = np.nan_to_num(column("sigmas"), nan=0).clip(-3, 3)
    return np.column_stack([*margins, sigmas, np.nan_to_num(column("path_chance"), nan=0.3)])


SCORERS: dict[str, type[Trees] | type[Machine]] = {"trees": Trees, "rvm": Machine}
