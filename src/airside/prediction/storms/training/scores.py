"""Horizontal errors of several methods on the same predictions, with intervals over flights."""

from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Floats, ratio
from airside.learning.bootstrap import group_weights, interval
from airside.weather.severity import NO_DATA, NORMAL, SEVERE

STATISTICS = ("mean", "median", "rmse")
# The predictor that knows no storms, the control that is trained on storms but not shown them, and no augmentation.
BASELINES = ("unaided", "no_weather", "none")
_RESAMPLES = 500
_MEDIAN_STEPS = 2000


def compared(errors_m: pd.DataFrame, flight_id: pd.Series, weight: pd.Series) -> dict[str, dict[str, Any]]:
    """For each column, its `mean_m`, `median_m` and `rmse_m`, and how they differ from those of the `BASELINES`.

    `against[baseline][statistic]` is the relative change, then the ends of its 90% interval.
    `change`, `change_low` and `change_high` are those of the RMSE against `unaided`.
    """
    flight, flight_ids = pd.factorize(flight_id[errors_m.index])
    # The flights as they are, then each resample of them.
    drawn = np.vstack([np.ones(len(flight_ids)), group_weights(len(flight_ids), _RESAMPLES)])
    values = {
        name: _statistics(errors.to_numpy(), weight[errors_m.index].to_numpy(), flight, drawn)
        for name, errors in errors_m.items()
    }
    scores: dict[str, dict[str, Any]] = {}
    for name, ours in values.items():
        against = {
            baseline: {each: _change(ours[each], values[baseline][each], len(flight_ids)) for each in STATISTICS}
            for baseline in BASELINES
            if baseline in values
        }
        score = {f"{each}_m": float(ours[each][0]) for each in STATISTICS}
        scores[name] = score | {"flights": len(flight_ids), "against": against}
        if "unaided" in against:
            scores[name] |= dict(zip(("change", "change_low", "change_high"), against["unaided"]["rmse"], strict=True))
    return scores


def scores_by_weather(errors: pd.DataFrame) -> list[dict[str, Any]]:
    """From the errors of predictions: for severe and for normal flights at each horizon, against the unaided ones."""
    if errors.empty:
        return []
    errors, scores = errors[errors["weather"] != NO_DATA], []
    for weather in (SEVERE, NORMAL):
        for horizon_s, rows in errors[errors["flight_weather"] == weather].groupby("horizon_s"):
            both = pd.DataFrame({"unaided": rows["unaided_m"], "corrected": rows["airside_m"]})
            score = compared(both, rows["flight_id"], pd.Series(1.0, rows.index))
            facts = {"weather": weather, "horizon_s": horizon_s, "unaided_m": score["unaided"]["rmse_m"]}
            covers = (rows["airside_m"] <= rows["radius_m"]).mean()
            scores.append(facts | score["corrected"] | {"radius_covers": covers})
    return scores


def _statistics(errors: Floats, weight: Floats, flight: np.ndarray, drawn: Floats) -> dict[str, Floats]:
    """Each of `STATISTICS`, for each row of `drawn`, which says how often each flight counts."""
    total, summed, squared = (drawn @ np.bincount(flight, weight * errors**power) for power in (0, 1, 2))
    # Medians are read off a fine ladder of the errors, so that memory does not grow with their number.
    ladder = np.unique(np.quantile(errors, np.linspace(0, 1, _MEDIAN_STEPS), method="higher"))
    by_step = np.zeros((drawn.shape[1], len(ladder)))
    np.add.at(by_step, (flight, np.searchsorted(ladder, errors)), weight)
    is_past_half = (drawn @ by_step).cumsum(axis=1) >= total[:, None] / 2
    return {"mean": summed / total, "median": ladder[is_past_half.argmax(axis=1)], "rmse": np.sqrt(squared / total)}


def _change(ours: Floats, theirs: Floats, flights: int) -> list[float | None]:
    """What is unknown is None, since the scores are saved as JSON."""
    changes = ratio(ours, theirs) - 1
    low, high = interval(changes[1:]) if flights > 1 else (np.nan, np.nan)
    return [float(each) if np.isfinite(each) else None for each in (changes[0], low, high)]
