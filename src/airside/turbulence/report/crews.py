"""The LiDAR's class beside what crews reported."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from airside.reporting import style
from airside.reporting.page import Grid, Section
from airside.reporting.words import counted
from airside.turbulence.classes import CLASSES
from airside.turbulence.results.pilot_check import MATCHED, classes_above_crews, pilot_metrics
from airside.turbulence.settings import PilotMatching

_MOST_TIMES_NAMED = 18


def pilot_sentence(checked: pd.DataFrame) -> str:
    facts = pilot_metrics(checked)
    if not facts["reports"]:
        return "No pilot reports were given, so the check against them is left out."
    unmatched = "; ".join(f"{reason}: {count:,}" for reason, count in facts["outcomes"].items() if reason != MATCHED)
    if not facts["matched"]:
        return f"None of the {counted(facts['reports'], 'pilot report')} matches a scan ({unmatched})."
    return (
        f"Scans match {facts['matched']:,} of {counted(facts['reports'], 'pilot report')}"
        + (f" ({unmatched})" if unmatched else "")
        + f". The class agrees with the crew's in {facts['agreement']:.0%} of them. It is lower (a miss) in "
        f"{facts['misses']:,}, and higher (a false alarm) in {facts['false_alarms']:,}."
    )


def pilot_section(checked: pd.DataFrame, limits: PilotMatching) -> Section:
    parts: list[Any] = [pilot_sentence(checked)]
    matched = checked[checked["outcome"] == MATCHED]
    if len(checked):
        parts.append(
            f"A report matches the nearest sector within {limits.minutes:g} minutes, {limits.distance_m:,.0f} m across "
            f"and {limits.height_m:g} m in height. What a crew feels also depends on the aircraft."
        )
    if len(matched):
        parts += [
            style.Picture("crew_reports", "The matched reports, in order of time.", crew_timeline(matched)),
            confusion_grid(matched, "Matched reports by class."),
        ]
    return Section("Pilot reports", parts, bool(checked["simulated"].any()))


def confusion_grid(matched: pd.DataFrame, caption: str, classes: Sequence[str] = CLASSES) -> Grid:
    counts = pd.crosstab(matched["reported"], matched["category"]).reindex(classes, columns=classes, fill_value=0)
    rows = [
        {"Crew reported": reported} | {f"LiDAR: {name}": str(counts.loc[reported, name]) for name in classes}
        for reported in classes
    ]
    return Grid(caption, rows)


@style.styled
def crew_timeline(matched: pd.DataFrame, classes: Sequence[str] = CLASSES) -> Figure:
    """Reports are spaced evenly, since they come in bursts that are months apart."""
    matched = matched.sort_values("timestamp", ignore_index=True)
    reported = matched["reported"].map(classes.index).astype(float)
    above = classes_above_crews(matched)
    figure = style.new_figure(3.2)
    axes = figure.subplots()
    axes.plot(reported, "o", markersize=11, markerfacecolor="none", color=style.INK, label="Crew")
    for name, colour, rows in (
        ("LiDAR agrees", style.GREEN, above == 0),
        ("Miss", style.RED, above < 0),
        ("False alarm", style.BLUE, above > 0),
    ):
        axes.vlines(matched.index[rows], reported[rows], (reported + above)[rows], colour, linewidth=1)
        axes.plot((reported + above)[rows], "o", markersize=6, color=colour, label=f"{name} ({rows.sum():,})")
    named = matched["timestamp"].iloc[:: int(np.ceil(len(matched) / _MOST_TIMES_NAMED))]
    axes.set_xticks(named.index, named.dt.strftime("%Y-%m-%d\n%H:%M"), rotation=90, fontsize=8)
    axes.set_yticks(range(len(classes)), classes)
    axes.set(title="Crew reports and the LiDAR", xlabel="Time of the report (UTC)", ylim=(-0.4, len(classes) - 0.6))
    figure.legend(loc="outside lower left", ncols=4)
    if matched["simulated"].any():
        style.mark_simulated(figure)
    return figure
