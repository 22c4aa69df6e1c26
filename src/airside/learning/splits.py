"""Which rows train, which validate and which test. Rows that are not independent stay together."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from airside.arrays import Bools, Ints

TRAIN, VALIDATION, TEST = "train", "validation", "test"


def is_latest(times: pd.Series, share: float, within: pd.Series | None = None) -> Bools:
    """The last `share` of the rows by time, rounded up, in each group of `within`. Ties go by the order of the rows."""
    groups = times.groupby(np.zeros(len(times)) if within is None else within, observed=True)
    kept = np.floor(groups.transform("size") * (1 - share) + 1e-9)
    return (groups.rank(method="first") > kept).to_numpy(bool)


def split_by_time(
    times: pd.Series, test_share: float, validation_share: float = 0.0, within: pd.Series | None = None
) -> pd.Series:
    """The split of each row: the latest test, and of the rest the latest `validation_share` validate."""
    split = np.full(len(times), TEST, object)
    rest = ~is_latest(times, test_share, within)
    validates = is_latest(times[rest], validation_share, None if within is None else within[rest])
    split[rest] = np.where(validates, VALIDATION, TRAIN)
    return pd.Series(split, times.index, name="split")


def in_latest_days(times: pd.Series, share: float, counted: Bools | None = None) -> Bools:
    """The rows of the last whole days that hold at least `share` of the `counted` rows (of all, by default)."""
    first_day = (times if counted is None else times[counted]).quantile(1 - share).floor("D")
    return (times >= first_day).to_numpy(bool)


def stratified_draw(labels: ArrayLike, size: float | int, seed: int) -> Bools:
    """A share or a number of rows, drawn at random with the classes in proportion. Only for rows that have no time."""
    from sklearn.model_selection import train_test_split

    rows = np.arange(len(np.asarray(labels)))
    return np.isin(rows, train_test_split(rows, test_size=size, stratify=labels, random_state=seed)[1])


def deal_folds(groups: ArrayLike, count: int, seed: int = 0, labels: ArrayLike | None = None) -> Ints:
    """The fold of each row. Whole groups are dealt at random, so that the folds have about as many rows of each class.

    Where rows are independent, give each a group of its own. A group that outweighs a fold can leave another empty.
    """
    group = pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
    label = np.zeros(len(group), int) if labels is None else pd.factorize(np.asarray(labels), use_na_sentinel=False)[0]
    rows = pd.DataFrame({"rarity": np.bincount(label)[label], "label": label, "group": group})
    # A group is dealt out with the others whose rarest class is the same, and weighs as its rows of that class.
    sizes = rows.groupby(["rarity", "label", "group"]).size().rename("rows").reset_index().drop_duplicates("group")
    sizes = sizes.sample(frac=1, random_state=seed).set_index("group")
    by_label = sizes.groupby("label")["rows"]
    position = (by_label.cumsum() - sizes["rows"] / 2) / by_label.transform("sum")
    return rows["group"].map((position * count).astype(int)).to_numpy(int)


def each_fold(folds: Ints) -> Iterator[tuple[Ints, Ints]]:
    """For each fold that has rows: the rows of all the others, and its own."""
    for number in np.unique(folds):
        yield np.flatnonzero(folds != number), np.flatnonzero(folds == number)
