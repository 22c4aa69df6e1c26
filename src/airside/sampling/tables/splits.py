"""Which rows train, which choose the sampler, and which test it."""

import numpy as np
import pandas as pd

from airside.learning.splits import TEST, TRAIN, VALIDATION, deal_folds

NEVER_HELD_OUT = -1
_FOLDS = 5
_LEAST_ROWS_TO_SCORE = 20


def held_out_folds(labels: pd.Series, groups: pd.Series, least_training_rows: int, seed: int) -> pd.Series:
    """Whole groups at random, so that each of five folds has about a fifth of each class.

    A class is never held out if it misses a fold, or could not spare two. Nor is any, unless two classes can be.
    """
    folds = pd.Series(deal_folds(groups, _FOLDS, seed, labels), labels.index)
    shared = pd.crosstab(labels, folds).reindex(columns=range(_FOLDS), fill_value=0)
    fewest_training_rows = shared.sum(axis=1) - shared[0] - shared.drop(columns=0).max(axis=1)
    can_spare = shared.all(axis=1) & (fewest_training_rows >= least_training_rows)
    can_spare &= shared.sum(axis=1) >= _LEAST_ROWS_TO_SCORE
    return folds.where(labels.map(can_spare) & (can_spare.sum() > 1), NEVER_HELD_OUT)


def split_of(folds: pd.Series, turn: int) -> pd.Series:
    """The first fold always tests. The others take turns to validate, so that no one draw chooses the sampler."""
    parts = np.select([folds == 0, folds == 1 + turn % (_FOLDS - 1)], [TEST, VALIDATION], TRAIN)
    return pd.Series(parts, folds.index, object)
