"""Bayesian optimisation: a Gaussian process models the loss, and expected improvement picks the next trial."""

import warnings

import numpy as np
from scipy.stats import norm
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from airside.arrays import Floats


def expected_improvement(mean: Floats, sd: Floats, best: float) -> Floats:
    """The mean of max(best - loss, 0), for a loss that is normal with this mean and standard deviation."""
    sd = np.maximum(sd, 1e-12)
    gain = best - mean
    return gain * norm.cdf(gain / sd) + sd * norm.pdf(gain / sd)


class Surrogate:
    """What the trials so far say of the loss over the unit cube."""

    def __init__(self, dimensions: int) -> None:
        smooth = ConstantKernel(1.0, (0.01, 100.0)) * Matern(np.full(dimensions, 0.3), (0.03, 10.0), nu=2.5)
        self._kernel = smooth + WhiteKernel(1e-3, (1e-6, 1.0))

    def most_promising(self, tried: Floats, losses: Floats, candidates: Floats, retune: bool) -> Floats:
        """The candidate of highest expected improvement. `retune` fits the kernel anew, which is the slow part."""
        failed = ~np.isfinite(losses)
        losses = np.where(failed, 0.0 if failed.all() else losses[~failed].max(), losses)
        process = GaussianProcessRegressor(
            self._kernel, normalize_y=True, optimizer="fmin_l_bfgs_b" if retune else None
        )
        with warnings.catch_warnings():
            # A length scale at its bound only means that the loss hardly depends on that parameter.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self._kernel = process.fit(tried, losses).kernel_
        mean, sd = process.predict(candidates, return_std=True)
        return candidates[expected_improvement(mean, sd, losses.min()).argmax()]
