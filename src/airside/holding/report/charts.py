"""Pictures of where and when arrivals lost time, and why."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from airside.airports.places import from_airport_m
from airside.arrays import Floats
from airside.flights.units import M_PER_NM
from airside.holding.report.summary import Body
from airside.reporting.style import (
    BLUE,
    FAINT,
    GREEN,
    INK,
    MUTED,
    ORANGE,
    PURPLE,
    SKY,
    mark_simulated,
    new_figure,
    styled,
)

CAUSE_COLOURS = {"weather": BLUE, "other": ORANGE, "unknown": "#aab3bd"}
TRACK_COLOURS = {"arrival": "#aab3bd", "pattern": GREEN, "orbit": PURPLE}
MOST_MAPS = 2


def _marked(figure: Figure, body: Body) -> Figure:
    if body.simulated:
        mark_simulated(figure)
    return figure


@styled
def arrival_maps(body: Body, radius_nm: float) -> Figure:
    busiest = body.arrivals["airport"].value_counts().index[:MOST_MAPS]
    figure = new_figure(6.8 if len(busiest) == 1 else 5)
    for axes, airport in zip(figure.subplots(1, len(busiest), squeeze=False)[0], busiest, strict=True):
        routes, paths, holdings = (
            table[table["airport"] == airport] for table in (body.routes, body.paths, body.holdings)
        )
        _draw_tracks(
            axes, routes[["east_m", "north_m"]].to_numpy(), routes[["flight_id", "leg"]], TRACK_COLOURS["arrival"]
        )
        for kind, its in paths.groupby("kind"):
            _draw_tracks(axes, from_airport_m(its, airport), its[["flight_id", "start"]], TRACK_COLOURS[kind])
        for name, stack in holdings.groupby("stack"):
            east, north = np.median(from_airport_m(stack, airport), axis=0) / M_PER_NM
            label = {"boxstyle": "round", "facecolor": "white", "edgecolor": FAINT, "alpha": 0.9}
            axes.annotate(
                f"{name}: {len(stack):,}", (east, north + 8 * np.sign(north)), ha="center", va="center", bbox=label
            )
        axes.plot(0, 0, marker="P", color=INK)
        axes.add_patch(Circle((0, 0), radius_nm, fill=False, edgecolor=MUTED, linestyle=":"))
        axes.autoscale()
        axes.set_aspect("equal", adjustable="datalim")
        axes.set(title=airport, xlabel="East of the airport (NM)", ylabel="North (NM)")
    keys = [Line2D([], [], color=colour) for colour in TRACK_COLOURS.values()]
    figure.legend(keys, ["arrival", "holding pattern", "orbit"], loc="outside upper left", ncols=3)
    return _marked(figure, body)


def _draw_tracks(axes: Axes, place_m: Floats, keys: pd.DataFrame, colour: str) -> None:
    """A line for each run of rows with the same keys."""
    lines = np.split(place_m / M_PER_NM, np.flatnonzero(~keys.duplicated())[1:])
    axes.add_collection(LineCollection(lines, colors=colour, linewidths=0.8, alpha=0.3 if len(lines) > 80 else 0.7))


def additional_minutes(body: Body) -> dict[str, pd.DataFrame]:
    """For each axis of time, the mean of `all` additional minutes and of those in `holding`."""
    timed = body.arrivals.dropna(subset="additional_s")
    held_s = np.minimum(timed["inner_holding_s"], timed["additional_s"].clip(0))
    minutes = pd.DataFrame({"holding": held_s, "all": timed["additional_s"]}) / 60
    return {label: minutes.groupby(step).mean() for label, step in _time_steps(timed["arrived"]).items()}


def holding_minutes(body: Body) -> dict[str, pd.DataFrame]:
    """For each axis of time, the minutes of each cause."""
    periods = body.periods
    causes = [cause for cause in CAUSE_COLOURS if (periods["cause"] == cause).any()]
    return {
        label: periods["holding_s"].groupby([step, periods["cause"]]).sum().unstack(fill_value=0)[causes] / 60
        for label, step in _time_steps(periods["start"]).items()
    }


@styled
def additional_by_hour(body: Body) -> Figure:
    figure, steps = new_figure(3.3), additional_minutes(body)
    for axes, (label, means) in zip(figure.subplots(1, len(steps), squeeze=False)[0], steps.items(), strict=True):
        axes.bar(means.index, means["all"], color=SKY, label="other additional time")
        axes.bar(means.index, means["holding"], color=GREEN, label="holding")
        _label_time(axes, label, means.index, "Minutes per arrival")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper left", ncols=2)
    return _marked(figure, body)


def _time_steps(times: pd.Series) -> dict[str, pd.Series]:
    """By the label of its axis: the hour, and the day if the days lie close enough to draw."""
    day = times.dt.floor("D")
    steps = {"Hour (UTC)": times.dt.hour}
    if day.nunique() > max(1, (day.max() - day.min()).days / 4):
        steps[f"Days since {day.min():%Y-%m-%d}"] = (day - day.min()).dt.days
    return steps


def missing_steps(label: str, steps: pd.Index) -> list[int]:
    return sorted(set(range(24 if label.startswith("Hour") else steps.max())) - set(steps))


def _label_time(axes: Axes, label: str, steps: pd.Index, amount: str) -> None:
    for missing in missing_steps(label, steps):
        axes.axvspan(missing - 0.5, missing + 0.5, facecolor="none", edgecolor=FAINT, hatch="////", linewidth=0)
    axes.set(xlabel=label, ylabel=amount)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


@styled
def by_hour_and_day(body: Body) -> Figure:
    figure, steps = new_figure(3.3), holding_minutes(body)
    for axes, (label, minutes) in zip(figure.subplots(1, len(steps), squeeze=False)[0], steps.items(), strict=True):
        base = pd.Series(0.0, minutes.index)
        for cause in minutes:
            axes.bar(minutes.index, minutes[cause], bottom=base, color=CAUSE_COLOURS[cause], label=cause)
            base += minutes[cause]
        _label_time(axes, label, minutes.index, "Minutes of holding")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper left", ncols=3)
    return _marked(figure, body)


@styled
def by_cause_and_event(body: Body, measures: dict[str, str], by_event: pd.Series, event_label: str) -> Figure:
    figure = new_figure(3.2)
    shares, events = figure.subplots(1, 2, width_ratios=[3, 2])
    for row, name in enumerate(measures):
        share, left = body.shares[name], 0.0
        for cause, colour in CAUSE_COLOURS.items():
            shares.barh(row, 100 * share[cause], 0.6, left, color=colour, label=cause if row == 0 else None)
            left += 100 * share[cause]
        shares.plot([100 * share["low"], 100 * share["high"]], [row - 0.1] * 2, "|-", color=INK)
        shares.plot([100 * share["shift_low"], 100 * share["shift_high"]], [row + 0.15] * 2, "|-", color="white")
    shares.set(yticks=range(len(measures)), yticklabels=measures.values(), xlabel="Share (%)", xlim=(0, 100))
    shares.invert_yaxis()
    events.barh(by_event.sort_values().index.tolist(), by_event.sort_values(), color=BLUE)
    events.set(xlabel=event_label)
    figure.legend(loc="outside upper left", ncols=3)
    return _marked(figure, body)
