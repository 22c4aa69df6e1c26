"""Tables as users save them: CSV with any usual separator, title lines and blank rows, or Parquet."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.content import (
    BLOCK_BYTES,
    check_no_holes,
    check_not_junk,
    check_size,
    is_gzip,
    is_parquet,
    last_line,
    named_faults,
    read_head,
)

_ALL_ROWS = 2**31 - 1
_MAX_TITLE_LINES = 100
_SURELY_A_HEADER = 5
_ROWS_THAT_SHOW_A_HABIT = 3
SEPARATORS = (",", ";", "\t", "|", r"\s+")
_TEXT_TYPES = (pa.string(), pa.large_string())
_MISSING_WORDS = ["-", "--", "none", "NONE", "NAN", "Null"]


class MissingColumns(AirsideError):
    """No header has the required columns. `found` counts those that the best line had."""

    def __init__(self, message: str, found: int) -> None:
        super().__init__(message)
        self.found = found

    def __reduce__(self) -> tuple[type, tuple[str, int]]:
        return MissingColumns, (str(self), self.found)


class EmptyTable(AirsideError):
    """A header with no rows."""


@dataclass(frozen=True)
class UserTable:
    """Columns under our names, indexed by where each row stands in the file, for messages."""

    path: Path
    cells: pd.DataFrame
    headings: dict[str, str]
    row_word: str

    def refuse(self, name: str, wrong: pd.Series, problem: str) -> NoReturn:
        """Stop at the first wrong cell of a column."""
        row = wrong.idxmax()
        value = self.cells.at[row, name]
        shown = "an empty cell" if pd.isna(value) else f"'{str(value)[:60]}'"
        raise AirsideError(f"{self.path}, {self.row_word} {row}, column '{self.headings[name]}': {shown} {problem}")

    def numbers(self, name: str, *, needed: bool = False, within: tuple[float, float] | None = None) -> Floats:
        """A column as numbers, with decimal commas understood. Empty cells are NaN unless `needed`."""
        column = self.cells[name]
        if not pd.api.types.is_numeric_dtype(column):
            codes, spellings = pd.factorize(column)
            text = pd.Series(spellings, dtype="string").str.replace(r"\s", "", regex=True).str.replace("−", "-")
            text = self._without_commas(name, text)
            values = pd.to_numeric(text, errors="coerce").astype(float)
            wrong = np.append(values.isna() & (text != ""), False)[codes]
            if wrong.any():
                self.refuse(name, pd.Series(wrong, column.index), "is not a number. Correct it or drop the row.")
            column = pd.Series(np.append(values, np.nan)[codes], column.index)
        column = column.astype(float)
        if needed and not np.isfinite(column).all():
            self.refuse(name, ~np.isfinite(column), "stands where a number is needed. Fill it or drop the row.")
        if within and (outside := (column < within[0]) | (column > within[1])).any():
            self.refuse(name, outside, f"is outside {within[0]:g} to {within[1]:g}. Check the column's unit.")
        return column.to_numpy()

    def _without_commas(self, name: str, text: pd.Series) -> pd.Series:
        with_comma = text[text.str.contains(",")]
        if with_comma.empty:
            return text
        if text.str.fullmatch(r"-?\d{1,3}(\.\d{3})+,\d+").any():
            return text.str.replace(".", "").str.replace(",", ".")
        could_be_thousands = with_comma.str.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?").all()
        if not could_be_thousands:
            return text.str.replace(",", ".")
        others = self.cells.drop(columns=["time", "timestamp"], errors="ignore").head(1000).astype(str).stack()
        if others.str.fullmatch(r"-?[\d,]+\.(\d{1,2}|\d{4,})|-?0\.\d+").any():
            return text.str.replace(",", "")
        if others.str.fullmatch(r"-?\d+,(\d{1,2}|\d{4,})|-?0,\d+").any():
            return text.str.replace(",", ".")
        has_comma = self.cells[name].astype(str).str.contains(",")
        return self.refuse(name, has_comma, "could have a decimal comma or a thousands comma. Save it with neither.")


def read_headings(path: Path, names: Sequence[str]) -> list[str]:
    """The headings of a table: of a text file, those of the line that holds most of `names`."""
    with named_faults(path):
        return (
            pq.read_schema(path).names if is_parquet(path) else _find_header(path, {name: [name] for name in names})[2]
        )


def read_table(
    path: Path,
    spellings: Mapping[str, Sequence[str]],
    required: Sequence[str],
    advice: str,
    as_text: Sequence[str] = ("time",),
) -> UserTable:
    """Read the columns that `spellings` names. Case, spaces and a unit in brackets do not matter."""
    check_size(path)
    return next(read_in_pieces(path, spellings, required, advice, as_text, _ALL_ROWS))


def read_in_pieces(
    path: Path,
    spellings: Mapping[str, Sequence[str]],
    required: Sequence[str],
    advice: str,
    as_text: Sequence[str],
    rows_each: int,
) -> Iterator[UserTable]:
    """The same, so many rows at a time, for a file of any size."""
    has_rows = False
    with named_faults(path):
        read = _read_parquet if is_parquet(path) else _read_text
        for piece in read(path, spellings, required, advice, as_text, rows_each):
            if len(piece.cells):
                has_rows = True
                yield piece
    if not has_rows:
        raise EmptyTable(f"{path} has a header but no rows.")


def plain(heading: str) -> str:
    """A heading without its case, punctuation or unit."""
    return re.sub(r"[\W_]+", "", re.sub(r"[(\[].*", "", heading)).lower()


def locate(headings: Sequence[str], spellings: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """The position of each name, by the first of its spellings that is among the headings."""
    names = [plain(heading) for heading in headings]
    positions = {}
    for name, choices in spellings.items():
        found = [names.index(plain(choice)) for choice in choices if plain(choice) in names]
        if found:
            positions[name] = found[0]
    return positions


def _check_header(
    path: Path, headings: Sequence[str], positions: Mapping[str, int], required: Sequence[str], advice: str
) -> None:
    missing = [name for name in required if name not in positions]
    if missing:
        raise MissingColumns(
            f"{path} has no column for {', '.join(missing)}. Its columns are: {', '.join(headings)[:300]}. {advice}",
            found=len(required) - len(missing),
        )
    names = [plain(heading) for heading in headings]
    for position in positions.values():
        if names.count(names[position]) > 1:
            raise AirsideError(f"{path} has two columns named '{headings[position]}'. Rename or remove one.")


def _read_parquet(
    path: Path,
    spellings: Mapping[str, Sequence[str]],
    required: Sequence[str],
    advice: str,
    as_text: Sequence[str],
    rows_each: int,
) -> Iterator[UserTable]:
    schema = pq.read_schema(path)
    headings, types = schema.names, dict(zip(schema.names, schema.types, strict=True))
    positions = locate(headings, spellings)
    _check_header(path, headings, positions, required, advice)
    chosen = {name: headings[position] for name, position in positions.items()}
    labels = [chosen[name] for name in as_text if name in chosen and types[chosen[name]] in _TEXT_TYPES]
    with pq.ParquetFile(path, read_dictionary=labels, pre_buffer=False, buffer_size=BLOCK_BYTES) as file:
        columns, first = list(chosen.values()), 1
        is_small = file.metadata.num_rows <= rows_each
        for batch in [file.read(columns)] if is_small else file.iter_batches(rows_each, columns=columns):
            cells = _unnested(pa.table(batch).select(columns)).to_pandas(ignore_metadata=True)
            cells.columns, cells.index = list(chosen), pd.RangeIndex(first, first + len(cells))
            first += len(cells)
            yield UserTable(path, _without_blank_rows(cells), chosen, "row")


def _without_blank_rows(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.dropna(how="all") if cells.iloc[:, 0].hasnans else cells


def _unnested(table: pa.Table) -> pa.Table:
    """Where a row holds lists, as for a whole flight, make a row of each of their items."""
    lists = [name for name in table.column_names if hasattr(table[name].type, "value_field")]
    if not lists:
        return table
    rows = pc.list_parent_indices(table[lists[0]])
    if not all(pc.list_parent_indices(table[name]).equals(rows) for name in lists):
        raise pa.ArrowInvalid(f"the lists of one row, in {', '.join(lists)}, differ in length")
    return pa.table(
        {name: pc.list_flatten(table[name]) if name in lists else table[name].take(rows) for name in table.column_names}
    )


def split_line(line: str, separator: str) -> list[str]:
    return line.split() if separator == r"\s+" else next(csv.reader([line], delimiter=separator), [])


def first_lines(path: Path) -> tuple[list[str], str]:
    """The lines of a text file among which its header is sought, and its encoding."""
    head, encoding = read_head(path)
    check_not_junk(path, head)
    return io.StringIO(head.replace("\0", ""), newline=None).read().split("\n")[:_MAX_TITLE_LINES], encoding


def _find_header(path: Path, spellings: Mapping[str, Sequence[str]]) -> tuple[int, str, list[str], str]:
    """The number of lines above the header, the separator, the headings and the encoding."""
    lines, encoding = first_lines(path)
    wanted = {plain(choice) for choices in spellings.values() for choice in choices}
    best: tuple[int, int, str, list[str]] = (-1, 0, ",", [])
    for number, line in enumerate(lines):
        for separator in SEPARATORS if re.search("[A-Za-z]{3}", line) or not number else []:
            headings = split_line(line, separator)
            found = len(wanted.intersection(map(plain, headings)))
            best = (found, number, separator, headings) if found > best[0] else best
        if best[0] >= _SURELY_A_HEADER:
            break
    return *best[1:], encoding


def _read_text(
    path: Path,
    spellings: Mapping[str, Sequence[str]],
    required: Sequence[str],
    advice: str,
    as_text: Sequence[str],
    rows_each: int,
) -> Iterator[UserTable]:
    titles, separator, headings, encoding = _find_header(path, spellings)
    positions = locate(headings, spellings)
    _check_header(path, headings, positions, required, advice)
    dtype = {positions[name]: "category" for name in as_text if name in positions}
    # In a column of text, M is a code, not IEM's mark of a missing number.
    missing = {at: _MISSING_WORDS + ["M"] * (at not in dtype) for at in range(len(headings) + 1)}
    chosen = {name: headings[position].strip() for name, position in positions.items()}
    first = next(iter(chosen))
    marks = number_marks(path, titles, separator)
    for cells in read_cells(
        path, titles, separator, len(headings), encoding, rows_each, dtype=dtype, na_values=missing, **marks
    ):
        cells = _without_blank_rows(cells[list(positions.values())].set_axis(list(positions), axis=1, copy=False))
        if not pd.api.types.is_numeric_dtype(cells[first]) and (is_header := cells[first] == chosen[first]).any():
            cells = cells[~is_header]  # repeated by joining files
        yield UserTable(path, cells, chosen, "line")


def number_marks(path: Path, titles: int, separator: str) -> dict[str, Any]:
    """Among decimal commas, 7.000 is seven thousand, unless some number shows a decimal point."""
    if separator == ",":
        return {}
    lines = first_lines(path)[0][titles + 1 : -1]
    cells = pd.Series([cell.strip() for line in lines for cell in split_line(line, separator)], dtype=str)
    has_comma, has_point = (
        cells.str.fullmatch(rf"-?([\d.]+{mark}(\d\d?|\d{{4,}})|(0|\d{{4,}}){mark}\d+)") for mark in (",", r"\.")
    )
    has_point &= cells.str.count(r"\.") == 1  # not a date
    return (
        {"thousands": ".", "decimal": ","}
        if has_comma.any() and not has_point.any() and cells.str.fullmatch(r"-?\d{1,3}(\.\d{3})+").any()
        else {}
    )


def _check_last_row(path: Path, titles: int, separator: str, width: int, encoding: str) -> None:
    """Where every row is written whole, an unfinished last one shows a copy that stopped, and its last value is cut."""
    if (last := last_line(path, encoding)) and 1 < len(split_line(last, separator)) < width:
        rows = [split_line(line, separator) for line in first_lines(path)[0][titles + 1 : -1] if line.strip()]
        if len(rows) >= _ROWS_THAT_SHOW_A_HABIT and all(len(row) == width for row in rows):
            raise AirsideError(f"{path} is cut short in its last row. Copy it again, or remove that row.")


def read_cells(
    path: Path, titles: int, separator: str, width: int, encoding: str, rows_each: int = _ALL_ROWS, **options: Any
) -> Iterator[pd.DataFrame]:
    """What stands below the header of a text file, by line number and position. `options` are for pandas."""
    check_no_holes(path, encoding)
    _check_last_row(path, titles, separator, width, encoding)
    # One spare column catches rows with more cells than the header, which would shift the values.
    reader = pd.read_csv(
        path,
        compression="gzip" if is_gzip(path) else "infer",
        sep=separator,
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
    )
    with reader:
        for cells in reader:
            cells.index += titles + 2
            if (spare := cells.pop(width)).notna().any():
                raise AirsideError(
                    f"{path}, line {spare.first_valid_index()} has more cells than the header. "
                    "If numbers have decimal commas, save the file with semicolons between cells."
                )
            yield cells
