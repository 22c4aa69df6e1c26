"""Any table with a column of classes, with all of its columns under their own names."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mode

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from airside.errors import AirsideError, nearest
from airside.readers.cell_types import typed, typed_label
from airside.readers.content import is_parquet, named_faults
from airside.readers.sources import InputFiles
from airside.readers.table import EmptyTable, UserTable, plain, read_cells, split_line
from airside.readers.table.text import SEPARATORS, first_lines

MOST_ROWS = 200_000
MOST_COLUMNS = 200
MOST_BYTES = 500 * 2**20
# These are codes even in a file where all of them happen to be digits.
_ALWAYS_TEXT = {"icao24", "callsign", "squawk", "flightid"}
_WORKBOOKS = {".xls", ".xlsx", ".xlsm", ".ods"}


@dataclass(frozen=True)
class LabelledTable:
    rows: pd.DataFrame
    label: str  # as the table spells it
    sources: pd.Series  # the file of each row


def read_labelled_table(
    files: InputFiles, label: str | None, text_columns: Sequence[str] = (), day_first: bool | None = None
) -> LabelledTable:
    """CSV or Parquet files of the same columns, one below the other."""
    if sum(path.stat().st_size for path in files.paths) > MOST_BYTES:
        raise AirsideError(f"{files.name} is over {MOST_BYTES // 2**20} MiB. Use fewer rows or columns.")
    tables: list[UserTable] = []
    for path in files.paths:
        tables.append(_read(path, label or ""))
        _check_shape(tables, files.name)
    headings = list(tables[0].cells)
    if not label:
        raise AirsideError(f"'label' is missing. Add label=NAME to --params, with one of: {_listed(headings)}.")
    label = find_column(label, headings, "label")
    as_text = {find_column(name, headings, "augmentation.text_columns") for name in text_columns}
    as_text |= {name for name in headings if plain(name) in _ALWAYS_TEXT}
    readers = dict.fromkeys(as_text, _as_it_is) | ({} if label in as_text else {label: typed_label})
    by_spelling = partial(typed, day_first=day_first)
    rows = pd.DataFrame({name: _column(tables, name, readers.get(name, by_spelling)) for name in headings})
    names = [files.name if files.name.startswith("sample:") else name for name in files.labels().values()]
    return LabelledTable(
        rows, label, pd.Series(names).repeat([len(each.cells) for each in tables]).set_axis(rows.index)
    )


def check_labelled_file(path: Path, label: str | None) -> None:
    """Refuse a file that is no table with rows and this label. One past the limit is left for its reader to refuse."""
    if label and path.stat().st_size <= MOST_BYTES:
        find_column(label, list(_read(path, label).cells), f"label, in {path}")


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


def _read(path: Path, label: str) -> UserTable:
    with named_faults(path):
        cells, row_word = (_parquet_cells(path), "row") if is_parquet(path) else (_text_cells(path, label), "line")
    if cells.columns.has_duplicates:
        twice = cells.columns[cells.columns.duplicated()][0]
        raise AirsideError(f"{path} has two columns named '{twice}'. Rename or remove one.")
    if cells.empty:
        raise EmptyTable(f"{path} has a header but no rows.")
    return UserTable(path, cells, {name: name for name in cells}, row_word)


def _parquet_cells(path: Path) -> pd.DataFrame:
    with pq.ParquetFile(path) as file:
        batch = next(file.iter_batches(MOST_ROWS + 1), None)
        table = pa.Table.from_batches([batch] if batch else [], file.schema_arrow)
    cells = table.to_pandas(integer_object_nulls=True)
    cells = cells.reset_index(drop=not any(cells.index.names), allow_duplicates=True).rename(columns=str)
    for field in table.schema:
        if pa.types.is_nested(field.type):
            raise AirsideError(f"{path}: column '{field.name}' holds lists or records. Give each cell one value.")
        # With gaps, these arrive as Python objects.
        is_whole = pa.types.is_integer(field.type) or pa.types.is_boolean(field.type)
        if is_whole and field.name in cells and cells[field.name].dtype == object:
            cells[field.name] = pd.array(cells[field.name].tolist())
    return cells


def _text_cells(path: Path, label: str) -> pd.DataFrame:
    lines, encoding = first_lines(path)
    if path.suffix.lower() in _WORKBOOKS or not "".join(lines).strip():
        raise AirsideError(f"{path} is empty, or is not CSV or Parquet. Save the table as one of those.")
    titles, separator, headings = _find_header(lines, label)
    cells = next(
        read_cells(path, titles, separator, len(headings), encoding, dtype=str, keep_default_na=False, na_values=[""])
    )
    cells = cells.apply(lambda column: column.str.strip()).where(lambda stripped: stripped != "").dropna(how="all")
    cells = cells[~(cells.fillna("") == headings).all(axis=1)]  # headers repeated by joining files
    used = [at for at, heading in enumerate(headings) if heading or cells[at].notna().any()]
    return cells[used].set_axis([headings[at] or f"column_{at + 1}" for at in used], axis=1)


def _find_header(lines: list[str], label: str) -> tuple[int, str, list[str]]:
    """The number of lines above the header, the separator and the headings.

    A title may hold the label's name too, but it is not as wide as the lines below, or not as full of words.
    """
    ranked = []
    for separator in SEPARATORS:
        rows = [[cell.strip() for cell in split_line(line, separator)] for line in lines]
        usual = mode(len(row) for row in reversed(rows) if row)
        for number, row in enumerate(rows):
            has_label = len(row) > 1 and plain(label) in map(plain, filter(None, row))
            words = sum(re.search(r"[^\W\d]", cell) is not None for cell in row)
            rank = (has_label, 1 < usual <= len(row), separator != r"\s+", words, -number)
            ranked.append((rank, number, separator, row))
    return max(ranked)[1:]


def _column(tables: list[UserTable], name: str, read: Callable[[UserTable, str], pd.Series]) -> pd.Series:
    """One column of all the files. Text files that disagree on its type leave it as text."""
    is_text_file = [table.row_word == "line" for table in tables]
    parts = [(read if is_text else _as_it_is)(table, name) for table, is_text in zip(tables, is_text_file, strict=True)]
    starts = np.cumsum([0, *map(len, parts)])
    parts = [part.set_axis(range(start, start + len(part))) for part, start in zip(parts, starts, strict=False)]
    filled = [part for part in parts if part.notna().any()] or parts[:1]
    if len({"f" if part.dtype.kind in "iu" else part.dtype.kind for part in filled}) == 1:
        return pd.concat(filled).reindex(range(starts[-1]))
    if not all(is_text_file):
        raise AirsideError(f"Column '{name}' is not of the same type in all files. Save them alike.")
    return _column(tables, name, _as_it_is)


def _as_it_is(table: UserTable, name: str) -> pd.Series:
    return table.cells[name]
