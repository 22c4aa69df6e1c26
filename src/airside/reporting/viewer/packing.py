"""Cases as a page carries them: JSON, deflated, in base 64. scripts/unpack.js unpacks one when it is opened."""

import base64
import json
import shlex
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any, Self

import numpy as np
import pandas as pd

from airside.reporting.grid import Grid
from airside.reporting.style import Picture
from airside.reporting.viewer.cases import Case, Cases
from airside.reporting.viewer.maps import Map, Position, on_plane_m
from airside.reporting.words import counted

_MOST_LISTED = 2000
# Of a page's 15 MB, the rest is for Plotly (2.2 MB), the text and the plain tables.
_MOST_BYTES = 11_500_000
_CELL_MARKUP_BYTES = 30
_DIGITS = 6
_POINT_COLUMNS = ("timestamp", "altitude", "label", "value")


@dataclass(frozen=True)
class PackedCases:
    """The first rows of a table of cases, and as many of their pictures as fit."""

    cases: Cases
    grid: Grid
    keys: list[str]
    pictures: list[str]  # empty for a row that has none
    ranks: dict[str, list[int]]  # by heading, for the columns that have an order of their own

    @classmethod
    def of(cls, cases: Cases, budget_bytes: int) -> Self:
        listed = replace(cases, rows=cases.rows.head(_MOST_LISTED))
        wanted = listed.rows.head(cases.most_drawn).drop(list(cases.packed), errors="ignore")
        drawn = cases.draw(wanted) if len(wanted) else ()
        by_row = {row: packed_case(case) for row, case in drawn} | dict(cases.packed)
        pictures = [by_row.get(row, "") for row in listed.rows.index]
        grid, keys = listed.grid(), listed.keys().tolist()
        cells = [*keys, *keys, *(cell for row in grid.rows for cell in row.values())]
        room_bytes = budget_bytes - sum(map(len, cells)) - _CELL_MARKUP_BYTES * len(cells)
        fits = np.cumsum(list(map(len, pictures))) <= room_bytes
        kept = [picture if does_fit else "" for picture, does_fit in zip(pictures, fits, strict=True)]
        ranks = {
            column.heading: values.factorize(sort=True)[0].tolist()
            for column in cases.columns
            if (values := listed.rows[column.name]).dtype.kind == "M" or getattr(values.dtype, "ordered", False)
        }
        return cls(cases, grid, keys, kept, ranks)

    def row_attributes(self, at: int) -> dict[str, str]:
        """A row carries its picture, or else its key as the commands that draw it need it."""
        key, picture = self.keys[at], self.pictures[at]
        quoted = {"data-shell-key": shlex.quote(key), "data-python-key": repr(key)}
        return {"tabindex": "0", "data-key": key} | ({"data-case": picture} if picture else quoted)

    @property
    def example_key(self) -> str:
        return next((key for key, picture in zip(self.keys, self.pictures, strict=True) if not picture), self.keys[-1])

    @property
    def is_whole(self) -> bool:
        return sum(map(bool, self.pictures)) == len(self.cases.rows)

    @property
    def coverage(self) -> str:
        count, drawn = len(self.cases.rows), sum(map(bool, self.pictures))
        if self.is_whole:
            return f"This page holds {drawn:,} of {counted(count, self.cases.noun)}. A row opens its picture."
        listed = f"the first {len(self.keys):,} of {count:,}" if len(self.keys) < count else f"all {count:,}"
        return f"This page holds the pictures of {drawn:,} of {counted(count, self.cases.noun)}, and lists {listed}."


def packed_to_fit(
    tables: Sequence[Cases], shown: Sequence[Case] = (), pictures: Sequence[Picture] = ()
) -> list[PackedCases]:
    """The tables share the room that a page has beside the cases and pictures that it always shows."""
    taken = sum(len(packed_case(case)) for case in shown) + sum(len(picture.png) for picture in pictures) * 4 // 3
    return [PackedCases.of(cases, (_MOST_BYTES - taken) // len(tables)) for cases in tables]


def packed_case(case: Case) -> str:
    plain = _plain(replace(case, on_paper=None), None)
    return _packed(json.dumps(plain, separators=(",", ":"), allow_nan=False).encode())


@cache
def packed_plotly() -> str:
    """Plotly.js, from its Python package. Packed, it costs a page nothing until something is drawn."""
    return _packed(files("plotly").joinpath("package_data/plotly.min.js").read_bytes())


def _packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, level=4)).decode()


def _plain(value: Any, centre: Position | None) -> Any:
    """Places become metres from the `centre` of their map, and times become {"seconds": since 1970}."""
    if isinstance(value, str | bool):
        return value
    if is_dataclass(value):
        centre = value.centre if isinstance(value, Map) else centre
        parts = {field.name: _plain(getattr(value, field.name), centre) for field in fields(value)}
        if isinstance(value, Grid):  # JavaScript would reorder headings that are numbers
            parts["headings"] = list(value.rows[0]) if value.rows else []
        return parts | {"kind": type(value).__name__}
    if isinstance(value, pd.DataFrame):
        return _table(value, centre)
    if isinstance(value, dict):
        return {str(key): _plain(each, centre) for key, each in value.items()}
    if isinstance(value, pd.Series | pd.Index | np.ndarray | pd.api.extensions.ExtensionArray | range):
        return _array(value)
    if isinstance(value, list | tuple):
        is_times = any(isinstance(each, pd.Timestamp) for each in value)
        return _array(value) if is_times else [_plain(each, centre) for each in value]
    if pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        return {"seconds": value.timestamp()}
    return float(value) if np.isfinite(value) else None


def _table(table: pd.DataFrame, centre: Position | None) -> dict[str, Any]:
    if "latitude" not in table and "east_m" not in table:
        return {name: _array(table[name]) for name in table}
    east_m, north_m = on_plane_m(table, centre).round()
    places = {"east_m": _listed(east_m), "north_m": _listed(north_m)}
    return places | {name: _array(table[name]) for name in _POINT_COLUMNS if name in table}


def _array(values: Any) -> Any:
    is_plain = isinstance(values, pd.Series | pd.DatetimeIndex) or getattr(values, "dtype", None) == np.float64
    values = values if is_plain else pd.Series(values)
    values = values.infer_objects() if values.dtype == object else values
    if values.dtype.kind == "M":
        since_1970 = values.to_numpy("datetime64[ms]") - np.datetime64(0, "ms")
        return {"seconds": _listed(since_1970 / np.timedelta64(1, "s"))}
    if values.dtype.kind not in "iufb":
        return [None if pd.isna(each) else str(each) for each in values]
    numbers = np.asarray(values, float) if values.dtype == np.float64 else values.to_numpy(float, na_value=np.nan)
    largest = np.abs(numbers[np.isfinite(numbers)]).max(initial=0.0) or 1.0
    return _listed(numbers.round(max(_DIGITS - int(np.ceil(np.log10(largest))), 0)))


def _listed(numbers: np.ndarray) -> list[float | None]:
    if np.isfinite(numbers).all():
        return numbers.tolist()
    listed = numbers.astype(object)
    listed[~np.isfinite(numbers)] = None
    return listed.tolist()
