"""Put the report together, opening with the answer."""

from typing import Any

import numpy as np
import pandas as pd

from airside.conflict.events import event_rows
from airside.conflict.geometry import Minima, size_at
from airside.conflict.model import ConflictModel
from airside.conflict.report import charts, evidence
from airside.conflict.settings import ConflictSettings, Zone
from airside.flights.report import cleaning_metrics, cleaning_section
from airside.flights.units import M_PER_FT, M_PER_NM
from airside.readers.sources import InputFiles
from airside.reporting.page import Grid, Report, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, listed, number, short_name
from airside.storage.tables import ChunkedTable

_MOST_MAPS, _MOST_VIEWS, _MOST_LISTED = 2, 3, 30
_POINTS_DRAWN = 40_000


def compose_report(
    files: InputFiles,
    ingested: dict[str, ChunkedTable],
    flights: pd.DataFrame,
    replayed: dict[str, ChunkedTable],
    events: pd.DataFrame,
    model: ConflictModel,
    settings: ConflictSettings,
    record: dict[str, Any],
) -> Report:
    counts, read = ingested["counts"].to_pandas(), ingested["files"].to_pandas()
    watched = replayed["hours"].to_pandas().groupby("dataset").sum()
    hours = watched["flight_hours"]
    baseline = event_rows(replayed["baseline"].to_pandas())
    rates = [
        {"dataset": dataset, "method": method, **_rates(table[table["dataset"] == dataset], its_hours)}
        for dataset, its_hours in hours.items()
        for method, table in (("Airside", events), ("Straight line", baseline))
    ]
    total = _rates(events, hours.sum()) | {"with_paths": watched["with_paths"].sum() / (hours.sum() or 1)}
    return Report(
        title="Conflict detection",
        headline=_headline(total, model.facts, set(hours.index)),
        basis=(
            f"This rests on {counted(len(flights), 'simulated flight' if files.simulated else 'flight')} "
            f"({files.name}), from {flights['start'].min():%Y-%m-%d %H:%M} to "
            f"{flights['stop'].max():%Y-%m-%d %H:%M} UTC. {f'Data: {files.credit}. ' * bool(files.credit)}The "
            f"zone is {_zone(settings.zone)}, "
            f"{settings.look_ahead_s} s ahead. Losing it is not always an infringement: other minima, or visual "
            "separation, may have applied."
        ),
        simulated=bool(files.simulated_datasets),
        key_figures={
            "Flight hours": f"{total['flight_hours']:,.1f}",
            "Events": f"{total['events']:,}",
            "With separation lost": f"{total['lost']:,}",
            "Set apart, near a runway": f"{total['near_runway']:,}",
            "Median warning (s)": number(total["median_warning_s"], ".0f"),
        },
        sections=[
            _events_section(events, rates, ingested["points"], int(flights["points"].sum()), settings.zone),
            evidence.test_section(model.facts),
            evidence.paper_section(model.facts.get("paper", {})),
            cleaning_section(counts, read),
        ],
        metrics={"as_flown": total, "by_dataset": rates, **model.facts, "cleaning": cleaning_metrics(counts, read)},
        record=record,
    )


def _rates(events: pd.DataFrame, hours: float) -> dict[str, Any]:
    """Events near a runway are only counted. Every other figure is without them."""
    others = events[~events["near_runway"]]
    is_lost = others["separation_lost"].fillna(False)
    return {
        "flight_hours": hours,
        "events": len(others),
        "lost": int(is_lost.sum()),
        "outcome_unknown": int(others["separation_lost"].isna().sum()),
        "near_runway": len(events) - len(others),
        "lost_near_runway": int(events["separation_lost"].sum() - is_lost.sum()),
        "events_per_hour": len(others) / (hours or np.nan),
        "alerts_per_hour": others["alerts"].sum() / (hours or np.nan),
        "median_warning_s": others["warning_time_s"][is_lost].median(),
    }


def _headline(total: dict[str, Any], facts: dict[str, Any], datasets: set[str]) -> str:
    text = (
        f"{counted(total['events'], 'encounter')} raised alerts in {total['flight_hours']:,.1f} flight hours, "
        f"and {total['lost']:,} lost separation"
    )
    text += f", with a median warning of {total['median_warning_s']:.0f} s." if total["lost"] else "."
    text += (
        f" {total['near_runway']:,} more are set apart as near a runway, {total['lost_near_runway']:,} of them "
        "inside the zone." * bool(total["near_runway"])
    )
    if not facts["validation"]:
        return f"{text} With too few flights to learn from, alerts are by geometry alone."
    if total["with_paths"] < 0.5:
        text += " Most flights had no predicted path, as in airspace that the model has not learnt."
    fewer = [
        f"{1 - test['methods'][facts['method']]['missed_ratio']:.0%} in {short_name(name)}"
        for name, test in facts["tests"].items()
        if name in datasets
    ]
    return text + f" On held-out shifted flights, the model cuts geometry's misses by {listed(fewer)}." * bool(fewer)


