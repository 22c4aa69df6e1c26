"""Regroup a table that does not fit in memory, by a whole number that each row has."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.parallel.progress import track
from airside.storage.labels import joined_up
from airside.storage.shelves import Shelved, shelve

_PLACE = "regroup_place"


def regroup(
    tables: Iterable[pd.DataFrame], key_of: Callable[[pd.DataFrame], Ints], rows_each: int
) -> Iterator[pd.DataFrame]:
    """Parts of about `rows_each` rows, each a range of keys.

    Rows keep their order. They wait on disk, sorted by key, until every table has been read.
    """
    with TemporaryDirectory(prefix="airside-") as folder:
        paths, runs, rows_before = [], [], 0
        for number, rows in enumerate(joined_up(filter(len, tables), rows_each)):
            order = np.argsort(keys := key_of(rows), kind="stable")
            paths.append(Path(folder, f"{number}.arrow"))
            shelve(rows.take(order).assign(**{_PLACE: order + rows_before}), paths[-1])
            keys, firsts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
            runs.append(np.stack([keys, np.full(len(keys), number), firsts, sizes]))
            rows_before += len(rows)
        if not runs:
            return
        keys, *places = np.concatenate(runs, axis=1)
        shelved = Shelved(paths, *places)
        key = np.unique(keys, return_inverse=True)[1]
        sizes = np.bincount(key, shelved.rows)
        part = ((np.cumsum(sizes) - sizes) // rows_each)[key]
        for each in track(np.unique(part), "Partitions"):
            rows = shelved.take(np.flatnonzero(part == each)).load()
            yield rows.take(np.argsort(rows.pop(_PLACE).to_numpy())).reset_index(drop=True)
