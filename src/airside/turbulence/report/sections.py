"""The sections on the scans, on wind shear and on the finals: each a summary, and then its cases."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import pandas as pd

from airside.flights.units import M_PER_NM
from airside.reporting import style
from airside.reporting.page import Grid, Section
from airside.reporting.viewer import Case, Cases, Chart, Level, Line
from airside.reporting.viewer.maps import Layer
from airside.reporting.words import UNKNOWN, number
from airside.turbulence.classes import NO_DATA
from airside.turbulence.report.cases.layers import Backdrop
from airside.turbulence.report.headline import worst_approach
from airside.turbulence.report.maps import EDR_LABEL
from airside.turbulence.report.shear_words import ALERT_WORDS, alerts_of
from airside.turbulence.scans.runways import Runways
from airside.turbulence.settings import ShearSettings
from airside.turbulence.shear.table import worst_first

_MOST_MARKS = 400
_COLOURS = (style.BLUE, style.PURPLE, style.GREEN, style.INK, style.SKY, style.MUTED)


def when(timestamp: pd.Timestamp) -> str:
    return f"{timestamp:%Y-%m-%d %H:%M}"


def scans_section(player: Case, cases: Cases, backdrop: Backdrop) -> Section:
    series = {"worst sector": cases.rows.rename(columns={"worst_edr": "value"})}
    trend = _over_time("The worst turbulence in each sweep", EDR_LABEL, series, backdrop.class_levels, from_nil=True)
    return Section("Scans", [player, *trend, cases], player.simulated)


def shear_section(cases: Cases, runways: Runways, settings: ShearSettings) -> Section:
    shear, limits = cases.rows, settings.shear
    if shear.empty:
        return Section("Wind shear", [f"Not assessed, because {runways.lacking}."])
    rows = []
    for runway, its in shear.groupby("runway"):
        first = worst_first(its).iloc[0]
        rows.append(
            {
                "Runway": str(runway),
                "Worst alert": ALERT_WORDS[first["alert"]],
                "When (UTC)": UNKNOWN if first["alert"] == NO_DATA else when(first["timestamp"]),
                "Change of headwind (kt)": number(first["change_kt"], "+.0f"),
                "Sweeps alerted": f"{len(alerts_of(its)):,}" if first["alert"] != NO_DATA else UNKNOWN,
                "Arrival assessed": _some_of(its["arrival_alert"] != NO_DATA),
                "Departure assessed": _some_of(its["departure_alert"] != NO_DATA),
            }
        )
    meaning = (
        f"A sustained change of headwind of {limits.alert_kt:g} kt is wind shear, and a loss of "
        f"{limits.microburst_kt:g} kt a microburst. An arrival is the last "
        f"{settings.approaches.length_m / M_PER_NM:.1f} NM and the runway; a departure is the runway and the next "
        f"{limits.departure_length_m / M_PER_NM:.1f} NM. "
        + (f"The runways are those of {runways.airport}." if runways.airport else "")
    )
    series = {f"runway {name}": its.rename(columns={"change_kt": "value"}) for name, its in shear.groupby("runway")}
    levels: list[Layer] = [
        Level("wind shear", limits.alert_kt, style.ORANGE),
        Level("wind shear", -limits.alert_kt, style.ORANGE),
        Level("microburst", -limits.microburst_kt, style.RED),
    ]
    parts: list[Any] = [
        meaning,
        Grid("The worst on each runway.", rows, text_columns=3),
        cases,
        *_over_time("The worst ramp in each sweep", "Change of headwind (kt)", series, levels),
    ]
    return Section("Wind shear", parts, bool(shear["simulated"].any()))


def approaches_section(cases: Cases, runways: Runways, backdrop: Backdrop) -> Section:
    approaches, limits = cases.rows, backdrop.approaches
    if approaches.empty:
        return Section("Turbulence on final", [f"Left out, because {runways.lacking}."])
    rows = []
    for runway, its in approaches.groupby("runway"):
        worst = worst_approach(its)
        rows.append(
            {
                "Runway": str(runway),
                "Worst class": "no data" if worst is None else worst["category"],
                "When (UTC)": UNKNOWN if worst is None else when(worst["timestamp"]),
                "EDR (90% interval)": UNKNOWN
                if worst is None
                else "{edr:.2f} ({edr_low:.2f} to {edr_high:.2f})".format(**worst),
                "Before threshold (NM)": UNKNOWN
                if worst is None
                else f"{worst['distance_to_threshold_m'] / M_PER_NM:.1f}",
                "Sweeps with data": _some_of(its["edr"].notna()),
                "Final seen": f"{its['covered_share'].mean():.0%}",
            }
        )
    meaning = (
        f"A final is the last {limits.length_m / M_PER_NM:.1f} NM of a {limits.glide_deg:g}° glide path. A sector "
        f"counts where the path crosses it within {limits.height_tolerance_m:g} m of the beam's height. Nothing is "
        "known of the part that was not seen."
    )
    series = {f"runway {name}": its.rename(columns={"edr": "value"}) for name, its in approaches.groupby("runway")}
    trend = _over_time("The worst turbulence on each final", EDR_LABEL, series, backdrop.class_levels, from_nil=True)
    parts: list[Any] = [meaning, Grid("The worst on each runway.", rows, text_columns=3), cases, *trend]
    return Section("Turbulence on final", parts, bool(approaches["simulated"].any()))


def _some_of(is_counted: pd.Series) -> str:
    return f"{is_counted.sum():,} of {len(is_counted):,}"


def _over_time(
    title: str, y_title: str, series: Mapping[str, pd.DataFrame], levels: list[Layer], from_nil: bool = False
) -> list[Case]:
    """A chart of tables of `timestamp` and `value`, unless it would have a single moment."""
    known = {name: rows.dropna(subset="value") for name, rows in series.items() if rows["value"].notna().any()}
    if max(map(len, known.values()), default=0) < 2:
        return []
    notes = ["A sweep with no data has no mark."]
    if max(map(len, known.values())) > _MOST_MARKS:
        notes.append(f"Each mark is the worst in one of {_MOST_MARKS} equal periods.")
        known = {name: _worst_of_periods(rows) for name, rows in known.items()}
    marks = [
        Line(name, rows["timestamp"], rows["value"], colour, width=0, marker_size=7 if len(rows) < 100 else 4)
        for (name, rows), colour in zip(known.items(), cycle(_COLOURS))
    ]
    heights = [*(level.y for level in levels if isinstance(level, Level)), *pd.concat(known.values())["value"]]
    y_range = (0.0 if from_nil else 1.1 * min(heights), 1.1 * max(heights))
    return [Case(title, [Chart(y_title, [*marks, *levels], y_range=y_range)], notes=notes)]


def _worst_of_periods(rows: pd.DataFrame) -> pd.DataFrame:
    periods = pd.cut(rows["timestamp"].astype("int64"), _MOST_MARKS, labels=False)
    return rows.loc[rows["value"].abs().groupby(periods).idxmax()]
