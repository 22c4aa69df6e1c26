"""The noise from which a Gaussian copula of its class would have made each real row."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from airside.arrays import Floats, Ints
from airside.sampling.coding import Coded

_UNEXPLAINED_VARIANCE = 0.003


@dataclass(frozen=True)
class RowNoise:
    """A normal distribution for each row. Taken together over a class, they have mean 0 and covariance 1."""

    means: Floats
    deviations: Floats  # a row for each class

    def draw(self, rows: Ints, classes: Ints, rng: np.random.Generator) -> Floats:
        return self.means[rows] + self.deviations[classes] * rng.standard_normal(self.means[rows].shape, np.float32)


def row_noise(real: Coded, classes: Ints, width: int, rng: np.random.Generator) -> RowNoise:
    """The posterior of probabilistic PCA (Tipping and Bishop 1999) on the normal scores of each class."""
    values = np.hstack([real.numbers, real.codes])
    means = np.zeros((len(classes), width), np.float32)
    deviations = np.ones((classes.max() + 1, width), np.float32)
    for each in range(len(deviations)):
        rows = rng.permutation(np.flatnonzero(classes == each))  # so that ties fall at random
        ranks = values[rows].argsort(axis=0, kind="stable").argsort(axis=0)
        scores = ndtri((ranks + 0.5) / len(rows))
        variances, directions = (part[..., ::-1][..., :width] for part in np.linalg.eigh(scores.T @ scores / len(rows)))
        total = variances.clip(0) + _UNEXPLAINED_VARIANCE
        means[rows, : len(total)] = scores @ directions / np.sqrt(total)
        deviations[each, : len(total)] = np.sqrt(_UNEXPLAINED_VARIANCE / total)
    return RowNoise(means, deviations)
