"""Tables on disk, written and read a chunk at a time."""

import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from airside.parallel.threads import threaded
from airside.parallel.workers import may_send_path
from airside.storage.fingerprints import file_fingerprint, fingerprint

Table: TypeAlias = pd.DataFrame
Result = TypeVar("Result")

_FEW_ROWS = 2000


@dataclass(frozen=True)
class Chunk:
    """A chunk of a table, which is read only if it is asked for: a row group of a Parquet file, or rows in memory."""

    source: Path | Table
    row_group: int = 0

    @property
    def fingerprint(self) -> str:
        content = file_fingerprint(self.source) if isinstance(self.source, Path) else self.source
        return fingerprint(content, self.row_group)

    def columns(self) -> list[str]:
        return pq.read_metadata(self.source).schema.names if isinstance(self.source, Path) else list(self.source)

    def __reduce__(self) -> tuple[type["Chunk"], tuple[Path | Table, int]]:
        """A worker reads the file itself, unless it does not share this disk."""
        if isinstance(self.source, Path) and not may_send_path(self.source):
            return Chunk, (self.load(), 0)
        return Chunk, (self.source, self.row_group)

    def extent(self, name: str) -> tuple[Any, Any]:
        """The least and the greatest value of a column. A file's own statistics spare reading it."""
        if isinstance(self.source, Path):
            group = pq.read_metadata(self.source).row_group(self.row_group)
            statistics = group.column(self.columns().index(name)).statistics
            if statistics and statistics.has_min_max:
                return statistics.min, statistics.max
        values = self.load([name])[name]
        return values.min(), values.max()

    def load(self, columns: list[str] | None = None) -> Table:
        if not isinstance(self.source, Path):
            return self.source if columns is None else self.source[columns]
        with pq.ParquetFile(self.source) as file:
            return file.read_row_group(self.row_group, columns).to_pandas()


def loading(function: Callable[[Table], Result]) -> Callable[[Chunk], Result]:
    """The same function, for a chunk in the place of its rows."""
    return partial(_on_rows, function)


def _on_rows(function: Callable[[Table], Result], chunk: Chunk) -> Result:
    return function(chunk.load())


@dataclass(frozen=True)
class ChunkedTable:
    """A table that need not fit in memory. Each pass over it reads or computes its chunks afresh."""

    read: Callable[[], Iterator[Table]]
    paths: Sequence[Path] = ()  # the Parquet files that it is, if it is no more than that
    labels: Sequence[str] = ()  # for each of these, if they have names of their own

    def __iter__(self) -> Iterator[Table]:
        return self.read()

    def chunks(self) -> Iterator[Chunk]:
        """Those that have rows. Of files, none is read."""
        if not self.paths:
            return (Chunk(rows) for rows in self if len(rows))
        return (Chunk(path, group) for path in self.paths for group in _groups_with_rows(pq.read_metadata(path)))

    def having(self, name: str, values: Collection[str], columns: list[str] | None = None) -> "ChunkedTable":
        """The rows in which a column has one of these values."""
        if not self.paths:
            return self.map(lambda rows: rows.loc[rows[name].isin(values), columns or rows.columns])
        return ChunkedTable(partial(threaded, partial(_rows_having, name, list(values), columns), self.paths))

    def map(self, function: Callable[[Table], Table]) -> "ChunkedTable":
        return ChunkedTable(partial(map, function, self))

    def with_columns(self, columns: list[str]) -> Iterator[Table]:
        """The chunks with only these. Of files, no other is read."""
        return _row_groups(self.paths, columns) if self.paths else (chunk[columns] for chunk in self)

    def to_pandas(self) -> Table:
        """The whole table in memory."""
        if len(self.paths) > 1 and (whole := _in_one_piece(self.paths)) is not None:
            return whole
        chunks = list(self)
        chunks = [chunk for chunk in chunks if len(chunk)] or chunks[:1]
        if len(chunks) <= 1:
            return chunks[0].reset_index(drop=True) if chunks else pd.DataFrame()
        # A column that is empty throughout a chunk has no type there, and must not blur the other chunks' type.
        names = list(dict.fromkeys(name for chunk in chunks for name in chunk))
        joined = pd.concat([chunk.drop(columns=_untyped(chunk)) for chunk in chunks], ignore_index=True)
        return joined.assign(**{name: None for name in names if name not in joined})[names]

    @classmethod
    def of(cls, table: "Table | ChunkedTable") -> "ChunkedTable":
        return table if isinstance(table, ChunkedTable) else cls(partial(iter, [table]))

    @classmethod
    def from_parquet(cls, paths: Sequence[Path], labels: Sequence[str] = ()) -> "ChunkedTable":
        """One chunk for each row group, which is each chunk as it was written. With no rows, one empty chunk."""
        return cls(partial(_row_groups, paths), paths, labels)

    def write_parts(self, folder: Path, name: str) -> None:
        """A file for each chunk, as NAME-LABEL.parquet. Without labels they are numbered."""
        for number, path in enumerate(self.paths):
            label = self.labels[number] if self.labels else f"{number:07d}"
            _link_or_copy(path, folder / f"{name}-{label}.parquet")
        for number, chunk in enumerate(() if self.paths else self):
            (folder / f"{name}-{number:07d}.parquet").write_bytes(parquet_bytes(chunk))


