"""Names for the array types that the sciences pass around."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]
# A table as plain arrays, for small ones on which pandas would take longer than the work.
Columns = dict[str, np.ndarray]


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


def as_durations(seconds: ArrayLike) -> NDArray[np.timedelta64]:
    """To the millisecond, and NaT for NaN. For a NaN, pandas' own conversion reads stray memory, and may overflow."""
    return np.round(np.asarray(seconds, float) * 1000).astype("timedelta64[ms]").astype("timedelta64[ns]")


def rows_of(columns: Columns, rows: Ints | Bools | slice) -> Columns:
    return {name: values[rows] for name, values in columns.items()}
