"""Mode-specific normalisation (Xu et al. 2019): a number as one mode of its column, and an offset within it."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import BayesianGaussianMixture

from airside.arrays import Floats, Ints

_MOST_MODES = 10
_LEAST_WEIGHT = 0.005
_QUANTILES = 500
_REACH_DEVIATIONS = 4


@dataclass(frozen=True)
class Modes:
    weights: Floats
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, values: Floats, classes: Ints) -> "Modes":
        """A variational Gaussian mixture of the column.

        It is fitted to evenly spaced quantiles, so its cost does not grow with the rows. Each class weighs the
        same in them, so that a rare one gets modes of its own.
        """
        shares = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
        sample = np.quantile(values, shares, weights=1 / np.bincount(classes)[classes], method="inverted_cdf")
        centre, scale = sample.mean(), sample.std() or values.std()
        mixture = BayesianGaussianMixture(
            n_components=min(_MOST_MODES, len(np.unique(sample))),
            covariance_type="spherical",
            weight_concentration_prior=1e-3,
            # Weak priors, or a spike such as level flight's zero climb would be smeared out.
            covariance_prior=1e-2,
            mean_precision_prior=1e-2,
            init_params="k-means++",
            max_iter=40,
            random_state=0,
        )
        # Any mixture can be undone. The filter stays, as `catch_warnings` is not safe among threads.
        warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.mixture")
        mixture.fit((sample[:, None] - centre) / scale)
        kept = mixture.weights_ > _LEAST_WEIGHT
        deviations = np.sqrt(mixture.covariances_[kept])
        return cls(mixture.weights_[kept], centre + scale * mixture.means_[kept, 0], scale * deviations)

    def split(self, values: Floats, rng: np.random.Generator) -> tuple[Floats, Ints]:
        """The offset, from -1 to 1, and the mode, which is drawn by its chance of having given the value."""
        scores = (values[:, None] - self.means) / self.deviations
        log_chances = np.log(self.weights / self.deviations) - scores**2 / 2
        modes = (log_chances + rng.gumbel(size=scores.shape)).argmax(axis=1)
        return (scores[np.arange(len(values)), modes] / _REACH_DEVIATIONS).clip(-1, 1), modes

    def join(self, offsets: Floats, modes: Ints) -> Floats:
        return self.means[modes] + _REACH_DEVIATIONS * self.deviations[modes] * offsets
