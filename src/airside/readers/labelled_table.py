"""Any table with a column of classes, with all of its columns under their own names."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from airside.errors import AirsideError, nearest
from airside.readers.sources import InputFiles
from airside.readers.table import UserTable, plain
from airside.readers.table.cell_types import typed, typed_label
from airside.readers.table.whole import read_whole_table
from airside.readers.times import Clock

MOST_ROWS = 200_000
MOST_COLUMNS = 200
MOST_BYTES = 500 * 2**20
# These are codes even in a file where all of them happen to be digits.
_ALWAYS_TEXT = {"icao24", "callsign", "squawk", "flightid"}


@dataclass(frozen=True)
class LabelledTable:
    rows: pd.DataFrame
    label: str  # as the table spells it
    sources: pd.Series  # the file of each row


def read_labelled_table(
    files: InputFiles, label: str | None, text_columns: Sequence[str] = (), day_first: bool | None = None
) -> LabelledTable:
    """Tables of the same columns, one below the other."""
    if sum(path.stat().st_size for path in files.paths) > MOST_BYTES:
        raise AirsideError(f"{files.name} is over {MOST_BYTES // 2**20} MiB. Use fewer rows or columns.")
    tables: list[UserTable] = []
    are_text: list[bool] = []
    for path in files.paths:
        table, is_text = read_whole_table(path, label or "", MOST_ROWS)
        tables.append(table)
        are_text.append(is_text)
        _check_shape(tables, files.name)
    headings = list(tables[0].cells)
    if not label:
        raise AirsideError(f"'label' is missing. Add label=NAME to --params, with one of: {_listed(headings)}.")
    label = find_column(label, headings, "label")
    as_text = {find_column(name, headings, "augmentation.text_columns") for name in text_columns}
    as_text |= {name for name in headings if plain(name) in _ALWAYS_TEXT}
    readers = dict.fromkeys(as_text, _as_it_is) | ({} if label in as_text else {label: typed_label})
    by_spelling = partial(typed, clock=Clock(files.timezone, day_first, "table", "augmentation.day_first"))
    rows = pd.DataFrame({name: _column(tables, are_text, name, readers.get(name, by_spelling)) for name in headings})
    names = [files.name if files.name.startswith("sample:") else name for name in files.labels().values()]
    return LabelledTable(
        rows, label, pd.Series(names).repeat([len(each.cells) for each in tables]).set_axis(rows.index)
    )


def check_labelled_file(path: Path, label: str | None) -> None:
    """Refuse a file that is no table with rows and this label. One past the limit is left for its reader to refuse."""
    if label and path.stat().st_size <= MOST_BYTES:
        find_column(label, list(read_whole_table(path, label, MOST_ROWS)[0].cells), f"label, in {path}")


def find_column(name: str, headings: Collection[str], key: str) -> str:
    """The heading that the parameter `key` means. Case, spaces and a unit matter only where they tell two apart."""
    for form in (str, str.casefold, plain):
        found = [heading for heading in headings if form(heading) == form(name)]
        if len(found) == 1:
            return found[0]
    raise AirsideError(
        f"{key}: the table has no column '{name}'. Did you mean '{nearest(name, headings)}'? "
        f"Its columns are: {_listed(headings)}."
    )


def _listed(headings: Collection[str]) -> str:
    return ", ".join(headings)[:300]


def _check_shape(tables: list[UserTable], name: str) -> None:
    first, last = tables[0], tables[-1]
    if unshared := set(first.cells) ^ set(last.cells):
        raise AirsideError(f"Only one of {first.path} and {last.path} has the columns {_listed(sorted(unshared))}.")
    for count, most, what in (
        (sum(len(table.cells) for table in tables), MOST_ROWS, "rows"),
        (last.cells.shape[1], MOST_COLUMNS, "columns"),
    ):
        if count > most:
            raise AirsideError(f"{name} has more than {most:,} {what}, which is the limit. Use fewer.")


def _column(
    tables: list[UserTable], are_text: list[bool], name: str, read: Callable[[UserTable, str], pd.Series]
) -> pd.Series:
    """One column of all the files. Text files that disagree on its type leave it as text."""
    parts = [(read if is_text else _as_it_is)(table, name) for table, is_text in zip(tables, are_text, strict=True)]
    starts = np.cumsum([0, *map(len, parts)])
    parts = [part.set_axis(range(start, start + len(part))) for part, start in zip(parts, starts, strict=False)]
    filled = [part for part in parts if part.notna().any()] or parts[:1]
    if len({"f" if part.dtype.kind in "iu" else part.dtype.kind for part in filled}) == 1:
        return pd.concat(filled).reindex(range(starts[-1]))
    if not all(are_text):
        raise AirsideError(f"Column '{name}' is not of the same type in all files. Save them alike.")
    return _column(tables, are_text, name, _as_it_is)


def _as_it_is(table: UserTable, name: str) -> pd.Series:
    return table.cells[name]
