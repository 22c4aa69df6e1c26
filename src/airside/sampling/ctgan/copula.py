"""The noise from which a Gaussian copula of its class would have made each real row."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from airside.arrays import Floats, Ints
from airside.sampling.columns.coding import Coded
from airside.sampling.ctgan.encodings import encode_levels, encoding_target

_UNEXPLAINED_VARIANCE = 0.003


@dataclass(frozen=True)
class RowNoise:
    """A normal distribution for each row. Taken together over a class, they have mean 0 and covariance 1."""

    means: Floats
    deviations: Floats  # a row for each class

    @property
    def width(self) -> int:
        return self.means.shape[1]

    def draw(self, rows: Ints, classes: Ints, rng: np.random.Generator) -> Floats:
        return self.means[rows] + self.deviations[classes] * rng.standard_normal(self.means[rows].shape, np.float32)


def row_noise(real: Coded, classes: Ints, most_width: int, rng: np.random.Generator) -> RowNoise:
    """The posterior of probabilistic PCA (Tipping and Bishop 1999) on the normal scores of each class."""
    # Levels have no order of their own, so each is placed by the mean of its rows.
    target = encoding_target(real, classes)
    values = np.hstack([real.numbers, *(encode_levels(codes, target, "target").rows[:, :1] for codes in real.codes.T)])
    width = min(most_width, values.shape[1])
    means = np.zeros((len(classes), width), np.float32)
    deviations = np.ones((classes.max() + 1, width), np.float32)
    for each in range(len(deviations)):
        rows = rng.permutation(np.flatnonzero(classes == each))  # so that ties fall at random
        ranks = values[rows].argsort(axis=0, kind="stable").argsort(axis=0)
        scores = ndtri((ranks + 0.5) / len(rows))
        variances, directions = (part[..., ::-1][..., :width] for part in np.linalg.eigh(scores.T @ scores / len(rows)))
        total = variances.clip(0) + _UNEXPLAINED_VARIANCE
        means[rows] = scores @ directions / np.sqrt(total)
        deviations[each] = np.sqrt(_UNEXPLAINED_VARIANCE / total)
    return RowNoise(means, deviations)
