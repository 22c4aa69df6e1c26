"""The user's table with its new rows, and the columns that say which are which."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from airside.learning.splits import TRAIN
from airside.sampling.samplers.base import stacked
from airside.sampling.samplers.methods import make_sampler
from airside.sampling.settings import SamplerSettings
from airside.sampling.step import loss_points
from airside.sampling.tables.choice import Choice
from airside.sampling.tables.fidelity import Inspector
from airside.sampling.tables.plan import FALLBACK, Plan


@dataclass(frozen=True)
class Made:
    """What the report tells of the rows that were written."""

    method: str
    simulated: bool
    kinds: dict[str, Any]
    measures: list[dict[str, Any]]
    pictures: dict[str, Any]
    renamed: list[str]  # a sentence for each column


def augment_planned(
    plan: Plan, choice: Choice, settings: SamplerSettings, seed: int, simulated: bool, with_split: bool
) -> tuple[pd.DataFrame, Made]:
    """Every given row in its order, then the new ones. These are made from the training part, and belong to it."""
    method = _method(plan, choice, settings)
    sampler, inspector = make_sampler(method, settings, seed), Inspector(plan)
    real, label = plan.table.rows, plan.table.label
    made = features, classes = plan.sample(sampler, plan.new_rows)
    spelt = real[label].loc[plan.labels.drop_duplicates().index].set_axis(plan.labels.unique())
    new = features.assign(**{label: spelt.loc[classes].set_axis(features.index)})
    table = stacked(real, new[real.columns])
    is_new = np.arange(len(table)) >= len(real)
    simulated = simulated or is_simulated(plan)
    added = {"source": plan.table.sources.reindex(table.index, fill_value=method), "simulated": simulated}
    if with_split:
        added["split"] = plan.split.reindex(table.index).mask(is_new, TRAIN)
    table, renamed = _with_columns(table, {"synthetic": is_new, **added})
    pictures = {}
    for shown in list(plan.new_rows)[:1]:
        drawn = {"densities": inspector.densities(shown, made), "losses": loss_points(sampler)}
        pictures = {"class": shown, "real": inspector.densities(shown), "methods": {method: drawn}}
    return table, Made(method, simulated, inspector.kinds, inspector.measure(made), pictures, renamed)


def is_simulated(plan: Plan) -> bool:
    """Results of Airside's other pipelines say for themselves whether they are simulated."""
    rows = plan.table.rows
    return bool("simulated" in rows and rows["simulated"].dtype == bool and rows["simulated"].any())


def _method(plan: Plan, choice: Choice, settings: SamplerSettings) -> str:
    """A saved choice was made on another table, whose classes may have been larger."""
    if plan.settings.method != "best":
        return plan.settings.method
    least = make_sampler(choice.method, settings, 0).min_class_rows
    return choice.method if all(plan.counts[name] >= least for name in plan.new_rows) else FALLBACK


def _with_columns(table: pd.DataFrame, added: dict[str, Any]) -> tuple[pd.DataFrame, list[str]]:
    """A user's column keeps its name, unless that is `synthetic`, which must always mark this run's rows."""
    renamed = []
    if "synthetic" in table:
        theirs = _free_name("synthetic", "input_", table)
        table = table.rename(columns={"synthetic": theirs})
        renamed.append(f"The input's column 'synthetic' is now '{theirs}'.")
    for name, values in added.items():
        ours = _free_name(name, "airside_", table)
        table = table.assign(**{ours: values})
        if ours != name:
            renamed.append(f"The input has a column '{name}', so Airside's own is '{ours}'.")
    return table, renamed


def _free_name(name: str, prefix: str, table: pd.DataFrame) -> str:
    return _free_name(prefix + name, prefix, table) if name in table else name
