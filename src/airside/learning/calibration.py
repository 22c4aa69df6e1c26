"""From scores to chances that come true as often as they say. `intervals` does the same for bounds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from airside.arrays import Floats


def platt_scaling(scores: ArrayLike, truth: ArrayLike, weight: ArrayLike | None = None) -> tuple[float, float]:
    """The slope and offset that turn held-out scores into log odds. Weights undo any sampling by class."""
    from sklearn.linear_model import LogisticRegression

    fit = LogisticRegression(tol=1e-7).fit(np.asarray(scores, float)[:, None], truth, sample_weight=weight)
    return float(fit.coef_[0, 0]), float(fit.intercept_[0])


def calibrated(scores: ArrayLike, scaling: Sequence[float]) -> Floats:
    """The chances that these scores stand for, by the slope and offset from `platt_scaling`."""
    slope, offset = scaling
    return expit(slope * np.asarray(scores, float) + offset)


def reliability(chance: ArrayLike, truth: ArrayLike, edges: ArrayLike, fewest: int = 1) -> pd.DataFrame:
    """For each band of chance that has `fewest` rows: the mean `stated`, the share `observed`, and its `rows`."""
    table = pd.DataFrame({"stated": np.asarray(chance, float), "observed": np.asarray(truth, float)}).dropna()
    # Only the inner edges cut, so a chance of exactly 1 is in the last band.
    bands = table.groupby(np.digitize(table["stated"], np.asarray(edges, float)[1:-1]))
    return bands.mean().assign(rows=bands.size()).query("rows >= @fewest").reset_index(drop=True)
