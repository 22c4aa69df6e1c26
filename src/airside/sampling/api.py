"""The pipeline's table in one call."""

from typing import Any

import pandas as pd

from airside.readers.conf import user_parameters
from airside.readers.sources import as_input
from airside.sampling.settings import TableAugmentation
from airside.sampling.tables.choice import Choice
from airside.sampling.tables.comparison import choose_sampler, methods_to_try
from airside.sampling.tables.plan import read_and_plan
from airside.sampling.tables.result import augment_planned
from airside.sampling.tables.trials import try_methods
from airside.validation import validated


def augment(
    table: Any,
    label: str,
    choice: Choice | None = None,
    *,
    settings: TableAugmentation | None = None,
    timezone: str | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """A labelled table with new rows for its rare classes: the pipeline's table `augmented`.

    Args:
        table: A DataFrame, or a file, folder, glob or URL, or a list of them.
        label: The name of its column of classes.
        choice: A saved choice of sampler. New rows are then made from all rows, as by `--tags=apply`. Without one, two
            fifths of the rows are held out to choose and test the sampler, as by `--tags=answer`.
        settings: The parameters. By default, those of conf/, with your conf/local.
        timezone: The IANA zone of times that carry none, in a file of text. By default they are UTC.
        seed: The same seed gives the same rows.

    Returns:
        The given rows in their order and then the new ones, with the columns `synthetic`, `source`, `simulated` and,
        where rows were held out, `split`.

    Example:
        rows = augment(reports, "severity", settings=TableAugmentation(method="smote"))
        rows[rows["split"] == "train"]
    """
    settings = settings or validated(TableAugmentation, user_parameters()["augmentation"], "augmentation")
    files, hold_out = as_input("table", table, timezone=timezone), choice is None
    plan = read_and_plan(files, label, settings, seed, hold_out)
    if choice is None:
        compare = settings.compare if settings.method == "best" else ()
        trials = try_methods(plan, methods_to_try(plan, compare), settings, settings.seeds, seed)
        choice = choose_sampler(plan, trials, compare, settings.seeds, files.name)
    rows, _ = augment_planned(plan, choice, settings, seed, files.simulated, with_split=hold_out)
    return rows
