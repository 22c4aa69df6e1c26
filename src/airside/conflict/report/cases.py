"""The losses and the alerted encounters as tables in which a row plays back."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

import pandas as pd

from airside.conflict.losses.search import PAIR
from airside.conflict.losses.severity import SEVERITIES
from airside.conflict.report.playback import Playback
from airside.flights.units import M_PER_NM
from airside.reporting.viewer import Case, Cases, Column
from airside.reporting.viewer.kept import with_pictures
from airside.reporting.words import UNKNOWN, number
from airside.storage.memo import Step

CONTEXTS = {
    "parallel_finals": "Both were established on the finals of parallel runways, at least 1,035 m apart.",
    "parallel_departures": "Both climbed out from parallel or diverging runways, and kept to their own sides.",
    "runway": "One was taking off, and the runways in use kept the other clear of it.",
    "reduced_spacing": "Both were on one final, at a spacing that is allowed there.",
    "visual": "One squawked the code of a visual flight.",
    "circuit": "Both were low near one aerodrome, with one of them in its circuit.",
    "formation": "They flew in formation.",
    "doubtful": "A track is faulty here, or too coarse to be sure of the loss.",
}
_MOST_DRAWN = 150
_LOSS_COLUMNS = [
    Column("flights", "Flights"),
    Column("worst_at", "Worst at (UTC)"),
    Column("place", "Place"),
    Column("verdict", "Counts"),
    Column("grade", "Severity"),
    Column("horizontal_m", "Apart (NM)", ".2f", M_PER_NM),
    Column("vertical_ft", "Above (ft)"),
    Column("kept_share", "Minimum kept", ".0%"),
    Column("duration_s", "Lasted (s)"),
    Column("warning_time_s", "Warning (s)"),
]
_EVENT_COLUMNS = [
    Column("flights", "Flights"),
    Column("first_alert", "First alert (UTC)"),
    Column("separation_lost", "Within the minima"),
    Column("near_runway", "Near a runway"),
    Column("closest_horizontal_m", "Closest (NM)", ".2f", M_PER_NM),
    Column("altitude", "Altitude (ft)"),
    Column("warning_time_s", "Warning (s)"),
    Column("probability", "Highest chance", ".0%"),
]


def by_gravity(losses: pd.DataFrame) -> pd.DataFrame:
    """The counted ones first, and the most severe of them. Only those have a `grade`."""
    grade = pd.Series(pd.Categorical(losses["severity"], SEVERITIES, ordered=True), losses.index)
    rows = losses.assign(
        grade=grade.where(losses["counted"]), flights=flight_names(losses, "a") + " and " + flight_names(losses, "b")
    )
    return rows.sort_values(["counted", "grade", "kept_share"], ascending=[False, False, True], kind="stable")


def flight_names(rows: pd.DataFrame, side: str) -> pd.Series:
    callsign, given_id, address = (
        rows[f"{name}_{side}"].astype("string") for name in ("callsign", "given_id", "icao24")
    )
    return callsign.fillna(given_id).fillna(address).fillna("unnamed")


def spoken(name: str) -> str:
    return name.replace("_", " ")


def loss_cases(losses: pd.DataFrame, playback: Playback) -> Cases:
    rows = by_gravity(losses)
    verdict = ("no: " + rows["context"].str.replace("_", " ")).mask(rows["counted"], "yes")
    return Cases(
        "conflict.loss_cases",
        "Each loss of the minima, with the distances at its worst moment. Those that count come first.",
        "encounter",
        rows.assign(verdict=verdict),
        _LOSS_COLUMNS,
        [*PAIR, "start"],
        partial(_draw_losses, playback=playback),
        _MOST_DRAWN,
    )


def event_cases(events: pd.DataFrame, playback: Playback) -> Cases:
    rows = events.sort_values(["near_runway", "margin", "first_alert"], kind="stable")
    return Cases(
        "conflict.event_cases",
        "Each encounter that raised alerts, with its closest approach as flown. The closest come first, and those "
        "near a runway last.",
        "encounter",
        rows.assign(flights=flight_names(rows, "a") + " and " + flight_names(rows, "b")),
        _EVENT_COLUMNS,
        [*PAIR, "first_alert"],
        partial(_draw_events, playback=playback),
        _MOST_DRAWN,
    )


def with_kept_pictures(step: Step, cases: Cases, playback: Playback) -> Cases:
    """Of losses or of events."""
    rows = cases.rows.head(cases.most_drawn)
    if rows.empty:
        return cases
    return with_pictures(step, cases.name, cases, playback.sources(rows, _opens_at(rows)))


def _opens_at(rows: pd.DataFrame) -> pd.Series:
    return rows["worst_at"] if "worst_at" in rows else rows["closest_at"].fillna(rows["last_alert"])


def _draw_losses(rows: pd.DataFrame, playback: Playback) -> Iterator[tuple[Hashable, Case]]:
    warned = pd.to_timedelta(rows["warning_time_s"].fillna(0), "s")
    return playback(
        _named(rows).assign(
            at=_opens_at(rows),
            first=rows["start"] - warned,
            last=rows["stop"],
            lost_from=rows["start"],
            lost_until=rows["stop"],
            facts=[_loss_facts(loss) for loss in rows.itertuples()],
            notes=[_loss_notes(loss) for loss in rows.itertuples()],
        )
    )


def _draw_events(rows: pd.DataFrame, playback: Playback) -> Iterator[tuple[Hashable, Case]]:
    at = _opens_at(rows)
    return playback(
        _named(rows).assign(
            at=at,
            first=rows["first_alert"].clip(upper=at),
            last=rows["last_alert"].clip(lower=at),
            lost_from=rows["lost_at"],
            lost_until=pd.NaT,
            facts=[
                {"Alerts": f"{event.alerts:,}", "Last alert (UTC)": f"{event.last_alert:%H:%M:%S}"}
                for event in rows.itertuples()
            ],
            notes=[
                ["A track ends before the conflict was due."] if each else [] for each in rows["separation_lost"].isna()
            ],
        )
    )


def _named(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(names=list(zip(flight_names(rows, "a"), flight_names(rows, "b"), strict=True)))


def _loss_facts(loss: Any) -> dict[str, str]:
    return {
        "Lost (UTC)": f"{loss.start:%H:%M:%S} to {loss.stop:%H:%M:%S}",
        "Minima": f"{loss.minimum_nm:.3g} NM and {loss.minimum_ft:,.0f} ft",
        "Altitude (ft)": number(loss.altitude, ",.0f"),
        "Least apart (NM)": number(loss.least_horizontal_m / M_PER_NM),
        "Least above (ft)": number(loss.least_vertical_ft, ",.0f"),
        "Geometry": loss.geometry.replace("_", "-"),
        "Closure": f"{number(loss.closure_kt, ',.0f')} kt and {number(loss.vertical_closure_fpm, ',.0f')} ft/min",
        "TCAS thresholds reached": "yes" if loss.tcas_reached else "no",
        "Squawks": " and ".join(UNKNOWN if pd.isna(each) else each for each in (loss.squawk_a, loss.squawk_b)),
    }


def _loss_notes(loss: Any) -> list[str]:
    context = [] if pd.isna(loss.context) else [CONTEXTS[loss.context]]
    return [*context, *(["This was a near collision."] if loss.near_collision and loss.counted else [])]
