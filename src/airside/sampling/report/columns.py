"""The table of each class's columns, and the picture that each opens: its new rows against its real ones."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from airside.learning.splits import TRAIN
from airside.reporting.style import MUTED, ORANGE
from airside.reporting.viewer import Band, Bars, Case, Cases, Chart, Column, Line
from airside.reporting.words import UNKNOWN
from airside.sampling.columns.coding import TableCoder
from airside.sampling.tables.fidelity import as_numbers, as_text, density, level_shares
from airside.sampling.tables.plan import Plan

_COLUMNS = (
    Column("column", "Column"),
    Column("class", "Class"),
    Column("real", "Typical real value"),
    Column("new", "Typical new value"),
    Column("gap", "Gap", ".0%"),
    Column("real_empty", "Real rows empty", ".0%"),
    Column("new_empty", "New rows empty", ".0%"),
)
_CAPTION = (
    "Each column of each class that got new rows, from the least alike. Typical is the median or the commonest value. "
    "The gap is the largest difference between the shares of real and new rows below a value, or in some categories."
)
_MOST_ROWS = 5000
_SHARES = np.linspace(0, 1, 101)

RealAndNew = tuple[pd.DataFrame, pd.DataFrame]


def column_cases(plan: Plan, augmented: pd.DataFrame, simulated: bool) -> Cases:
    """`augmented` is the table that was written: the given rows and columns first, and then Airside's."""
    given, (training, labels) = plan.table.rows, plan.part(TRAIN)
    new = augmented.iloc[len(given) :, : given.shape[1]].set_axis(given.columns, axis=1)
    classes = {
        name: (_some(training[labels == name]), _some(its))
        for name, its in new.groupby(new[plan.table.label].astype(str))
    }
    kinds = dict(zip(training, TableCoder(training).kinds, strict=True))
    rows = [
        {"class": name, "column": column, "kind": kind} | _compared(real[column], made[column], kind)
        for name, (real, made) in classes.items()
        for column, kind in kinds.items()
        if kind not in {"identifier", "constant"}
    ]
    table = pd.DataFrame(rows, columns=[*(each.name for each in _COLUMNS), "kind"])
    table = table.sort_values("gap", ascending=False, kind="stable")
    draw = partial(_draw, classes, simulated)
    return Cases("augmentation.column_cases", _CAPTION, "column", table, _COLUMNS, ["class", "column"], draw)


def _some(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sample(min(len(rows), _MOST_ROWS), random_state=0)


def _compared(real: pd.Series, new: pd.Series, kind: str) -> dict[str, Any]:
    """The gap is the total variation distance of categories, and the Kolmogorov-Smirnov statistic of the rest."""
    if kind == "category":
        real_shares, new_shares = (as_text(each).value_counts(normalize=True) for each in (real, new))
        gap = real_shares.sub(new_shares, fill_value=0).abs().sum() / 2
    elif real.count() and new.count():
        first, second = (np.sort(as_numbers(each, real, kind == "time")) for each in (real, new))
        below = [np.searchsorted(each, np.r_[first, second], side="right") / len(each) for each in (first, second)]
        gap = np.abs(below[0] - below[1]).max()
    else:
        gap = np.nan
    typical = {"real": _typical(real, kind), "new": _typical(new, kind)}
    return typical | {"gap": gap, "real_empty": real.isna().mean(), "new_empty": new.isna().mean()}


def _typical(values: pd.Series, kind: str) -> str:
    if not values.count():
        return UNKNOWN
    if kind == "category":
        return as_text(values).mode()[0]
    middle = values.dropna().sort_values().iloc[values.count() // 2]
    return str(middle) if kind == "time" else format(float(middle), ",.0f" if abs(middle) >= 1000 else ".4g")


def _draw(classes: dict[str, RealAndNew], simulated: bool, rows: pd.DataFrame) -> Iterator[tuple[Hashable, Case]]:
    for at, name, column, kind in rows[["class", "column", "kind"]].itertuples():
        real, new = (each[column] for each in classes[name])
        is_curve = kind != "category" and real.nunique() > 1 and new.count()
        panels = _curves(real, new, kind == "time") if is_curve else [_shares(real, new)]
        facts = {"Real rows drawn": f"{len(real):,}", "New rows drawn": f"{len(new):,}"}
        yield at, Case(f"{column}, in class {name}", panels, facts, simulated=simulated)


def _curves(real: pd.Series, new: pd.Series, is_time: bool) -> list[Chart]:
    title = f"{real.name} (hours from the first)" if is_time else str(real.name)
    given, made = (density(real, each, is_time) for each in (real, new))
    shade = Band("real", given["x"], np.zeros(len(given["x"])), given["y"], MUTED)
    below = [
        Line(name, as_numbers(values, real, is_time).quantile(_SHARES), 100 * _SHARES, colour)
        for name, values, colour in (("real", real, MUTED), ("new", new, ORANGE))
    ]
    return [
        Chart("Density", [shade, Line("new", made["x"], made["y"], ORANGE)], title),
        Chart("Rows at or below (%)", below, title),
    ]


def _shares(real: pd.Series, new: pd.Series) -> Chart:
    given, made = (100 * level_shares(real, each) for each in (real, new))
    layers = [Bars("real", given.index, given, MUTED), Line("new", made.index, made, ORANGE, width=0, marker_size=11)]
    count = as_text(real).nunique()
    return Chart("Rows (%)", layers, f"{real.name}: the commonest {len(given)} of {count:,} values")
