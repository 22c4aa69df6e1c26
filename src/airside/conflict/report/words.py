"""Sentences and names that both pages use."""

from typing import Any

import pandas as pd

from airside.conflict.model import ConflictModel
from airside.conflict.thresholds import AT_THE_EDGE
from airside.reporting.words import short_name

METHODS = {
    "straight": "Straight line",
    "steady": "Steady flight",
    "trees": "Boosted trees",
    "rvm": "Relevance vector machine",
    "no_paths": "The chosen model, without predicted paths",
}
_BASELINE_IN_A_SENTENCE = {"straight": "straight-line geometry", "steady": "steady-flight geometry"}


def threshold_words(model: ConflictModel, threshold: float | None) -> str:
    """Such as "0.5" or, for the model's own, "0.24 to 0.38"."""
    chances = [threshold] if threshold else [each.chance for each in model.thresholds] or [AT_THE_EDGE]
    return " to ".join(f"{each:g}" for each in sorted({min(chances), max(chances)}))


def delivered(dataset: str, test: dict[str, Any]) -> str:
    """What the model in use delivers on one data set's test flights, against the stronger baseline."""
    missed, false = (_change(test["against_baseline"][name]) for name in ("missed_ratio", "false_alert_ratio"))
    baseline = _BASELINE_IN_A_SENTENCE[test["baseline"]]
    if not missed or not false:
        return f"In {short_name(dataset)}, {baseline} makes too few errors to compare with."
    return f"In {short_name(dataset)} it misses {missed} conflicts than {baseline}, with {false} false alerts."


def _change(ratio: float | None) -> str:
    if ratio is None or pd.isna(ratio):
        return ""
    if abs(ratio - 1) < 0.005:
        return "neither more nor fewer"
    return f"{abs(ratio - 1):.0%} {'more' if ratio > 1 else 'fewer'}"
