"""Scores against a reference. An answer of `no_data` counts as wrong."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints, ratio
from airside.learning.bootstrap import group_weights, resampled_ratios
from airside.learning.splits import TEST
from airside.turbulence.classes import CLASSES, classify
from airside.turbulence.model import TurbulenceModel
from airside.turbulence.settings import Method, Thresholds
from airside.turbulence.simulator.fields import HARDEST_CASE

PULSE_NAMES = {True: "known", False: "withheld"}
BOTH_KINDS = "both"  # uniform and patchy fields together: the ordinary case
_TRUTH = ["field", "instrument", "kind", "pulse_is_known", "good_signal", "true_edr"]


def class_scores(
    truth: np.ndarray, answer: np.ndarray, field: np.ndarray, classes: Sequence[str] = CLASSES
) -> dict[str, float]:
    """Accuracy, its standard error over fields, and each class's precision, recall and F1."""
    is_right = truth == answer
    by_field = pd.Series(is_right).groupby(field).agg(["sum", "size"])
    resampled = resampled_ratios(by_field["sum"].to_numpy(float), by_field["size"].to_numpy(float))
    scores = {"accuracy": is_right.mean(), "accuracy_se": np.std(resampled)}
    for name in classes:
        said, real = answer == name, truth == name
        hits = (said & real).sum()
        scores[f"{name}_precision"] = ratio(hits, said.sum())
        scores[f"{name}_recall"] = ratio(hits, real.sum())
        scores[f"{name}_f1"] = ratio(2 * hits, said.sum() + real.sum())
    return {name: float(value) for name, value in scores.items()}


def edr_scores(sectors: pd.DataFrame, estimates: pd.DataFrame, thresholds: Thresholds) -> dict[str, float]:
    """Errors of `edr`, `edr_low`, `edr_high` and `category` over the sectors whose signal is good."""
    good = sectors["good_signal"].to_numpy()
    truth: Floats = sectors["true_edr"].to_numpy()[good]
    field, estimates = sectors["field"].to_numpy()[good], estimates[good]
    relative = estimates["edr"] / truth - 1
    error = relative.abs().fillna(np.inf)
    by_field = error.groupby(field).median()
    return {
        "fields": len(by_field),
        "sectors": len(truth),
        "median_error": float(error.median()),
        "median_error_se": _median_error_se(error.to_numpy(), field),
        "median_error_field_p10": float(by_field.quantile(0.1, "nearest")),
        "median_error_field_p90": float(by_field.quantile(0.9, "nearest")),
        "bias": float(relative.median()),
        "coverage": float(((estimates["edr_low"] <= truth) & (truth <= estimates["edr_high"])).mean()),
        "relative_width": float(((estimates["edr_high"] - estimates["edr_low"]) / truth).median()),
        "no_data": float(estimates["edr"].isna().mean()),
        **class_scores(classify(truth, thresholds), estimates["category"].to_numpy(), field),
    }


def _median_error_se(error: Floats, field: Ints) -> float:
    """The standard error of the median, by resampling whole fields."""
    order = np.argsort(error)
    fields, names = pd.factorize(field[order])
    medians = []
    for drawn in group_weights(len(names)):
        counts = np.cumsum(drawn[fields])
        medians.append(error[order[np.searchsorted(counts, counts[-1] / 2)]])
    return float(np.std(medians)) if len(names) > 1 and np.isfinite(medians).all() else np.nan


def estimate_test_sectors(
    simulated: pd.DataFrame, model: TurbulenceModel, thresholds: Thresholds, split: str = TEST
) -> pd.DataFrame:
    """A row for each method and test sector, with the truth beside the estimate."""
    test = simulated[simulated["split"] == split]
    by_method = model.estimates_by_edr(test, get_args(Method), thresholds)
    estimates = [test.filter(_TRUTH).join(its).assign(method=method) for method, its in by_method.items()]
    return pd.concat(estimates, ignore_index=True)


def score_methods(estimates: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """A row of scores for each method, kind of field, and pulse known or withheld."""
    good = estimates[estimates["good_signal"]]
    cases = pd.concat([good.assign(kind=BOTH_KINDS), good])
    return pd.DataFrame(
        {"method": method, "kind": kind, "pulse": PULSE_NAMES[bool(is_known)]} | edr_scores(rows, rows, thresholds)
        for (kind, is_known), case in cases.groupby(["kind", "pulse_is_known"])
        for method, rows in case.groupby("method", sort=False)
    )


def score_hardest_case(simulated: pd.DataFrame, model: TurbulenceModel, thresholds: Thresholds) -> pd.DataFrame:
    """Rows like those of `score_methods`, for sheared air, correlated noise and a misstated pulse together."""
    scores = score_methods(estimate_test_sectors(simulated, model, thresholds, HARDEST_CASE), thresholds)
    return scores[scores["kind"] == BOTH_KINDS].assign(kind=HARDEST_CASE, pulse="misstated") if len(scores) else scores


def score_instruments(estimates: pd.DataFrame, model: TurbulenceModel, thresholds: Thresholds) -> pd.DataFrame:
    """A row of the pooled method's scores for each instrument, over all kinds of field."""
    pooled = estimates[estimates["good_signal"] & (estimates["method"] == "pooled")]
    by_number = dict(iter(pooled.groupby("instrument")))
    return pd.DataFrame(
        {"instrument": str(instrument)}
        | (edr_scores(by_number[number], by_number[number], thresholds) if number in by_number else {})
        for number, instrument in enumerate(model.instruments)
    )
