"""Nodes of the augmentation pipeline. Each imports what it needs, which keeps Kedro's start-up quick.

`**keys` are parameters of the block `augmentation`, under their own names. pipeline.py says which a node takes.
"""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airside.readers.sources import InputFiles, without_damaged
from airside.sampling.settings import AugmentationSettings, PlanSettings, SamplerSettings

if TYPE_CHECKING:
    from airside.reporting.page import Chapter, Report
    from airside.reporting.viewer import Cases
    from airside.sampling.tables.choice import Choice
    from airside.sampling.tables.plan import Plan
    from airside.sampling.tables.result import Made
    from airside.sampling.tables.trials import Trials
    from airside.storage import Table
    from airside.storage.record import RunContext

logger = logging.getLogger(__name__)


def augment(
    table: Table, label: str, settings: AugmentationSettings, seed: int, *, with_networks: bool
) -> dict[str, Any]:
    from airside.sampling.step import augment_table

    logger.info("Augment each class to %s rows by %s", f"{settings.rows_per_class:,}", settings.method.upper())
    augmented, facts, networks = augment_table(table, label, settings, seed)
    return {"table": augmented, "facts": facts} | ({"networks": networks} if with_networks else {})


def check_table_files(files: InputFiles, label: str | None) -> InputFiles:
    from airside.readers.labelled_table import check_labelled_file

    return without_damaged(files, lambda path: check_labelled_file(path, label))


def plan_table(files: InputFiles, label: str | None, seed: int, context: RunContext, **keys: Any) -> Plan:
    """Read the table and count its classes."""
    from airside.sampling.tables.plan import read_and_plan

    return read_and_plan(files, label, PlanSettings(**keys), seed, hold_out=context.trains)


def try_samplers(
    plan: Plan, compare: Sequence[str], seeds: int, seed: int, *, family: Sequence[str], **keys: Any
) -> Trials:
    from airside.sampling.tables.comparison import methods_to_try
    from airside.sampling.tables.trials import try_methods

    methods = [method for method in methods_to_try(plan, compare) if method in family]
    return try_methods(plan, methods, SamplerSettings(**keys), seeds, seed)


def gather_trials(**parts: Trials) -> Trials:
    from airside.sampling.tables.trials import Trials

    return Trials.together(parts.values())


def choose_sampler(
    files: InputFiles, plan: Plan, trials: Trials, compare: Sequence[str], seeds: int
) -> tuple[Choice, Table]:
    """Compare the samplers on held-out rows."""
    from airside.sampling.tables import comparison

    choice = comparison.choose_sampler(plan, trials, compare, seeds, files.name)
    return choice, comparison.as_table(choice.scores)


def draw_comparison(choice: Choice, trials: Trials) -> tuple[bytes, bytes]:
    from airside.sampling.report import charts

    gains = charts.gains(choice.scores) if choice.scores else b""
    return gains, charts.nearness(trials.drawn()) if trials.drawn() else b""


def write_validation(
    files: InputFiles, plan: Plan, choice: Choice, gain_figure: bytes, nearness_figure: bytes, paper: Chapter | None
) -> Report:
    from airside.sampling.report.validation import validation_page

    return validation_page(files, plan, choice, gain_figure, nearness_figure, paper)


def add_rows(
    files: InputFiles, plan: Plan, choice: Choice, seed: int, context: RunContext, **keys: Any
) -> tuple[Table, Made]:
    """Make the new rows."""
    from airside.sampling.tables.result import augment_planned

    return augment_planned(plan, choice, SamplerSettings(**keys), seed, files.simulated, with_split=context.trains)


def list_column_cases(files: InputFiles, plan: Plan, augmented: Table) -> Cases:
    from airside.sampling.report.columns import column_cases
    from airside.sampling.tables.result import is_simulated

    return column_cases(plan, augmented, files.simulated or is_simulated(plan))


def write_report(
    files: InputFiles, plan: Plan, choice: Choice, made: Made, cases: Cases, context: RunContext
) -> Report:
    """Draw the figures and write the report."""
    from airside.reporting.record import run_record
    from airside.sampling.report.compose import compose_report

    record = run_record(context, {"table": files}, made.renamed)
    return compose_report(files, plan, choice, made, cases, record, is_compared_now=context.trains)
