"""The bootstrap over groups, such as flights, whose rows are not independent."""

import numpy as np

from airside.arrays import Floats, ratio

_RESAMPLES = 200


def resampled_ratios(numerators: Floats, denominators: Floats, resamples: int = _RESAMPLES) -> Floats:
    """The ratio of two sums, each given by group, over draws of the groups with replacement. NaN for one group."""
    groups = len(numerators)
    if groups < 2:
        return np.full(resamples, np.nan)
    drawn = np.random.default_rng(0).multinomial(groups, np.full(groups, 1 / groups), resamples)
    return ratio(drawn @ numerators, drawn @ denominators)
