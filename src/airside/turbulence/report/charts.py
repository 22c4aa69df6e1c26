"""Pictures of how the methods score on simulated fields."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from airside.reporting import style
from airside.turbulence.classes import CLASSES
from airside.turbulence.measuring.sweep import PAPER_LAGS_M, STRUCTURE_COLUMNS
from airside.turbulence.paper.classifier import LABEL
from airside.turbulence.report.maps import CLASS_COLOURS, EDR_LABEL

METHOD_NAMES = {
    "pooled": "Airside (pooled)",
    "corrected_fit": "Pulse-corrected fit",
    "paper": "The paper's method",
}
_LAG_LABEL = "Lag (1 is the shortest)"


@style.styled
def against_truth(examples: dict[str, list[float]]) -> Figure:
    figure = style.new_figure(3.6)
    for axes, (method, name) in zip(figure.subplots(1, 3, sharey=True), METHOD_NAMES.items(), strict=True):
        axes.plot(examples["true"], examples[method], ".", markersize=2.5, alpha=0.5)
        axes.axline((0, 0), slope=1, color=style.INK, linewidth=0.8)
        axes.set(title=name, xlabel=f"True {EDR_LABEL}", xlim=(0, 1.2), ylim=(0, 1.2), aspect="equal")
    figure.axes[0].set_ylabel(f"Estimated {EDR_LABEL}")
    style.mark_simulated(figure)
    return figure


@style.styled
def gan_training(losses: list[list[float]], moment_errors: list[dict[str, Any]]) -> Figure:
    """Loss curves, where the sampler has them, and the errors of the new rows' means and deviations."""
    figure = style.new_figure(3.4)
    *loss_panel, means, deviations = figure.subplots(1, 3 if losses else 2)
    for axes in loss_panel:
        step, generator, discriminator = np.array(losses).T
        axes.plot(step, generator, linewidth=0.8, color=style.GREEN, label="generator")
        axes.plot(step, discriminator, linewidth=0.8, color=style.PURPLE, label="discriminator")
        axes.set(title="Loss", xlabel="Training step")
        axes.legend()
    errors = pd.DataFrame(moment_errors, columns=[LABEL, "feature", "mean_error", "deviation_error"])
    for axes, column, title in (
        (means, "mean_error", "mean"),
        (deviations, "deviation_error", "standard deviation"),
    ):
        for name in [name for name in CLASSES if name in set(errors[LABEL])]:
            rows = errors[errors[LABEL] == name]
            lags = [STRUCTURE_COLUMNS.index(feature) + 1 for feature in rows["feature"]]
            axes.plot(lags, rows[column], "o-", markersize=3, color=CLASS_COLOURS[name], label=name)
        axes.axhline(0, color=style.INK, linewidth=0.8)
        axes.set(title=f"Error of the {title}", xlabel=_LAG_LABEL)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if len(errors):
        deviations.legend()
    style.mark_simulated(figure)
    return figure


@style.styled
def shap_by_lag(mean_shap: list[list[float]]) -> Figure:
    figure = style.new_figure(3.0)
    axes = figure.subplots()
    lags = np.arange(1, len(PAPER_LAGS_M) + 1)
    for shift, (name, values) in enumerate(zip(CLASSES, mean_shap, strict=True), start=-1):
        axes.bar(lags + 0.27 * shift, values, 0.26, color=CLASS_COLOURS[name], label=name)
    axes.set(title="Which lags drive each class", xlabel=_LAG_LABEL, ylabel="Mean |SHAP value|", xticks=lags)
    axes.legend()
    style.mark_simulated(figure)
    return figure
