"""From the spelling of a time to what the clock showed, and the name of its zone."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from airside.arrays import as_durations
from airside.readers.spelling.zones import IANA_NAME, OFFSET

PLAIN_ISO = (
    r"^(?P<wall>\d{4}[-/]\d\d[-/]\d\d[T ](?:[01]\d|2[0-3]):\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<zone>Z|UTC|[+-]\d\d:?\d\d|)$"
)
_CLOCK = re.compile(r"\d:\d\d(:\d\d(\.\d+)?)?|\d{8}[T ]?\d{4}(\d\d(\.\d+)?)?")
_DATE_WORD = re.compile(
    r"(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*"
    r"|[ap]\.?m\.?|t|st|nd|rd|th|at|of|h"
)
_WORD = re.compile(r"(?i)[ap]\.m\.?|[^\W\d_]+")
_AS_IN_A_FILE_NAME = r"(?<=\d{4}-\d\d-\d\d)[ T_](\d\d)-(\d\d)-(\d\d)"
_END_OF_DAY = r"(?<![\d:])24:00(?::00(?:\.0+)?)?(?![\d:.])|(?:(?<=\d{8})[T ]?|(?<=\d)[T ])2400(?:00)?$"
_SHORT_DATE = r"(?<![\d:/.-])(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?![\d:])"
_SPREADSHEET_EPOCH = pd.Timestamp("1899-12-30")
_MOST_SECONDS = 9e9  # that pandas can hold
_MONTH, _NEARLY_A_YEAR = pd.Timedelta(days=31), pd.Timedelta(days=300)


class UnknownOrder(ValueError):
    """Nothing tells which number of a date is the day. The message gives the choices."""


def from_numbers(numbers: pd.Series) -> pd.DataFrame:
    """`wall` and `zone` of Unix times, of YYYYMMDDHH[MM[SS]], or of a spreadsheet's days."""
    typical = numbers.median()
    # As Unix seconds, ten such digits would be in the 2030s.
    is_hourly = typical > 1.99e9 and not ((numbers % 100 >= 24) | (numbers // 10**4 % 100 > 12)).any()
    for digits in (10, 12, 14) if is_hourly else (12, 14):
        if 1.99 <= typical / 10 ** (digits - 1) < 2.1:
            codes, values = pd.factorize(numbers, use_na_sentinel=False)
            text = pd.Series(values).map("{:.0f}".format)
            wall = _parsed(text.str[:8] + " " + text.str[8:].str.ljust(4, "0")).where(text.str.len() == digits)
            return pd.DataFrame({"wall": wall.to_numpy()[codes], "zone": ""}, numbers.index)
    if numbers.min() >= 36_526 and numbers.max() < 73_051 and numbers.max() - numbers.min() < 3 and (numbers % 1).any():
        return pd.DataFrame({"wall": _SPREADSHEET_EPOCH + as_durations(numbers * 86_400), "zone": ""}, numbers.index)
    per_second = 1000 ** sum(typical > limit for limit in (1e11, 1e14, 1e17))
    seconds = numbers / per_second
    since_1970 = as_durations(seconds.where(seconds.abs() < _MOST_SECONDS))
    return in_zone(pd.Series(np.datetime64(0, "ns") + since_1970, numbers.index), "UTC")


def in_zone(wall: pd.Series, zone: str) -> pd.DataFrame:
    zones = pd.Categorical.from_codes(np.zeros(len(wall), np.int8), [zone], validate=False)
    return pd.DataFrame({"wall": wall, "zone": zones}, copy=False)


def from_text(text: pd.Series, day_first: bool | None) -> pd.DataFrame:
    """`wall`, empty for what is no time, and `zone`, an empty string where none is named."""
    plain = pc.extract_regex(pa.array(text, pa.string()), PLAIN_ISO)
    wall, zone = (pd.Series(pc.struct_field(plain, name).to_numpy(False), text.index) for name in ("wall", "zone"))
    times = pd.to_datetime(wall, format="ISO8601", errors="coerce")
    if len(others := text[wall.isna()].astype(object)):
        parts = pd.DataFrame(map(split_zone, others), others.index, ["wall", "zone"])
        times[others.index] = _parsed(_year_first(parts["wall"], day_first))
        zone[others.index] = parts["zone"]
    return pd.DataFrame({"wall": times, "zone": zone.astype("category")})


def split_zone(text: str) -> tuple[str, str]:
    """A time without its zone, and that zone. Every word that is no part of a date is taken to name it."""
    text = re.sub(r"[−–]", "-", text)
    text = re.sub(_AS_IN_A_FILE_NAME, r" \1:\2:\3", text)
    clock = _CLOCK.search(text)
    head, tail = (text[: clock.end()], text[clock.end() :]) if clock else ("", text)
    name = re.search(IANA_NAME, tail)
    tail = tail.replace(name[0], " ") if name else tail
    if offset := re.search(OFFSET, tail):
        # An offset is exact, so a name beside it adds nothing.
        tail = re.sub(r"\(.*\)", " ", tail.replace(offset[0], " ", 1))
    words = [word for word in _WORD.findall(head + tail) if not _DATE_WORD.fullmatch(word)]
    wall = _WORD.sub(lambda word: " " if word[0] in words else word[0], head + tail)
    zone = offset or name
    return re.sub(r"[()\[\]]", " ", wall).strip(), zone[0] if zone else " ".join(words)


def _year_first(text: pd.Series, day_first: bool | None) -> pd.Series:
    """Rewrite dates such as 01/02/2024 in the one order that fits all of them."""
    parts = text.str.extract(_SHORT_DATE).dropna()
    if parts.empty:
        return text
    first, second, last = (parts[at].astype(int) for at in (0, 2, 3))
    orders = {"day": _dates(last, second, first), "month": _dates(last, first, second)}
    if (last < 100).all():
        orders["year"] = _dates(first, second, last)
    order = _order(orders, day_first, has_dots=bool((parts[1] == ".").all()))
    clocks = text[parts.index].str.replace(_SHORT_DATE, " ", n=1, regex=True).str.strip(" ,T")
    return (
        (orders[order].dt.strftime("%Y-%m-%d ") + clocks).reindex(text.index).fillna(text.drop(parts.index)).fillna("")
    )


def _dates(year: pd.Series, month: pd.Series, day: pd.Series) -> pd.Series:
    year = year.where(year >= 100, year + np.where(year < 90, 2000, 1900))
    return pd.to_datetime((year * 10_000 + month * 100 + day).astype(str), format="%Y%m%d", errors="coerce")


def _order(orders: dict[str, pd.Series], day_first: bool | None, has_dots: bool) -> str:
    fewest = min(dates.isna().sum() for dates in orders.values())
    fitting = {name: dates for name, dates in orders.items() if dates.isna().sum() == fewest}
    stated = {True: "day", False: "month", None: "day" if has_dots else ""}[day_first]  # dots are a day-first habit
    if stated in fitting:
        return stated
    # From 17/08/02 to 17/08/03 is a day, not a year.
    spans = {name: dates.max() - dates.min() for name, dates in fitting.items()}
    if min(spans.values()) <= _MONTH:
        fitting = {name: dates for name, dates in fitting.items() if spans[name] < _NEARLY_A_YEAR}
    if day_first is False and len(fitting) > 1:
        fitting.pop("day", None)
    best, *others = fitting
    if not fewest and any(not fitting[name].equals(fitting[best]) for name in others):
        raise UnknownOrder(" or ".join(f"{name} first" for name in fitting))
    return best


def _parsed(text: pd.Series) -> pd.Series:
    ends_day = text.str.contains(_END_OF_DAY)
    text = (
        text.str.replace(_END_OF_DAY, " 00:00", regex=True)
        .str.replace(r"[T,]? +|[,_](?=\d\d?:)", " ", regex=True)
        .str.strip()
    )
    # A bare time of day would be given today's date, and an offset that is still here was not understood.
    is_dated = text.str.contains(r"\d[/.-]\d+[/.-]\d|[A-Za-z]{3}.*\d|\d{8}")
    text = text.where(is_dated & ~text.str.contains(r"\+|(?::\d\d(?:\.\d+)?|\d[ T]\d\d?(?=-\d\d$)) ?-\d"))
    parsed = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        others = pd.to_datetime(text[parsed.isna()], format="mixed", utc=True, errors="coerce")
    return parsed.fillna(others).dt.tz_localize(None) + pd.to_timedelta(ends_day.astype(int), "D")
