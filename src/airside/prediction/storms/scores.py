"""Horizontal RMSE of several methods on the same predictions, with intervals over flights."""

from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import ratio
from airside.learning.bootstrap import resampled_ratios
from airside.learning.intervals import COVERAGE

_RESAMPLES = 1000


def compared(errors_m: pd.DataFrame, flight_id: pd.Series, weight: pd.Series) -> dict[str, dict[str, Any]]:
    """For each column, its RMSE and its change from `unaided`; and from `none`, which is augmentation's own."""
    weight = weight[errors_m.index]
    squares = (errors_m**2).mul(weight, axis=0).groupby(flight_id).sum()
    scores = {}
    for name in errors_m:
        score = {"rmse_m": float(np.sqrt(squares[name].sum() / weight.sum())), "flights": len(squares)}
        for key, baseline in (("change", "unaided"), ("own_change", "none")):
            if baseline in squares:
                ours, theirs = squares[name].to_numpy(), squares[baseline].to_numpy()
                drawn = np.sqrt(resampled_ratios(ours, theirs, _RESAMPLES)) - 1
                low, high = np.quantile(drawn, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]).tolist()
                score |= {
                    key: float(np.sqrt(ratio(ours.sum(), theirs.sum())) - 1),
                    f"{key}_low": low,
                    f"{key}_high": high,
                }
        scores[name] = score
    return scores
