"""The type of a column that nobody has described, from how its cells are spelt."""

import re
from dataclasses import replace

import pandas as pd

from airside.readers.spelling.zones import LOCAL, TWO_MEANINGS, named_zone, zone_in_heading
from airside.readers.table import UserTable
from airside.readers.times import Clock, utc_times

_GAPS = ["-", "--", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none"]
_BOOLEANS = {"true": True, "false": False}
_INTEGER = r"[-+]?\d{1,18}"
_GROUPED_INTEGER = r"-?\d{1,3}([,\s]\d{3}){0,4}"
_NUMBER = r"(?i)[-+]?((\d+|\d{1,3}([ ,.\xa0\u202f]\d{3})+)([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|[-+]?inf"
# 007 would lose its zeros, a telephone number its sign, and a very long number its last digits.
_CODE = r"0\d+|\+\d{8,}|\d{19,}"
_HEXADECIMAL = r"(?i)\d+e\d+"
_ISO_TIME = r"\d{4}[-/]\d\d[-/]\d\d([T ]\d\d:\d\d.*)?"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_LOCAL_DAY = (
    rf"\d\d?[/.-]\d\d?[/.-](\d{{4}}|\d\d(?=[T ,]+\d\d?:))|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?, \d{{4}}"
)
_LOCAL_TIME = rf"({_LOCAL_DAY})([T ,]+\d\d?:\d\d.*)?"
_ANY_YEAR = (1678, 2262)  # that pandas can hold
_MOSTLY = 0.9
_LONGEST_CODE = 2
_ADVICE = "Correct it, or list the column in augmentation.text_columns."


def typed(table: UserTable, name: str, clock: Clock) -> pd.Series:
    """Booleans, integers, numbers or UTC times if every cell is one, and otherwise the text as it stands.

    Words such as NA mark a gap only among those types. In text they may be values.
    """
    text = table.cells[name]
    known = text[text.notna() & ~text.str.lower().isin(_GAPS)].str.replace("−", "-")
    if known.empty:
        return text
    spellings = known.value_counts(sort=False)
    words = spellings.index.str

    def are_all(pattern: str, what: str) -> bool:
        """A few odd cells among many are slips, which would otherwise turn the whole column into text."""
        fits = [re.fullmatch(pattern, word) is not None for word in spellings.index]
        if _MOSTLY * len(known) <= spellings[fits].sum() < len(known):
            table.refuse(name, ~known.isin(spellings.index[fits]), f"is not {what}, unlike the rest. {_ADVICE}")
        return all(fits)

    has_gaps = len(known) < len(text)
    integer_type = "Int64" if has_gaps else "int64"
    if words.lower().isin(_BOOLEANS).all():
        return known.str.lower().map(_BOOLEANS).astype("boolean" if has_gaps else bool).reindex(text.index)
    if words.fullmatch(_CODE).any() or (words.fullmatch(_HEXADECIMAL).any() and not words.contains(r"[.,]").any()):
        return text
    if words.fullmatch(_INTEGER).all():
        return known.astype("int64").astype(integer_type).reindex(text.index)
    if are_all(_NUMBER, "a number"):
        numbers = _numbers(table, name, known)
        is_whole = words.fullmatch(_GROUPED_INTEGER).all() and (numbers % 1 == 0).all()
        return (numbers.astype(integer_type) if is_whole else numbers).reindex(text.index)
    if are_all(f"{_ISO_TIME}|{_LOCAL_TIME}", "a date"):
        return _times(table, name, known, clock).reindex(text.index)
    return text


def _times(table: UserTable, name: str, known: pd.Series, clock: Clock) -> pd.Series:
    """A date with no time of day is the same in every zone. Brackets in these headings may hold any remark."""
    has_clock = known.str.contains(":").any()
    zone = zone_in_heading(table.headings[name])
    is_a_zone = zone == LOCAL or zone in TWO_MEANINGS or named_zone(zone) is not None
    clock = replace(clock, timezone=clock.timezone if has_clock else None, years=_ANY_YEAR)
    dated = replace(table, cells=known.to_frame(name))
    return utc_times(dated, name, replace(clock, heeds_headings=bool(has_clock and is_a_zone)))


def typed_label(table: UserTable, name: str) -> pd.Series:
    """Classes are text, `none` and `NA` among them, unless all are whole numbers or all booleans."""
    is_plain = table.cells[name].dropna().str.fullmatch(r"(?i)-?\d+|true|false").all()
    return typed(table, name, Clock()) if is_plain else _one_spelling(table.cells[name])


def _one_spelling(labels: pd.Series) -> pd.Series:
    """`Severe` and `severe.` take the commoner spelling. Short codes such as `A` and `a` may be different classes."""
    spellings = labels.value_counts().index.to_series()
    words = spellings.str.normalize("NFKC").str.casefold().str.rstrip(".")
    return labels.map(spellings.groupby(words.where(words.str.len() > _LONGEST_CODE, spellings)).transform("first"))


def _numbers(table: UserTable, name: str, known: pd.Series) -> pd.Series:
    """The other columns settle what a comma or a point means. Beside decimal commas, 1.200 may be twelve hundred."""
    has_point = known.str.contains(".", regex=False)
    is_in_doubt = has_point.any() and known.str.fullmatch(r"-?(0|[1-9]\d{0,2}(\.\d{3})*)").all()
    if is_in_doubt and table.cells.head(1000).stack().str.fullmatch(r"-?[\d.]+,\d+").any():
        table.refuse(
            name, has_point, "could have a decimal point or a thousands point. Save it with no thousands mark."
        )
    cells = table.cells.copy(deep=False)
    cells[name] = known
    return pd.Series(replace(table, cells=cells).numbers(name), cells.index)[known.index]
