"""Nodes of the augmentation pipeline."""

from __future__ import annotations

import logging
from typing import Any

from airside import reporting, sampling, storage
from airside.readers.sources import InputFiles, without_damaged
from airside.sampling.settings import AugmentationSettings, TableAugmentation

logger = logging.getLogger(__name__)


def augment(
    table: storage.Table, label: str, settings: AugmentationSettings, seed: int
) -> tuple[storage.Table, dict[str, Any]]:
    logger.info("Augment each class to %s rows by %s", f"{settings.rows_per_class:,}", settings.method.upper())
    return sampling.augment_table(table, label, settings, seed)


def check_table_files(files: InputFiles, label: str | None) -> InputFiles:
    from airside.readers.labelled_table import check_labelled_file

    return without_damaged(files, lambda path: check_labelled_file(path, label))


def plan_table(
    files: InputFiles, label: str | None, settings: TableAugmentation, seed: int, context: storage.RunContext
) -> sampling.Plan:
    """Read the table and count its classes."""
    from airside.readers.labelled_table import read_labelled_table

    table = read_labelled_table(files, label, settings.text_columns, settings.day_first)
    return sampling.plan_table(table, settings, seed, hold_out=context.trains)


def compare_samplers(files: InputFiles, plan: sampling.Plan, settings: TableAugmentation, seed: int) -> sampling.Choice:
    """Compare the samplers on held-out rows."""
    return sampling.compare_samplers(plan, settings, seed, files.name)


def add_rows(
    files: InputFiles,
    plan: sampling.Plan,
    choice: sampling.Choice,
    settings: TableAugmentation,
    seed: int,
    context: storage.RunContext,
) -> tuple[storage.Table, sampling.Made]:
    """Make the new rows."""
    return sampling.augment_planned(plan, choice, settings, seed, files.simulated, with_split=context.trains)


def write_report(
    files: InputFiles, plan: sampling.Plan, choice: sampling.Choice, made: sampling.Made, context: storage.RunContext
) -> reporting.Report:
    """Draw the figures and write the report."""
    record = reporting.run_record(context, {"table": files}, made.renamed)
    return sampling.compose_report(files, plan, choice, made, record, is_compared_now=context.trains)
