"""EDR and its 90% interval from a sector's own fit and its neighbours'."""

from typing import Self

import numpy as np
import pandas as pd
import xgboost
from sklearn.base import BaseEstimator, RegressorMixin

from airside.arrays import Floats, Ints
from airside.learning.intervals import conformal_bounds
from airside.learning.splits import deal_folds, each_fold
from airside.turbulence.measuring.neighbours import to_edr, to_scale

_OF_THE_WHOLE_SWEEP = ["x_outer_scale", "x_uneven_sweep", "x_noise_share"]
_TYPICAL_SD = 0.08
_SD_PER_MEAN_ERROR = np.sqrt(np.pi / 2)
# Where turbulence is lost in noise, the estimate is put this far up its interval instead of at zero.
_SHARE_OF_UPPER_BOUND = 0.25


class PooledEdrRegressor(RegressorMixin, BaseEstimator):
    """Boosted trees that correct the pooled physical estimate, and others that predict its error.

    X is a table of sectors from `measure_sweep`, and y their true EDR. Call `calibrate` on other fields than
    those given to `fit` before asking for intervals. Sectors without signal give NaN.
    """

    def __init__(self, n_estimators: int = 200, max_depth: int = 6, random_state: int = 0) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: Floats, groups: Ints) -> Self:
        """`groups` is the field of each sector."""
        has_signal = X["pooled"].notna().to_numpy()
        X, y, groups = X[has_signal], np.asarray(y)[has_signal], np.asarray(groups)[has_signal]
        gap = to_scale(y**2, X["noise_level"].to_numpy()) - X["pooled"].to_numpy()
        features = xgboost.DMatrix(X.filter(regex="^x_"), gap)
        common = {"base_score": 0, "max_bin": 64, "colsample_bynode": 0.6, "seed": self.random_state}
        huber = {"objective": "reg:pseudohubererror", "huber_slope": 0.1, "max_delta_step": 0.3}
        options = common | huber | {"eta": 0.08, "max_depth": self.max_depth, "min_child_weight": 50}
        # A field's sectors share an error that is chance, and trees would learn it by heart. It is found
        # from trees that saw neither that field nor the features by which a field can be recognised.
        local, error = xgboost.DMatrix(X.filter(regex="^x_").drop(columns=_OF_THE_WHOLE_SWEEP), gap), np.empty(len(gap))
        for seen, unseen in each_fold(deal_folds(groups, 3, self.random_state)):
            correction = xgboost.train(options | {"min_child_weight": 200}, local.slice(seen), self.n_estimators // 2)
            error[unseen] = gap[unseen] - correction.predict(local.slice(unseen))
        shared = pd.Series(error).groupby(groups).transform("median").to_numpy()
        error = np.abs(error - shared)
        features.set_label(gap - shared)
        self.correction_ = xgboost.train(options, features, self.n_estimators)

        # What a field's sectors share is `sweep_sd`; these trees learn the rest, as the mean of a gamma law.
        features.set_label(_SD_PER_MEAN_ERROR * error + 1e-4)
        gamma = {"objective": "reg:gamma", "base_score": _TYPICAL_SD, "max_delta_step": 1}
        options = common | gamma | {"eta": 0.1, "max_depth": 5, "min_child_weight": 100}
        self.spread_ = xgboost.train(options, features, self.n_estimators // 2)
        return self

    def calibrate(self, X: pd.DataFrame, y: Floats) -> Self:
        """Scale the intervals to cover 90% of these sectors."""
        centre, spread = self._centre_and_spread(X)
        self.bounds_ = conformal_bounds((to_scale(np.asarray(y) ** 2, X["noise_level"].to_numpy()) - centre) / spread)
        return self

    def predict(self, X: pd.DataFrame) -> Floats:
        return self.predict_interval(X)[0]

    def predict_interval(self, X: pd.DataFrame) -> tuple[Floats, Floats, Floats]:
        """EDR, and the lower and upper ends of its interval."""
        centre, spread = self._centre_and_spread(X)
        noise_level = X["noise_level"].to_numpy()
        below, above = self.bounds_
        low = to_edr(centre + min(below, 0) * spread, noise_level)
        # Noise that happens to be weak must not make the upper end say that the air is still.
        still_air = to_scale(np.zeros(len(centre)), noise_level)
        high = to_edr(np.maximum(centre, still_air) + max(above, 0) * spread, noise_level)
        least = np.where(low == 0, _SHARE_OF_UPPER_BOUND * high, 0.0)
        return np.maximum(to_edr(centre, noise_level), least), low, high

    def _centre_and_spread(self, X: pd.DataFrame) -> tuple[Floats, Floats]:
        has_signal = X["pooled"].notna().to_numpy()
        correction, own_sd = np.full((2, len(X)), np.nan)
        if has_signal.any():
            features = X.loc[has_signal, list(self.correction_.feature_names or [])]
            correction[has_signal] = self.correction_.inplace_predict(features)
            own_sd[has_signal] = self.spread_.inplace_predict(features)
        return X["pooled"].to_numpy() + correction, np.hypot(own_sd, X["sweep_sd"].to_numpy())
