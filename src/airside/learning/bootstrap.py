"""The bootstrap over groups, such as flights, days or simulated fields, whose rows are not independent."""

from functools import lru_cache

import numpy as np

from airside.arrays import Floats, ratio
from airside.learning.intervals import COVERAGE

_RESAMPLES = 200


def group_weights(groups: int, resamples: int = _RESAMPLES, seed: int = 0, *, keep_all: bool = False) -> Floats:
    """How often each group is drawn, as (resample, group). Index it by each row's group to weigh the rows.

    The same arguments give the same draws, so the differences between methods are paired. With `keep_all` the weights
    are never zero, so no rare class is lost: the Bayesian bootstrap of Rubin (1981).
    """
    rng = np.random.default_rng(seed)
    if keep_all:
        return rng.exponential(size=(resamples, groups))
    return rng.multinomial(groups, np.full(groups, 1 / groups), resamples).astype(float)


# A table of scores asks for the same draws many times.
_remembered_weights = lru_cache(maxsize=2)(group_weights)


def resampled_ratios(numerators: Floats, denominators: Floats, resamples: int = _RESAMPLES) -> Floats:
    """The ratio of two sums, each given by group, in each resample. Its standard deviation is the standard error.

    For a mean, the denominators are the groups' counts. One group has no spread to show, and gives NaN.
    """
    if len(numerators) < 2:
        return np.full(resamples, np.nan)
    drawn = _remembered_weights(len(numerators), resamples)
    return ratio(drawn @ numerators, drawn @ denominators)


def interval(resampled: Floats) -> tuple[float, float]:
    """The middle `COVERAGE` of the values that a score took in the resamples. NaN if it took none."""
    known = resampled[np.isfinite(resampled)]
    if not len(known):
        return np.nan, np.nan
    low, high = np.quantile(known, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2])
    return float(low), float(high)