def _zone(zone: Zone) -> str:
    if zone.shape == "ellipsoid":
        return f"an ellipsoid of {zone.ellipsoid.radius_m:,g} m by {zone.ellipsoid.half_height_m:,g} m"
    lower = "".join(
        f" ({each.radius_nm:g} NM by {each.height_ft or zone.height_ft:,g} ft below {each.below_ft:,g} ft)"
        for each in zone.lower
    )
    return f"{zone.radius_nm:g} NM by {zone.height_ft:,g} ft{lower}, less {zone.tolerance_ft:g} ft for level-keeping"


def _events_section(
    events: pd.DataFrame, rates: list[dict[str, Any]], points: ChunkedTable, count: int, zone: Zone
) -> Section:
    rows = [
        {
            "Flights": short_name(row["dataset"]),
            "Method": row["method"],
            "Events": f"{row['events']:,}",
            "A flight hour": number(row["events_per_hour"]),
            "Alerts a flight hour": number(row["alerts_per_hour"], ".1f"),
            "Separation lost": f"{row['lost']:,}",
            "Outcome unknown": f"{row['outcome_unknown']:,}",
            "Median warning (s)": number(row["median_warning_s"], ".0f"),
            "Near a runway": f"{row['near_runway']:,}",
        }
        for row in rates
    ]
    names = {
        dataset: short_name(dataset) for dataset in list(dict.fromkeys(row["dataset"] for row in rates))[:_MOST_MAPS]
    }
    # Copies, since a slice would keep its whole partition in memory.
    traffic = points.map(
        lambda chunk: chunk[:: count // _POINTS_DRAWN + 1][["dataset", "latitude", "longitude"]].copy()
    ).to_pandas()
    parts: list[Any] = [
        Grid(
            "An alert is one pair at one tick; an event is a pair's run of alerts. Controllers resolve most, so "
            "an alert with no loss may still have been right.",
            rows,
            2,
        ),
        Picture(
            "events", "Events at their closest approach, over the traffic.", charts.event_maps(events, traffic, names)
        ),
    ]
    ranked = events.dropna(subset="closest_at").sort_values(["near_runway", "margin", "closest_horizontal_m"])
    if len(worst := ranked.head(_MOST_VIEWS)):
        involved = {*worst["flight_id_a"], *worst["flight_id_b"]}
        tracks = points.map(lambda chunk: chunk[chunk["flight_id"].isin(involved)]).to_pandas()
        radii_m = [size_at(Minima.of(zone).bands, altitude)[0] for altitude in worst["altitude"]]
        caption = (
            "The closest events. Triangles and the dotted line mark the first alert, and dots the closest "
            "approach. Discs that overlap are within the horizontal minimum."
        )
        parts.append(Picture("worst", caption, charts.event_views(worst, tracks, radii_m)))
    parts += [
        _event_grid("The closest events.", ranked[~ranked["near_runway"]], False),
        _event_grid(
            "Both aircraft on final approach or just after take-off, where other minima apply.",
            ranked[ranked["near_runway"]],
            True,
        ),
    ]
    return Section("The traffic as flown", parts)


def _event_grid(caption: str, events: pd.DataFrame, is_folded: bool) -> Grid:
    events = events.head(_MOST_LISTED)
    names = (
        events["callsign_a"].fillna(events["flight_id_a"])
        + " and "
        + events["callsign_b"].fillna(events["flight_id_b"])
    )
    rows = [
        {
            "Flights": name,
            "Closest at (UTC)": f"{event.closest_at:%Y-%m-%d %H:%M:%S}",
            "Apart (NM)": f"{event.closest_horizontal_m / M_PER_NM:.2f}",
            "Above (ft)": f"{event.closest_vertical_m / M_PER_FT:,.0f}",
            "Altitude (ft)": f"{event.altitude:,.0f}",
            "Lost": "–" if pd.isna(event.separation_lost) else "yes" if event.separation_lost else "no",
            "Warning (s)": number(event.warning_time_s, ".0f"),
            "Highest chance": f"{event.probability:.2f}",
        }
        for name, event in zip(names, events.itertuples(), strict=True)
    ]
    return Grid(caption, rows, is_folded=is_folded)
