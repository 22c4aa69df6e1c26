"""Held-out scores of the models of causes, as tables and as a picture."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from airside.learning.calibration import reliability
from airside.reporting.page import Grid
from airside.reporting.style import MUTED, mark_simulated, new_figure, styled
from airside.reporting.words import give_or_take

METHODS = {
    "calibrated": "Airside: tuned and calibrated",
    "plain": "Monotone LightGBM alone",
    "lightgbm": "Paper: self-trained LightGBM",
    "tree": "Paper: self-trained tree",
    "base_rate": "The base rate",
}
_SCORES = {
    "accuracy": "Accuracy",
    "precision": "Weather: precision",
    "recall": "Weather: recall",
    "precision_other": "Other: precision",
    "recall_other": "Other: recall",
    "auc": "AUC",
    "average_precision": "Average precision",
    "brier": "Brier score",
}
_PERIODS_A_BAND = 40


def score_grids(scores: pd.DataFrame, prefix: str = "") -> list[Grid]:
    """The first split's scores, and those of all splits if there are several."""
    first, by_method = scores[scores["split"] == 0].set_index("method"), scores.groupby("method")
    caption = f"{prefix}On {first['periods'].iloc[0]:,} held-out periods. ± is a standard error."
    grids = [Grid(caption, _rows(first, first[["brier_se"]].set_axis(["brier"], axis=1)))]
    if (splits := scores["split"].nunique()) > 1:
        grids.append(
            Grid(f"Mean and standard deviation over {splits} splits.", _rows(by_method.mean(), by_method.std()))
        )
    return grids


def _rows(values: pd.DataFrame, errors: pd.DataFrame) -> list[dict[str, str]]:
    return [
        {"Method": label}
        | {
            heading: give_or_take(values.at[name, score], errors.loc[name].get(score), ".3f")
            for score, heading in _SCORES.items()
        }
        for name, label in METHODS.items()
        if name in values.index
    ]


@styled
def calibration(chances: pd.DataFrame, simulated: bool) -> Figure:
    """Of the first split."""
    figure = new_figure(3.6)
    axes, first = figure.subplots(), chances[(chances["split"] == 0) & (chances["method"] != "base_rate")]
    axes.plot([0, 1], [0, 1], ":", color=MUTED, label="Perfect calibration")
    for name, its in first.groupby("method"):
        edges = np.linspace(0, 1, np.clip(len(its) // _PERIODS_A_BAND, 3, 10) + 1)
        bands = reliability(its["chance"], its["is_weather"], edges)
        axes.plot(bands["stated"], bands["observed"], "o-", markersize=4, label=METHODS[name])
    axes.set(xlabel="Stated chance of weather", ylabel="Share that was weather", aspect="equal")
    axes.legend(loc="center left", bbox_to_anchor=(1.03, 0.5))
    if simulated:
        mark_simulated(figure)
    return figure
