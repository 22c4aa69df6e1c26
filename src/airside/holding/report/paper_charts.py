"""The paper's figures: self-training, calibration, Shapley values and their clusters."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from airside.holding.report.charts import CAUSE_COLOURS
from airside.reporting.style import MUTED, mark_simulated, new_figure, styled
from airside.weather.metar import AMOUNTS, FEATURES, FLAGS

METHODS = {
    "calibrated": "Airside: tuned and calibrated",
    "lightgbm": "Paper: self-trained LightGBM",
    "tree": "Paper: self-trained tree",
    "plain": "Monotone LightGBM alone",
    "base_rate": "The base rate",
}
_UNITS = {"speed": "m/s", "gust": "m/s", "visibility": "m", "ceiling": "m", "cover": "0 to 10"}


def _figure(facts: dict[str, Any], height_inches: float) -> Figure:
    figure = new_figure(height_inches)
    if facts["simulated"]:
        mark_simulated(figure)
    return figure


def _colours(facts: dict[str, Any]) -> dict[str, Any]:
    """A cluster of one name has one colour in both models."""
    from matplotlib import colormaps

    names = dict.fromkeys(name for model in facts["paper"]["models"].values() for name in model["clusters"])
    palette = [*colormaps["tab10"](range(10)), *colormaps["tab20b"](range(20))]
    return dict(zip(names, palette, strict=False))


@styled
def training_and_calibration(facts: dict[str, Any]) -> Figure:
    figure = _figure(facts, 3.5)
    *steps, curves = figure.subplots(1, 3, width_ratios=[1, 1, 1.4])
    for axes, (name, model) in zip(steps, facts["paper"]["models"].items(), strict=True):
        weather, other = 100 * np.array([model["by_iteration"][cause] for cause in ("weather", "other")])
        for cause, bottom, height in (
            ("weather", 0, weather),
            ("other", weather, other),
            ("unknown", weather + other, 100 - weather - other),
        ):
            axes.bar(range(len(weather)), height, 0.9, bottom, color=CAUSE_COLOURS[cause], label=cause)
        axes.set(title=METHODS[name], xlabel="Iteration", ylabel="Periods (%)")
        axes.xaxis.get_major_locator().set_params(integer=True)
    figure.legend(*steps[0].get_legend_handles_labels(), loc="outside lower left", ncols=3)
    curves.plot([0, 1], [0, 1], ":", color=MUTED)
    for name in ("calibrated", "lightgbm", "tree"):
        observed, said = facts["calibration_curves"][name]
        curves.plot(said, observed, "o-", markersize=3, label=METHODS[name])
    curves.set(
        title="Calibration, held out",
        xlabel="Stated chance of weather",
        ylabel="Share that was weather",
        ylim=(-0.03, 1.35),
        yticks=np.linspace(0, 1, 6),
    )
    curves.legend(fontsize=8, loc="upper left")
    return figure


@styled
def shapley_and_clusters(facts: dict[str, Any]) -> Figure:
    figure, rng, colours = _figure(facts, 7.4), np.random.default_rng(0), _colours(facts)
    for (swarm, plane), (name, model) in zip(figure.subplots(2, 2).T, facts["paper"]["models"].items(), strict=True):
        shapley, weather, components, cluster = (
            np.array(model["sample"][key]) for key in ("shapley", "weather", "components", "cluster")
        )
        order = np.argsort(np.abs(shapley).mean(axis=0))
        rows = np.arange(len(order)) + rng.uniform(-0.3, 0.3, shapley.shape)
        shade = (weather - weather.min(axis=0)) / np.ptp(weather, axis=0).clip(1e-9)
        swarm.scatter(shapley[:, order], rows, 5, shade[:, order], cmap="coolwarm", linewidths=0)
        unit = "chance" if name == "tree" else "log odds"
        swarm.set(
            title=METHODS[name],
            xlabel=f"Shapley value ({unit})",
            yticks=range(len(order)),
            yticklabels=np.array(FEATURES)[order],
        )
        for each in model["clusters"]:
            plane.scatter(*components[cluster == each].T, 9, color=colours[each], label=each, linewidths=0)
        plane.set(
            title=f"Two components hold {model['explained_variance']:.0%} of the variance",
            xlabel="First",
            ylabel="Second",
        )
        plane.legend(fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=3, markerscale=2)
    return figure


@styled
def cluster_distributions(facts: dict[str, Any], name: str) -> Figure:
    figure, colours, sample = _figure(facts, 4.6), _colours(facts), facts["paper"]["models"][name]["sample"]
    clusters = pd.DataFrame(sample["weather"], columns=list(FEATURES)).groupby(np.array(sample["cluster"]))
    *curves, flags = figure.subplots(2, 3).flat
    for number, (cluster, weather) in enumerate(clusters):
        for axes, feature in zip(curves, AMOUNTS, strict=True):
            axes.ecdf(weather[feature], color=colours[cluster])
            axes.set(xlabel=f"{feature} ({_UNITS[feature]})", ylabel="Share at or below")
        places = np.arange(len(FLAGS)) + 0.8 * ((number + 0.5) / len(clusters) - 0.5)
        flags.barh(places, weather[list(FLAGS)].mean(), 0.8 / len(clusters), color=colours[cluster], label=cluster)
    flags.set(yticks=range(len(FLAGS)), yticklabels=FLAGS, xlabel="Share of periods")
    figure.legend(loc="outside lower center", ncols=6)
    return figure


@styled
def sankey(facts: dict[str, Any]) -> Figure:
    figure, colours = _figure(facts, 4.4), _colours(facts)
    axes, flows = figure.subplots(), pd.DataFrame(facts["paper"]["flows"], columns=["lightgbm", "tree", "periods"])
    gap, tops = 0.05 * flows["periods"].sum(), {}
    for x, name, other in ((0, "lightgbm", "tree"), (1, "tree", "lightgbm")):
        ordered = flows.sort_values([name, other])
        tops[name] = ordered["periods"].cumsum() - ordered["periods"] + gap * pd.factorize(ordered[name])[0]
        for cluster, its in ordered.groupby(name):
            top, height = tops[name][its.index].min(), its["periods"].sum()
            axes.bar(x, height, 0.025, top, color=colours[cluster], zorder=2)
            axes.text(
                x + (0.025 if x else -0.025),
                top + height / 2,
                f"{cluster} ({height:,})",
                ha="left" if x else "right",
                va="center",
            )
        axes.text(x, -gap, METHODS[name], ha="center", fontweight="bold")
    along = np.linspace(0, 1, 40)
    for row, flow in flows.iterrows():
        top = tops["lightgbm"][row] + (tops["tree"][row] - tops["lightgbm"][row]) * (1 - np.cos(np.pi * along)) / 2
        axes.fill_between(along, top, top + flow["periods"], color=colours[flow["lightgbm"]], alpha=0.35, linewidth=0)
    axes.set_xlim(-0.3, 1.3)
    axes.invert_yaxis()
    axes.axis("off")
    return figure
