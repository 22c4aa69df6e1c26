"""Which rows train, which choose the sampler, and which test it."""

import numpy as np
import pandas as pd

TRAIN, VALIDATION, TEST = "train", "validation", "test"
NEVER_HELD_OUT = -1
_FOLDS = 5
_LEAST_ROWS_TO_SCORE = 20


def deal_folds(labels: pd.Series, groups: pd.Series, least_training_rows: int, seed: int) -> pd.Series:
    """Whole groups at random, so that each of five folds has about a fifth of each class.

    A class is never held out if it misses a fold, or could not spare two. Nor is any, unless two classes can be.
    """
    rarity = labels.map(labels.value_counts())
    rows = pd.DataFrame({"rarity": rarity, "class": pd.factorize(labels)[0], "group": pd.factorize(groups)[0]})
    # A group is dealt out with the others whose rarest class is the same, and weighs as its rows of that class.
    sizes = rows.groupby(["rarity", "class", "group"]).size().rename("rows").reset_index().drop_duplicates("group")
    sizes = sizes.sample(frac=1, random_state=seed).set_index("group")
    by_class = sizes.groupby("class")["rows"]
    position = (by_class.cumsum() - sizes["rows"] / 2) / by_class.transform("sum")
    folds = rows["group"].map((position * _FOLDS).astype(int))
    shared = pd.crosstab(rows["class"], folds).reindex(columns=range(_FOLDS), fill_value=0)
    fewest_training_rows = shared.sum(axis=1) - shared[0] - shared.drop(columns=0).max(axis=1)
    can_spare = shared.all(axis=1) & (fewest_training_rows >= least_training_rows)
    can_spare &= shared.sum(axis=1) >= _LEAST_ROWS_TO_SCORE
    return folds.where(rows["class"].map(can_spare) & (can_spare.sum() > 1), NEVER_HELD_OUT)


def split_of(folds: pd.Series, turn: int) -> pd.Series:
    """The first fold always tests. The others take turns to validate, so that no one draw chooses the sampler."""
    parts = np.select([folds == 0, folds == 1 + turn % (_FOLDS - 1)], [TEST, VALIDATION], TRAIN)
    return pd.Series(parts, folds.index, object)
