"""What the clock showed in each row of a column, and the zone that the file gives for it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from airside.readers.spelling.zones import zone_in_heading, zone_in_titles
from airside.readers.table import UserTable
from airside.readers.times.clock import Clock
from airside.readers.times.spellings import UnknownOrder, from_numbers, from_text, in_zone

_TIME_OF_DAY = r"\s*\d\d?:\d\d[^/]*"
_ROUNDED_BY_A_SPREADSHEET = r"\d[.,]\d{1,5}E\+\d\d"
_DECIMAL_COMMA = r"(^\d+|:\d\d:\d\d),(?=\d+(?![\d/.-]))"
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_MOST_HOURS = 14


def as_shown(table: UserTable, name: str, clock: Clock) -> pd.DataFrame:
    """For each row, the `wall` time and the name of its `zone`, which is empty if the file has none."""
    table = _with_dates(table, name)
    shown = _parsed(table, name, clock)
    wall, (first, last) = shown["wall"], clock.years
    if wall.hasnans:
        problem = "is not a date and time. Write it as 2024-02-01 13:05:00, or as Unix seconds."
        table.refuse(name, wall.isna(), problem)
    if (wrong := (wall < pd.Timestamp(first, 1, 1)) | (wall > pd.Timestamp(last, 1, 1))).any():
        problem = f"is not a date and time from {first} to {last}. Write it as 2024-02-01 13:05:00, or as Unix seconds."
        table.refuse(name, wrong, problem)
    zone = shown["zone"].astype("category", copy=False)
    if clock.heeds_headings:
        zone = _or_else(zone, zone_in_heading(table.headings[name]))
        if "its_zone" in table.cells and (zone == "").any():
            zone = zone.astype(object).mask(zone == "", _zone_names(table.cells["its_zone"])).astype("category")
        zone = _or_else(zone, zone_in_titles(table.titles))
    return pd.DataFrame({"wall": wall.astype("datetime64[ns]", copy=False), "zone": zone}, copy=False)


def zone_of_column(table: UserTable, name: str) -> str:
    """The zone that is named once for all of a column."""
    return zone_in_heading(table.headings[name]) or zone_in_titles(table.titles)


def _or_else(zone: pd.Series, other: str) -> pd.Series:
    return zone.map(lambda own: own or other, na_action=None) if other else zone


def _zone_names(column: pd.Series) -> pd.Series:
    """A small number is the hours ahead of UTC."""

    def name(cell: object) -> str:
        hours = pd.to_numeric(str(cell), errors="coerce")
        is_hours = abs(hours) <= _MOST_HOURS and len(str(cell).partition(".")[0].lstrip("+-")) <= 2
        return f"UTC{hours:+g}" if is_hours else str(cell).strip()

    return column.map({cell: name(cell) for cell in column.dropna().unique()}).astype(object).fillna("")


def _with_dates(table: UserTable, name: str) -> UserTable:
    """Times of day take their date from its own column."""
    cells = table.cells
    if "its_date" not in cells or not cells[name].head(1).astype(str).str.fullmatch(_TIME_OF_DAY).all():
        return table
    days = cells["its_date"].astype(str).str.replace(r"[ T]00:00:00$|(?<=^\d{8})\.0$", "", regex=True)
    return replace(table, cells=cells.assign(**{name: days + " " + cells[name].astype(str)}))


def _parsed(table: UserTable, name: str, clock: Clock) -> pd.DataFrame:
    column = table.cells[name]
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return in_zone(pd.Series(column.array.tz_convert(None), column.index, copy=False), "UTC")
    if pd.api.types.is_datetime64_any_dtype(column):
        return in_zone(column, "")
    if pd.api.types.is_numeric_dtype(column):
        return from_numbers(column.astype(float))
    codes, spellings = pd.factorize(column)
    # Arrow's strings, since each row may have a spelling of its own.
    text = pd.Series(np.asarray(spellings, object), dtype="string[pyarrow]").str.strip()
    if len(text) and text.head(100).str.fullmatch(_ROUNDED_BY_A_SPREADSHEET).all():
        table.refuse(name, column.notna(), "is a time that a spreadsheet rounded. Export it with all its digits.")
    if text.str.contains(",", regex=False).any():
        text = text.astype(object).str.replace(_DECIMAL_COMMA, r"\1.", regex=True).astype(text.dtype)
    is_number = text.str.fullmatch(_NUMBER).astype(bool)
    try:
        if is_number.mean() > 0.5:
            parsed = from_numbers(text.where(is_number).astype("float64[pyarrow]").astype(float))
        else:
            parsed = from_text(text, clock.day_first)
    except UnknownOrder as choices:
        table.refuse(
            name, column.notna(), f"could be {choices}. Write dates as 2024-02-01, or set {clock.day_first_key}."
        )
    return parsed.reindex(codes).set_axis(column.index)
