"""Tables whose columns of text are categories, which keeps millions of points small."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd


def compact(table: pd.DataFrame) -> pd.DataFrame:
    """Without the labels that no row has."""
    table = table.copy(deep=False)
    for name in _label_columns(table):
        labels = table[name].array
        if len(labels.categories):
            # Marking is several times faster than the sort in pandas' remove_unused_categories.
            is_used = np.zeros(len(labels.categories) + 1, bool)  # the last stands for no label
            is_used[_once_a_run(labels.codes)] = True
            if not is_used[:-1].all():
                table[name] = labels.set_categories(labels.categories[is_used[:-1]])
    return table


def in_order_of_labels(table: pd.DataFrame) -> pd.DataFrame:
    """With sorted categories, so that the same rows are stored as the same bytes."""
    table = table.copy(deep=False)
    for name in _label_columns(table):
        if not (labels := table[name].cat.categories).is_monotonic_increasing:
            table[name] = table[name].cat.reorder_categories(labels.sort_values())
    return table


def concat_tables(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Join tables of the same columns end to end, keeping their labels as categories."""
    if len(tables) == 1:
        return tables[0].set_axis(pd.RangeIndex(len(tables[0])), copy=False)
    labels = {name for table in tables for name in _label_columns(table)}

    def joined(name: str) -> pd.Series | pd.Categorical:
        if name not in labels:
            return pd.concat([table[name] for table in tables], ignore_index=True)
        parts = [table[name].astype("category").array for table in tables]
        return pd.api.types.union_categoricals(
            [part.rename_categories(part.categories.astype(object)) for part in parts]
        )

    return pd.DataFrame({name: joined(name) for name in tables[0]}, copy=False)


def joined_up(tables: Iterable[pd.DataFrame], fewest_rows: int) -> Iterator[pd.DataFrame]:
    """The same rows in tables of at least so many, but for the last."""
    held, rows = [], 0
    for table in tables:
        held.append(table)
        rows += len(table)
        if rows >= fewest_rows:
            yield concat_tables(held)
            held, rows = [], 0
    if held:
        yield concat_tables(held)


def _once_a_run(codes: np.ndarray) -> np.ndarray:
    return np.append(codes[:1], codes[1:][codes[1:] != codes[:-1]])


def _label_columns(table: pd.DataFrame) -> list[str]:
    return [name for name, kind in table.dtypes.items() if isinstance(kind, pd.CategoricalDtype)]
