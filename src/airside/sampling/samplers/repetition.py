"""Plain repetition: the control that any other sampler has to beat."""

from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.sampling.samplers.base import Sampler


class Repetition(Sampler):
    """Copies of the real rows. Each of a class is copied once before any is copied again."""

    def __init__(self, *, sampling_strategy: Any = "auto", random_state: Any = None) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.random_state = random_state

    @property
    def min_class_rows(self) -> int:
        return 1

    def _fit_resample(self, table: pd.DataFrame, classes: Ints, asked: Ints) -> pd.DataFrame:
        return table.iloc[rows_in_turn(classes, asked, self._rng())]


def rows_in_turn(classes: Ints, asked: Ints, rng: np.random.Generator) -> Ints:
    """A real row of each class in `asked`, which is in order."""
    counts = enumerate(np.bincount(asked))
    return np.concatenate([np.resize(rng.permutation(np.flatnonzero(classes == at)), count) for at, count in counts])
