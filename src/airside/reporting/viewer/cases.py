"""A table of cases, and what a row of it opens."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from airside.reporting.grid import Grid
from airside.reporting.style import Picture
from airside.reporting.viewer.charts import Chart
from airside.reporting.viewer.maps import Map
from airside.reporting.words import UNKNOWN, number


@dataclass(frozen=True)
class Slider:
    """The moments that a case steps and plays through."""

    times: Sequence[pd.Timestamp] | pd.DatetimeIndex | pd.Series
    opens_at: pd.Timestamp | None = None
    notes: Sequence[str] = ()  # one for each time, shown beside it
    step_s: float = 0.1  # how long playing stays at each


@dataclass(frozen=True)
class Case:
    """One picture. Opened from a table, it shows its row's cells before its own `facts`.

    As a part of a section it is always shown, and `on_paper` is printed in its place if there is one.
    """

    title: str
    panels: Sequence[Map | Chart | Grid]
    facts: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    slider: Slider | None = None
    simulated: bool = False
    on_paper: Picture | None = None


@dataclass(frozen=True)
class Column:
    """`layout` is that of `format` for numbers and of `strftime` for times. `per` is 60 for seconds as minutes."""

    name: str
    heading: str
    layout: str = ""
    per: float = 1.0

    def cells(self, rows: pd.DataFrame) -> list[str]:
        values = rows[self.name]
        if pd.api.types.is_datetime64_any_dtype(values):
            return values.dt.strftime(self.layout or "%Y-%m-%d %H:%M:%S").fillna(UNKNOWN).tolist()
        if pd.api.types.is_bool_dtype(values):
            return values.map({True: "yes", False: "no"}).fillna(UNKNOWN).tolist()
        if pd.api.types.is_numeric_dtype(values):
            return [number(value, self.layout or ",.0f") for value in values.astype(float) / self.per]
        return values.astype("string").fillna(UNKNOWN).tolist()


@dataclass(frozen=True)
class Cases:
    """A table that sorts and filters, in which a row opens its case.

    Attributes:
        name: The dataset that this is, such as `holding.flight_cases`. By it, `airside --case` draws any row.
        caption: What the rows are, and in what order.
        noun: What one row is, as in "500 of 1,544 arrivals".
        rows: All the cases, those that matter most first, under a unique index.
        columns: Those to show, text and times first.
        key: The columns that tell a row from the others, as the saved table has them.
        draw: Given some of the rows, it gives pairs of a row's index and its case, in any order. It may leave out
            one that it cannot draw. It has to be picklable, as a `partial` of a module's function is.
        most_drawn: The most cases that a page holds, if they fit in it.
        packed: By index, the `packed_case` of rows that need not be drawn again.
    """

    name: str
    caption: str
    noun: str
    rows: pd.DataFrame
    columns: Sequence[Column]
    key: Sequence[str]
    draw: Callable[[pd.DataFrame], Iterable[tuple[Hashable, Case]]]
    most_drawn: int = 300
    packed: Mapping[Hashable, str] = field(default_factory=dict)

    def where(self, is_wanted: pd.Series) -> Self:
        return replace(self, rows=self.rows[is_wanted])

    def keys(self) -> pd.Series:
        """Each row's key as one text, with times as in 2024-02-05T14:12:54Z."""
        first, *others = (_as_text(self.rows[name]) for name in self.key)
        return first.str.cat(others, sep=" ") if others else first

    def find(self, key: str) -> Self:
        """The row with this key, or else those whose keys start with these words, or else those that they name."""
        keys = self.keys()
        for is_wanted in (keys == key, keys.str.startswith(f"{key} ")):
            if is_wanted.any():
                return self.where(is_wanted)
        names = pd.Series(self.columns[0].cells(self.rows), self.rows.index, "string")
        return self.where((" " + names + " ").str.contains(f" {key} ", regex=False))

    def grid(self) -> Grid:
        cells = pd.DataFrame({column.heading: column.cells(self.rows) for column in self.columns})
        is_number = [self.rows[column.name].dtype.kind in "iuf" for column in self.columns]
        return Grid(self.caption, cells.to_dict("records"), text_columns=[*is_number, True].index(True))

    def __deepcopy__(self, _: object) -> Self:
        return self  # Kedro copies what passes between nodes, and this is never changed


def _as_text(values: pd.Series) -> pd.Series:
    if pd.api.types.is_datetime64_any_dtype(values):
        values = values.dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    return values.astype("string").fillna("-")
