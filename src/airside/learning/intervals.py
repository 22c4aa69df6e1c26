"""Intervals that cover what they claim, by calibration on held-out data."""

import numpy as np

from airside.arrays import Floats

COVERAGE = 0.9


def conformal_bounds(errors: Floats) -> tuple[float, float]:
    """The errors between which `COVERAGE` of new ones will lie, with as many beyond each end."""
    tail = (1 - COVERAGE) / 2
    low, high = np.nanquantile(errors, [tail, 1 - tail])
    return float(low), float(high)
