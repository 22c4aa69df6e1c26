"""Any table as the two arrays that samplers learn from, and new rows of those arrays as a table again."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin

from airside.arrays import Bools, Floats, Ints
from airside.errors import AirsideError
from airside.sampling.columns.kinds import Category, Quantity, kind_of
from airside.sampling.columns.masses import point_masses, spread_like

MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Coded:
    """Rows with no gaps: `numbers`, and `codes` whose columns have `sizes` levels."""

    numbers: Floats
    codes: Ints
    sizes: tuple[int, ...]

    def one_hot(self) -> Floats:
        blocks = [codes[:, None] == np.arange(size) for codes, size in zip(self.codes.T, self.sizes, strict=True)]
        return np.hstack([self.numbers[:, :0], *blocks])

    def like(self, numbers: Floats, scores: Floats) -> "Coded":
        """Other rows of the same columns. `scores` is laid out as `one_hot`, and each column's highest wins."""
        blocks = np.split(scores, np.cumsum(self.sizes, dtype=int), axis=1)[:-1]
        return Coded(numbers, as_columns([block.argmax(axis=1) for block in blocks], len(numbers), int), self.sizes)


def as_columns(columns: list[np.ndarray], rows: int, dtype: type) -> np.ndarray:
    """Side by side, even if there are none."""
    return np.column_stack(columns).astype(dtype) if columns else np.empty((rows, 0), dtype)


class TableCoder:
    """The columns of one table, by position.

    A gap in a quantity is a category of its own, shared by the columns that are always empty together.
    Constants and identifiers are not learnt: a new row takes them from the nearest real row of its class.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table.reset_index(drop=True)
        columns = [column for _, column in self._table.items()]
        self.kinds = [kind_of(column) for column in columns]
        self.quantities = {
            at: Quantity.of(columns[at]) for at, kind in enumerate(self.kinds) if kind in {"number", "integer", "time"}
        }
        self.categories = {at: Category.of(columns[at]) for at, kind in enumerate(self.kinds) if kind == "category"}
        if not self.quantities and not self.categories:
            raise AirsideError("There is nothing to learn from: each column is a constant or an identifier.")
        gaps: dict[bytes, list[int]] = {}
        for at in (at for at in self.quantities if columns[at].hasnans):
            gaps.setdefault(columns[at].isna().to_numpy().tobytes(), []).append(at)
        self._empty_together = list(gaps.values())
        self._sizes = (*(len(each.levels) for each in self.categories.values()), *[2] * len(gaps))
        if (cells := len(table) * (len(self.quantities) + sum(self._sizes))) > MOST_CELLS:
            raise AirsideError(
                f"With a column for each category's values, the table has {cells:,} cells, and the limit is "
                f"{MOST_CELLS:,}. Use fewer rows or columns."
            )
        numbers = self.numbers(self._table)
        self._mean, self._deviation = np.nanmean(numbers, axis=0), np.nanstd(numbers, axis=0)

    def numbers(self, table: pd.DataFrame) -> Floats:
        """The quantities, with NaN in their gaps."""
        return as_columns([each.encode(table.iloc[:, at]) for at, each in self.quantities.items()], len(table), float)

    def encode(self, table: pd.DataFrame, classes: Ints | None = None) -> Coded:
        """Gaps are filled with the median of the row's class or, failing that, the mean of the whole table."""
        numbers = self.numbers(table)
        if classes is not None and self._empty_together:
            medians = pd.DataFrame(numbers).groupby(classes).transform("median").to_numpy()
            numbers = np.where(np.isnan(numbers), medians, numbers)
        codes = [each.encode(table.iloc[:, at]) for at, each in self.categories.items()]
        codes += [table.iloc[:, group[0]].isna().to_numpy() for group in self._empty_together]
        return Coded(np.where(np.isnan(numbers), self._mean, numbers), as_columns(codes, len(table), int), self._sizes)

    def points(self, table: pd.DataFrame) -> Floats:
        """Rows as points, between which a standard deviation and a change of category both measure 1."""
        return self._points(self.encode(table))

    def _points(self, rows: Coded) -> Floats:
        return np.hstack([(rows.numbers - self._mean) / self._deviation, rows.one_hot() / np.sqrt(2)])

    def with_point_masses(self, made: Coded, asked: Ints, classes: Ints, rng: np.random.Generator) -> Coded:
        """New rows in which each point mass has the share that it has in their class. A sampler would smear it."""
        numbers = made.numbers.astype(float)
        gaps = zip(self._empty_together, made.codes[:, len(self.categories) :].T, strict=True)
        is_filled = {at: flags == 0 for group, flags in gaps for at in group}
        for at, real, column in zip(self.quantities, self.numbers(self._table).T, numbers.T, strict=True):
            is_known = ~np.isnan(real)
            masses = point_masses(real[is_known], classes[is_known])
            for each in np.unique(asked) if len(masses) else []:
                rows, peers = (asked == each) & is_filled.get(at, True), real[is_known & (classes == each)]
                if rows.any() and len(peers):
                    column[rows] = spread_like(column[rows], peers, masses, rng)
        return replace(made, numbers=numbers)

    def decode(self, made: Coded, asked: Ints, real: Coded, classes: Ints) -> pd.DataFrame:
        """New rows of the classes `asked`, in the table's own types."""
        donors = np.zeros(len(asked), int)
        if "identifier" in self.kinds:
            made_points, real_points = self._points(made), self._points(real)
            for each in np.unique(asked):
                peers = np.flatnonzero(classes == each)
                donors[asked == each] = peers[pairwise_distances_argmin(made_points[asked == each], real_points[peers])]
        columns = dict(enumerate(column for _, column in self._table.iloc[donors].reset_index(drop=True).items()))
        for (at, quantity), numbers in zip(self.quantities.items(), made.numbers.T, strict=True):
            columns[at] = quantity.decode(numbers)
        for (at, category), codes in zip(self.categories.items(), made.codes.T, strict=False):
            columns[at] = category.decode(codes)
        is_empty: Bools = made.codes[:, len(self.categories) :] == 1
        for group, flags in zip(self._empty_together, is_empty.T, strict=True):
            columns |= {at: columns[at].mask(flags) for at in group}
        return pd.DataFrame(columns).set_axis(self._table.columns, axis=1)
