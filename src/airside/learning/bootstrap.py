"""The bootstrap over groups, such as flights, whose rows are not independent."""

from functools import lru_cache

import numpy as np

from airside.arrays import Floats, ratio

_RESAMPLES = 200


def resampled_ratios(numerators: Floats, denominators: Floats, resamples: int = _RESAMPLES) -> Floats:
    """The ratio of two sums, each given by group, over draws of the groups with replacement. NaN for one group."""
    if len(numerators) < 2:
        return np.full(resamples, np.nan)
    drawn = _times_drawn(len(numerators), resamples)
    return ratio(drawn @ numerators, drawn @ denominators)


@lru_cache(maxsize=2)
def _times_drawn(groups: int, resamples: int) -> Floats:
    """As (resample, group). A table of scores asks for the same draws many times."""
    return np.random.default_rng(0).multinomial(groups, np.full(groups, 1 / groups), resamples).astype(float)