def _in_one_piece(paths: Sequence[Path]) -> Table | None:
    """For many small files with the same plain columns, which take longer to convert one by one than to read."""
    tables: list[pa.Table] = []
    for path in paths:
        with pq.ParquetFile(path) as file:
            if file.metadata.num_rows > _FEW_ROWS or (tables and not file.schema_arrow.equals(tables[0].schema)):
                return None
            tables.append(file.read(use_threads=False))
    if any(map(pa.types.is_dictionary, tables[0].schema.types)):
        return None
    first = next((table for table in tables if len(table)), tables[0])
    return pa.concat_tables([first.slice(0, 0), *tables]).to_pandas()


def _rows_having(name: str, values: list[str], columns: list[str] | None, path: Path) -> Table:
    """Only the row groups that have one are read whole."""
    with pq.ParquetFile(path) as file:
        found, wanted = [file.read_row_groups([], columns)], pa.array(values, pa.string())
        for group in _groups_with_rows(file.metadata):
            is_wanted = pc.is_in(file.read_row_group(group, [name], use_threads=False)[name], wanted)
            if pc.any(is_wanted).as_py():
                found.append(file.read_row_group(group, columns, use_threads=False).filter(is_wanted))
    return pa.concat_tables(found).to_pandas()


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # another disk, or one without links
        shutil.copyfile(source, target)


def _groups_with_rows(metadata: pq.FileMetaData) -> list[int]:
    return [group for group in range(metadata.num_row_groups) if metadata.row_group(group).num_rows]


def _untyped(chunk: Table) -> list[str]:
    return [name for name, kind in chunk.dtypes.items() if kind == "object" and chunk[name].isna().all()]


def _row_groups(paths: Sequence[Path], columns: list[str] | None = None) -> Iterator[Table]:
    has_rows = False
    for path in paths:
        with pq.ParquetFile(path) as file:
            for group in _groups_with_rows(file.metadata):
                has_rows = True
                yield file.read_row_group(group, columns).to_pandas()
    if paths and not has_rows:
        yield pq.read_table(paths[0], columns=columns).to_pandas()


class TemporaryFiles(list[Path]):
    """Files whose temporary folders go when the last table that reads from them does."""

    def __init__(self, folders: object, paths: Iterable[Path] = ()) -> None:
        super().__init__(paths)
        self.folders = folders

    def __deepcopy__(self, _: object) -> "TemporaryFiles":
        return self  # a MemoryDataset copies what it holds, and a copy would not keep the folders


def spooled(
    partitions: Iterable[dict[str, Table]], name_of: Callable[[dict[str, Table]], str] | None = None
) -> dict[str, ChunkedTable]:
    """Tables that are made together, a partition at a time, and wait on disk. For a node to return.

    A node that yields several outputs would not do: Kedro holds dozens of their chunks in memory.
    """
    folder = TemporaryDirectory(prefix="airside-")
    paths: dict[str, dict[str, Path]] = {}
    for number, partition in enumerate(partitions):
        label = name_of(partition) if name_of else f"{number:07d}"
        for name, chunk in partition.items():
            # An empty chunk is kept only to give an empty table its columns.
            if len(chunk) or name not in paths:
                paths.setdefault(name, {})[label] = Path(folder.name, f"{name}-{label}.parquet")
                paths[name][label].write_bytes(parquet_bytes(chunk))
    return {
        name: ChunkedTable.from_parquet(TemporaryFiles(folder, its.values()), list(its)) for name, its in paths.items()
    }


def parquet_bytes(table: Table | pa.Table) -> bytes:
    """A Parquet file of one row group. A dictionary would take twice as long for measured numbers, and save little."""
    rows = table if isinstance(table, pa.Table) else pa.Table.from_pandas(table, preserve_index=False)
    repeating = [field.name for field in rows.schema if not pa.types.is_floating(field.type)]
    file = pa.BufferOutputStream()
    pq.write_table(rows, file, row_group_size=max(len(rows), 1), use_dictionary=repeating)
    return file.getvalue().to_pybytes()
