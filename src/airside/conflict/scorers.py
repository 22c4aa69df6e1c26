"""From a pair's features to its log odds of conflict: boosted trees, or a relevance vector machine."""

from dataclasses import dataclass
from typing import ClassVar, Self

import lightgbm
import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.conflict.features.table import FEATURES
from airside.conflict.rvm.classifier import RelevanceVectorClassifier
from airside.storage.models import pack_arrays, unpack_arrays

_TREE_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.1,
    "num_leaves": 31,
    "min_data_in_leaf": 300,
    "feature_fraction": 0.33,
    "lambda_l2": 50,
    "max_delta_step": 2,
    "max_bin": 63,
    "bin_construct_sample_cnt": 30_000,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,  # more gain little, and on a busy machine they wait on each other
    "verbose": -1,
}
# The machine gets few features, since its kernel weighs them all alike.
_MACHINE_FEATURES = [
    *("steady", "miss", "entry_s", "both_level", "turning", "apart", "upper_ft"),
    *("path", "path_miss", "upper_level", "lower_level", "sigmas", "path_chance"),
]
_MACHINE_GAMMA = 0.05
_WIDEST_MARGIN = 4.0


@dataclass(frozen=True)
class Trees:
    FILE: ClassVar[str] = "trees.txt"
    booster: lightgbm.Booster

    @classmethod
    def fit(cls, training: pd.DataFrame, trees: int, seed: int) -> Self:
        rows = lightgbm.Dataset(training[FEATURES].to_numpy(np.float32), training["conflict"])
        return cls(lightgbm.train(_TREE_SETTINGS | {"seed": seed}, rows, trees))

    def log_odds(self, features: pd.DataFrame) -> Floats:
        # Trees of formats 1 and 2 know only the first features.
        known = features[FEATURES[: self.booster.num_feature()]].to_numpy(np.float32)
        return np.asarray(self.booster.predict(known, raw_score=True, num_threads=1))

    def to_bytes(self) -> bytes:
        return self.booster.model_to_string().encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(lightgbm.Booster(model_str=content.decode()))


@dataclass(frozen=True)
class Machine:
    FILE: ClassVar[str] = "rvm.npz"
    classifier: RelevanceVectorClassifier

    @classmethod
    def fit(cls, training: pd.DataFrame, samples: int, seed: int) -> Self:
        """On as many conflicts as safe pairs. Calibration brings its odds back to the real rate."""
        drawn = training.sample(frac=1, random_state=seed).groupby("conflict").head(samples // 2)
        inputs = _machine_inputs(drawn)
        classifier = RelevanceVectorClassifier(gamma=_MACHINE_GAMMA / inputs.var(axis=0).clip(1e-2), random_state=seed)
        return cls(classifier.fit(inputs, drawn["conflict"]))

    def log_odds(self, features: pd.DataFrame) -> Floats:
        return self.classifier.decision_function(_machine_inputs(features))

    def to_bytes(self) -> bytes:
        return pack_arrays(self.classifier.to_arrays())

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(RelevanceVectorClassifier.from_arrays(unpack_arrays(content)))


def _machine_inputs(features: pd.DataFrame) -> Floats:
    inputs = features[_MACHINE_FEATURES].astype(float)
    no_path = {"path": inputs["steady"], "path_miss": inputs["miss"], "sigmas": 0.0, "path_chance": 0.3}
    inputs = inputs.fillna(no_path)
    margins = inputs.columns.drop(["entry_s", "upper_ft", "sigmas", "path_chance"])
    inputs[margins] = inputs[margins].clip(upper=_WIDEST_MARGIN)
    return inputs.assign(sigmas=inputs["sigmas"].clip(-3, 3)).to_numpy()


SCORERS: dict[str, type[Trees] | type[Machine]] = {"trees": Trees, "rvm": Machine}
