"""The contract that every sampler keeps."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from imblearn.over_sampling.base import BaseOverSampler
from imblearn.utils import check_sampling_strategy
from scipy.sparse import issparse
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from airside.arrays import Ints
from airside.errors import AirsideError
from airside.sampling.columns.coding import Coded, TableCoder


class Sampler(BaseOverSampler):
    """`fit_resample` returns the given rows unchanged, then exactly the new rows that `sampling_strategy` asks for.

    The rows may be a DataFrame of any mix of types, with gaps, or an array. They come back as they were given.
    """

    random_state: Any

    @property
    @abstractmethod
    def min_class_rows(self) -> int:
        """The fewest rows of a class from which more can be made."""

    @abstractmethod
    def _fit_resample(self, table: pd.DataFrame, classes: Ints, asked: Ints) -> pd.DataFrame:
        """A new row for each class in `asked`. Classes are numbered from 0, and `asked` is in order."""

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31))

    def fit(self, X: Any, y: Any) -> Self:
        """Check the input and count the rows to make. As in imbalanced-learn, only `fit_resample` learns."""
        self._validate_params()
        if issparse(X) or np.ndim(X) != 2:
            raise AirsideError("A sampler takes a dense table of rows and columns.")
        validate_data(self, X, skip_check_array=True)
        labels = _as_labels(y)
        if len(labels) != len(X) or labels.empty or labels.hasnans:
            raise AirsideError(f"Each row needs one label, but there are {labels.count():,} for {len(X):,} rows.")
        classes, names = pd.factorize(labels.astype(object), sort=True)
        counts = dict(zip(names, np.bincount(classes).tolist(), strict=True))
        self.sampling_strategy_ = self._rows_to_make(labels, counts)
        self.check_class_rows({name: counts[name] for name, more in self.sampling_strategy_.items() if more})
        return self

    def check_class_rows(self, counts: Mapping[Any, int]) -> None:
        """Refuse to make more of classes that have these numbers of rows, if any is too few."""
        too_rare = [f"'{name}' has {count}" for name, count in counts.items() if count < self.min_class_rows]
        if too_rare:
            raise AirsideError(
                f"{type(self).__name__} needs at least {self.min_class_rows} rows of each class, but "
                f"{' and '.join(too_rare)}. Add rows, or merge or drop that class."
            )

    def _rows_to_make(self, labels: pd.Series, counts: dict[Any, int]) -> dict[Any, int]:
        strategy = self.sampling_strategy
        totals = strategy(labels.to_numpy()) if callable(strategy) else strategy
        if not isinstance(totals, Mapping):
            names, classes = list(counts), np.repeat(np.arange(len(counts)), list(counts.values()))
            if isinstance(strategy, float) and 0 < strategy < 1:
                strategy *= 1 + 1e-12  # 0.29 * 100 falls just short of 29, and imbalanced-learn rounds down
            try:
                more = check_sampling_strategy(strategy, classes, self._sampling_type)
            except ValueError as error:
                raise AirsideError(str(error)) from None
            return {names[at]: int(count) for at, count in more.items()}
        for name, total in totals.items():
            if name not in counts:
                raise AirsideError(f"There is no class '{name}'. The classes are {', '.join(map(str, counts))}.")
            if total < counts[name]:
                raise AirsideError(f"'{name}' has {counts[name]:,} rows, so it cannot be brought up to {total:,}.")
        return {name: int(totals[name]) - count for name, count in counts.items() if name in totals}

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The rows and their labels, with the new ones last."""
        self.fit(X, y)
        table, labels = pd.DataFrame(X).reset_index(drop=True), _as_labels(y)
        classes, names = pd.factorize(labels.astype(object), sort=True)
        asked = np.repeat(np.arange(len(names)), [self.sampling_strategy_.get(name, 0) for name in names])
        if len(asked):
            table = stacked(table, self._fit_resample(table, classes, asked))
            first_rows = np.unique(classes, return_index=True)[1]
            labels = labels.iloc[np.r_[: len(labels), first_rows[asked]]].reset_index(drop=True)
        return _as_given(table, X), _as_given(labels, y)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class LearningSampler(Sampler):
    """A sampler that makes rows of its own. It sees only numbers and codes."""

    @abstractmethod
    def _make_rows(self, real: Coded, classes: Ints, asked: Ints) -> Coded:
        """A new row for each class in `asked`."""

    def _fit_resample(self, table: pd.DataFrame, classes: Ints, asked: Ints) -> pd.DataFrame:
        coder = TableCoder(table)
        real = coder.encode(table, classes)
        made = coder.with_point_masses(self._make_rows(real, classes, asked), asked, classes, self._rng())
        return coder.decode(made, asked, real, classes)


def _as_labels(y: Any) -> pd.Series:
    labels = pd.DataFrame(y)
    if labels.shape[1] != 1:
        raise AirsideError(f"The labels must be one column, not {labels.shape[1]}.")
    return (y if isinstance(y, pd.Series) else labels.iloc[:, 0]).reset_index(drop=True)


def stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Column by column, since pandas would judge the type of a column that is all empty by the other table's."""
    columns = [pd.concat([first.iloc[:, at], second.iloc[:, at]], ignore_index=True) for at in range(first.shape[1])]
    return pd.concat(columns, axis=1).set_axis(first.columns, axis=1)


def _as_given(values: pd.DataFrame | pd.Series, given: Any) -> Any:
    if isinstance(given, pd.DataFrame):
        return pd.DataFrame(values)
    if isinstance(given, pd.Series):
        return values
    return values.to_numpy(given.dtype, copy=True) if isinstance(given, np.ndarray) else values.to_numpy().tolist()
