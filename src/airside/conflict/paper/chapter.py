"""The paper's part of the validation page."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from airside.conflict.model import STRAIGHT
from airside.conflict.paper.charts import NAMES
from airside.conflict.paper.samples import CONFLICT, FEWEST_OF_A_CLASS, LABEL
from airside.conflict.paper.scores import WIDENED
from airside.learning.splits import TEST, TRAIN
from airside.reporting.page import Chapter, Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import give_or_take, number

_TITLE = "The paper: a relevance vector machine"
_PUBLISHED_ACCURACY = {"svm": 0.69, "rvm": 0.70, "genetic": 0.80, "swarm": 0.81, "bayesian": 0.89}
_CAPTIONS = {
    "zone": "Figure 1: the protected zone around an aircraft.",
    "confusion": "Figures 2, 4, 7 and 9: what each method predicts for the balanced test pairs.",
    "predictions": "Figures 3, 5, 8 and 10: single predictions for the same test pairs. A red line marks a wrong one.",
    "convergence": "Figures 6, 11 and 12: how the searches for the kernel converge.",
    "bayesian": "Figures 11 and 12: the kernels that Bayesian optimisation tried. A higher gamma is a narrower kernel.",
}


def paper_chapter(
    normalised: pd.DataFrame,
    scores: pd.DataFrame,
    sampler: str,
    figures: Mapping[str, bytes],
) -> Chapter:
    if scores.empty:
        reason = (
            f"It was left out. It needs {FEWEST_OF_A_CLASS} shifted pairs that enter the paper's ellipsoid among "
            "each of the training, validation and test flights."
        )
        return Chapter([Section(_TITLE, [reason])], {"paper": {}})
    training, test = (normalised[normalised["split"] == split] for split in (TRAIN, TEST))
    by_method = scores.set_index("method")
    facts: dict[str, Any] = {
        "methods": by_method.to_dict("index"),
        "sampler": sampler,
        "training_samples": len(training),
        "real_conflicts": int(((training[LABEL] == CONFLICT) & ~training["synthetic"]).sum()),
        "test_conflicts": int((test[LABEL] == CONFLICT).sum()),
        "conflict_rate": float(np.average(test[LABEL] == CONFLICT, weights=test["weight"])),
    }
    parts: list[Any] = [
        "“Flight Conflict Detection Algorithm Based on Relevance Vector Machine” tells conflicts from safe pairs by "
        "their relative position and velocity and the look-ahead. Here each machine trains on "
        f"{facts['training_samples']:,} samples. {facts['real_conflicts']:,} of its conflicts come from shifted "
        f"flights, and {sampler.upper()} makes any more that it needs to balance the classes.",
        Grid(
            f"Table 1, on {int(test['balanced'].sum()):,} pairs of test flights, half of them conflicts. ± is a "
            "standard error over flights. The paper tests on 100 of its training pairs. Times are processor time. "
            "The widened line is straight flight into a larger ellipsoid, whose size is chosen on validation flights.",
            [_balanced_row(str(name), row) for name, row in by_method.iterrows()],
        ),
        f"Conflicts are really {facts['conflict_rate']:.3%} of the screened pairs, so a few per cent of false alerts "
        f"swamp them. At that rate the straight line's average precision is "
        f"{by_method.at[STRAIGHT, 'average_precision']:.2f}, and the best machine's "
        f"{by_method['average_precision'].drop([STRAIGHT, WIDENED]).max():.2f}.",
        Grid("At the real rate of conflicts.", [_real_rate_row(str(name), row) for name, row in by_method.iterrows()]),
        *(Picture(f"paper_{name}", text, figures[name]) for name, text in _CAPTIONS.items() if figures[name]),
    ]
    return Chapter([Section(_TITLE, parts)], {"paper": facts})


def _balanced_row(method: str, scores: pd.Series) -> dict[str, str]:
    return {
        "Method": NAMES[method],
        "Accuracy": give_or_take(scores["accuracy"], scores["accuracy_se"], ".3f"),
        "On 100 training pairs": number(scores["training_accuracy"]),
        "Published": number(_PUBLISHED_ACCURACY.get(method)),
        "Conflicts missed": f"{scores['missed'] / (scores['missed'] + scores['caught']):.1%}",
        "Safe pairs alerted": f"{scores['false_alarms'] / (scores['false_alarms'] + scores['true_safe']):.1%}",
        "Search (s)": number(scores["search_s"], ".1f"),
        "Prediction (µs a pair)": number(scores["prediction_us"]),
        "Vectors": number(scores["vectors"], ",.0f"),
    }


def _real_rate_row(method: str, scores: pd.Series) -> dict[str, str]:
    return {
        "Method": NAMES[method],
        "Average precision": f"{scores['average_precision']:.3f}",
        "Mean chance, once calibrated": number(scores["mean_probability"], ".3%"),
    }
