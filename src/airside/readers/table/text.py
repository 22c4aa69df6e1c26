"""Tables as text, with any usual separator, title lines and blank rows."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from airside.errors import AirsideError
from airside.readers.files.content import (
    HEAD_BYTES,
    check_no_holes,
    check_not_junk,
    last_line,
    opened,
    read_bytes,
    read_head,
)
from airside.readers.table.headings import (
    ALL_ROWS,
    MAX_TITLE_LINES,
    Wanted,
    above_the_values,
    find_header,
    with_time_index,
)
from airside.readers.table.user_table import MISSING_WORDS, UserTable, has_thousands_points, without_blank_rows

SEPARATORS = (",", ";", "\t", "|", r"\s+")
_ROWS_THAT_SHOW_A_HABIT = 3


@dataclass(frozen=True)
class _Header:
    titles: int  # the number of lines above it; the values begin on the line after
    separator: str
    headings: list[str]
    encoding: str


def split_line(line: str, separator: str) -> list[str]:
    if separator == r"\s+":
        return line.split()
    return next(csv.reader([line], delimiter=separator, quotechar=_quote(line, separator)), [])


def _quote(line: str, separator: str) -> str:
    """OpenSky's aircraft database puts its text between single quotes."""
    return "'" if re.match(rf"\ufeff?'[^']*'{re.escape(separator)}", line) else '"'


def first_lines(path: Path) -> tuple[list[str], str]:
    """The lines of a text file among which its header is sought, and its encoding."""
    head, encoding = read_head(path)
    check_not_junk(path, head)
    return io.StringIO(head.replace("\0", ""), newline=None).read().split("\n")[:MAX_TITLE_LINES], encoding


def text_headings(path: Path, wanted: Wanted) -> list[str]:
    return _find_header(path, wanted).headings


def _find_header(path: Path, wanted: Wanted) -> _Header:
    lines, encoding = first_lines(path)
    lines[0] = lines[0].lstrip("\ufeff")
    if not wanted.is_by_position:
        split = ([split_line(line, each) for each in SEPARATORS] if _has_words(line) else [] for line in lines)
        titles, way, found = find_header(split, wanted.spellings)
        separator = SEPARATORS[way] if found else _usual_separator(lines)
        headings, *rows = (split_line(line, separator) for line in lines[titles : titles + 5])
        if separator == r"\s+":
            headings = re.findall(r"\S+(?:\s+[(\[][^)\]]*[)\]])?", lines[titles])  # a unit stays with its heading
        return _Header(titles, separator, with_time_index(headings, next(filter(any, rows), [])), encoding)
    separator = _usual_separator(lines)
    above, headings = above_the_values([split_line(line, separator) for line in lines])
    return _Header(above - 1, separator, headings, encoding)


def _has_words(line: str) -> bool:
    return re.search("[A-Za-z]{3}", line) is not None


def _usual_separator(lines: list[str]) -> str:
    """For a table with no known heading: the separator that its last whole lines have. A comma may be a decimal one."""
    last = [line for line in lines[:-1] or lines if line.strip()][-_ROWS_THAT_SHOW_A_HABIT:]
    splitting = (
        each for each in ("\t", ";", "|", ",", r"\s+") if all(len(split_line(line, each)) > 1 for line in last)
    )
    return next(splitting, ",")


def read_text(path: Path, wanted: Wanted) -> Iterator[UserTable]:
    header = _find_header(path, wanted)
    titles, separator, width = header.titles, header.separator, len(header.headings)
    positions = wanted.positions(path, header.headings)
    dtype = {positions[name]: "category" for name in wanted.as_text if name in positions}
    # In a column of text, M is a code, not IEM's mark of a missing number.
    missing = {at: MISSING_WORDS if at in dtype else [*MISSING_WORDS, "M"] for at in range(width + 1)}
    chosen = {name: header.headings[position].strip() for name, position in positions.items()}
    first = next(iter(chosen))
    marks = number_marks(path, titles, separator)
    above = "\n".join(first_lines(path)[0][:titles]) if titles > 0 else ""
    for cells in read_cells(
        path, titles, separator, width, header.encoding, wanted.rows_each, dtype=dtype, na_values=missing, **marks
    ):
        cells = without_blank_rows(cells[list(positions.values())].set_axis(list(positions), axis=1, copy=False))
        may_repeat_header = not pd.api.types.is_numeric_dtype(cells[first]) and not chosen[first].isdigit()
        if may_repeat_header and (is_header := cells[first] == chosen[first]).any():
            cells = cells[~is_header]  # repeated by joining files
        yield UserTable(path, cells, chosen, "line", above)


def number_marks(path: Path, titles: int, separator: str) -> dict[str, Any]:
    """How pandas is to read the numbers of a text file."""
    if separator == ",":
        return {}
    cells = [cell.strip() for line in first_lines(path)[0][titles + 1 : -1] for cell in split_line(line, separator)]
    return {"thousands": ".", "decimal": ","} if has_thousands_points(cells) else {}


def _check_last_row(path: Path, titles: int, separator: str, width: int, encoding: str) -> None:
    """Where every row is written whole, an unfinished last one shows a copy that stopped, and its last value is cut."""
    if (last := last_line(path, encoding)) and 1 < len(split_line(last, separator)) < width:
        rows = [split_line(line, separator) for line in first_lines(path)[0][titles + 1 : -1] if line.strip()]
        if len(rows) >= _ROWS_THAT_SHOW_A_HABIT and all(len(row) == width for row in rows):
            raise AirsideError(f"{path} is cut short in its last row. Copy it again, or remove that row.")


def read_cells(
    path: Path, titles: int, separator: str, width: int, encoding: str, rows_each: int = ALL_ROWS, **options: Any
) -> Iterator[pd.DataFrame]:
    """What stands below the header of a text file, by line number and position. `options` are for pandas."""
    check_no_holes(path, encoding)
    _check_last_row(path, titles, separator, width, encoding)
    top = read_bytes(path, HEAD_BYTES).decode(encoding, "replace").splitlines()
    header = next(filter(None, top[max(titles, 0) :]), "")
    # One spare column catches rows with more cells than the header, which would shift the values.
    with (
        opened(path) as stream,
        pd.read_csv(
            stream,
            sep=separator,
            quotechar=_quote(header, separator),
            encoding=encoding,
            encoding_errors="replace",
            skiprows=titles + 1,
            names=range(width + 1),
            index_col=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=rows_each,
            **options,
        ) as reader,
    ):
        for cells in reader:
            cells.index += titles + 2
            if (spare := cells.pop(width)).notna().any():
                raise AirsideError(
                    f"{path}, line {spare.first_valid_index()} has more cells than the header. "
                    "If numbers have decimal commas, save the file with semicolons between cells."
                )
            yield cells
