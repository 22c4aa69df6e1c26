"""Pictures of what weather and augmentation gain, and of the CTGAN-LSTM paper's experiments."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from airside.prediction.report.charts import finished
from airside.prediction.storms.paper.samples import VARIABLES
from airside.reporting import style

METHOD_NAMES = {
    "unaided": "Unaided",
    "no_weather": "Weather-blind",
    "none": "No augmentation",
    "repetition": "Repetition",
    "reweighting": "Reweighting",
    "smote": "SMOTE",
    "ctgan": "CTGAN",
    "real": "Original",
}
STATISTIC_NAMES = {"mean": "Mean", "median": "Median", "rmse": "RMSE"}
AXIS_NAMES = {
    "time": "Time flown (s)",
    "latitude": "Latitude (°)",
    "longitude": "Longitude (°)",
    "altitude": "Altitude (ft)",
    "groundspeed": "Speed (kt)",
    "track": "Track (°)",
}


@style.styled
def method_changes(study: dict[str, Any]) -> Figure:
    figure = style.new_figure(3.4)
    panels = figure.subplots(1, len(study["test"]), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (weather, scores) in zip(panels, study["test"].items(), strict=True):
        methods = [name for name in scores if name != "unaided"]
        places = -np.arange(len(methods))
        axes.axvline(0, color=style.MUTED)
        for shift, (statistic, title) in zip((0.2, 0, -0.2), STATISTIC_NAMES.items(), strict=True):
            change, low, high = np.array([scores[name]["against"]["unaided"][statistic] for name in methods], float).T
            (dots,) = axes.plot(change, places + shift, "o", markersize=4, label=title)
            axes.hlines(places + shift, low, high, color=dots.get_color())
        axes.set_yticks(places, [METHOD_NAMES[name] for name in methods])
        axes.set_title(f"{scores['unaided']['flights']:,} {weather} flights, {study['horizon_s']} s ahead")
        axes.set_xlabel("Error against the unaided predictor's")
        axes.xaxis.set_major_formatter("{x:+.0%}")
    return finished(figure, study["simulated"], 3)


@style.styled
def share_sweep(runs: pd.DataFrame, reckoned: dict[str, float], simulated: bool) -> Figure:
    figure, runs = style.new_figure(3.2), runs[runs["targets"] == runs["targets"].iloc[0]]
    for axes, variable in zip(figure.subplots(1, len(VARIABLES)), VARIABLES, strict=True):
        for network, sampler in runs.query("sampler != 'none'").groupby(["network", "sampler"], sort=False).groups:
            line = runs[(runs["network"] == network) & runs["sampler"].isin(["none", sampler])]
            label = f"{network}, {METHOD_NAMES[sampler]}"
            axes.plot(100 * line["share_reached"], line[variable], "o-", markersize=3, label=label)
        axes.axhline(reckoned[variable], color=style.MUTED, linestyle="--", label="Dead reckoning")
        axes.set(title=AXIS_NAMES[variable], xlabel="Severe (%)", ylim=(0, None))
    return finished(figure, simulated, 3)


@style.styled
def before_and_after(example: dict[str, Any], simulated: bool) -> Figure:
    figure = style.new_figure(2.9)
    lines = {
        "flown": ("Flown", style.INK),
        "before": ("Before", style.ORANGE),
        "after": ("After augmentation", style.BLUE),
    }
    for at, axes in enumerate(figure.subplots(1, len(VARIABLES))):
        for name, (label, colour) in lines.items():
            axes.plot(example["minutes"], np.array(example[name])[:, at], color=colour, label=label)
        axes.set(title=AXIS_NAMES[VARIABLES[at]], xlabel="Minutes flown")
    return finished(figure, simulated, 3)


@style.styled
def densities_and_losses(rows: dict[str, Any], simulated: bool) -> Figure:
    figure, losses = style.new_figure(4.6), rows["losses"]
    panels = figure.subplots(2, 4)
    for axes, (column, curves) in zip(panels[:, :3].ravel(), rows["densities"].items(), strict=True):
        for name, colour in (("real", style.INK), ("ctgan", style.BLUE), ("smote", style.ORANGE)):
            axes.plot(curves["at"], curves[name], color=colour, label=METHOD_NAMES[name])
        axes.set(title=AXIS_NAMES[column], yticks=[], ylim=(0, None))
    for axes, network in zip(panels[:, 3], ("generator", "critic"), strict=True):
        axes.plot(losses["epoch"], losses[network], color=style.BLUE)
        axes.set(title=f"Loss of the {network}", xlabel="Epoch")
    return finished(figure, simulated, 3)
