"""Put the report together, opening with the answer."""

import logging
from typing import Any

import pandas as pd

from airside.airports.inference import TABLE
from airside.flights.report import cleaning_metrics, cleaning_sections
from airside.holding.causes.attribution import Attribution
from airside.holding.causes.model import CauseModel
from airside.holding.efficiency.survey import Survey
from airside.holding.efficiency.terminal_area import GIVEN
from airside.holding.report import causes, findings, opening
from airside.holding.report.notes import method_notes
from airside.holding.report.summary import Body
from airside.holding.report.validation import against_truth
from airside.holding.settings import HoldingSettings
from airside.readers.sources import InputFiles
from airside.reporting.page import Report
from airside.reporting.viewer import Cases
from airside.reporting.words import counted, listed
from airside.storage.tables import ChunkedTable

logger = logging.getLogger(__name__)

_TABLES = {
    "holding/arrivals.csv": "a row for each arrival, with its times, fuel, cost and cause",
    "holding/holdings.csv": "a row for each holding",
    "holding/holdings.geojson": "the same with the laps as flown, for QGIS or kepler.gl",
    "holding/periods.csv": "a row for each airport and half hour, with its weather",
    "holding/days.csv": "a row for each airport and day, by cause",
    "holding/reference_times.csv": "the unimpeded times, which another run can be given",
}


def compose_report(
    inputs: dict[str, InputFiles],
    airports: list[str],
    ingested: dict[str, ChunkedTable],
    survey: Survey,
    flight_cases: Cases,
    runways: pd.DataFrame,
    attribution: Attribution,
    model: CauseModel,
    scores: pd.DataFrame | None,
    settings: HoldingSettings,
    record: dict[str, Any],
) -> Report:
    flights = inputs["flights"]
    body = Body.of(bool(flights.simulated_datasets), survey, attribution, model, settings.prices)
    unknowns = causes.advice(body, model, bool(inputs["metars"].paths), settings)
    if inputs["regulations"].paths and body.periods["given"].isna().all():
        unknowns.append(
            "No regulation is in force at these airports in these hours. Check their airport codes and dates."
        )
    if causes.lacks_model(body):
        logger.info("Some causes are unknown for want of a model. %s", causes.EUROPEAN_MODEL)
    notices = [*opening.notices(body), *unknowns, *_unused_inputs(inputs, airports, survey)]
    tiles = opening.tiles(body)
    metrics: dict[str, Any] = body.metrics() | {
        "by": body.by,
        "additional_time_notes": [] if body.is_table else method_notes(body, settings),
        **survey.tally,
        "model": _without_samples(model.facts) | ({} if scores is None else {"scores": scores.to_dict("records")}),
    }
    sections = [] if body.is_table else findings.arrival_sections(body, flight_cases, runways, settings)
    sections.append(causes.cause_section(body, unknowns))
    if truth := against_truth(flights, survey.holdings, attribution.periods):
        metrics["truth"] = truth
    if flights.is_mixed:
        real = Body.of(False, survey, attribution, model, settings.prices)
        notices.append(f"Real flights are reported apart. {opening.headline(real)}")
        tiles = {f"{name} (simulated)": value for name, value in tiles.items()}
        metrics["real_flights"] = real.metrics()
        sections += findings.arrival_sections(real, flight_cases, runways, settings, is_apart=True)
    if flights.paths:
        counts, read = ingested["counts"].to_pandas(), ingested["files"].to_pandas()
        metrics["cleaning"] = cleaning_metrics(counts, read)
        sections += cleaning_sections(counts, read, flights.simulated_datasets)
    return Report(
        "Arrivals and holding",
        opening.headline(body),
        _basis(inputs, survey, body),
        body.simulated,
        tiles,
        sections,
        metrics,
        record,
        flights.is_mixed,
        headline_metrics=opening.headline_metrics(body),
        notices=notices,
        tables=_TABLES,
    )


def _unused_inputs(inputs: dict[str, InputFiles], airports: list[str], survey: Survey) -> list[str]:
    arrivals, notes = survey.arrivals, []
    if absent := sorted(set(airports) - set(arrivals["airport"])):
        notes.append(f"No flight is seen to arrive at {listed(absent)}, so nothing is known of holding there.")
    if arrivals.empty:
        return notes
    if inputs["aircraft"].paths and not arrivals["is_in_aircraft_table"].any():
        notes.append("No flight has an icao24 or flight_id that the table `aircraft` lists.")
    if inputs["runways"].paths and not arrivals["runway_basis"].isin([TABLE]).any():
        notes.append("No arrival lands on a runway that the table `runways` lists.")
    if inputs["reference_times"].paths and not arrivals["reference_basis"].isin([GIVEN]).any():
        notes.append("No arrival has an airport, entry sector and runway that the table `reference_times` lists.")
    return notes


def _basis(inputs: dict[str, InputFiles], survey: Survey, body: Body) -> str:
    given = "; ".join(f"{name.replace('_', ' ')}: {files.name}" for name, files in inputs.items() if files.paths)
    credits = "; ".join(dict.fromkeys(files.credit for files in inputs.values() if files.credit))
    starts = body.periods["start"].dropna()
    text = f"This rests on {given}." + (f" Real data: {credits}." if credits else "")
    if len(starts):
        whose = "The simulated" if body.simulated else "Its"
        text += f" {whose} half hours start from {starts.min():%Y-%m-%d %H:%M} to {starts.max():%Y-%m-%d %H:%M} UTC."
    if not body.is_table and not inputs["flights"].is_mixed:
        text += f" Flights read: {survey.tally['flights']:,}."
    if survey.tally["arrivals_elsewhere"] or survey.tally["holdings_elsewhere"]:
        text += (
            f" Left out as not at the airport asked for: {counted(survey.tally['arrivals_elsewhere'], 'arrival')} and "
            f"{counted(survey.tally['holdings_elsewhere'], 'holding')}."
        )
    return text


def _without_samples(facts: dict[str, Any]) -> dict[str, Any]:
    """A model of format 1 holds the points of the paper's figures."""
    return {
        key: _without_samples(each) if isinstance(each, dict) else each
        for key, each in facts.items()
        if key != "sample"
    }
