"""A METAR's stamp gives only the day and the time. This finds its month. Today's date plays no part."""

import re

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.errors import AirsideError

_MONTH_KEY = "holding.weather.metar_month"
_NEAR = pd.Timedelta(hours=1)
_DAY = pd.Timedelta(days=1)
_WRAP_DAYS = 20
_FOLDERS_READ = 3
_MONTH_NAMES = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_MONTH_NAME = rf"(?<![a-z])({'|'.join(_MONTH_NAMES)}|{'|'.join(name[:3] for name in _MONTH_NAMES)}|sept)(?![a-z])"
_YEAR, _MONTH = r"(?P<year>199\d|20\d\d)", r"(?P<month>0[1-9]|1[0-2])"
_NAMED_DATES = [
    re.compile(rf"(?<!\d){pattern}(?!\d)")
    for pattern in (
        rf"{_YEAR}(?P<mark>[-_. /]?|/month=){_MONTH}(?:(?P=mark)(?P<day>0[1-9]|[12]\d|3[01])(?:\d\d){{0,3}})?",
        rf"{_YEAR}(?:[-_./]|/month=)(?P<month>[1-9])",
        rf"(?<!\d\d[-_.]){_MONTH}[-_. ]?{_YEAR}",
    )
]


def nearest_times(stamps: pd.Series, rough: pd.Series) -> pd.Series:
    """Each stamp in whichever month puts it nearest to a rough time."""
    months = rough.dt.tz_localize(None).to_numpy("datetime64[M]")
    best = _in_months(stamps, months)
    for step in (-1, 1):
        other = _in_months(stamps, months + step)
        best = best.mask(best.isna() | ((other - rough).abs() < (best - rough).abs()), other)
    return best


def date_bare(name: str, bare: pd.DataFrame, when: pd.Series | None, month: str | None) -> pd.Series:
    """Times for the reports of the file `name` that have only a `station` and a `stamp`.

    Their month is that in the file's name, or else `month`, that of its folder, or the one that fits the times `when`.
    """
    parts = name.lower().split("/")
    span = _named_span("/".join(parts[-1:] if month else parts[-1 - _FOLDERS_READ :]))
    if span and (times := _within(span, name, bare, when)) is not None:
        return times
    later_months = _later_months(bare, is_one_month=False)
    if month:
        times = _in_months(bare["stamp"], np.datetime64(month, "M") + later_months)
        if times.isna().any():
            raise AirsideError(f"{name}: {bare['stamp'][times.isna()].iloc[0]}Z is no day of that month, {month}.")
        return times
    fitting = {}
    if when is not None and len(when):
        fitting = _near(_choices(bare, later_months, when.min() - _NEAR, when.max() + _NEAR), when)
    if word := re.search(_MONTH_NAME, parts[-1]):
        fitting = {first: times for first, times in fitting.items() if (times.dt.month == _number(word[0])).any()}
    if len(fitting) != 1:
        cause = f"they could begin in {' or '.join(list(fitting)[:4])}" if fitting else "their days fit no flight"
        raise AirsideError(
            f"{name} has reports with no month, and {cause}. Check that they are of the flights' dates. Put the month "
            f"in the file's name, as in metar.202402, or set {_MONTH_KEY} to the month of the earliest, as in 2024-02."
        )
    return next(iter(fitting.values()))


def _named_span(name: str) -> tuple[pd.Period, pd.Period] | None:
    """The first and last month, or day, in the last part of a path that has any."""
    name = re.sub(rf"[-_. ]*{_MONTH_NAME}[-_. ]*", lambda word: f"_{_number(word[1]):02d}_", name)
    name = name.replace("/_", "/").replace("_/", "/")
    found = [each for pattern in _NAMED_DATES for each in pattern.finditer(name)]
    if not found:
        return None
    depth = max(name.count("/", 0, each.end()) for each in found)
    found = [each for each in found if name.count("/", 0, each.end()) == depth]
    periods = [
        _period(each["year"], each["month"], each.groupdict().get("day")) for each in found if each.re is found[0].re
    ]
    return min(periods, key=lambda each: each.start_time), max(periods, key=lambda each: each.end_time)


def _period(year: str, month: str, day: str | None) -> pd.Period:
    whole = pd.Period(year=int(year), month=int(month), freq="M")
    return whole.asfreq("D", "start") + (int(day) - 1) if day else whole


