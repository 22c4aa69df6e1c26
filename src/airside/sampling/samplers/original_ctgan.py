"""The original CTGAN (Xu et al. 2019), from the `ctgan` package, as a sampler."""

import warnings
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.errors import AirsideError
from airside.sampling.columns.coding import Coded
from airside.sampling.samplers.base import LearningSampler
from airside.sampling.settings import PACK

_CLASS = "class"
_MOST_ROUNDS = 50


def check_installed() -> None:
    if find_spec("ctgan") is None:
        raise AirsideError("The original CTGAN is not installed. Add it with: uv sync --extra ctgan")


class OriginalCtgan(LearningSampler):
    """It needs the extra `ctgan`. The class is one more column to it, so rows of another class are drawn again.

    After fitting, `losses_` has the generator's and the critic's loss at each epoch.
    """

    def __init__(
        self, *, sampling_strategy: Any = "auto", epochs: int = 300, batch_size: int = 500, random_state: Any = None
    ) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.epochs = epochs
        self.batch_size = batch_size
        self.random_state = random_state

    @property
    def min_class_rows(self) -> int:
        return 10

    def _make_rows(self, real: Coded, classes: Ints, asked: Ints) -> Coded:
        check_installed()
        from ctgan import CTGAN

        numbers = pd.DataFrame(real.numbers).add_prefix("number_")
        codes = pd.DataFrame(real.codes).add_prefix("code_")
        model = CTGAN(epochs=self.epochs, batch_size=self.batch_size, pac=PACK)
        model.set_random_state(int(self._rng().integers(2**31)))
        with warnings.catch_warnings(action="ignore"):  # its mixtures seldom converge, and say so for each column
            model.fit(numbers.join(codes).assign(**{_CLASS: classes}), [*codes, _CLASS])
            made = pd.concat([_rows_of(model, at, count) for at, count in enumerate(np.bincount(asked)) if count])
        self.losses_ = model.loss_values[["Generator Loss", "Discriminator Loss"]].to_numpy(float)
        return Coded(made[numbers.columns].to_numpy(float), made[codes.columns].to_numpy(int), real.sizes)


def _rows_of(model: Any, wanted_class: int, count: int) -> pd.DataFrame:
    found = []
    for _ in range(_MOST_ROUNDS):
        rows = model.sample(max(2 * count, 1000), _CLASS, wanted_class)
        found.append(rows[rows[_CLASS] == wanted_class])
        if sum(map(len, found)) >= count:
            return pd.concat(found).head(count)
    raise AirsideError("The original CTGAN hardly ever makes one of the classes. Train it longer, or use 'ctgan'.")
