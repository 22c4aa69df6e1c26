"""A Parquet file and its CSV, of which only the end is written again as rows come."""

from collections.abc import Callable, Collection, Iterable, Iterator
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from airside.storage.growing.splicing import MAGIC, Footer
from airside.storage.growing.twins import TwinFile
from airside.storage.writing import csv_bytes

# New rows join the last row group until it has this many, or a day's footer would outgrow its rows.
_ROWS_A_GROUP = 20_000


class _Removal(NamedTuple):
    columns: list[str]
    is_gone: Callable[[pd.DataFrame], pd.Series]
    # Whether a row may go, among those whose first column lies from one value to another.
    may_lie_in: Callable[[Any, Any], bool] | None = None


class GrowingTable:
    """Changes wait in memory until `draft` writes the next version of the files, which the caller swaps in.

    The table keeps the columns and types that it has. With `afresh`, what the files hold is not kept.
    """

    def __init__(self, path: Path, twins: Path, *, with_csv: bool, afresh: bool = False) -> None:
        self._parquet = TwinFile(path, twins)
        self._csv = TwinFile(path.with_suffix(".csv"), twins) if with_csv else None
        self._added: list[pd.DataFrame] = []
        self._removals: list[_Removal] = []
        self._footer: Footer | None = None
        if path.is_file() and not afresh:
            with path.open("rb") as file:
                self._footer = Footer.of(file)

    def add(self, rows: pd.DataFrame) -> None:
        if len(rows) or (self._footer is None and not self._added):
            self._added.append(rows)

    def remove(self, columns: list[str], is_gone: Callable[[pd.DataFrame], pd.Series]) -> None:
        """Of the rows so far. It costs a reading of these columns, and a writing of all from the first that goes."""
        self._remove(_Removal(columns, is_gone))

    def remove_labelled(self, column: str, labels: Collection[str]) -> None:
        """The same, but only those row groups are read whose range of labels has one of these."""

        def may_lie_in(low: str, high: str) -> bool:
            return any(low <= each <= high for each in labels)

        self._remove(_Removal([column], lambda rows: rows[column].isin(labels), may_lie_in))

    def remove_after(self, column: str, time: pd.Timestamp) -> None:
        """The same, but only those row groups are read that reach past this time."""
        self._remove(_Removal([column], lambda rows: rows[column] > time, lambda _, latest: latest > time))

    def _remove(self, removal: _Removal) -> None:
        self._added = [rows[~removal.is_gone(rows)] for rows in self._added]
        self._removals.append(removal)

    def draft(self) -> list[TwinFile]:
        """The files that have a draft now."""
        if not self._added and not (self._removals and self._footer):
            return []
        added = [pa.Table.from_pandas(rows, preserve_index=False) for rows in self._added]
        old = pq.ParquetFile(self._parquet.path) if self._footer else None
        try:
            return self._draft(old, added)
        finally:
            self._added, self._removals = [], []
            if old:
                old.close()

    def close(self) -> None:
        for file in filter(None, (self._parquet, self._csv)):
            file.close()

    def _draft(self, old: pq.ParquetFile | None, added: list[pa.Table]) -> list[TwinFile]:
        schema = _schema(old, added)
        added = [_conformed(rows, schema) for rows in added]
        groups = self._footer.groups if self._footer else []
        is_alike = old is not None and old.schema_arrow.equals(schema)
        unchanged = next((at for at in range(len(groups)) if not is_alike or self._loses_rows(old, at)), len(groups))
        if is_alike and unchanged == len(groups) and not added:
            return []

        def rows_from(first: int) -> Iterator[pa.Table]:
            earlier = (_conformed(old.read_row_group(at), schema) for at in range(first, len(groups)) if old)
            return chain(map(self._without_removed, earlier), added)

        is_last_short = bool(groups) and groups[-1].rows < _ROWS_A_GROUP
        kept = min(unchanged, len(groups) - is_last_short)
        self._draft_parquet(kept, rows_from(kept), schema)
        if self._csv is None:
            return [self._parquet]
        kept_bytes = self._csv_bytes_before(old, unchanged) if is_alike else 0
        with self._csv.drafting(kept_bytes) as file:
            file.write(b"" if kept_bytes else csv_bytes(schema.empty_table(), with_header=True))
            for rows in rows_from(unchanged if kept_bytes else 0):
                file.write(csv_bytes(rows, with_header=False))
        return [self._parquet, self._csv]

    def _draft_parquet(self, kept: int, tables: Iterable[pa.Table], schema: pa.Schema) -> None:
        if kept and self._footer:
            footer = Footer(self._footer.fields, self._footer.groups[:kept])
        else:
            footer = Footer(Footer.of(_as_parquet(schema.empty_table())).fields, [])
        with self._parquet.drafting(footer.data_bytes if kept else 0) as file:
            file.write(b"" if kept else MAGIC)
            for rows in _in_groups(tables):
                footer.splice(_as_parquet(rows), file)
            file.write(footer.as_bytes())
        self._footer = footer

    def _csv_bytes_before(self, old: pq.ParquetFile, group: int) -> int:
        """Zero if the CSV does not end in the rows from that group on, as when a spreadsheet has saved it."""
        if self._csv is None or not self._csv.path.is_file():
            return 0
        with self._csv.path.open("rb") as file:
            at = self._csv.path.stat().st_size
            for later in reversed(range(group, old.num_row_groups)):
                text = csv_bytes(old.read_row_group(later), with_header=False)
                if (at := at - len(text)) <= 0 or (file.seek(at), file.read(len(text)))[1] != text:
                    return 0
        return at

    def _loses_rows(self, old: pq.ParquetFile, group: int) -> bool:
        for columns, is_gone, may_lie_in in self._removals:
            seen = old.metadata.row_group(group).column(old.schema_arrow.get_field_index(columns[0])).statistics
            may_have = not (may_lie_in and seen and seen.has_min_max) or may_lie_in(seen.min, seen.max)
            if may_have and is_gone(old.read_row_group(group, columns).to_pandas()).any():
                return True
        return False

    def _without_removed(self, rows: pa.Table) -> pa.Table:
        for keys, is_gone, _ in self._removals:
            rows = rows.filter(pa.array(~is_gone(rows.select(keys).to_pandas()), pa.bool_()))
        return rows


