"""The chance that weather is the cause of a period's holding."""

from typing import Any, Self

import lightgbm
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import StratifiedGroupKFold

from airside.arrays import Floats, Ints
from airside.learning.calibration import platt_scaling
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
        is_grouped = groups is not None and min(len(np.unique(groups[y == each])) for each in (0, 1)) >= _FOLDS
        groups = pd.factorize(groups)[0] if is_grouped else np.arange(len(y))
        rng = np.random.default_rng(self.random_state)
        if is_grouped:
            fold = np.zeros(len(y), int)
            for number, (_, held) in enumerate(StratifiedGroupKFold(_FOLDS).split(X, y, groups)):
                fold[held] = number
        else:
            fold = np.argsort(np.lexsort([rng.random(len(y)), y])) % _FOLDS
        scores = np.zeros((len(_SHAPES), len(_TREES), len(y)))
        for number, shape in enumerate(_SHAPES):
            for held in (fold == each for each in np.unique(fold)):
                booster = _boosted(X[~held], y[~held], shape, _TREES[-1])
                scores[number][:, held] = [log_odds(booster, X[held], num_iteration=trees) for trees in _TREES]
        best = np.unravel_index(((expit(scores) - y) ** 2).mean(axis=2).argmin(), scores.shape[:2])
        shape, trees = _SHAPES[best[0]], _TREES[best[1]]
        slope, offset = platt_scaling(scores[best], y)
        self.classes_, self.best_params_ = np.array([0, 1]), shape | {"trees": trees}
        self.calibration_ = max(slope, 0.0), offset
        # Random weights in place of repeats: the Bayesian bootstrap, which never loses a class.
        weights = [None, *(rng.exponential(size=groups.max() + 1)[groups] for _ in range(self.resamples))]
        self.boosters_ = [_boosted(X, y, shape, trees, each) for each in weights]
        return self

    def predict_proba(self, X: Floats) -> Floats:
        slope, offset = self.calibration_
        chance = expit(slope * log_odds(self.boosters_[0], np.asarray(X, float)) + offset)
        return np.c_[1 - chance, chance]

    def predict(self, X: Floats) -> Ints:
        return self.predict_proba(X).argmax(axis=1)


def _boosted(X: Floats, y: Ints, shape: dict[str, int], trees: int, weights: Floats | None = None) -> lightgbm.Booster:
    settings = MONOTONE | shape | {"objective": "binary", "min_data_in_bin": 1}
    return lightgbm.train(settings, lightgbm.Dataset(X, y, weight=weights), trees)
