"""Nodes of the turbulence pipeline. The packages load on first use, which keeps Kedro's start-up quick."""

from __future__ import annotations

import logging
from functools import partial
from typing import Any

from airside import readers, reporting, storage, turbulence
from airside.errors import AirsideError
from airside.readers.site import Site
from airside.readers.sources import InputFiles, as_input, without_damaged
from airside.turbulence.settings import TurbulenceSettings
from airside.validation import validated

logger = logging.getLogger(__name__)


def read_site(given: Any) -> tuple[Site, InputFiles]:
    files = InputFiles(inline=given) if isinstance(given, dict) else as_input("site", given)
    if len(files.paths) > 1:
        raise AirsideError(f"site: '{files.name}' is {len(files.paths)} files. Give one YAML file.")
    return readers.read_site(files.paths[0]) if files.paths else validated(Site, files.inline or {}, "site"), files


def check_report_files(files: InputFiles, settings: TurbulenceSettings) -> InputFiles:
    return without_damaged(
        files, lambda path: readers.read_reports_file(path, settings.reading.day_first, files.timezone)
    )


def load_pilot_reports(files: InputFiles, settings: TurbulenceSettings) -> storage.Table:
    return readers.read_pilot_reports(files, settings.reading.day_first)


def measure_scans(files: InputFiles, site: Site, settings: TurbulenceSettings) -> dict[str, storage.ChunkedTable]:
    """Read the scans and measure their sectors."""
    return storage.spooled(turbulence.measure_files(files, site, settings))


def survey_instruments(
    measured: dict[str, storage.ChunkedTable], site: Site, settings: TurbulenceSettings
) -> turbulence.Survey:
    for line in turbulence.describe_left_out(measured["left_out"].to_pandas()):
        logger.info("  %s", line)
    survey = turbulence.survey_scans(measured["scans"].to_pandas(), site, settings.instrument)
    for assumption in survey.assumptions:
        logger.info("  %s", assumption)
    return survey


def simulate_fields(survey: turbulence.Survey, settings: TurbulenceSettings, seed: int) -> storage.Table:
    """Simulate turbulence of known EDR for these instruments."""
    simulated = turbulence.simulate_sectors(survey.instruments, settings, seed)
    turbulence.check_enough(simulated)
    return simulated


def train_edr_regressor(simulated: storage.Table, seed: int) -> turbulence.PooledEdrRegressor:
    """Train the EDR model and calibrate its intervals."""
    return turbulence.fit_regressor(simulated, seed)


def label_as_the_paper(simulated: storage.Table, settings: TurbulenceSettings, seed: int) -> tuple[storage.Table, str]:
    return turbulence.paper_training_table(simulated, settings, seed), turbulence.LABEL


def train_paper_classifiers(
    simulated: storage.Table,
    augmented: storage.Table,
    facts: dict[str, Any],
    control: storage.Table,
    control_facts: dict[str, Any],
    measured: dict[str, storage.ChunkedTable],
    files: InputFiles,
    settings: TurbulenceSettings,
    seed: int,
) -> tuple[turbulence.PaperClassifier, dict[str, Any]]:
    """Train the paper's XGBoost, and compare it with KNN, SVM and random forest."""
    sample = turbulence.sample_sectors(measured["sectors"], settings.paper.comparison_sectors, seed)
    classifier, results = turbulence.compare_classifiers(simulated, augmented, control, sample, settings, seed)
    quality = turbulence.assess_new_rows(augmented, settings.thresholds)
    return classifier, results | {
        "augmentation": facts | quality,
        "control_augmentation": control_facts,
        "measured_input": files.name,
    }


def evaluate(
    simulated: storage.Table,
    regressor: turbulence.PooledEdrRegressor,
    classifier: turbulence.PaperClassifier,
    paper_results: dict[str, Any],
    survey: turbulence.Survey,
    settings: TurbulenceSettings,
) -> turbulence.TurbulenceModel:
    """Score the methods on fields that training never saw."""
    return turbulence.assemble_model(simulated, regressor, classifier, survey.instruments, settings, paper_results)


def estimate_edr(
    measured: dict[str, storage.ChunkedTable],
    survey: turbulence.Survey,
    model: turbulence.TurbulenceModel,
    settings: TurbulenceSettings,
) -> storage.ChunkedTable:
    """Estimate EDR in each sector."""
    model.check_covers(survey.instruments, settings)
    return measured["sectors"].map(partial(turbulence.edr_rows, model=model, settings=settings))


def summarise_scans(edr: storage.ChunkedTable, survey: turbulence.Survey) -> storage.Table:
    return turbulence.summarise_scans(edr, survey.scans)


def grid_edr(edr: storage.ChunkedTable, scans: storage.Table) -> turbulence.EdrField:
    return turbulence.EdrField(edr, scans)


def follow_approaches(
    edr: storage.ChunkedTable, scans: storage.Table, site: Site, settings: TurbulenceSettings
) -> storage.Table:
    return turbulence.worst_on_approaches(edr, scans, site, settings.approaches)


def check_pilot_reports(
    reports: storage.Table, edr: storage.ChunkedTable, settings: TurbulenceSettings
) -> storage.Table:
    checked = turbulence.match_reports(reports, edr, settings.pilot_matching)
    logger.info("  %s", turbulence.pilot_sentence(checked))
    return checked


def write_report(
    scan_files: InputFiles,
    site_file: InputFiles,
    report_files: InputFiles,
    edr: storage.ChunkedTable,
    scans: storage.Table,
    survey: turbulence.Survey,
    measured: dict[str, storage.ChunkedTable],
    approaches: storage.Table,
    pilot_check: storage.Table,
    model: turbulence.TurbulenceModel,
    site: Site,
    settings: TurbulenceSettings,
    context: storage.RunContext,
) -> reporting.Report:
    """Draw the maps and write the report."""
    left_out = measured["left_out"].to_pandas()
    unread = left_out.query("whole_file") if len(left_out) else left_out
    read = scan_files.with_skipped(unread.get("source", []), unread.get("reason", []))
    inputs = {"scans": read, "site": site_file, "pilot_reports": report_files}
    record = reporting.run_record(context, inputs, survey.assumptions)
    return turbulence.compose_report(
        scan_files, edr, scans, survey, left_out, approaches, pilot_check, model, site, settings, record
    )
