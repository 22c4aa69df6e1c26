"""SMOTE (Chawla et al. 2002), from imbalanced-learn."""

from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.preprocessing import MinMaxScaler

from airside.arrays import Ints
from airside.sampling.columns.coding import Coded
from airside.sampling.samplers.base import LearningSampler


class Smote(LearningSampler):
    """New rows on the lines between near rows of a class. Nearness is judged after min-max scaling.

    A new row has the categories and the gaps of the nearer end of its line.
    """

    def __init__(self, *, sampling_strategy: Any = "auto", k_neighbors: int = 5, random_state: Any = None) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.k_neighbors = k_neighbors
        self.random_state = random_state

    @property
    def min_class_rows(self) -> int:
        return self.k_neighbors + 1

    def _make_rows(self, real: Coded, classes: Ints, asked: Ints) -> Coded:
        # A change of category is then as far as the whole range of a number.
        scaler = MinMaxScaler()
        points = scaler.fit_transform(np.hstack([real.numbers, real.one_hot()]))
        width = real.numbers.shape[1]
        points[:, width:] /= np.sqrt(2)
        # imbalanced-learn refuses a table of one class, so it is given a spare row of another.
        points, classes = np.vstack([points, points[:1]]), np.append(classes, -1)
        totals = {at: int((classes == at).sum() + (asked == at).sum()) for at in np.unique(asked)}
        smote = SMOTE(sampling_strategy=totals, k_neighbors=self.k_neighbors, random_state=self.random_state)
        rows = scaler.inverse_transform(smote.fit_resample(points, classes)[0][len(classes) :])
        return real.like(rows[:, :width], rows[:, width:])
