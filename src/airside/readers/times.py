"""Times as users write them, in UTC. A time with no zone is taken as UTC."""

import warnings

import numpy as np
import pandas as pd

from airside.readers.table import UserTable

_EARLIEST, _LATEST = pd.Timestamp("1990", tz="UTC"), pd.Timestamp("2100", tz="UTC")
_DAY_AND_MONTH = r"^(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b"
_SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30", tz="UTC")


def utc_times(table: UserTable, name: str, day_first: bool | None, day_first_key: str) -> pd.Series:
    """A column as UTC times. `day_first` settles dates such as 01/02/2024, where the file does not."""
    column = table.cells[name]
    if pd.api.types.is_datetime64_any_dtype(column):
        times = pd.to_datetime(column, utc=True, cache=False)  # the cache would box thousands of times first
    elif pd.api.types.is_numeric_dtype(column):
        times = _from_numbers(column.astype(float))
    else:
        codes, spellings = pd.factorize(column)
        text = pd.Series(np.asarray(spellings).astype(str)).str.strip().str.replace(r"(?<=\d),(?=\d)", ".", regex=True)
        numbers = pd.to_numeric(text, errors="coerce")
        if numbers.notna().mean() > 0.5:
            parsed = _from_numbers(numbers)
        else:
            order = _is_day_first(text, day_first)
            if order is None:
                table.refuse(
                    name,
                    column.notna(),
                    f"could be day first or month first. Write dates as 2024-02-01, or set {day_first_key}.",
                )
            parsed = _from_text(text, order)
        times = parsed.reindex(codes).set_axis(column.index)
    wrong = ~times.between(_EARLIEST, _LATEST)
    if wrong.any():
        table.refuse(name, wrong, "is not a date and time. Write it as 2024-02-01 13:05:00, or as Unix seconds.")
    return times.dt.as_unit("ns")


def _from_numbers(numbers: pd.Series) -> pd.Series:
    typical = numbers.median()
    for digits, layout in ((12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")):
        if 1.99 <= typical / 10 ** (digits - 1) < 2.1:
            return pd.to_datetime(numbers.map("{:.0f}".format), format=layout, utc=True, errors="coerce")
    if numbers.min() >= 36_526 and numbers.max() < 73_051 and numbers.max() - numbers.min() < 3 and (numbers % 1).any():
        return (_SPREADSHEET_EPOCH + pd.to_timedelta(numbers, unit="D")).dt.round("ms")
    per_second = 1000 ** sum(typical > limit for limit in (1e11, 1e14, 1e17))
    return pd.to_datetime((numbers / per_second * 1000).round(), unit="ms", utc=True, errors="coerce")


def _is_day_first(text: pd.Series, stated: bool | None) -> bool | None:
    parts = text.str.extract(_DAY_AND_MONTH).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    if (first > 12).any() or (second > 12).any() or (first == second).all():
        return bool((first > 12).any())
    if stated is None and (parts[1] == ".").all():
        return True  # nobody writes month first with dots
    return stated


def _from_text(text: pd.Series, day_first: bool) -> pd.Series:
    parsed = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    # A bare time of day would be given today's date.
    dated = text.str.contains(r"\d[/.-]\d+[/.-]\d|[A-Za-z]{3}.*\d|\d{8}") & parsed.isna()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        others = pd.to_datetime(text[dated], format="mixed", dayfirst=day_first, utc=True, errors="coerce")
    return parsed.fillna(others)
