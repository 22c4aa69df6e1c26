"""What kind each column of a table is, and its way to numbers and back."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from airside.arrays import Floats, Ints
from airside.errors import AirsideError

Kind = Literal["number", "integer", "time", "category", "identifier", "constant"]

MOST_LEVELS = 60
_FEW_VALUES = 20
_MOST_DECIMALS = 6
_NAMED_AS_ID = re.compile(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$")


def kind_of(column: pd.Series) -> Kind:
    """Identifiers, and text with too many values to learn, are both of the kind `identifier`."""
    known = _known(column)
    try:
        distinct = known.nunique()
    except TypeError:
        raise AirsideError(f"Column '{column.name}' holds lists or records. Give each cell one value.") from None
    if distinct <= 1:
        return "constant" if len(known) in {0, len(column)} else "category"
    if known.dtype.kind in "mM":
        return "time"
    if types.is_float_dtype(known.dtype):
        return "number"
    if types.is_integer_dtype(known.dtype):
        counts_rows = distinct == len(known) == int(known.max()) - int(known.min()) + 1
        is_named = _NAMED_AS_ID.search(str(column.name))
        return "identifier" if distinct > _FEW_VALUES and (counts_rows or is_named) else "integer"
    return "identifier" if distinct > min(MOST_LEVELS, max(_FEW_VALUES, len(known) / 2)) else "category"


@dataclass(frozen=True)
class Category:
    """Text, booleans and the like. An empty cell is a level of its own."""

    levels: pd.Series

    @classmethod
    def of(cls, column: pd.Series) -> "Category":
        known, empty = column.dropna().drop_duplicates(), column[column.isna()].head(1)
        return cls(column.loc[[*known.index, *empty.index]].reset_index(drop=True))

    def encode(self, column: pd.Series) -> Ints:
        """The position of each value among the levels, or -1."""
        codes = pd.Index(self.levels.dropna().astype(object)).get_indexer(column.astype(object))
        return np.where(column.isna() & self.levels.hasnans, len(self.levels) - 1, codes)

    def decode(self, codes: Ints) -> pd.Series:
        return self.levels.iloc[codes].reset_index(drop=True)


@dataclass(frozen=True)
class Quantity:
    """Numbers, dates and durations. They come back within their range, and no finer than they were given."""

    dtype: Any
    values: pd.Series  # the distinct ones, in order
    step: int | None  # of integers and times, which are counted from their least so that floats hold them
    is_scale: bool  # a few values, each used often, with nothing between them
    is_date: bool  # days with no time, as Parquet has them

    @classmethod
    def of(cls, column: pd.Series) -> "Quantity":
        values = _known(column).drop_duplicates().sort_values(ignore_index=True)
        is_float = types.is_float_dtype(values.dtype)
        if is_float and not np.isfinite(values).all():
            raise AirsideError(f"Column '{column.name}' holds an infinite number. Correct it, or leave the cell empty.")
        step = None if is_float else int(np.gcd.reduce(np.diff(_ticks(values))))
        is_scale = len(values) <= min(_FEW_VALUES, column.count() / 5)
        return cls(column.dtype, values, step, is_scale, types.infer_dtype(column) == "date")

    def encode(self, column: pd.Series) -> Floats:
        """NaN where the cell is empty."""
        known, numbers = column.dropna().astype(self.values.dtype), np.full(len(column), np.nan)
        numbers[column.notna()] = (_ticks(known) - _ticks(self.values)[0]) / self.step if self.step else known
        return numbers

    def decode(self, numbers: Floats) -> pd.Series:
        given = self.encode(self.values)
        numbers = numbers.clip(given[0], given[-1])
        if self.is_scale:
            made = self.values.iloc[np.searchsorted((given[1:] + given[:-1]) / 2, numbers)]
        elif self.step:
            ticks = _ticks(self.values)
            made = pd.Series(ticks[0] + numbers.round().astype(ticks.dtype) * self.step).clip(ticks[0], ticks[-1])
        else:
            decimals = [count for count in range(_MOST_DECIMALS + 1) if (given.round(count) == given).all()]
            made = pd.Series(numbers.round(decimals[0]) if decimals else numbers)
        made = made.astype(self.values.dtype).reset_index(drop=True)
        return made.dt.date.astype(self.dtype) if self.is_date else made.astype(self.dtype)


def _known(column: pd.Series) -> pd.Series:
    """The cells that are not empty, in a type that NumPy can count with if there is one."""
    known = column.dropna().infer_objects()
    return known.astype("datetime64[s]") if types.infer_dtype(known) == "date" else known


def _ticks(values: pd.Series) -> Ints:
    return values.astype("uint64" if str(values.dtype).lower() == "uint64" else "int64").to_numpy()
