"""Regroup a table that does not fit in memory, by a whole number that each row has."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from airside.arrays import Ints, ranges
from airside.parallel.progress import track
from airside.storage.labels import compact, concat_tables

_KEY, _PLACE = "regroup_key", "regroup_place"
_ROWS_A_BATCH = 2**13
_MOST_TABLES_HELD = 500
_LABEL = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class Part:
    rows: pd.DataFrame
    last_key: float  # rows with a later key are there only as the margin


@dataclass(frozen=True)
class _Spool:
    """Rows on disk in order of key. Every part visits every spool, so a visit reads only the batches that it needs."""

    path: Path
    first_keys: Ints  # of each batch
    last_keys: Ints

    @classmethod
    def write(cls, path: Path, rows: pd.DataFrame, keys: Ints, rows_before: int) -> Self:
        table, order = pa.Table.from_pandas(rows, preserve_index=False), np.argsort(keys, kind="stable")
        columns = {
            name: (column.cast(_LABEL) if pa.types.is_dictionary(column.type) else column).take(order)
            for name, column in zip(table.column_names, table.columns, strict=True)
        }
        keys = keys[order].astype(np.int64)
        table = pa.table(columns | {_KEY: keys, _PLACE: order + rows_before})
        with pa.ipc.new_file(path, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as file:
            file.write_table(table, _ROWS_A_BATCH)
        firsts = np.arange(0, len(keys), _ROWS_A_BATCH)
        return cls(path, keys[firsts], keys[np.minimum(firsts + _ROWS_A_BATCH, len(keys)) - 1])

    def read(self, low: int, high: int) -> Iterator[pa.RecordBatch]:
        with pa.OSFile(str(self.path)) as source:
            file = pa.ipc.open_file(source)
            for number in np.flatnonzero((self.last_keys >= low) & (self.first_keys <= high)):
                batch = file.get_batch(number)
                first, end = np.searchsorted(batch[_KEY], [low, high + 1])
                # A copy, since a slice would keep the whole batch in memory.
                yield batch if end - first == len(batch) else batch.take(np.arange(first, end))

    def pick(self, keys: Ints) -> Iterator[pa.RecordBatch]:
        """The rows that have one of these keys, which are sorted."""
        is_needed = np.searchsorted(keys, self.last_keys, side="right") > np.searchsorted(keys, self.first_keys)
        if is_needed.any():
            with pa.OSFile(str(self.path)) as source:
                file = pa.ipc.open_file(source)
                for batch in map(file.get_batch, np.flatnonzero(is_needed)):
                    yield batch.filter(np.isin(batch[_KEY].to_numpy(), keys))


class Shelf:
    """Runs of rows, to be fetched in any order. One table stays in memory; several wait in the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._spools: list[_Spool] = []
        self._sizes = np.zeros(0, np.int64)
        self._only: pd.DataFrame | None = None

    def put(self, rows: pd.DataFrame, sizes: Ints) -> Ints:
        """Take a table of runs of these sizes, and give a key for each."""
        keys = len(self._sizes) + np.arange(len(sizes))
        if not len(self._sizes):
            self._only = rows
        elif len(sizes):
            if self._only is not None:
                self._spool(self._only, np.repeat(np.arange(len(self._sizes)), self._sizes))
                self._only = None
            self._spool(rows, np.repeat(keys, sizes))
        self._sizes = np.append(self._sizes, sizes)
        return keys

    def get(self, keys: Ints) -> pd.DataFrame:
        """These runs, one after another."""
        if self._only is not None:
            rows = ranges((np.cumsum(self._sizes) - self._sizes)[keys], self._sizes[keys])[1]
            return self._only.take(rows).reset_index(drop=True)
        wanted = np.sort(keys)
        table = pa.Table.from_batches(batch for spool in self._spools for batch in spool.pick(wanted))
        rows = ranges(np.searchsorted(table[_KEY].to_numpy(), keys), self._sizes[keys])[1]
        return compact(table.drop_columns([_KEY, _PLACE]).take(rows).to_pandas())

    def _spool(self, rows: pd.DataFrame, keys: Ints) -> None:
        self._spools.append(_Spool.write(self._folder / f"{len(self._spools)}.arrow", compact(rows), keys, 0))


def regroup(
    tables: Iterable[pd.DataFrame], key_of: Callable[[pd.DataFrame], Ints], rows_each: int, margin: int = 0
) -> Iterator[Part]:
    """Parts of about `rows_each` rows, each a range of keys and the `margin` of keys after it.

    Rows keep their order. They wait on disk, sorted by key, until every table has been read.
    """
    held: list[pd.DataFrame] = []
    with TemporaryDirectory(prefix="airside-") as folder:
        spools: list[_Spool] = []
        counts = pd.Series(dtype=float)

        def spool() -> pd.Series:
            rows = concat_tables(held)
            held.clear()
            keys = key_of(rows)
            spools.append(_Spool.write(Path(folder, f"{len(spools)}.arrow"), rows, keys, int(counts.sum())))
            return counts.add(pd.Series(keys).value_counts(), fill_value=0)

        for table in tables:
            held.append(table)
            if sum(map(len, held)) > rows_each:
                counts = spool()
            elif len(held) > _MOST_TABLES_HELD:
                held[:] = [concat_tables(held)]
        if not spools:
            yield from [Part(concat_tables(held), np.inf)] if held else []
            return
        counts = (spool() if held else counts).sort_index()
        spans = counts.index.to_series().groupby((counts.cumsum() - counts) // rows_each).agg(["min", "max"])
        for low, high in track(spans.to_numpy().tolist(), "Partitions"):
            yield Part(_gathered(spools, low, high + margin), high)


def _gathered(spools: list[_Spool], low: int, high: int) -> pd.DataFrame:
    table = pa.Table.from_batches(batch for spool in spools for batch in spool.read(low, high))
    table = table.drop_columns([_KEY, _PLACE]).take(np.argsort(table[_PLACE].to_numpy()))
    return compact(table.to_pandas())
