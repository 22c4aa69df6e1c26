"""The report: the events in the traffic as it was flown."""

from typing import Any

import pandas as pd

from airside.conflict.minima import Minima
from airside.conflict.model import ConflictModel
from airside.conflict.report import event_charts as charts
from airside.conflict.report.rates import OURS, rate_row, rates_by_dataset, rates_of
from airside.conflict.report.words import delivered, threshold_words, zone_words
from airside.conflict.settings import Zone
from airside.flights.report import cleaning_metrics, cleaning_section
from airside.flights.units import M_PER_FT, M_PER_NM
from airside.readers.sources import InputFiles
from airside.reporting.page import Grid, Report, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, number, short_name
from airside.storage.tables import ChunkedTable

_MOST_MAPS, _MOST_VIEWS, _MOST_LISTED = 2, 3, 30
_POINTS_DRAWN = 40_000


def compose_report(
    *,
    files: InputFiles,
    ingested: dict[str, ChunkedTable],
    replayed: dict[str, ChunkedTable],
    events: pd.DataFrame,
    model: ConflictModel,
    scores: dict[str, Any] | None,
    threshold: float | None,
    record: dict[str, Any],
) -> Report:
    """`scores` are the model's on its test flights, if they are to be had. They hold only at their own threshold."""
    flights, counts, read = (ingested[name].to_pandas() for name in ("flights", "counts", "files"))
    hours = replayed["hours"].to_pandas().groupby("dataset").sum()
    watched = hours["flight_hours"].sum()
    total = rates_of(events, watched) | {"with_paths": hours["with_paths"].sum() / (watched or 1)}
    rates = rates_by_dataset(events, replayed)
    scores = scores if scores and scores["threshold"] == threshold else {}
    tests = {name: test for name, test in scores.get("tests", {}).items() if name in hours.index}
    credit = f" Data: {files.credit}." if files.credit else ""
    return Report(
        title="Conflict detection",
        headline=_headline(total, model),
        basis=(
            f"This rests on {counted(len(flights), 'simulated flight' if files.simulated else 'flight')} "
            f"({files.name}), from {flights['start'].min():%Y-%m-%d %H:%M} to "
            f"{flights['stop'].max():%Y-%m-%d %H:%M} UTC.{credit} {zone_words(model.zone or Zone())} Alerts look "
            f"{model.look_ahead_s} s ahead. Losing it is not always an infringement: other minima, or visual "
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
            _events_section(events, rates, ingested["points"], int(flights["points"].sum()), model.zone or Zone()),
            *([_trust_section(tests, threshold_words(model, threshold))] if tests and model.is_trained else []),
            cleaning_section(counts, read),
        ],
        metrics={
            "as_flown": total,
            "by_dataset": rates,
            **model.facts,
            **scores,
            "cleaning": cleaning_metrics(counts, read),
        },
        record=record,
    )


def _headline(total: dict[str, Any], model: ConflictModel) -> str:
    warning = f", with a median warning of {total['median_warning_s']:.0f} s" if total["lost"] else ""
    sentences = [
        f"{counted(total['events'], 'encounter')} raised alerts in {total['flight_hours']:,.1f} flight hours, "
        f"and {total['lost']:,} lost separation{warning}."
    ]
    if total["near_runway"]:
        sentences.append(
            f"{total['near_runway']:,} more are set apart as near a runway, {total['lost_near_runway']:,} of them "
            "inside the zone."
        )
    if not model.facts.get("validation"):
        sentences.append("With too few flights to learn from, alerts are by geometry alone.")
    elif not model.is_trained:
        sentences.append("No model beat geometry on the validation flights, so alerts are by geometry alone.")
    elif model.wants_paths and total["with_paths"] < 0.5:
        sentences.append("Most flights had no predicted path, as in airspace that the model has not learnt.")
    return " ".join(sentences)


def _trust_section(tests: dict[str, Any], threshold: str) -> Section:
    method = (
        f"The model was tested at the threshold in use, {threshold}, on flights that it did not learn from, shifted "
        "in time until they meet. Each line compares it with the stronger of two plain baselines. validation.html, "
        "beside this page, has the details."
    )
    return Section("How far to trust the alerts", [method, [delivered(name, test) for name, test in tests.items()]])


def _events_section(
    events: pd.DataFrame, rates: list[dict[str, Any]], points: ChunkedTable, count: int, zone: Zone
) -> Section:
    rows = [rate_row(each, with_method=False) for each in rates if each["method"] == OURS]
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
        ),
        Picture(
            "events", "Events at their closest approach, over the traffic.", charts.event_maps(events, traffic, names)
        ),
    ]
    ranked = events.dropna(subset="closest_at").sort_values(["near_runway", "margin", "closest_horizontal_m"])
    if len(worst := ranked.head(_MOST_VIEWS)):
        involved = {*worst["flight_id_a"], *worst["flight_id_b"]}
        tracks = points.map(lambda chunk: chunk[chunk["flight_id"].isin(involved)]).to_pandas()
        radii_m = list(Minima(zone).at(*worst[["latitude", "longitude", "altitude"]].to_numpy().T)[0] * M_PER_NM)
        caption = (
            "The closest events. Triangles and the dotted line mark the first alert, and dots the closest "
            "approach. Discs that overlap are within the horizontal minimum."
        )
        parts.append(Picture("worst", caption, charts.event_views(worst, tracks, radii_m)))
    parts += [
        _event_grid("The closest events.", ranked[~ranked["near_runway"]], is_folded=False),
        _event_grid(
            "Both aircraft on final approach or just after take-off, where other minima apply.",
            ranked[ranked["near_runway"]],
            is_folded=True,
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
