"""The chance that weather is the cause of a period's holding."""

from itertools import pairwise
from typing import Any, Self

import lightgbm
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from airside.arrays import Floats, Ints
from airside.learning.bootstrap import group_weights
from airside.learning.calibration import platt_scaling
from airside.learning.splits import deal_folds, each_fold
from airside.weather.metar import FEATURES, SKY_OBSCURED

# Worse weather never makes it a less likely cause.
MONOTONE: dict[str, Any] = {
    "monotone_constraints": [-1 if name in {"visibility", "ceiling"} else 1 for name in FEATURES],
    "monotone_constraints_method": "advanced",
    "verbose": -1,
    "n_jobs": 1,  # the tables are too small to share out
}
_SHAPES = [{"num_leaves": leaves, "min_data_in_leaf": rows} for leaves, rows in ((3, 5), (8, 20), (31, 10), (63, 5))]
_TREES = (20, 40, 70, 110, 160)
_FOLDS = 5
# The median in the paper's table, for a report of VV///.
_OBSCURED_CEILING_M = 61.0


def weather_matrix(periods: pd.DataFrame) -> Floats:
    weather = periods[list(FEATURES)].astype(float)
    is_unmeasured = weather["ceiling"].isna() & (weather["cover"] == SKY_OBSCURED)
    return weather.assign(ceiling=weather["ceiling"].mask(is_unmeasured, _OBSCURED_CEILING_M)).to_numpy()


def log_odds(booster: lightgbm.Booster, weather: Floats, **options: Any) -> Floats:
    """Most periods share their weather with another, so each kind is scored once."""
    kinds, kind_of = np.unique(weather, axis=0, return_inverse=True)
    return np.asarray(booster.predict(kinds, raw_score=True, num_threads=1, **options))[kind_of]


class CauseClassifier(ClassifierMixin, BaseEstimator):
    """Monotone boosted trees, sized and calibrated by cross-validation. Class 1 is weather.

    `resamples` more are fitted to bootstrap samples, to show how far the labels leave the model open.
    """

    def __init__(self, resamples: int = 0, random_state: int = 0) -> None:
        self.resamples = resamples
        self.random_state = random_state

    def fit(self, X: Floats, y: Ints, groups: Ints | None = None) -> Self:
        """Periods of one group, such as a day, stay together in folds and resamples."""
        X, y = np.asarray(X, float), np.asarray(y, int)
        groups = self.groups_for(y, groups)
        scores = np.zeros((len(_SHAPES), len(_TREES), len(y)))
        for seen, unseen in each_fold(deal_folds(groups, _FOLDS, self.random_state, y)):
            for number, shape in enumerate(_SHAPES):
                booster = _boosted(X[seen], y[seen], shape, _TREES[-1])
                scores[number][:, unseen] = _staged_log_odds(booster, X[unseen])
        best = np.unravel_index(((expit(scores) - y) ** 2).mean(axis=2).argmin(), scores.shape[:2])
        shape, trees = _SHAPES[best[0]], _TREES[best[1]]
        slope, offset = platt_scaling(scores[best], y)
        self.classes_, self.best_params_ = np.array([0, 1]), shape | {"trees": trees}
        self.calibration_ = max(slope, 0.0), offset
        self.out_of_fold_log_odds_ = self.calibration_[0] * scores[best] + offset
        weights = group_weights(groups.max() + 1, self.resamples, self.random_state, keep_all=True)[:, groups]
        self.boosters_ = [_boosted(X, y, shape, trees, each) for each in (None, *weights)]
        return self

    @staticmethod
    def groups_for(y: Ints, groups: Ints | None) -> Ints:
        """Numbered from 0. Each period is a group by itself, unless each class has a group for each fold."""
        if groups is None or min(len(np.unique(groups[y == each])) for each in (0, 1)) < _FOLDS:
            return np.arange(len(y))
        return pd.factorize(groups)[0]

    def decision_function(self, X: Floats) -> Floats:
        slope, offset = self.calibration_
        return slope * log_odds(self.boosters_[0], np.asarray(X, float)) + offset

    def predict_proba(self, X: Floats) -> Floats:
        chance = expit(self.decision_function(X))
        return np.c_[1 - chance, chance]

    def predict(self, X: Floats) -> Ints:
        return self.predict_proba(X).argmax(axis=1)


def _staged_log_odds(booster: lightgbm.Booster, weather: Floats) -> Floats:
    """After each number of `_TREES`. Each tree is walked once."""
    kinds, kind_of = np.unique(weather, axis=0, return_inverse=True)
    stages = np.zeros((len(_TREES), len(kinds)))
    for stage, (first, end) in enumerate(pairwise((0, *_TREES))):
        if first < booster.current_iteration():  # boosting stops when no split helps
            stages[stage] = booster.predict(kinds, first, end - first, raw_score=True, num_threads=1)
    return stages.cumsum(axis=0)[:, kind_of]


def _boosted(X: Floats, y: Ints, shape: dict[str, int], trees: int, weights: Floats | None = None) -> lightgbm.Booster:
    settings = MONOTONE | shape | {"objective": "binary", "min_data_in_bin": 1}
    return lightgbm.train(settings, lightgbm.Dataset(X, y, weight=weights), trees)
