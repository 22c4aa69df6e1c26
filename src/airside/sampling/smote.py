"""SMOTE (Chawla et al. 2002), from imbalanced-learn."""

from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.preprocessing import MinMaxScaler

from airside.arrays import Floats
from airside.sampling.base import Sampler


class Smote(Sampler):
    """New rows on the lines between near rows of a class. Nearness is judged after min-max scaling."""

    def __init__(self, *, sampling_strategy: Any = "auto", k_neighbors: int = 5, random_state: Any = None) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.k_neighbors = k_neighbors
        self.random_state = random_state

    @property
    def min_class_rows(self) -> int:
        return self.k_neighbors + 1

    def _make_rows(self, features: Floats, labels: np.ndarray, wanted: dict[Any, int]) -> Floats:
        scaler = MinMaxScaler().fit(features)
        totals = {label: int((labels == label).sum()) + count for label, count in wanted.items()}
        smote = SMOTE(sampling_strategy=totals, k_neighbors=self.k_neighbors, random_state=self.random_state)
        rows, row_labels = (each[len(labels) :] for each in smote.fit_resample(scaler.transform(features), labels))
        return scaler.inverse_transform(np.vstack([rows[row_labels == label] for label in wanted]))
