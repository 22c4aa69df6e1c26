"""Pictures of the events, and of how well the detector ranks conflicts."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from airside.arrays import wrap_deg
from airside.flights.geodesy import distances_m, offsets
from airside.flights.units import M_PER_NM
from airside.reporting.style import BLUE, GREEN, INK, MUTED, ORANGE, PURPLE, RED, SKY, new_figure, styled

METHODS = {
    "straight": "Straight-line closest approach",
    "steady": "The same, slow climbs taken as level",
    "trees": "Boosted trees",
    "rvm": "Relevance vector machine",
    "no_paths": "The chosen model, without predicted paths",
}
PAPER_METHODS = {
    "straight": "Straight line",
    "svm": "SVM",
    "rvm": "RVM",
    "genetic": "GA-RVM",
    "swarm": "PSO-RVM",
    "bayesian": "BO-RVM",
    "hybrid": "Hybrid RVM",
}
_COLOURS = {"straight": INK, "trees": BLUE, "rvm": ORANGE, "no_paths": SKY}


@styled
def event_maps(events: pd.DataFrame, traffic: pd.DataFrame, names: dict[str, str]) -> Figure:
    figure = new_figure(4.8)
    for axes, (dataset, name) in zip(figure.subplots(1, len(names), squeeze=False)[0], names.items(), strict=True):
        its, points = (table[table["dataset"] == dataset] for table in (events, traffic))
        if len(its):  # long flights would shrink the events to a dot
            middle_of = [np.full(len(points), its[name].iloc[len(its) // 2]) for name in ("latitude", "longitude")]
            spread_m = distances_m(
                middle_of[0][:1], middle_of[1][:1], its["latitude"].to_numpy(), its["longitude"].to_numpy()
            )
            away_m = distances_m(
                middle_of[0], middle_of[1], points["latitude"].to_numpy(), points["longitude"].to_numpy()
            )
            points = points[away_m <= max(1.5 * spread_m.max(), 150_000, away_m.min(initial=0))]
        middle = np.degrees(np.angle(np.exp(1j * np.radians(points["longitude"])).sum()))
        axes.plot(
            middle + wrap_deg(points["longitude"] - middle), points["latitude"], ".", color="#c3cad2", markersize=1
        )
        is_lost = its["separation_lost"].fillna(False)
        for label, rows, marker, colour in (
            ("Near a runway", its["near_runway"], "s", PURPLE),
            ("No loss seen", ~its["near_runway"] & ~is_lost, "o", BLUE),
            ("Separation lost", ~its["near_runway"] & is_lost, "X", RED),
        ):
            axes.plot(
                middle + wrap_deg(its["longitude"][rows] - middle),
                its["latitude"][rows],
                marker,
                color=colour,
                markersize=5,
                alpha=0.8,
                label=label,
            )
        axes.set_aspect(1 / max(np.cos(np.radians(points["latitude"].mean())), 0.1), adjustable="datalim")
        axes.set(title=name, xlabel="Longitude (°)", ylabel="Latitude (°)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


@styled
def event_views(events: pd.DataFrame, points: pd.DataFrame, radii_m: list[float]) -> Figure:
    figure = new_figure(6.0)
    panels = figure.subplots(2, len(events), squeeze=False, height_ratios=[3, 2]).T
    for (plan, height), event, radius_m in zip(panels, events.itertuples(), radii_m, strict=True):
        for side, colour in (("a", BLUE), ("b", ORANGE)):
            track = points[points["flight_id"] == getattr(event, f"flight_id_{side}")]
            seconds = (track["timestamp"] - event.closest_at).dt.total_seconds()
            alerted_s = (event.first_alert - event.closest_at).total_seconds()
            track, seconds = (each[seconds.between(max(alerted_s, -600) - 70, 70)] for each in (track, seconds))
            centre = [np.full(len(track), each) for each in (event.latitude, event.longitude)]
            east, north = (
                offsets(centre[0], centre[1], track["latitude"].to_numpy(), track["longitude"].to_numpy()) / M_PER_NM
            )
            name = next(
                each
                for each in (getattr(event, f"callsign_{side}"), getattr(event, f"flight_id_{side}"))
                if pd.notna(each)
            )
            plan.plot(east, north, color=colour, label=name[:12])
            height.plot(seconds, track["altitude"], color=colour)
            if len(track):
                then = (np.interp(0, seconds, east), np.interp(0, seconds, north))
                plan.plot(*then, "o", color=colour)
                plan.plot(np.interp(alerted_s, seconds, east), np.interp(alerted_s, seconds, north), "^", color=colour)
                plan.add_patch(Circle(then, radius_m / M_PER_NM / 2, color=colour, alpha=0.12))
        plan.set_aspect("equal", adjustable="datalim")
        plan.set(title=f"{event.closest_at:%Y-%m-%d %H:%M:%S}", xlabel="East (NM)", ylabel="North (NM)")
        plan.legend(fontsize=8)
        height.axvline(alerted_s, color=GREEN, linestyle=":")
        height.set(xlabel="Seconds from closest approach", ylabel="Altitude (ft)")
    return figure


@styled
def precision_and_calibration(tests: dict[str, Any], names: dict[str, str]) -> Figure:
    figure = new_figure(3.9)
    *curves, calibration = figure.subplots(1, len(names) + 1)
    for axes, (dataset, name), style in zip(curves, names.items(), ("o-", "s--"), strict=False):
        for method, colour in _COLOURS.items():
            if method in tests[dataset]["methods"]:
                axes.plot(*tests[dataset]["methods"][method]["curve"], color=colour, label=METHODS[method])
        axes.set(title=name, xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
        calibration.plot(*tests[dataset]["reliability"], style, markersize=4, color=GREEN, label=name)
    calibration.plot([0, 1], [0, 1], ":", color=MUTED)
    calibration.set(title="Calibration", xlabel="Stated chance", ylabel="Share that were conflicts")
    calibration.legend(fontsize=8)
    figure.legend(*curves[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@styled
def confusion_matrices(methods: dict[str, Any]) -> Figure:
    figure = new_figure(2.3)
    for axes, (name, scores) in zip(figure.subplots(1, len(methods), sharey=True), methods.items(), strict=True):
        counts = np.array(scores["confusion"])
        axes.imshow(counts, cmap="Blues", vmin=0, vmax=1.8 * counts[0].sum())
        for (row, column), count in np.ndenumerate(counts):
            axes.text(column, row, f"{count:,}", ha="center", va="center")
        axes.set(
            xticks=[0, 1],
            yticks=[0, 1],
            xticklabels=["safe", "conflict"],
            yticklabels=["Was safe", "Was a conflict"],
            xlabel="Said",
        )
        axes.set_title(PAPER_METHODS[name], fontsize=9)
        axes.grid(False)
    return figure


@styled
def convergence(methods: dict[str, Any]) -> Figure:
    figure = new_figure(2.8)
    axes = figure.subplots()
    for name, scores in methods.items():
        if "errors" in scores:
            axes.step(
                np.arange(len(scores["errors"])) + 1,
                np.minimum.accumulate(scores["errors"]),
                where="post",
                label=PAPER_METHODS[name],
            )
    axes.set(xlabel="Kernels tried", ylabel="Least validation error")
    axes.locator_params(axis="x", integer=True)
    axes.legend()
    return figure
