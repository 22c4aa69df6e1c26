"""The report: the losses of separation in the traffic as it was flown, and then the alerts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from airside.conflict.minima import Minima
from airside.conflict.model import ConflictModel
from airside.conflict.report import findings
from airside.conflict.report.overview import overview
from airside.conflict.report.rates import OURS, rate_row, rates_by_dataset, rates_of
from airside.conflict.report.words import delivered, threshold_words
from airside.flights.report import cleaning_metrics, cleaning_sections
from airside.readers.sources import InputFiles
from airside.reporting.page import Grid, Report, Section
from airside.reporting.viewer import Cases
from airside.reporting.words import counted
from airside.storage.tables import ChunkedTable

_OWN_MINIMA = (
    "Clearances and local rules are not in the tracks. Give your own minima as polygons, in the parameter airspace."
)
_TABLES = {
    "conflict/losses.csv": "a row for each loss of separation",
    "conflict/losses.geojson": "the same, as points on a map",
    "conflict/loss_rates.csv": "losses and flight hours, by day, level and place",
    "conflict/events.csv": "a row for each encounter that raised alerts",
    "conflict/alerts.csv": "a row for each alert",
}


@dataclass(frozen=True, eq=False)
class Traffic:
    """The flights of a run with what was found in them: all, or only the real or the simulated ones."""

    flights: pd.DataFrame
    losses: Cases
    loss_rates: pd.DataFrame
    events: Cases

    def only(self, simulated: bool) -> "Traffic":
        flights = self.flights[self.flights["simulated"] == simulated]
        return Traffic(
            flights,
            self.losses.where(self.losses.rows["simulated"] == simulated),
            self.loss_rates[self.loss_rates["dataset"].isin(flights["dataset"])],
            self.events.where(self.events.rows["simulated"] == simulated),
        )


def compose_report(
    *,
    files: InputFiles,
    ingested: dict[str, ChunkedTable],
    traffic: Traffic,
    minima: Minima,
    runways: pd.DataFrame,
    replayed: dict[str, ChunkedTable],
    model: ConflictModel,
    scores: dict[str, Any],
    record: dict[str, Any],
) -> Report:
    """`scores` are the model's on its test flights at the threshold in use, or empty. Real flights lead, if any."""
    counts, read = (ingested[name].to_pandas() for name in ("counts", "files"))
    lead, *others = (traffic.only(kind) for kind in sorted(traffic.flights["simulated"].unique()))
    flights, is_simulated = lead.flights, bool(lead.flights["simulated"].all())
    total = findings.totals(lead.losses.rows, lead.loss_rates)
    hours = replayed["hours"].to_pandas().groupby("dataset").sum()
    hours = hours[hours.index.isin(flights["dataset"])]
    watched = hours["flight_hours"].sum()
    # Only aircraft that come near another are given paths.
    with_paths = hours["with_paths"].sum() / hours["near"].sum() if hours["near"].any() else np.nan
    alerted = rates_of(lead.events.rows, watched) | {"with_paths": with_paths}
    alert_rates = rates_by_dataset(traffic.events.rows, replayed)
    tests = {name: test for name, test in scores.get("tests", {}).items() if name in hours.index}
    sections = [
        *_sections(lead, ingested["points"], runways, alert_rates, model),
        *([_trust_section(tests, threshold_words(model, scores["threshold"]))] if tests and model.is_trained else []),
        *(section for each in others for section in _sections(each, ingested["points"], runways, alert_rates, model)),
        *cleaning_sections(counts, read, files.simulated_datasets),
    ]
    sections.insert(1, Section("The minima that were assumed", [minima.assumed(), _OWN_MINIMA]))
    headline = findings.headline(lead.losses.rows, lead.loss_rates)
    credit = f" Data: {files.credit}." if files.credit else ""
    return Report(
        title="Losses of separation",
        headline=f"Simulated: {headline[0].lower()}{headline[1:]}" if is_simulated else headline,
        basis=(
            f"This rests on {counted(len(flights), 'simulated flight' if is_simulated else 'flight')} ({files.name}), "
            f"from {flights['start'].min():%Y-%m-%d %H:%M} to {flights['stop'].max():%Y-%m-%d %H:%M} UTC.{credit}"
        ),
        simulated=bool(files.simulated_datasets),
        is_mixed=bool(others),
        notices=[*_register_notices(lead, minima), *_alert_notices(model, alerted["with_paths"])],
        key_figures=findings.tiles(total),
        headline_metrics={
            "Losses of separation that count": total["counted"],
            "Losses per 1,000 flight hours": total["counted_per_1000_hours"],
            "Alerted encounters per flight hour": alerted["events_per_hour"],
        },
        sections=sections,
        tables=_TABLES,
        metrics={
            "register": total,
            "minima": minima.assumed(),
            "as_flown": alerted,
            "by_dataset": alert_rates,
            **model.facts,
            **scores,
            "cleaning": cleaning_metrics(counts, read),
        },
        record=record,
    )