def _schema(old: pq.ParquetFile | None, added: list[pa.Table]) -> pa.Schema:
    """A column that has been empty so far takes its type from the first values that come."""
    filled = [rows for rows in added if len(rows)]
    schema = old.schema_arrow if old else added[0].schema
    is_empty = old is None or not old.metadata.num_rows
    for at, field in enumerate(schema):
        kinds = [field.type, *(rows[field.name].type for rows in filled if field.name in rows.column_names)]
        typed = [kind for kind in (kinds[1:] + kinds[:1] if is_empty else kinds) if not pa.types.is_null(kind)]
        kind = next(iter(typed), field.type)
        schema = schema.set(at, field.with_type(kind.value_type if pa.types.is_dictionary(kind) else kind))
    return schema.with_metadata(filled[0].schema.metadata) if is_empty and filled else schema


def _conformed(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    def column(field: pa.Field) -> pa.ChunkedArray:
        is_given = field.name in rows.column_names and rows[field.name].null_count < len(rows)
        return rows[field.name].cast(field.type, safe=False) if is_given else pa.nulls(len(rows), field.type)

    return pa.Table.from_arrays([column(field) for field in schema], schema=schema)


def _in_groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    for rows in tables:
        waiting.append(rows)
        if sum(map(len, waiting)) >= _ROWS_A_GROUP:
            yield pa.concat_tables(waiting)
            waiting = []
    if waiting:
        yield pa.concat_tables(waiting)


def _as_parquet(rows: pa.Table) -> BytesIO:
    pq.write_table(rows, file := BytesIO(), row_group_size=max(len(rows), 1))
    return file
