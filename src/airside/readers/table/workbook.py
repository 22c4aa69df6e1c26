"""Spreadsheets: .xlsx, .xls and .ods. Every sheet with the columns is read, and any other is named."""

import io
import logging
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from airside.errors import AirsideError
from airside.readers.files.content import read_bytes
from airside.readers.files.input_files import SHEET_LACKS_COLUMNS
from airside.readers.table.headings import (
    MAX_TITLE_LINES,
    MissingColumns,
    Wanted,
    above_the_values,
    find_header,
    with_time_index,
)
from airside.readers.table.user_table import MISSING_WORDS, THOUSANDS, UserTable, has_thousands_points

logger = logging.getLogger(__name__)

Rows = Sequence[Sequence[Any]]
_FEWEST_ROWS, _FEWEST_CELLS = 2, 3  # of a sheet that looks like data, and not like notes
_left_out: dict[Path, list[str]] = {}  # as each workbook was last read
_NO_NUMBER = {*MISSING_WORDS, "M", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None"}


def read_sheets(path: Path) -> dict[str, Rows]:
    """The cells of each sheet that has any, from its first row."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise AirsideError(f"{path} cannot be read as a workbook: {error}. Save it again, with no password.") from None
    if not any(sheets.values()):
        raise AirsideError(f"{path} is a workbook with no cells.")
    return {name: rows for name, rows in sheets.items() if rows}


def as_text(cell: Any) -> str:
    """A cell as CSV would have it. A workbook holds whole numbers as fractions."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, date) and not isinstance(cell, datetime):
        return f"{cell} 00:00:00"
    return str(cell).strip()


def _header(rows: Rows, wanted: Wanted) -> tuple[int, list[str], int]:
    """The number of rows above the values, the headings, and how many of them are wanted."""
    top = [list(map(as_text, row)) for row in rows[:MAX_TITLE_LINES]]
    if wanted.is_by_position:
        return *above_the_values(top), 0
    number, _, found = find_header(([row] for row in top), wanted.spellings)
    first_row = next((row for row in top[number + 1 :] if any(row)), [])
    return number + 1, with_time_index(top[number], first_row), found


def workbook_headings(path: Path, wanted: Wanted) -> list[str]:
    return max((_header(rows, wanted) for rows in read_sheets(path).values()), key=lambda header: header[2])[1]


def read_workbook(path: Path, wanted: Wanted) -> Iterator[UserTable]:
    """A piece for each sheet. One with most of the columns but not all is refused, since it was meant to be read."""
    sheets = read_sheets(path)
    pieces, faults = [], {}
    for sheet, rows in sheets.items():
        try:
            pieces.append(_read_sheet(path, rows, wanted, sheet if len(sheets) > 1 else None))
        except MissingColumns as error:
            faults[sheet] = error
    if faults:
        sheet, fault = max(faults.items(), key=lambda item: item[1].found)
        if not pieces or 2 * fault.found > len(wanted.required):
            raise MissingColumns(str(fault).replace(str(path), f"{path}, sheet '{sheet}',", 1), fault.found)
    leave_out_sheets(path, sheets, list(faults))
    yield from pieces


def leave_out_sheets(path: Path, sheets: dict[str, Rows], names: list[str]) -> None:
    """Name sheets of notes or summaries in the log. One that seems to carry on another, with no header, is refused."""
    _left_out[path] = []
    for sheet in names:
        first_row = sheets[sheet][0]
        is_as_wide = any(len(rows[0]) == len(first_row) for name, rows in sheets.items() if name != sheet)
        if is_as_wide and any(not isinstance(cell, str) for cell in first_row):
            raise AirsideError(f"{path}, sheet '{sheet}' has values but no header. Give it one, or remove it.")
        logger.warning("  Left out the sheet '%s' of %s, which lacks the columns.", sheet, path.name)
        if sum(sum(cell != "" for cell in row) >= _FEWEST_CELLS for row in sheets[sheet]) >= _FEWEST_ROWS:
            _left_out[path].append(sheet)


def sheets_left_out(path: Path, label: str) -> dict[str, str]:
    """For `InputFiles.unread`: the sheets that look like data and were passed over as this process read the file."""
    return {f"'{sheet}' in {label}": SHEET_LACKS_COLUMNS for sheet in _left_out.pop(path, [])}


def _read_sheet(path: Path, rows: Rows, wanted: Wanted, sheet: str | None) -> UserTable:
    above, headings, _ = _header(rows, wanted)
    positions = wanted.positions(path, headings)
    body = rows[above:]
    if has_thousands_points([cell.strip() for row in body[:MAX_TITLE_LINES] for cell in row if isinstance(cell, str)]):
        body = [list(map(_without_thousands_points, row)) for row in body]
    cells = pd.DataFrame(
        {name: _column([row[at] for row in body], name in wanted.as_text) for name, at in positions.items()}
    )
    cells.index = row_names(above + 1, len(body), sheet)
    chosen = {name: headings[at] for name, at in positions.items()}
    first = next(iter(chosen))
    titles = "\n".join(" ".join(map(as_text, row)).strip() for row in rows[: max(above - 1, 0)])
    return UserTable(path, cells[cells[first] != chosen[first]].dropna(how="all"), chosen, "row", titles)


def _without_thousands_points(cell: Any) -> Any:
    """For numbers that were pasted as text."""
    return cell.replace(".", "") if isinstance(cell, str) and re.fullmatch(THOUSANDS, cell.strip()) else cell


def row_names(first: int, count: int, sheet: str | None) -> pd.Index:
    numbers = pd.RangeIndex(first, first + count)
    return numbers if sheet is None else numbers.astype(str) + f" of sheet '{sheet}'"


def _column(cells: list[Any], is_text: bool) -> pd.Series:
    if not is_text and all(type(cell) in (float, int) or cell == "" for cell in cells):
        return pd.Series([None if cell == "" else cell for cell in cells], dtype=float)
    text = pd.Series(list(map(as_text, cells)), dtype=object)
    # In a column of text, M is a code, not IEM's mark of a missing number.
    text = text.mask(text.isin(_NO_NUMBER - {"M"} if is_text else _NO_NUMBER) | (text == ""))
    return text.astype("category") if is_text else text
