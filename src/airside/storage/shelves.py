"""Tables that wait on disk between two steps, from which any runs of rows are quickly fetched."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from airside.arrays import Ints, ranges
from airside.storage.fingerprints import fingerprint
from airside.storage.labels import compact

_ROWS_A_BATCH = 2**14
_LABEL = pa.dictionary(pa.int32(), pa.string())


def shelve(rows: pd.DataFrame, path: Path) -> None:
    """As Arrow, which is several times quicker to write than Parquet."""
    table = pa.table({name: _as_arrow(column) for name, column in rows.items()})
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_file(path, table.schema, options=options) as file:
        file.write_table(table, _ROWS_A_BATCH)


def _as_arrow(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pa.array(column).cast(_LABEL)
    return pa.array(column, from_pandas=column.dtype.kind != "f")  # NaN need not become null and back


@dataclass(frozen=True)
class Shelved:
    """Runs of rows in shelved files. It is small, so it is what travels to a worker."""

    paths: Sequence[Path]
    file: Ints  # for each run, a position in `paths`
    first_row: Ints
    rows: Ints

    @property
    def fingerprint(self) -> str:
        """For shelves in a memo, where a file's folder is named after all that it was made from."""
        return fingerprint([path.parts[-2:] for path in self.paths], self.file, self.first_row, self.rows)

    def take(self, runs: Ints) -> "Shelved":
        files, file = np.unique(self.file[runs], return_inverse=True)
        return Shelved([self.paths[each] for each in files], file, self.first_row[runs], self.rows[runs])

    def load(self) -> pd.DataFrame:
        """The runs, one after another."""
        by_file = np.argsort(self.file, kind="stable")
        table = pa.concat_tables(
            _fetched(self.paths[self.file[runs[0]]], self.first_row[runs], self.rows[runs])
            for runs in np.split(by_file, np.flatnonzero(np.diff(self.file[by_file])) + 1)
        )
        if (np.diff(self.file) < 0).any():
            first_row = np.empty(len(by_file), np.int64)
            first_row[by_file] = np.cumsum(self.rows[by_file]) - self.rows[by_file]
            table = table.take(ranges(first_row, self.rows)[1])
        return compact(table.to_pandas(split_blocks=True, use_threads=False))


def _fetched(path: Path, first_row: Ints, rows: Ints) -> pa.Table:
    """Only the batches that hold some of these rows are read."""
    first_batch, last_batch = first_row // _ROWS_A_BATCH, (first_row + rows - 1) // _ROWS_A_BATCH
    batches = np.unique(ranges(first_batch, last_batch - first_batch + 1)[1])
    with pa.OSFile(str(path)) as source:
        file = pa.ipc.open_file(source, options=pa.ipc.IpcReadOptions(use_threads=False))
        table = pa.Table.from_batches(map(file.get_batch, batches))
    first_row = np.searchsorted(batches, first_batch) * _ROWS_A_BATCH + first_row % _ROWS_A_BATCH
    is_all_in_order = rows.sum() == len(table) and (np.diff(first_row) > 0).all()
    return table if is_all_in_order else table.take(ranges(first_row, rows)[1])
