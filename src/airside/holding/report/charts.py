"""Pictures of where and when aircraft held, and why."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from airside.flights.units import M_PER_NM
from airside.holding.efficiency.stacks import from_airport_m
from airside.holding.report.summary import Body
from airside.reporting.style import BLUE, FAINT, GREEN, INK, MUTED, ORANGE, PURPLE, mark_simulated, new_figure, styled

CAUSE_COLOURS = {"weather": BLUE, "other": ORANGE, "unknown": "#aab3bd"}
_KIND_COLOURS = {"pattern": GREEN, "orbit": PURPLE}
_MOST_MAPS = 2


def _marked(figure: Figure, body: Body) -> Figure:
    if body.simulated:
        mark_simulated(figure)
    return figure


@styled
def stack_maps(body: Body, radius_nm: float) -> Figure:
    busiest = body.holdings["airport"].value_counts().index[:_MOST_MAPS]
    figure = new_figure(6.2 if len(busiest) == 1 else 5)
    for axes, airport in zip(figure.subplots(1, len(busiest), squeeze=False)[0], busiest, strict=True):
        paths, holdings = (table[table["airport"] == airport] for table in (body.paths, body.holdings))
        for kind, colour in _KIND_COLOURS.items():
            its = paths[paths["kind"] == kind]
            lines = np.split(
                from_airport_m(its, airport) / M_PER_NM,
                np.flatnonzero(its.duplicated(["flight_id", "start"]).eq(False))[1:],
            )
            axes.add_collection(
                LineCollection(lines, colors=colour, linewidths=0.8, alpha=0.25 if len(lines) > 80 else 0.7)
            )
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
        axes.legend(
            [Line2D([], [], color=colour) for colour in _KIND_COLOURS.values()], _KIND_COLOURS, loc="upper left"
        )
    return _marked(figure, body)


@styled
def by_hour_and_day(body: Body) -> Figure:
    figure, periods = new_figure(3.3), body.periods
    day = periods["start"].dt.floor("D")
    is_long = day.nunique() > max(1, (day.max() - day.min()).days / 4)
    steps = {"Hour (UTC)": periods["start"].dt.hour} | (
        {f"Days since {day.min():%Y-%m-%d}": (day - day.min()).dt.days} if is_long else {}
    )
    for axes, (label, step) in zip(figure.subplots(1, len(steps), squeeze=False)[0], steps.items(), strict=True):
        minutes = periods["holding_s"].groupby([step, periods["cause"]]).sum().unstack(fill_value=0) / 60
        base = pd.Series(0.0, minutes.index)
        for cause in filter(minutes.columns.__contains__, CAUSE_COLOURS):
            axes.bar(minutes.index, minutes[cause], bottom=base, color=CAUSE_COLOURS[cause], label=cause)
            base += minutes[cause]
        for missing in sorted(set(range(24 if label.startswith("Hour") else step.max())) - set(step)):
            axes.axvspan(missing - 0.5, missing + 0.5, facecolor="none", edgecolor=FAINT, hatch="////", linewidth=0)
        axes.set(xlabel=label, ylabel="Minutes of holding")
        axes.xaxis.get_major_locator().set_params(integer=True)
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
