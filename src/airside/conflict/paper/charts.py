"""The paper's figures."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from airside.conflict.paper.machines import SPACE
from airside.conflict.paper.samples import CONFLICT
from airside.conflict.settings import Ellipsoid
from airside.reporting.style import BLUE, GREEN, INK, MUTED, ORANGE, PURPLE, RED, new_figure, styled

NAMES = {
    "straight": "Straight line",
    "widened": "Widened line",
    "svm": "SVM",
    "rvm": "RVM",
    "genetic": "GA-RVM",
    "swarm": "PSO-RVM",
    "bayesian": "BO-RVM",
    "hybrid": "Hybrid RVM",
}
_SEARCH_COLOURS = {"genetic": ORANGE, "swarm": GREEN, "bayesian": PURPLE}
_MATRICES_A_ROW = 4


@styled
def protected_zone(ellipsoid: Ellipsoid) -> Figure:
    figure = new_figure(3.4)
    above, beside = figure.subplots(1, 2)
    reach_m = 1.2 * max(ellipsoid.radius_m, ellipsoid.half_height_m)
    for axes, title, label, half_m in (
        (above, "From above", "North (m)", ellipsoid.radius_m),
        (beside, "From the side", "Up (m)", ellipsoid.half_height_m),
    ):
        axes.add_patch(Ellipse((0, 0), 2 * ellipsoid.radius_m, 2 * half_m, color=BLUE, alpha=0.25))
        axes.plot(0, 0, ">", color=INK)
        limits = (-reach_m, reach_m)
        axes.set(title=title, xlabel="East (m)", ylabel=label, xlim=limits, ylim=limits, aspect="equal")
    return figure


@styled
def confusion_matrices(scores: pd.DataFrame) -> Figure:
    rows = (len(scores) - 1) // _MATRICES_A_ROW + 1
    figure = new_figure(2.3 * rows)
    for number, method in enumerate(scores.to_dict("records"), 1):
        axes = figure.add_subplot(rows, _MATRICES_A_ROW, number)
        counts = np.array([[method["true_safe"], method["false_alarms"]], [method["missed"], method["caught"]]], int)
        axes.imshow(counts, cmap="Blues", vmin=0, vmax=0.9 * counts.sum())
        for (row, column), count in np.ndenumerate(counts):
            axes.text(column, row, f"{count:,}", ha="center", va="center")
        axes.set_xticks([0, 1], ["safe", "conflict"])
        axes.set_yticks([0, 1], ["safe", "conflict"])
        axes.set_title(f"{NAMES[method['method']]}: {method['accuracy']:.1%}")
        axes.grid(False)
    figure.supxlabel("Predicted", fontsize="medium")
    figure.supylabel("As flown", fontsize="medium")
    return figure


@styled
def single_predictions(predictions: pd.DataFrame) -> Figure:
    methods = [name for name in NAMES if name in predictions]
    pair, conflict = predictions["pair"], predictions[CONFLICT]
    figure = new_figure(0.9 + 0.95 * len(methods))
    for axes, name in zip(figure.subplots(len(methods), sharex=True, squeeze=False).ravel(), methods, strict=True):
        said = predictions[name]
        axes.step(pair, conflict.astype(int), where="mid", color=BLUE, label="As flown")
        axes.plot(pair, said.astype(int), "o", color=RED, markersize=3, label="Predicted")
        is_wrong = said != conflict
        axes.vlines(pair[is_wrong], 0, 1, color=RED, linewidth=0.8)
        axes.set_yticks([0, 1], ["safe", "conflict"])
        axes.set(title=f"{NAMES[name]}: {is_wrong.sum()} wrong", ylim=(-0.25, 1.25))
    axes.set_xlabel("Test pair")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@styled
def convergence(searches: Mapping[str, pd.DataFrame]) -> Figure:
    figure = new_figure(3.2)
    best, mean = figure.subplots(1, 2)
    for name, trials in searches.items():
        style: dict[str, Any] = {"color": _SEARCH_COLOURS[name], "label": NAMES[name]}
        best.step(trials["trial"], 100 * trials["best_loss"], where="post", **style)
        mean.plot(100 * trials.groupby("generation")["loss"].mean(), "o-", markersize=4, **style)
    best.set(title="The best kernel so far", xlabel="Kernels tried", ylabel="Validation error (%)")
    mean.set(title="The mean of each generation", xlabel="Generation", ylabel="Validation error (%)")
    for axes in (best, mean):
        axes.locator_params(axis="x", integer=True)
    best.legend()
    return figure


@styled
def bayesian_trials(trials: pd.DataFrame) -> Figure:
    figure = new_figure(2.8)
    panels, is_random = figure.subplots(1, len(SPACE), sharey=True), trials["generation"] == 1
    for axes, (kind, span) in zip(panels, SPACE.items(), strict=True):
        for label, rows, marker, colour, size in (
            ("Drawn at random", trials[is_random], "o", MUTED, 3),
            ("Chosen by the Gaussian process", trials[~is_random], "o", PURPLE, 3),
            ("Best", trials.nsmallest(1, "loss"), "*", INK, 10),
        ):
            axes.plot(rows[kind], 100 * rows["loss"], marker, color=colour, markersize=size, label=label)
        title = kind.replace("_", "-").capitalize()
        axes.set(title=title, xlabel="Gamma", xscale="log", xlim=(span.low / 2, span.high * 2))
        axes.xaxis.set_major_formatter("{x:g}")
    panels[0].set_ylabel("Validation error (%)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
