"""Pictures of what weather and augmentation gain."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from airside.prediction.report.charts import finished
from airside.reporting import style

METHOD_NAMES = {
    "unaided": "Unaided",
    "no_weather": "Weather-blind",
    "none": "No augmentation",
    "repetition": "Repetition",
    "reweighting": "Reweighting",
    "smote": "SMOTE",
    "ctgan": "CTGAN",
}
STATISTIC_NAMES = {"mean": "Mean", "median": "Median", "rmse": "RMSE"}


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
