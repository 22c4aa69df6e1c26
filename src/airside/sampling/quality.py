"""How like the real rows the synthetic ones are."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist, pdist
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from airside.arrays import Floats

_MOST_KERNEL_ROWS = 2000


def mmd(real: ArrayLike, made: ArrayLike, width: float | None = None, *, standardise: bool = True) -> float:
    """Maximum mean discrepancy with a Gaussian kernel: the root of the CTGAN paper's equation 3.

    Columns are standardised by the real rows, and the kernel's `width` is by default the median distance between
    those. Of more than 2,000 rows, a fixed random 2,000 are used. Two samples of one distribution, of n and m rows,
    give about sqrt(0.4 / n + 0.4 / m) and not 0, so compare only figures from equal numbers of rows.
    """
    first, second = _thinned(np.asarray(real, float)), _thinned(np.asarray(made, float))
    if standardise:
        scaler = StandardScaler().fit(first)
        first, second = scaler.transform(first), scaler.transform(second)
    if width is None:
        distances = pdist(first)
        width = float(np.median(distances[distances > 0])) if distances.any() else 1.0
    within_real, across, within_made = (
        np.exp(-cdist(one, other, "sqeuclidean") / (2 * width**2)).mean()
        for one, other in ((first, first), (first, second), (second, second))
    )
    return float(np.sqrt(max(within_real - 2 * across + within_made, 0)))


def med(real: ArrayLike, made: ArrayLike) -> float:
    """The gap between the two means, as a share of the real range, averaged over columns."""
    first, second = np.asarray(real, float), np.asarray(made, float)
    scaler = MinMaxScaler().fit(first)
    return float(np.abs(scaler.transform(first).mean(axis=0) - scaler.transform(second).mean(axis=0)).mean())


def _thinned(rows: Floats) -> Floats:
    return rows[np.random.default_rng(0).permutation(len(rows))[:_MOST_KERNEL_ROWS]]


def moment_errors(augmented: pd.DataFrame, label: str) -> pd.DataFrame:
    """Relative error of the mean and of the standard deviation, for each class that has new rows and each feature."""
    values = augmented.melt([label, "synthetic"], var_name="feature")
    real, made = (
        values[values["synthetic"] == flag].groupby([label, "feature"], sort=False)["value"].agg(["mean", "std"])
        for flag in (False, True)
    )
    errors = made / real.reindex(made.index) - 1
    return errors.rename(columns={"mean": "mean_error", "std": "deviation_error"}).reset_index()
