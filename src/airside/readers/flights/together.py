"""Small files of one form as one table, since pandas takes far longer for each table than for its rows.

Some things are judged from all of a file: the order of day and month, what a comma means, whose a row without a name
is. No file may settle these for another, so files stay together only if none of them needs that.
"""

import io
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from airside.errors import AirsideError
from airside.readers.files.content import HEAD_BYTES, named_faults, read_bytes, table_format
from airside.readers.files.kinds import is_seldom_data
from airside.readers.flights.json_files import SIDE_FILES, read_records
from airside.readers.flights.layouts import NUMBERS, SELECTED_UNITS, Layout
from airside.readers.flights.opening import Opened, open_file, open_json
from airside.readers.flights.points import as_labels
from airside.readers.spelling.zones import zone_in_heading
from airside.readers.table import UserTable
from airside.readers.table.records import load_json
from airside.readers.times import Clock
from airside.readers.times.spellings import PLAIN_ISO

_SMALL_BYTES = 2**18
_LARGEST_EXACT = 2**53
_UNIX_TIME = r"1\d{9}(\.\d+)?", r"1\d{12}(\.\d+)?"  # in seconds, or in milliseconds


class Unlike(AirsideError):
    """These files are to be read one at a time."""


def likeness_of(path: Path) -> Hashable:
    """The same for files that may be read together: their format, and a text's first line. Else None."""
    try:
        if path.stat().st_size > _SMALL_BYTES or is_seldom_data(path.name) or path.name in SIDE_FILES:
            return None
        with named_faults(path):
            if (form := table_format(path)) == "text":
                return read_bytes(path, HEAD_BYTES).partition(b"\n")[0]
    except (OSError, AirsideError):
        return None
    return form if form in {"parquet", "json"} else None


def open_together(
    paths: Sequence[Path], layouts: Mapping[str, Layout], clock: Clock
) -> tuple[Opened, UserTable, list[int]]:
    """How the files were opened, their one table, and the number of rows that each gave."""
    with named_faults(paths[0]), TemporaryDirectory(prefix="airside-") as folder:
        joined, form = Path(folder, "joined"), table_format(paths[0])
        if form == "json":
            contents = list(map(load_json, paths))
            records, sizes = read_records(paths[0], contents, clock) or _join_records(contents)
            opened = open_json(paths[0], records, layouts)
        else:
            sizes = _join_text(paths, joined) if form == "text" else _join_parquet(paths, joined)
            opened = open_file(joined, layouts, clock)
        tables = list(opened.tables)
    is_whole = len(tables) == 1 and len(tables[0].cells) == sum(sizes) and all(sizes)
    if not is_whole or opened.read_as == "SBS" or not _needs_no_judgement(tables[0], sizes, clock):
        raise Unlike
    return replace(opened, tables=tables), tables[0], sizes


def _join_text(paths: Sequence[Path], joined: Path) -> list[int]:
    texts = [read_bytes(path).partition(b"\n") for path in paths]
    header = texts[0][0]
    bodies = [_with_last_line_ended(body, header) for _, _, body in texts]
    is_by_commas = not any(mark in header for mark in (b";", b"\t", b"|")) and b"," in header
    if not all(body.isascii() and (is_by_commas or b"," not in body) for body in bodies):
        raise Unlike
    joined.write_bytes(b"".join([header, b"\n", *bodies]))
    return [body.count(b"\n") for body in bodies]


def _with_last_line_ended(body: bytes, header: bytes) -> bytes:
    """Many programs end no last line. One that may lack a cell is left to the reader of that file."""
    if body.endswith(b"\n"):
        return body
    last = body.rpartition(b"\n")[2]
    cuts, cuts_of_header = ([line.count(mark) for mark in b",;\t|"] for line in (last, header))
    if not any(cuts) or cuts != cuts_of_header or b'"' in last:
        raise Unlike
    return body + (b"\r\n" if header.endswith(b"\r") else b"\n")


def _join_records(contents: list[Any]) -> tuple[pd.DataFrame, list[int]]:
    """Flat records with the same names, each of which has values of one kind."""
    by_file = [each if isinstance(each, list) else [each] for each in contents]
    records = [record for each in by_file for record in each]
    if not all(isinstance(record, dict) and record.keys() == records[0].keys() for record in records):
        raise Unlike
    for name in records[0] if records else ():
        values = [record[name] for record in records]
        kinds = set(map(type, values)) - {type(None)}
        # Beside a fraction or a blank, a long id would lose its last digits.
        are_exact = kinds <= {int, float} and not any(abs(value) > _LARGEST_EXACT for value in values if value)
        if not name.strip() or not (are_exact or kinds in ({str}, {bool})):
            raise Unlike
    return pd.DataFrame(records), list(map(len, by_file))


def _join_parquet(paths: Sequence[Path], joined: Path) -> list[int]:
    tables = [pq.ParquetFile(io.BytesIO(read_bytes(path))).read(use_threads=False) for path in paths]
    table = pa.concat_tables(tables, promote_options="default").unify_dictionaries()
    if any(each.column_names != table.column_names for each in tables):
        raise Unlike
    with pa.ipc.new_file(joined, table.schema) as file:
        file.write_table(table.combine_chunks())
    return list(map(len, tables))


def _needs_no_judgement(table: UserTable, sizes: list[int], clock: Clock) -> bool:
    cells, labels = table.cells, as_labels(table)
    named = next((labels[name] for name in ("icao24", "flight_id", "callsign") if labels[name].notna().any()), None)
    numbers = cells.filter([*NUMBERS, *SELECTED_UNITS, "position_age"]).select_dtypes(exclude="number")
    return (
        (named is not None and not named.hasnans)
        and not _has(cells.get("icao24"), r"\d{7}")  # which would be in decimal
        and not any(_has(numbers[name], ",") for name in numbers)
        and not _has(cells.get("position"), ",.*,")
        and _each_has_motion_or_none(cells, sizes)
        and not cells["timestamp"].hasnans
        and _are_plain_times(table, clock)
    )


def _spellings(column: pd.Series) -> pd.Series:
    return pd.Series(np.asarray(column.dropna().unique(), object), dtype="string[pyarrow]")


def _has(column: pd.Series | None, pattern: str) -> bool:
    return column is not None and bool(_spellings(column).str.contains(pattern).any())


def _each_has_motion_or_none(cells: pd.DataFrame, sizes: list[int]) -> bool:
    """A file whose speeds and tracks are all zero has none."""
    motion = cells.filter(["groundspeed", "track"]).apply(pd.to_numeric, errors="coerce").to_numpy(float)
    firsts = np.cumsum(sizes) - sizes
    has_some, has_zero = (np.logical_or.reduceat(each.any(axis=1), firsts) for each in (abs(motion) > 0, motion == 0))
    return bool((has_some | ~has_zero).all())


def _are_plain_times(table: UserTable, clock: Clock) -> bool:
    """Unix times of one unit, or dates with the year first that no summer time can make doubtful."""
    cells = table.cells
    for name in cells.filter(["timestamp", "utc_time", "position_time"]):
        if isinstance(cells[name].dtype, pd.DatetimeTZDtype):
            continue
        spellings = _spellings(cells[name])
        if any(spellings.str.fullmatch(pattern).all() for pattern in _UNIX_TIME):
            continue
        is_in_utc = zone_in_heading(table.headings[name]) in {"", "UTC"} and not (clock.timezone or "its_zone" in cells)
        is_compared = name == "timestamp" and "utc_time" in cells
        if is_compared or not (is_in_utc and spellings.str.match(PLAIN_ISO).all()):
            return False
    return True
