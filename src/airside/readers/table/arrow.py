"""Parquet, and Arrow's own files (Feather)."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import feather

from airside.readers.files.content import check_size, is_compressed, read_bytes
from airside.readers.table.headings import Wanted, with_time_index
from airside.readers.table.user_table import UserTable, without_blank_rows

_TEXT_TYPES = (pa.string(), pa.large_string())
_BUFFER_BYTES = 2**20
_A_DATE = "2000-01-01"


def source(path: Path) -> Path | pa.BufferReader:
    return pa.BufferReader(read_bytes(path)) if is_compressed(path) else path


def whole_feather(path: Path) -> pa.Table:
    check_size(path)
    if read_bytes(path, 4) == b"\xff\xff\xff\xff":
        return pa.ipc.open_stream(read_bytes(path)).read_all()
    return feather.read_table(source(path))


def parquet_headings(path: Path, wanted: Wanted) -> list[str]:
    return _headings(pq.read_schema(source(path)))


def feather_headings(path: Path, wanted: Wanted) -> list[str]:
    if read_bytes(path, 6) != b"ARROW1":
        return _headings(whole_feather(path).schema)
    with pa.ipc.open_file(source(path)) as file:
        return _headings(file.schema)


def _headings(schema: pa.Schema) -> list[str]:
    return with_time_index(schema.names, [_A_DATE if pa.types.is_timestamp(kind) else "" for kind in schema.types])


def read_parquet(path: Path, wanted: Wanted) -> Iterator[UserTable]:
    content = source(path)
    schema = pq.read_schema(content)
    positions = wanted.positions(path, _headings(schema))
    fields = {name: schema.field(at) for name, at in positions.items()}
    labels = [fields[name].name for name in wanted.as_text if name in fields and fields[name].type in _TEXT_TYPES]
    is_small = pq.read_metadata(content).num_rows <= wanted.rows_each
    buffer_size = 0 if is_small else _BUFFER_BYTES  # without a buffer, a row group is read whole
    with pq.ParquetFile(content, read_dictionary=labels, pre_buffer=False, buffer_size=buffer_size) as file:
        columns = [field.name for field in fields.values()]
        batches = [file.read(columns)] if is_small else file.iter_batches(wanted.rows_each, columns=columns)
        yield from _pieces(path, schema, positions, batches)


def read_feather(path: Path, wanted: Wanted) -> Iterator[UserTable]:
    table = whole_feather(path)
    positions = wanted.positions(path, _headings(table.schema))
    batches = (table.slice(first, wanted.rows_each) for first in range(0, len(table), wanted.rows_each))
    yield from _pieces(path, table.schema, positions, batches)


def _pieces(
    path: Path, schema: pa.Schema, positions: dict[str, int], batches: Iterable[pa.Table | pa.RecordBatch]
) -> Iterator[UserTable]:
    headings, first = _headings(schema), 1
    for batch in batches:
        chosen = pa.table(batch).select([schema.names[at] for at in positions.values()])
        cells = _unnested(chosen.rename_columns(list(positions))).to_pandas(ignore_metadata=True)
        cells.index = pd.RangeIndex(first, first + len(cells))
        first += len(cells)
        yield UserTable(path, without_blank_rows(cells), {name: headings[at] for name, at in positions.items()}, "row")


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
