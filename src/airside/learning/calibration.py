"""From scores to chances that come true as often as they say."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression


def platt_scaling(scores: ArrayLike, truth: ArrayLike, weight: ArrayLike | None = None) -> tuple[float, float]:
    """The slope and offset that turn held-out scores into log odds. Weights undo any sampling by class."""
    fit = LogisticRegression(tol=1e-7).fit(np.asarray(scores, float)[:, None], truth, sample_weight=weight)
    return float(fit.coef_[0, 0]), float(fit.intercept_[0])
