"""Names for the array types that the sciences pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]


def wrap_deg(angle_deg: Floats) -> Floats:
    """The same angle within -180° to 180°."""
    return (angle_deg + 180.0) % 360.0 - 180.0


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """A mean from its sum and count: NaN where nothing was counted."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def ranges(first: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For all members of several runs of whole numbers: which run, and the member."""
    each = np.repeat(np.arange(len(first)), counts)
    return each, np.arange(len(each)) + (first - np.cumsum(counts) + counts)[each]
