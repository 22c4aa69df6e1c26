"""Ways to divide work, such that what is added or taken away changes only the groups around it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints


def stable_groups(names: Sequence[object] | Ints, shares: Floats) -> Ints:
    """A group number for each item in turn, where `shares` are the items' sizes as parts of a group's.

    A group ends by a lot that is drawn from an item's name, and not by a running total, which one item would shift for
    all that follow. An item with a share of one or more stands alone.
    """
    lots = pd.util.hash_array(np.array(list(map(str, names)), object)) / 2.0**64
    return np.cumsum(np.append(False, (lots < shares)[:-1] | (shares >= 1)[1:]))


def parts_within(groups: Ints, sizes: Ints, size_each: float) -> Ints:
    """For each item in turn, which part of its group it begins in."""
    return (pd.Series(sizes).groupby(groups).cumsum().to_numpy() - sizes) // max(int(size_each), 1)


def members(*numbers: Ints) -> list[Ints]:
    """The positions of the items that are alike in these numbers, in order of the numbers and then of position."""
    order = np.lexsort(numbers[::-1])
    return np.split(order, np.flatnonzero(np.diff(np.stack(numbers)[:, order]).any(axis=0)) + 1)
