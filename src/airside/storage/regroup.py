"""Regroup a table that does not fit in memory, by a whole number that each row has."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from airside.arrays import Ints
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
