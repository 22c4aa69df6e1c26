"""Nodes of the turbulence pipeline. Each imports what it needs, which keeps Kedro's start-up quick.

`**blocks` are blocks of the parameters under their own names. pipeline.py says which a node takes.
"""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any

from airside import storage
from airside.readers.site import Site
from airside.readers.sources import InputFiles, without_damaged
from airside.turbulence.settings import (
    Approaches,
    EstimatingSettings,
    InstrumentSettings,
    PilotMatching,
    ProfilingSettings,
    SweepSettings,
    Thresholds,
    TrainingSettings,
)

if TYPE_CHECKING:
    from airside.reporting.page import Chapter, Report
    from airside.storage import ChunkedTable, Table
    from airside.storage.record import RunContext
    from airside.turbulence.calibration import Calibration
    from airside.turbulence.model import TurbulenceModel
    from airside.turbulence.paper.classifier import PaperClassifier
    from airside.turbulence.results.field_file import EdrField
    from airside.turbulence.scans.runways import Runways
    from airside.turbulence.scans.survey import Survey

logger = logging.getLogger(__name__)


def check_report_files(files: InputFiles, day_first: bool | None) -> InputFiles:
    from airside.readers.pilot_reports import read_reports_file

    return without_damaged(files, lambda path: read_reports_file(path, day_first, files.timezone))


def load_pilot_reports(files: InputFiles, day_first: bool | None) -> Table:
    from airside.readers.pilot_reports import read_pilot_reports

    return read_pilot_reports(files, day_first)


def read_site(given: Any) -> tuple[Site, InputFiles]:
    from airside.turbulence.scans.site import site_and_file

    return site_and_file(given)


def measure_scans(files: InputFiles, site: Site, memo: storage.Memo, **blocks: Any) -> dict[str, ChunkedTable]:
    """Read the scans and measure their sectors."""
    from airside.turbulence.scans.files import measure_files

    return measure_files(files, site, ProfilingSettings(**blocks), memo)


def survey_instruments(measured: dict[str, ChunkedTable], site: Site, instrument: InstrumentSettings) -> Survey:
    from airside.turbulence.scans.files import describe_left_out
    from airside.turbulence.scans.survey import survey_scans

    for line in describe_left_out(measured["left_out"].to_pandas()):
        logger.info("  %s", line)
    survey = survey_scans(measured["scans"].to_pandas(), site, instrument)
    for assumption in survey.assumptions:
        logger.info("  %s", assumption)
    return survey


def simulate_fields(survey: Survey, seed: int, **blocks: Any) -> Table:
    """Simulate turbulence of known EDR for these instruments."""
    from airside.turbulence.training.fitting import check_enough
    from airside.turbulence.training.truth import simulate_sectors

    simulated = simulate_sectors(survey.to_train_for, TrainingSettings(**blocks), seed)
    check_enough(simulated)
    return simulated


def train_edr_regressor(simulated: Table, survey: Survey, seed: int, **blocks: Any) -> TurbulenceModel:
    """Train the EDR model and calibrate its intervals."""
    from airside.turbulence.training.fitting import train_model

    return train_model(simulated, survey.to_train_for, SweepSettings(**blocks), seed, survey.calibrations())


def bundle_model(regressor: TurbulenceModel, classifier: PaperClassifier | None) -> TurbulenceModel:
    return regressor.with_classifier(classifier) if classifier else regressor


def evaluate(simulated: Table, regressor: TurbulenceModel, thresholds: Thresholds) -> tuple[Table, Table, bytes]:
    """Score the methods on fields that training never saw."""
    import pandas as pd

    from airside.turbulence.report.validation import against_truth
    from airside.turbulence.training.scores import (
        estimate_test_sectors,
        score_hardest_case,
        score_instruments,
        score_methods,
    )

    estimates = estimate_test_sectors(simulated, regressor, thresholds)
    by_instrument = score_instruments(estimates, regressor, thresholds)
    scores = [score_methods(estimates, thresholds), score_hardest_case(simulated, regressor, thresholds)]
    return pd.concat(scores, ignore_index=True), by_instrument, against_truth(estimates)


def write_validation(
    scores: Table,
    instrument_scores: Table,
    figure: bytes,
    survey: Survey,
    files: InputFiles,
    paper: Chapter | None,
    shear_scores: Table,
) -> Report:
    from airside.turbulence.report.validation import validation_page

    return validation_page(scores, instrument_scores, figure, survey.scans, files.credit, paper, shear_scores)


def calibrate_instruments(survey: Survey, model: TurbulenceModel | None) -> tuple[Calibration, ...]:
    calibrations = survey.calibrations(model.calibrations) if model else ()
    for calibration in calibrations:
        logger.info("  %s", calibration.notice() or calibration)
    return calibrations


def estimate_edr(
    measured: dict[str, ChunkedTable], survey: Survey, model: TurbulenceModel | None, memo: storage.Memo, **blocks: Any
) -> tuple[ChunkedTable, dict[str, ChunkedTable]]:
    """Estimate EDR in each sector."""
    from airside.turbulence.results.edr import edr_tables

    estimated = edr_tables(measured, survey, model, EstimatingSettings(**blocks), memo)
    return estimated["edr"], estimated


def summarise_scans(estimated: dict[str, ChunkedTable], survey: Survey, calibrations: tuple[Calibration, ...]) -> Table:
    from airside.turbulence.results import edr

    return edr.summarise_scans(survey, calibrations, estimated["summaries"].to_pandas())


def grid_edr(edr: ChunkedTable, scans: Table) -> EdrField:
    from airside.turbulence.results.field_file import EdrField

    return EdrField(edr, scans)


def follow_approaches(
    estimated: dict[str, ChunkedTable], scans: Table, runways: Runways, approaches: Approaches, memo: storage.Memo
) -> Table:
    from airside.turbulence.results.approaches import worst_on_approaches

    return worst_on_approaches(estimated["edr"], scans, runways.site, approaches, memo)


def check_pilot_reports(
    reports: Table, edr: ChunkedTable, limits: PilotMatching, method: str, thresholds: Thresholds
) -> Table:
    from airside.turbulence.classes import without_nil
    from airside.turbulence.report.crews import pilot_sentence
    from airside.turbulence.results.pilot_check import match_reports

    if method == "paper" or thresholds.light is None:
        reports = reports.assign(reported=without_nil(reports["reported"]))
    checked = match_reports(reports, edr, limits)
    logger.info("  %s", pilot_sentence(checked))
    return checked


def write_report(
    scan_files: InputFiles,
    site_file: InputFiles,
    runway_files: InputFiles,
    report_files: InputFiles,
    measured: dict[str, ChunkedTable],
    survey: Survey,
    context: RunContext,
    **results: Any,
) -> Report:
    """Draw the maps and write the report."""
    from airside.reporting.record import run_record
    from airside.turbulence.report.compose import compose_report
    from airside.turbulence.report.profiles import profiles_report

    left_out = measured["left_out"].to_pandas()
    unread = left_out.query("whole_file") if len(left_out) else left_out
    read = scan_files.with_skipped(unread.get("source", []), unread.get("reason", []))
    read = read.with_checksums(dict(measured["fetched"].to_pandas().to_numpy()))
    inputs = {"scans": read, "site": site_file, "pilot_reports": report_files}
    inputs |= {"runways": runway_files} if runway_files.paths else {}
    record = run_record(context, inputs, survey.assumptions)
    if survey.scans.empty:
        return profiles_report(scan_files, results["profiles"], left_out, results["settings"].thresholds, record)
    return compose_report(files=scan_files, survey=survey, left_out=left_out, record=record, **results)
