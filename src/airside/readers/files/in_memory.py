"""Tables that are given in memory, written as Parquet so that every reader has only files to read."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from airside.errors import AirsideError
from airside.readers.files.input_files import InputFiles, Origin
from airside.readers.scratch import scratch_path


def write_tables(key: str, given: Any) -> InputFiles:
    """A file for each table, in the order given. Only one table is loaded at a time."""
    origins: dict[Path, Origin] = {}
    for name, part in _named_parts(key, given):
        path = scratch_path(re.sub(r"[^\w .=-]", "_", name) + ".parquet")
        pq.write_table(_as_arrow(_frame(key, part)), path)
        origins[path] = Origin(name)
    if not origins:
        raise AirsideError(f"{key}: no table was given.")
    return InputFiles(f"{key} table", tuple(origins), origins=origins)


def _named_parts(key: str, given: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(given, Mapping):
        yield from ((str(name), part() if callable(part) else part) for name, part in given.items())
    elif isinstance(given, Iterable) and not isinstance(given, pd.DataFrame) and not hasattr(given, "data"):
        yield from ((f"{key} table {number}", part) for number, part in enumerate(given, 1))
    else:
        yield f"{key} table", given


def _frame(key: str, part: Any) -> pd.DataFrame:
    # traffic's Traffic and Flight keep their table as `data`.
    table = part if isinstance(part, pd.DataFrame) else getattr(part, "data", None)
    if not isinstance(table, pd.DataFrame):
        raise AirsideError(
            f"{key}: an object of type {type(part).__name__} cannot be read. "
            "Give a path or URL, a DataFrame, a Traffic, or a list or dict of them."
        )
    named = [name for name in table.index.names if name is not None and name not in table.columns]
    table = table.reset_index(named) if named else table
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()][0]
        raise AirsideError(f"{key}: the table has two columns named '{repeated}'. Rename or remove one.")
    return table


def _as_arrow(table: pd.DataFrame) -> pa.Table:
    # Types that only pandas has, such as Int64 and string, come back by the schema's notes.
    of_pandas = table[[name for name, dtype in table.dtypes.items() if hasattr(dtype, "__from_arrow__")]]
    notes = pa.Schema.from_pandas(of_pandas.rename(columns=str), preserve_index=False).metadata
    return pa.table({str(name): _column(column) for name, column in table.items()}, metadata=notes)


def _column(column: pd.Series) -> pa.Array:
    """Cells of mixed types become text, as in a CSV file. Arrow would give times of mixed zones the first one's."""
    if column.dtype != object or pd.api.types.infer_dtype(column) not in {"datetime", "mixed", "mixed-integer"}:
        return _typed_or_text(column)
    is_nested = column.dropna().map(pd.api.types.is_list_like).all()
    return _typed_or_text(column) if is_nested else _text(column)


def _typed_or_text(column: pd.Series) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return _text(column)


def _text(column: pd.Series) -> pa.Array:
    return pa.array(column.astype(object).map(str, na_action="ignore"), pa.string(), from_pandas=True)
