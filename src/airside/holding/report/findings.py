"""The sections that say how much time arrivals lost, where and when, and what that cost."""

import math
from dataclasses import replace
from typing import Any

import pandas as pd

from airside.holding.report import charts, overviews
from airside.holding.report.notes import holding_notes, level_note, method_notes
from airside.holding.report.opening import headline, notices
from airside.holding.report.summary import Body
from airside.holding.settings import HoldingSettings
from airside.reporting.page import Grid, Section
from airside.reporting.style import Picture
from airside.reporting.viewer import Case, Cases
from airside.reporting.words import number

_SHORT_TABLE = 8
# Nobody looks up a simulated flight, and each picture takes time to draw.
_MOST_SIMULATED_DRAWN = 30
_CAPTIONS = {
    "airport": "By airport.",
    "runway": "By runway.",
    "entry_sector": "By entry sector: true bearings from the airport.",
    "airline": "By airline, the busiest first.",
    "month": "By month of landing (UTC).",
    "day": "By day of landing (UTC).",
    "hour": "By hour of landing (UTC).",
}
_BASES = {"pru": "the PRU's method", "estimated": "estimated", "given": "given"}


def arrival_sections(
    body: Body, flights: Cases, runways: pd.DataFrame, settings: HoldingSettings, is_apart: bool = False
) -> list[Section]:
    """`is_apart` is for the real flights of a run that is mainly simulated."""
    title, tag = ("Real flights: {}", "_real") if is_apart else ("{}", "")
    opening: list[Any] = [headline(body), notices(body)] if is_apart else []
    flights = flights.where(flights.rows["simulated"] == body.simulated)
    flights = replace(flights, most_drawn=_MOST_SIMULATED_DRAWN) if body.simulated else flights
    parts: dict[str, list[Any]] = {"Arrivals": opening or ["No flight is seen to arrive."]}
    if len(flights.rows):
        parts["Each flight"] = [flights]
    if len(body.arrivals):
        parts["Arrivals"] = [*opening, body.paragraph(), _maps(body, runways, settings.terminal_area.radius_nm, tag)]
        parts["Totals"] = _totals(body)
        parts["Additional time"] = _additional_time(body, settings, tag)
        parts["Holding"] = _holding(body, tag)
    return [Section(title.format(name), its, body.simulated) for name, its in parts.items()]


def _maps(body: Body, runways: pd.DataFrame, radius_nm: float, tag: str) -> Case:
    caption = (
        "A sample of the arrivals and their holdings, with the count in each stack. The dotted circle is the terminal "
        f"area, {radius_nm:g} NM."
    )
    picture = Picture(f"stacks{tag}", caption, charts.arrival_maps(body, radius_nm))
    return Case("", overviews.arrival_maps(body, runways, radius_nm), notes=[caption], on_paper=picture)


def _totals(body: Body) -> list[Any]:
    tables = [name for name in _CAPTIONS if name != "month" or len(body.by[name]) > 1]
    return [
        "In these tables, minutes are for each arrival. Fuel, CO₂ and cost are the sums for the additional time. "
        "Fuel and CO₂ cover only the share of flights whose type is known.",
        level_note(body.arrivals),
        *(_totals_grid(name, body.by[name]) for name in tables),
    ]


def _totals_grid(name: str, rows: list[dict[str, Any]]) -> Grid:
    keys = list(dict.fromkeys(key for key in ("airport", name) if key in rows[0]))
    cells = [
        {
            name.replace("_", " ").capitalize(): " ".join(row[key] for key in keys),
            "Arrivals": f"{row['arrivals']:,}",
            "Go-arounds": f"{row['go_arounds']:,}",
            "Held": f"{row['held_share']:.0%}",
            "Holding (min)": f"{row['minutes_per_arrival']:.1f}",
            "Additional (min)": number(row["additional_minutes_per_arrival"], ".1f"),
            "Level (min)": number(row["level_minutes_per_arrival"], ".1f"),
            "Fuel (kg)": number(row["additional_fuel_kg"], ",.0f"),
            "CO₂ (kg)": number(row["additional_co2_kg"], ",.0f"),
            "Type known": number(row["timed_arrivals_with_fuel"] / (row["timed_arrivals"] or math.nan), ".0%"),
            "Cost (€)": number(row["cost_eur"], ",.0f"),
        }
        for row in rows
    ]
    return Grid(_CAPTIONS[name], cells, is_folded=len(rows) > _SHORT_TABLE)


def _additional_time(body: Body, settings: HoldingSettings, tag: str) -> list[Any]:
    notes = ["Publish these notes with the figure:", method_notes(body, settings)]
    if body.arrivals["additional_s"].isna().all():
        return notes[1:]
    references = [
        {
            "Airport": row.airport,
            "Entry sector": row.entry_sector,
            "Runway": row.runway,
            "Basis": _BASES[row.basis],
            "Flights": f"{row.flights:,}",
            "Reference (min)": f"{row.reference_s / 60:.1f}",
        }
        for row in body.references.itertuples()
    ]
    caption = "What is not holding is vectoring, go-arounds, slower flight and wind."
    picture = Picture(f"additional{tag}", f"{caption} Hatched times have no data.", charts.additional_by_hour(body))
    return [
        Case("", overviews.additional_by_hour(body), notes=[caption], on_paper=picture),
        *notes,
        Grid("The unimpeded times.", references, text_columns=4, is_folded=len(references) > _SHORT_TABLE),
    ]


def _holding(body: Body, tag: str) -> list[Any]:
    if body.holdings.empty:
        return ["No arrival held.", holding_notes(body)]
    stacks = [
        {
            "Airport": row["airport"],
            "Stack": row["stack"],
            "Holdings": f"{row['holdings']:,}",
            "Minutes": f"{row['minutes']:,.0f}",
            "Median altitude (ft)": f"{row['altitude']:,.0f}",
            "Fuel (kg)": number(row["fuel_kg"], ",.0f"),
        }
        for row in body.by["stack"]
    ]
    picture = Picture(f"hours{tag}", "Holding by cause. Hatched times have no data.", charts.by_hour_and_day(body))
    return [
        Grid("By stack. One at no known fix is named by its direction and distance.", stacks, text_columns=2),
        Case("", overviews.holding_by_hour(body), notes=["Holding by cause."], on_paper=picture),
        holding_notes(body),
    ]
