"""All the columns of a table, under their own headings, for a reader that knows only one of them."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import mode

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from airside.errors import AirsideError
from airside.readers.files.content import named_faults, table_format
from airside.readers.table import arrow, records, workbook
from airside.readers.table.files import EmptyTable
from airside.readers.table.headings import MAX_TITLE_LINES, plain
from airside.readers.table.text import SEPARATORS, first_lines, read_cells, split_line
from airside.readers.table.user_table import UserTable


def read_whole_table(path: Path, label: str, most_rows: int) -> tuple[UserTable, bool]:
    """The table whose header holds `label`, and whether its cells are text that has yet to be given a type.

    A Parquet file is read no further than one row past `most_rows`.
    """
    with named_faults(path):
        kind = table_format(path)
        match kind:
            case "parquet":
                cells = _typed_cells(path, _parquet_start(path, most_rows + 1))
            case "arrow":
                cells = _typed_cells(path, arrow.whole_feather(path))
            case "workbook":
                cells = _workbook_cells(path, label)
            case "json":
                cells = _json_cells(path)
            case "text":
                cells = _text_cells(path, label)
    _check_headings(path, cells)
    if cells.empty:
        raise EmptyTable(f"{path} has a header but no rows.")
    table = UserTable(path, cells, {name: name for name in cells}, "line" if kind == "text" else "row")
    return table, kind not in {"parquet", "arrow"}


def _check_headings(path: Path, cells: pd.DataFrame) -> None:
    if cells.columns.has_duplicates:
        twice = cells.columns[cells.columns.duplicated()][0]
        raise AirsideError(f"{path} has two columns named '{twice}'. Rename or remove one.")


def _nested(path: Path, name: str) -> AirsideError:
    return AirsideError(f"{path}: column '{name}' holds lists or records. Give each cell one value.")


def _parquet_start(path: Path, rows: int) -> pa.Table:
    with pq.ParquetFile(arrow.source(path)) as file:
        batch = next(file.iter_batches(rows), None)
        return pa.Table.from_batches([batch] if batch else [], file.schema_arrow)


def _typed_cells(path: Path, table: pa.Table) -> pd.DataFrame:
    cells = table.to_pandas(integer_object_nulls=True)
    cells = cells.reset_index(drop=not any(cells.index.names), allow_duplicates=True).rename(columns=str)
    for field in table.schema:
        if pa.types.is_nested(field.type):
            raise _nested(path, field.name)
        # With gaps, these arrive as Python objects.
        is_whole = pa.types.is_integer(field.type) or pa.types.is_boolean(field.type)
        if is_whole and field.name in cells and cells[field.name].dtype == object:
            cells[field.name] = pd.array(cells[field.name].tolist())
    return cells


def _json_cells(path: Path) -> pd.DataFrame:
    frame = records.as_frame(path, records.load_json(path), dtype=object).rename(columns=str)
    for name, column in frame.items():
        if any(isinstance(cell, list | dict) for cell in column):
            raise _nested(path, str(name))
    text = frame.map(str, na_action="ignore").set_axis(pd.RangeIndex(1, len(frame) + 1))
    return _tidied(text, list(frame.columns))


def _workbook_cells(path: Path, label: str) -> pd.DataFrame:
    """The sheets that have the label, one below the other."""
    sheets, tables = workbook.read_sheets(path), {}
    for sheet, values in sheets.items():
        rows = [list(map(workbook.as_text, row)) for row in values]
        _, titles = _best_header(rows[:MAX_TITLE_LINES], label, has_marks=True)
        names = workbook.row_names(titles + 2, len(rows) - titles - 1, sheet if len(sheets) > 1 else None)
        tables[sheet] = _tidied(pd.DataFrame(rows[titles + 1 :], names, range(len(rows[0])), object), rows[titles])
        _check_headings(path, tables[sheet])
    labelled = [sheet for sheet, cells in tables.items() if _has_label(list(cells), label)] or list(tables)[:1]
    workbook.leave_out_sheets(path, sheets, [sheet for sheet in tables if sheet not in labelled])
    for sheet in labelled:
        if set(tables[sheet]) != set(tables[labelled[0]]):
            raise AirsideError(
                f"{path}: the sheets '{labelled[0]}' and '{sheet}' differ in their columns. Make them alike."
            )
    return pd.concat([tables[sheet] for sheet in labelled])


def _text_cells(path: Path, label: str) -> pd.DataFrame:
    lines, encoding = first_lines(path)
    if not "".join(lines).strip():
        raise AirsideError(f"{path} is empty, or is not a table. Save it as CSV, Parquet or a spreadsheet.")
    rows = {each: [[cell.strip() for cell in split_line(line, each)] for line in lines] for each in SEPARATORS}
    (_, titles), separator = max((_best_header(rows[each], label, each != r"\s+"), each) for each in SEPARATORS)
    headings = rows[separator][titles]
    cells = next(
        read_cells(path, titles, separator, len(headings), encoding, dtype=str, keep_default_na=False, na_values=[""])
    )
    return _tidied(cells, headings)


def _tidied(cells: pd.DataFrame, headings: list[str]) -> pd.DataFrame:
    """Text under its headings, without padding or blank rows and columns."""
    cells = cells.set_axis(range(len(headings)), axis=1).astype(object)
    cells = cells.apply(lambda column: column.str.strip()).where(lambda stripped: stripped != "").dropna(how="all")
    cells = cells[~(cells.fillna("") == headings).all(axis=1)]  # headers repeated by joining files
    used = [at for at, heading in enumerate(headings) if heading or cells[at].notna().any()]
    return cells[used].set_axis([headings[at] or f"column_{at + 1}" for at in used], axis=1)


def _has_label(row: Sequence[str], label: str) -> bool:
    return len(row) > 1 and plain(label) in map(plain, filter(None, row))


def _best_header(rows: list[list[str]], label: str, has_marks: bool) -> tuple[tuple[int, ...], int]:
    """How like a header the likeliest row is, and its number. Cells split at marks are surer than those at spaces.

    A title may hold the label's name too, but it is not as wide as the lines below, or not as full of words.
    """
    usual = mode(len(row) for row in reversed(rows) if row)
    ranked = []
    for number, row in enumerate(rows):
        words = sum(re.search(r"[^\W\d]", cell) is not None for cell in row)
        ranked.append(((_has_label(row, label), 1 < usual <= len(row), has_marks, words, -number), number))
    return max(ranked)
