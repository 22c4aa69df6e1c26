"""Regroup a table that does not fit in memory, by a whole number that each row has."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.progress import track

_KEY, _PLACE = "regroup_key", "regroup_place"
_ROWS_A_GROUP = 2**14
_MOST_TABLES_HELD = 500


@dataclass(frozen=True)
class Part:
    rows: pd.DataFrame
    last_key: float  # rows with a later key are there only as the margin


def regroup(
    tables: Iterable[pd.DataFrame], key_of: Callable[[pd.DataFrame], Ints], rows_each: int, margin: int = 0
) -> Iterator[Part]:
    """Parts of about `rows_each` rows, each a range of keys and the `margin` of keys after it.

    Rows keep their order. They wait on disk, sorted by key, until every table has been read.
    """
    held: list[pd.DataFrame] = []
    with TemporaryDirectory(prefix="airside-") as folder:
        spools: list[Path] = []
        counts = pd.Series(dtype=float)

        def spool() -> pd.Series:
            rows = concat_tables(held)
            held.clear()
            keys = key_of(rows)
            spools.append(Path(folder, f"{len(spools)}.parquet"))
            order = np.argsort(keys, kind="stable")
            rows = rows.take(order).assign(**{_KEY: keys[order].astype(np.int64), _PLACE: order})
            rows.to_parquet(spools[-1], index=False, row_group_size=_ROWS_A_GROUP)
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
        ranges = counts.index.to_series().groupby((counts.cumsum() - counts) // rows_each).agg(["min", "max"])
        for low, high in track(ranges.to_numpy().tolist(), "Partitions"):
            chosen = [(_KEY, ">=", int(low)), (_KEY, "<=", int(high) + margin)]
            yield Part(concat_tables([_read(path, chosen) for path in spools]), high)


def _read(path: Path, chosen: list[tuple]) -> pd.DataFrame:
    rows = pd.read_parquet(path, filters=chosen).sort_values(_PLACE).drop(columns=[_KEY, _PLACE])
    # Parquet gives back a column of labels that is all empty as plain objects.
    return compact(rows.astype(dict.fromkeys(rows.select_dtypes(object), "category")))


def compact(table: pd.DataFrame) -> pd.DataFrame:
    """Without the labels that no row has."""
    return table.assign(
        **{name: table[name].cat.remove_unused_categories() for name in table.select_dtypes("category")}
    )


def concat_tables(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Join tables end to end, keeping their labels as categories."""
    labels = list({name: None for table in tables for name in table.select_dtypes("category")})
    joined = pd.concat([table.drop(columns=labels) for table in tables], ignore_index=True)
    for name in labels:
        parts = [table[name].astype("category").cat for table in tables]
        joined[name] = pd.api.types.union_categoricals(
            [part.rename_categories(part.categories.astype(object)) for part in parts]
        )
    return joined
