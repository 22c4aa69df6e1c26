"""Tables on disk, written and read a chunk at a time."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

Table: TypeAlias = pd.DataFrame


@dataclass(frozen=True)
class ChunkedTable:
    """A table that need not fit in memory. Each pass over it reads or computes its chunks afresh."""

    read: Callable[[], Iterator[Table]]
    paths: Sequence[Path] = ()  # the Parquet files that it is, if it is no more than that

    def __iter__(self) -> Iterator[Table]:
        return self.read()

    def map(self, function: Callable[[Table], Table]) -> "ChunkedTable":
        return ChunkedTable(partial(map, function, self))

    def to_pandas(self) -> Table:
        """The whole table in memory."""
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
    def from_parquet(cls, paths: Sequence[Path]) -> "ChunkedTable":
        """One chunk for each row group, which is each chunk as it was written. With no rows, one empty chunk."""
        return cls(partial(_row_groups, paths), paths)

    def write_parts(self, folder: Path, name: str) -> None:
        """A file for each chunk, as NAME-0000000.parquet. Files that it has already keep what follows their dash."""
        for path in self.paths:
            shutil.copyfile(path, folder / f"{name}-{path.name.partition('-')[2] or path.name}")
        for number, chunk in enumerate(() if self.paths else self):
            write_table([chunk], folder / f"{name}-{number:07d}.parquet", with_csv=False)


def _untyped(chunk: Table) -> list[str]:
    return [name for name, kind in chunk.dtypes.items() if kind == "object" and chunk[name].isna().all()]


def _row_groups(paths: Sequence[Path]) -> Iterator[Table]:
    has_rows = False
    for path in paths:
        with pq.ParquetFile(path) as file:
            for group in range(file.num_row_groups if file.metadata.num_rows else 0):
                has_rows = True
                yield file.read_row_group(group).to_pandas()
    if paths and not has_rows:
        yield pq.read_table(paths[0]).to_pandas()


class _Spooled(list[Path]):
    """Temporary files, whose folder goes when the last table that reads from it does."""

    def __init__(self, folder: TemporaryDirectory[str]) -> None:
        self.folder = folder

    def __deepcopy__(self, _: object) -> "_Spooled":
        return self  # a MemoryDataset copies what it holds, and a copy would not keep the folder


def spooled(
    partitions: Iterable[dict[str, Table]], name_of: Callable[[dict[str, Table]], str] | None = None
) -> dict[str, ChunkedTable]:
    """Tables that are made together, a partition at a time, and wait on disk. For a node to return.

    A node that yields several outputs would not do: Kedro holds dozens of their chunks in memory.
    """
    folder = TemporaryDirectory(prefix="airside-")
    paths: dict[str, _Spooled] = {}
    for number, partition in enumerate(partitions):
        label = name_of(partition) if name_of else f"{number:07d}"
        for name, chunk in partition.items():
            # An empty chunk is kept only to give an empty table its columns.
            if len(chunk) or name not in paths:
                paths.setdefault(name, _Spooled(folder)).append(Path(folder.name, f"{name}-{label}.parquet"))
                write_table([chunk], paths[name][-1], with_csv=False)
    return {name: ChunkedTable.from_parquet(its) for name, its in paths.items()}


def write_table(chunks: Iterable[Table], path: Path, *, with_csv: bool) -> None:
    """Write Parquet and, if asked, a CSV beside it that spreadsheets open safely."""
    with ExitStack() as files:
        parquet = csv = None
        for chunk in chunks:
            table = pa.Table.from_pandas(chunk, preserve_index=False)
            parquet = parquet or files.enter_context(pq.ParquetWriter(path, table.schema))
            parquet.write_table(table.cast(parquet.schema), row_group_size=max(len(table), 1))
            if with_csv:
                headings = _for_spreadsheets(pa.chunked_array([table.column_names])).to_pylist()
                cells = pa.table([_for_spreadsheets(column) for column in table.columns], headings)
                csv = csv or files.enter_context(arrow_csv.CSVWriter(path.with_suffix(".csv"), cells.schema))
                csv.write_table(cells)


def _for_spreadsheets(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        # A leading apostrophe stops a spreadsheet from running the text as a formula.
        return pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1")
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("ms", column.type.tz), safe=False)
    return column
