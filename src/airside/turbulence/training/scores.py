"""Scores against a reference. An answer of `no_data` counts as wrong."""

import numpy as np
import pandas as pd

from airside.arrays import Floats, ratio
from airside.learning.bootstrap import resampled_ratios
from airside.turbulence.classes import CLASSES, classify
from airside.turbulence.settings import Thresholds


def class_scores(truth: np.ndarray, answer: np.ndarray, field: np.ndarray) -> dict[str, float]:
    """Accuracy, its standard error over fields, and each class's precision, recall and F1."""
    is_right = truth == answer
    by_field = pd.Series(is_right).groupby(field).agg(["sum", "size"])
    resampled = resampled_ratios(by_field["sum"].to_numpy(float), by_field["size"].to_numpy(float))
    scores = {"accuracy": is_right.mean(), "accuracy_se": np.std(resampled)}
    for name in CLASSES:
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
        "median_error_field_p10": float(by_field.quantile(0.1, "nearest")),
        "median_error_field_p90": float(by_field.quantile(0.9, "nearest")),
        "bias": float(relative.median()),
        "coverage": float(((estimates["edr_low"] <= truth) & (truth <= estimates["edr_high"])).mean()),
        "relative_width": float(((estimates["edr_high"] - estimates["edr_low"]) / truth).median()),
        "no_data": float(estimates["edr"].isna().mean()),
        **class_scores(classify(truth, thresholds), estimates["category"].to_numpy(), field),
    }