def _register_notices(traffic: Traffic, minima: Minima) -> list[str]:
    losses, flights = traffic.losses.rows, traffic.flights.sort_values("start")
    notices, excused = [], int((~losses["counted"]).sum())
    if not (flights["start"] < flights["stop"].cummax().shift()).any():
        notices.append("No two of these flights were in the air at once, so there was no separation to judge.")
    if doubtful := int((losses["context"] == "doubtful").sum()):
        notices.append(f"Tracks are too faulty or coarse to judge {counted(doubtful, 'encounter')}.")
    if excused > doubtful:
        notices.append(
            f"Listed but not counted, since other rules applied: {counted(excused - doubtful, 'encounter')}."
        )
    is_low = losses["counted"] & (losses["altitude"] < minima.zone.terminal.below_ft)
    if unknown := int((is_low & (losses["squawk_a"].isna() | losses["squawk_b"].isna())).sum()):
        notices.append(
            f"A squawk is missing in {unknown:,} of the losses that count, so a flight may have been visual."
        )
    return notices


def _alert_notices(model: ConflictModel, with_paths: float) -> list[str]:
    if not model.facts.get("validation"):
        return ["With too few flights to learn from, alerts are by geometry alone."]
    if not model.is_trained:
        return ["No model beat geometry on the validation flights, so alerts are by geometry alone."]
    if model.zone:
        return ["The saved model alerts by the minima that it was trained for, which may not be the register's."]
    if model.wants_paths and with_paths < 0.5:
        return ["Most flights had no predicted path for their alerts, as in airspace that the model has not learnt."]
    return []


def _sections(
    traffic: Traffic,
    points: ChunkedTable,
    runways: pd.DataFrame,
    alert_rates: list[dict[str, Any]],
    model: ConflictModel,
) -> list[Section]:
    losses, datasets = traffic.losses.rows, set(traffic.flights["dataset"])
    total, is_simulated = findings.totals(losses, traffic.loss_rates), bool(traffic.flights["simulated"].all())
    register = [
        traffic.losses if len(losses) else "No two aircraft came within the minima.",
        *([findings.context_grid(total)] if total["by_context"] else []),
        overview(losses, traffic.events.rows, points, traffic.flights, runways),
    ]
    ours = [each for each in alert_rates if each["method"] == OURS and each["dataset"] in datasets]
    alerts = [
        Grid(
            f"Alerts look {model.look_ahead_s} s ahead. An alert is one pair at one moment, and an event is a pair's "
            "run of alerts. Controllers resolve most, so an alert with no loss may still have been right. "
            "A pair within the minima is in the register, which says whether it counts.",
            [rate_row(each, with_method=False) for each in ours],
        ),
        traffic.events,
    ]
    parts = {"The register": register, "Rates": findings.rate_parts(traffic.loss_rates), "Alerts": alerts}
    suffix = ", in simulated flights" if is_simulated else ""
    return [Section(title + suffix, its, is_simulated) for title, its in parts.items()]


def _trust_section(tests: dict[str, Any], threshold: str) -> Section:
    method = (
        f"The model was tested at the threshold in use, {threshold}, on flights that it did not learn from, shifted "
        "in time until they meet. Each line compares it with the stronger of two plain baselines. validation.html, "
        "beside this page, has the details."
    )
    return Section("How far to trust the alerts", [method, [delivered(name, test) for name, test in tests.items()]])
