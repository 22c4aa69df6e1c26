"""The paper's figures of labels, Shapley values, clusters and fuel. Most take a table for each of its two models."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from airside.holding.paper.clusters import COMPONENTS, SHAPLEY, explained_variance
from airside.holding.report.charts import CAUSE_COLOURS
from airside.holding.report.scores import METHODS
from airside.reporting.style import mark_simulated, new_figure, styled
from airside.reporting.words import number
from airside.weather.metar import AMOUNTS, FEATURES, FLAGS

ByModel: TypeAlias = dict[str, pd.DataFrame]
_UNITS = {"speed": "m/s", "gust": "m/s", "visibility": "m", "ceiling": "m", "cover": "0 to 10"}
_MOST_DOTS = 1500


def _figure(tables: ByModel, height_inches: float) -> Figure:
    figure = new_figure(height_inches)
    if tables["lightgbm"]["simulated"].any():
        mark_simulated(figure)
    return figure


def _colours(clustered: ByModel) -> dict[str, Any]:
    """A cluster of one name has one colour in both models."""
    names = dict.fromkeys(name for table in clustered.values() for name in table["cluster"].value_counts().index)
    palette = [*colormaps["tab10"](range(10)), *colormaps["tab20b"](range(20))]
    return dict(zip(names, palette, strict=False))


def _dots(table: pd.DataFrame) -> pd.DataFrame:
    return table.sample(min(len(table), _MOST_DOTS), random_state=0)


@styled
def self_training(labelled: ByModel) -> Figure:
    figure = _figure(labelled, 3.4)
    for axes, (name, table) in zip(figure.subplots(1, 2), labelled.items(), strict=True):
        iterations = range(table["iteration"].max() + 1)
        added = pd.crosstab(table["iteration"], table["label"])
        percent = (
            100 * added.reindex(index=iterations, columns=["weather", "other"], fill_value=0).cumsum() / len(table)
        )
        percent["unknown"] = 100 - percent.sum(axis=1)
        for cause, top in percent.cumsum(axis=1).items():
            axes.bar(iterations, percent[cause], 0.9, top - percent[cause], color=CAUSE_COLOURS[cause], label=cause)
        axes.set(title=METHODS[name], xlabel="Iteration", ylabel="Periods (%)")
        axes.xaxis.get_major_locator().set_params(integer=True)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


@styled
def shap_values(explained: ByModel) -> Figure:
    figure, rng = _figure(explained, 4.0), np.random.default_rng(0)
    for axes, (name, table) in zip(figure.subplots(1, 2), explained.items(), strict=True):
        order, dots = np.argsort(table[SHAPLEY].abs().mean().to_numpy()), _dots(table)
        shapley, weather = dots[SHAPLEY].to_numpy(), dots[list(FEATURES)].to_numpy()
        rows = np.arange(len(order)) + rng.uniform(-0.3, 0.3, shapley.shape)
        shade = (weather - weather.min(axis=0)) / np.ptp(weather, axis=0).clip(1e-9)
        axes.scatter(shapley[:, order], rows, 5, shade[:, order], cmap="coolwarm", linewidths=0)
        unit = "chance" if name == "tree" else "log odds"
        axes.set(title=METHODS[name], xlabel=f"Shapley value ({unit})")
        axes.set_yticks(range(len(order)), np.array(FEATURES)[order])
    return figure


@styled
def birch_clusters(clustered: ByModel) -> Figure:
    figure, colours = _figure(clustered, 4.4), _colours(clustered)
    for axes, (name, table) in zip(figure.subplots(1, 2), clustered.items(), strict=True):
        for cluster, its in _dots(table).groupby("cluster"):
            axes.scatter(*its[COMPONENTS].to_numpy().T, 12, color=colours[cluster], label=cluster, linewidths=0)
        title = f"{METHODS[name]}\nTwo components hold {number(explained_variance(table), '.0%')} of the variance"
        axes.set(title=title, xlabel="First component", ylabel="Second component")
        axes.legend(fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=3, markerscale=2)
    return figure


@styled
def cluster_weather(clustered: ByModel) -> Figure:
    figure, colours = _figure(clustered, 8.6), _colours(clustered)
    for panel, (name, table) in zip(figure.subfigures(2, squeeze=False).flat, clustered.items(), strict=True):
        clusters = table.groupby("cluster")
        *curves, flags = panel.subplots(2, 3).flat
        for place, (cluster, weather) in enumerate(clusters):
            for axes, feature in zip(curves, AMOUNTS, strict=True):
                axes.ecdf(weather[feature], color=colours[cluster])
                axes.set(xlabel=f"{feature} ({_UNITS[feature]})", ylabel="Share at or below")
            places = np.arange(len(FLAGS)) + 0.8 * ((place + 0.5) / len(clusters) - 0.5)
            flags.barh(places, weather[list(FLAGS)].mean(), 0.8 / len(clusters), color=colours[cluster], label=cluster)
        flags.set(yticks=range(len(FLAGS)), yticklabels=FLAGS, xlabel="Share of periods")
        curves[0].set_title(METHODS[name])
        panel.legend(loc="outside lower center", ncols=6)
    return figure


@styled
def fuel_by_cause(fuel: pd.DataFrame, clustered: ByModel) -> Figure:
    figure, colours = _figure(clustered, 3.8), _colours(clustered) | CAUSE_COLOURS
    for axes, (name, table) in zip(figure.subplots(1, 2, sharex=True), fuel.groupby("model"), strict=True):
        labels, places = table["cluster"].fillna(table["cause"]), np.arange(len(table)) + 0.7 * table["cluster"].notna()
        bars = axes.barh(places, 100 * table["fuel_share"].fillna(0), color=[colours[label] for label in labels])
        axes.bar_label(bars, [number(share, ".1%") for share in table["fuel_share"]], padding=3)
        axes.set(title=METHODS[name], xlabel="Share of all fuel (%)", yticks=places, yticklabels=labels, xmargin=0.15)
        axes.invert_yaxis()
    return figure


@styled
def sankey(clustered: ByModel) -> Figure:
    figure, colours = _figure(clustered, 4.4), _colours(clustered)
    both = pd.DataFrame({name: table.set_index("period_id")["cluster"] for name, table in clustered.items()})
    axes, flows = figure.subplots(), both.dropna().value_counts().rename("periods").reset_index()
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
