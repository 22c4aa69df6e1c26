"""Entry sectors: ranges of true bearing from the airport, each round one flow of arrivals, named as in `350-025`."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from airside.arrays import Floats, Ints

_BLUR_DEG = 4.0
# To either side of a flow's middle. Across a wider sector, the way to the runway would differ by minutes.
_WIDEST_DEG = 20


def entry_sectors(bearing_deg: pd.Series, given: Iterable[str] = ()) -> pd.Series:
    """The sector of each whole bearing at one airport. Sectors are found for the flights that no `given` one holds."""
    names = np.full(360, None, object)
    # Where given sectors overlap, the narrowest wins.
    for name in sorted(given, key=lambda name: -len(_degrees(name))):
        names[_degrees(name)] = name
    known = bearing_deg.dropna().astype(int)
    counts = np.bincount(known, minlength=360)
    while (left := counts * pd.isna(names)).any():
        density = gaussian_filter1d(left.astype(float), _BLUR_DEG, mode="wrap")
        middle = int(np.where(left > 0, density, 0).argmax())
        first, last = (middle + side * _reach_deg(density, pd.isna(names), middle, side) for side in (-1, 1))
        name = f"{first % 360:03d}-{(last + 1) % 360:03d}"
        names[_degrees(name)] = name
    return pd.Series(names[known], known.index, "string").reindex(bearing_deg.index)


def _degrees(name: str) -> Ints:
    """Clockwise from the first bearing up to the second. Equal bearings make the whole circle."""
    first, end = map(int, name.split("-"))
    return (first + np.arange((end - first - 1) % 360 + 1)) % 360


def _reach_deg(density: Floats, is_free: np.ndarray, middle: int, side: int) -> int:
    """To another sector, to the trough before another flow, or to where no flights enter."""
    for reach in range(_WIDEST_DEG):
        here, beyond = (middle + side * reach) % 360, (middle + side * (reach + 1)) % 360
        is_trough = density[here] < min(density[beyond], density[middle] / 2)
        if not is_free[beyond] or is_trough or density[beyond] == 0:
            return reach
    return _WIDEST_DEG
