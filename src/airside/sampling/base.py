"""The contract that every sampler keeps."""

from abc import abstractmethod
from typing import Any

import numpy as np
from imblearn.over_sampling.base import BaseOverSampler

from airside.arrays import Floats
from airside.errors import AirsideError


class Sampler(BaseOverSampler):
    """`fit_resample` returns the given rows unchanged, then exactly the new rows that `sampling_strategy` asks for."""

    @property
    @abstractmethod
    def min_class_rows(self) -> int:
        """The fewest rows of a class from which more can be made."""

    @abstractmethod
    def _make_rows(self, features: Floats, labels: np.ndarray, wanted: dict[Any, int]) -> Floats:
        """New rows, class by class in the order of `wanted`."""

    def _fit_resample(self, X: Floats, y: np.ndarray) -> tuple[Floats, np.ndarray]:
        wanted = {label: count for label, count in self.sampling_strategy_.items() if count > 0}
        too_rare = [
            f"'{label}' has {(y == label).sum()}" for label in wanted if (y == label).sum() < self.min_class_rows
        ]
        if too_rare:
            raise AirsideError(
                f"{type(self).__name__} needs at least {self.min_class_rows} rows of each class, but "
                f"{' and '.join(too_rare)}. Add rows, or merge or drop that class."
            )
        if not wanted:
            return X.copy(), y.copy()
        new_labels = np.repeat(np.array(list(wanted), dtype=y.dtype), list(wanted.values()))
        rows = self._make_rows(np.asarray(X, float), y, wanted)
        rows = rows.round() if np.issubdtype(X.dtype, np.integer) else rows
        return np.vstack([X, rows.astype(X.dtype)]), np.concatenate([y, new_labels])

    def _check_X_y(self, X: Any, y: Any, accept_sparse: Any = None) -> Any:
        return super()._check_X_y(X, y, accept_sparse=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        return tags