def _number(month_name: str) -> int:
    return [name[:3] for name in _MONTH_NAMES].index(month_name[:3]) + 1


def _within(
    span: tuple[pd.Period, pd.Period], name: str, bare: pd.DataFrame, when: pd.Series | None
) -> pd.Series | None:
    """Times within a day of the named months. A single day in a name need only be near some of the reports."""
    start, end = span[0].start_time.tz_localize("UTC"), span[1].end_time.tz_localize("UTC")
    is_one_day = span[0] == span[1] and span[0].freqstr == "D"
    later_months = _later_months(bare, is_one_month=span[0] == span[1] and not is_one_day)
    fitting = {}
    for first, times in _choices(bare, later_months, start - _DAY, end + _DAY).items():
        is_near = times.between(start - _DAY, end + _DAY)
        if is_near.any() if is_one_day else is_near.all() and times.between(start, end).any():
            fitting[first] = times
    if len(fitting) > 1 and when is not None:
        fitting = _near(fitting, when)
    if len(fitting) == 1:
        return next(iter(fitting.values()))
    if is_one_day and "/" in name and _named_span(name.lower().rpartition("/")[2]) is None:
        return None  # a folder named for the day on which it was made
    named = " to ".join(dict.fromkeys(map(str, span)))
    raise AirsideError(
        f"{name} has reports with no month, and its name says {named}, but that does not place their days, "
        f"{bare['stamp'].iloc[0]}Z to {bare['stamp'].iloc[-1]}Z. Give each month a file, named as in metar.202402."
    )


def _choices(bare: pd.DataFrame, later_months: Ints, start: pd.Timestamp, end: pd.Timestamp) -> dict[str, pd.Series]:
    """The reports' times for each first month that has all their days, and could bring some between these times."""
    first, last = (np.datetime64(each.tz_localize(None), "M") for each in (start, end))
    months = np.arange(first - later_months.max(), last + 1)
    choices = {str(each): _in_months(bare["stamp"], each + later_months) for each in months}
    return {month: times for month, times in choices.items() if times.notna().all()}


def _near(choices: dict[str, pd.Series], when: pd.Series) -> dict[str, pd.Series]:
    hours = pd.concat([when - _NEAR, when, when + _NEAR]).dt.floor("h")
    return {month: times for month, times in choices.items() if times.dt.floor("h").isin(hours).any()}


def _in_months(stamps: pd.Series, months: np.ndarray) -> pd.Series:
    """NaT where the month has no such day."""
    number = stamps.to_numpy(int)
    days = months.astype("datetime64[D]") + (number // 10_000 - 1)
    times = days.astype("datetime64[m]") + (number // 100 % 100 * 60 + number % 100)
    has_day = days.astype("datetime64[M]") == months
    return pd.Series(times.astype("datetime64[ns]"), stamps.index).where(has_day).dt.tz_localize("UTC")


def _later_months(bare: pd.DataFrame, is_one_month: bool) -> Ints:
    """How many months each report lies after the earliest, by the order of each station's reports."""
    stamps = bare["stamp"].astype(int)
    later = stamps.groupby(bare["station"]).transform(_months_on, is_one_month)
    days, crosses = stamps // 10_000, later.groupby(bare["station"]).transform("max") == 1
    if crosses.any():
        # A station that reports on only one side of the month's end follows the others.
        first_day, last_day = days[crosses & (later == 0)].min(), days[crosses & (later == 1)].max()
        if last_day < first_day:
            later = later.where(crosses, (days < (first_day + last_day) / 2).astype(int))
    return later.to_numpy()


def _months_on(stamps: pd.Series, is_one_month: bool) -> Ints:
    days = stamps.to_numpy() // 10_000
    steps = np.sign(np.diff(stamps.to_numpy(), prepend=stamps.iloc[0]))
    is_leap = np.abs(np.diff(days, prepend=days[0])) > _WRAP_DAYS
    directions = np.unique(steps[~is_leap & (steps != 0)])
    if len(directions) == 1 or (is_one_month and not len(directions)):
        direction = directions[0] if len(directions) else 1
        months = np.cumsum(is_leap & (steps != direction)) * direction
        return months - months.min()
    if is_one_month:
        return np.zeros(len(days), int)
    # Out of order: the days run on from the end of their longest break.
    seen = np.unique(days)
    return (days < seen[np.diff(seen, prepend=seen[-1] - 31).argmax()]).astype(int)
