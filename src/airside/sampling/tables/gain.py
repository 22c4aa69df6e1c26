"""What new rows do for a classifier, on real rows that neither it nor the sampler has seen."""

import lightgbm
import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score
from sklearn.utils.class_weight import compute_sample_weight

from airside.arrays import Floats, Ints
from airside.learning.bootstrap import group_weights
from airside.learning.splits import TEST, TRAIN, VALIDATION
from airside.sampling.columns.coding import TableCoder
from airside.sampling.tables.plan import Plan

_RESAMPLES = 200
_TREES = {
    "objective": "multiclass",
    "num_threads": 1,
    "verbose": -1,
    # Subsampling lets the seed matter even where the rows are the same.
    "subsample": 0.8,
    "subsample_freq": 1,
    "colsample_bytree": 0.8,
    "min_child_samples": 10,
    "reg_lambda": 1.0,
}


class Judge:
    """Trains LightGBM on the training part and whatever is added to it. Scores are means over the held-out classes."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._classes = plan, pd.Index(list(plan.counts))
        self._coder = TableCoder(plan.part(TRAIN)[0])
        self._parts = {name: self._arrays(*plan.part(name)) for name in (TRAIN, VALIDATION, TEST)}
        groups = pd.factorize(plan.groups[plan.split == TEST])[0]
        # The same resamples serve every method, so that their differences are paired.
        self._weights = group_weights(groups.max() + 1, _RESAMPLES).astype(np.uint8)[:, groups]

    def _arrays(self, features: pd.DataFrame, labels: pd.Series) -> tuple[Floats, Ints]:
        codes = self._coder.encode(features).codes[:, : len(self._coder.categories)]
        return np.hstack([codes, self._coder.numbers(features)]), self._classes.get_indexer(labels)

    def score(
        self, seed: int, added: tuple[pd.DataFrame, pd.Series] | None = None, reweight: bool = False
    ) -> tuple[dict[str, float], Floats]:
        """The scores, and the test F1 in each resample of the test groups."""
        rows, classes = self._parts[TRAIN]
        if added is not None:
            more_rows, more_classes = self._arrays(*added)
            rows, classes = np.vstack([rows, more_rows]), np.concatenate([classes, more_classes])
        weights = compute_sample_weight("balanced", classes) if reweight else None
        data = lightgbm.Dataset(
            rows, classes, weight=weights, categorical_feature=list(range(len(self._coder.categories)))
        )
        model = lightgbm.train(_TREES | {"num_class": len(self._classes), "seed": seed}, data)
        chances = {name: np.asarray(model.predict(self._parts[name][0], num_threads=1)) for name in (VALIDATION, TEST)}
        truth, called = self._parts[TEST][1], chances[TEST].argmax(axis=1)
        scored = np.unique(truth)
        scores = {
            "validation_f1": macro_f1(self._parts[VALIDATION][1], chances[VALIDATION].argmax(axis=1)),
            "f1": macro_f1(truth, called),
            "average_precision": np.mean([average_precision_score(truth == at, chances[TEST][:, at]) for at in scored]),
            "rare_recall": np.mean(called[truth == scored[0]] == scored[0]),
        }
        resampled = np.array([macro_f1(truth, called, weights) for weights in self._weights])
        return {name: float(value) for name, value in scores.items()}, resampled


def macro_f1(truth: Ints, called: Ints, weights: Ints | None = None) -> float:
    """The mean F1 of the classes that occur. scikit-learn's takes too long to be resampled."""
    size = max(truth.max(), called.max()) + 1
    table = np.bincount(truth * size + called, weights, size**2).reshape(size, size)
    occurs = table.sum(axis=1) > 0
    return float(np.mean(2 * table.diagonal()[occurs] / (table.sum(axis=0) + table.sum(axis=1))[occurs]))
