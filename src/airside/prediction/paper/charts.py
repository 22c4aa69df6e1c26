"""The paper's figures of training and of errors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from airside.learning.splits import TEST
from airside.prediction.paper.published import AXES, TABLE_3
from airside.prediction.paper.scores import DEAD_RECKONING
from airside.prediction.paper.trained import TrainedNetwork
from airside.prediction.paper.windows import Windows
from airside.prediction.report.charts import finished
from airside.reporting import style

TARGET_NAMES = {"published": "as published", "relative": "relative targets"}
UNITS = {"latitude": "°", "longitude": "°", "altitude": "m"}
_SEVEN_COLOURS = (style.MUTED, style.SKY, style.GREEN, style.PURPLE, style.RED, "#8c6d31", style.BLUE)
COLOURS = dict(zip(TABLE_3["network"], _SEVEN_COLOURS, strict=True)) | {DEAD_RECKONING: style.ORANGE}


def _plain_log_scale(axes: Axes) -> None:
    axes.set_yscale("log")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.yaxis.set_minor_formatter("")


@style.styled
def search_convergence(candidates: pd.DataFrame, simulated: bool) -> Figure:
    """Of one search, or of one for each network."""
    figure = style.new_figure(3.2)
    axes = figure.subplots()
    for name, rows in candidates.groupby("network", sort=False):
        axes.plot(rows["trial"], rows["loss"] / 1000, "o", markersize=3.5, color=COLOURS[name], alpha=0.45)
        axes.step(rows["trial"], rows["best_loss"] / 1000, where="post", color=COLOURS[name], label=name)
    for first in candidates.groupby("generation")["trial"].min().iloc[1:]:
        axes.axvline(first - 0.5, color=style.MUTED, linewidth=0.6, linestyle=":")
    axes.set_title("Each candidate, and the best so far")
    axes.set(xlabel="Candidates tried; dotted lines part the generations", ylabel="Mean error on validation (km)")
    _plain_log_scale(axes)
    axes.locator_params("x", integer=True)
    return finished(figure, simulated, 7)


@style.styled
def loss_curves(networks: Sequence[TrainedNetwork], simulated: bool) -> Figure:
    figure = style.new_figure(3.0)
    for axes, network in zip(figure.subplots(1, len(networks), squeeze=False).flat, networks, strict=True):
        losses, epochs = pd.DataFrame(network.losses), np.arange(1, len(network.losses) + 1)
        axes.plot(epochs, losses["training"], "o-", markersize=3, label="Training windows, with dropout")
        axes.plot(epochs, losses["test"], "o-", markersize=3, label="Test windows")
        axes.set(title=f"{network.name}, {TARGET_NAMES[network.targets]}", xlabel="Epoch")
        axes.set_ylabel("Mean squared error, scaled")
        if network.targets == "published":
            _plain_log_scale(axes)
        axes.locator_params("x", integer=True)
    return finished(figure, simulated, 2)


@style.styled
def attention_weights(networks: Sequence[TrainedNetwork], table: pd.DataFrame, simulated: bool) -> Figure:
    figure = style.new_figure(2.4 * len(networks))
    panels = figure.subplots(len(networks), 2, squeeze=False, width_ratios=[2.4, 1])
    for (left, right), network in zip(panels, networks, strict=True):
        weights = network.attention(Windows.of(table).of_splits(TEST))
        by_channel, by_step = np.array(weights["feature_attention"]), np.ravel(weights["temporal_attention"])
        steps, extent = np.arange(1, len(by_step) + 1), (0.5, by_channel.shape[1] + 0.5, 0.5, len(by_step) + 0.5)
        image = left.imshow(by_channel, aspect="auto", cmap="Blues", origin="lower", extent=extent)
        figure.colorbar(image, ax=left, label="Mean weight")
        left.set(title=f"Feature attention, {TARGET_NAMES[network.targets]}", xlabel="Channel of the convolutions")
        left.set(ylabel="Step (last is newest)", yticks=steps)
        left.grid(False)
        right.bar(steps, by_step)
        right.set(title="Temporal attention", xlabel="Step", ylabel="Mean weight", xticks=steps)
    if simulated:
        style.mark_simulated(figure)
    return figure


@style.styled
def error_bars(scores: pd.DataFrame, simulated: bool) -> Figure:
    """A row of panels for each kind of target."""
    is_reckoned = scores["network"] == DEAD_RECKONING
    kinds = scores[~is_reckoned].groupby("targets", sort=False)
    figure = style.new_figure(0.5 + len(kinds) * (1.1 + 0.26 * scores["network"].nunique()))
    for panels, (targets, rows) in zip(figure.subplots(len(kinds), 3, sharey=True, squeeze=False), kinds, strict=True):
        shown = pd.concat([rows, scores[is_reckoned]])
        places = -np.arange(len(shown))
        for axes, axis in zip(panels, AXES, strict=True):
            axes.barh(places + 0.2, shown[f"rmse_{axis}"], 0.38, color=style.BLUE, label="RMSE")
            axes.barh(places - 0.2, shown[f"mae_{axis}"], 0.38, color=style.SKY, label="MAE")
            axes.set_yticks(places, shown["network"])
            axes.set_title(f"{axis.capitalize()} ({UNITS[axis]}), {TARGET_NAMES[targets]}")
            axes.locator_params("x", nbins=4)
    return finished(figure, simulated, 2)


@style.styled
def split_ratios(rows: pd.DataFrame, simulated: bool) -> Figure:
    figure = style.new_figure(2.8)
    for axes, axis in zip(figure.subplots(1, 3), AXES, strict=True):
        axes.plot(rows["training_share"], rows[f"rmse_{axis}"], "o-")
        axes.set(title=f"RMSE of {axis} ({UNITS[axis]})", xlabel="Share of flights for training", ylim=(0, None))
    if simulated:
        style.mark_simulated(figure)
    return figure
