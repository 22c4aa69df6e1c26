"""METARs as text with their station and time: IEM's CSV, NOAA's cache, Ogimet's text, or plain lines."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.readers.content import check_no_holes, check_size, named_faults, read_bytes, read_head
from airside.readers.sources import InputFiles
from airside.readers.table import locate, read_headings, read_table
from airside.readers.times import Clock, utc_times

_SPELLINGS = {"time": ["valid", "observation_time", "timestamp", "time"], "report": ["metar", "raw_text", "report"]}
_REPORT = (
    r"(?P<forecast>TAF\s+(?:AMD\s+)?)?(?:(?:METAR|SPECI)\s+)?(?P<correction>COR\s+)?"
    r"\b(?P<station>[A-Z][A-Z0-9]{3})\s+(?P<early>COR\s+)?(?P<stamp>[0-3]\d[0-2]\d[0-5]\d)Z(?P<body>[^=\n]*)"
)
# Ogimet's 202111300650 or 2021,11,30,06,50, or a date and time on the line above as NOAA serves single reports.
_DATE = r"(?P<date>(?:19|20)\d\d[-/,;.]?\d\d[-/,;.]?\d\d[ T,;]?\d\d[:,;]?\d\d)(?::00)?Z?[\s,;\"]+"
_STARTS_NO_REPORT = r"\n[ \t]+(?!\S+\s+(?:COR\s+)?\d{6}Z|METAR|SPECI|TAF|\d{8})(?=\S)"
NIL = r"Z (?:AUTO )?NIL\b"
_NOT_DATA = {".md", ".pdf", ".png", ".tsv"}
_NO_METAR = (
    "holds no METAR. Give IEM's CSV with its 'metar' column, NOAA's cache, Ogimet's text, "
    "or lines such as 'EGLL 312350Z 24008KT 9999 FEW030 04/02 Q1021'."
)
_MONTH_KEY = "holding.weather.metar_month"
_NEAR = pd.Timedelta(hours=1)
_COLUMNS = {"station": "string", "time": "datetime64[ns, UTC]", "report": "string"}


def read_metars(
    files: InputFiles, when: pd.Series | None = None, month: str | None = None, day_first: bool | None = None
) -> pd.DataFrame:
    """One report for each station and time; a correction replaces its original.

    Lines with no date are put in `month` (that of the earliest), or else in the one month that fits the times `when`.
    """
    if not files.paths:
        return pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
    tables = [_reports(path, find_metars(path, day_first), when, month) for path in files.paths]
    if all(table.empty for table in tables):
        raise AirsideError(f"{files.paths[0]} {_NO_METAR}")
    reports = pd.concat([table for table in tables if len(table)], ignore_index=True)
    reports["is_correction"] = reports["report"].str.contains(r"\bCOR\b|Z CC[A-Z]\b")
    reports["is_nil"] = reports["report"].str.contains(NIL)
    reports = reports.sort_values(["time", "station", "is_nil", "is_correction"], ascending=[True, True, False, True])
    return reports.drop_duplicates(["station", "time"], keep="last", ignore_index=True)[list(_COLUMNS)].astype(_COLUMNS)


def find_metars(path: Path, day_first: bool | None) -> pd.DataFrame:
    """The parts of each report in a file, and its time if the file gives the month."""
    check_size(path)
    headings = read_headings(path, [name for names in _SPELLINGS.values() for name in names])
    if len(locate(headings, _SPELLINGS)) == len(_SPELLINGS):
        table = read_table(path, _SPELLINGS, list(_SPELLINGS), "", as_text=list(_SPELLINGS))
        found = table.cells["report"].astype(str).str.upper().str.extract(_REPORT)
        found["time"] = utc_times(table, "time", Clock(None, day_first, "metars"))
    else:
        with named_faults(path):
            encoding = read_head(path)[1]
            check_no_holes(path, encoding)
            text = read_bytes(path).decode(encoding, errors="replace")
        text = re.sub(_STARTS_NO_REPORT, " ", re.sub(r"(?m)^#.*", "", "\n".join(text.upper().splitlines())))
        pattern = re.compile(f"(?:{_DATE})?{_REPORT}")
        found = pd.DataFrame(
            [each.groupdict() for each in pattern.finditer(text)], columns=list(pattern.groupindex), dtype=object
        )
        digits = found["date"].astype("string").str.replace(r"\D", "", regex=True)
        found["time"] = pd.to_datetime(digits, format="%Y%m%d%H%M", utc=True, errors="coerce")
    found = found.dropna(subset="station")
    found = found[found["forecast"].isna() & ~found["body"].str.match(r"\s+\d{4}/\d{4}\b").astype(bool)]
    if found.empty and path.suffix.lower() not in _NOT_DATA:
        raise AirsideError(f"{path} {_NO_METAR}")
    return found


def _reports(path: Path, found: pd.DataFrame, when: pd.Series | None, month: str | None) -> pd.DataFrame:
    if (is_bare := found["time"].isna()).any():
        found.loc[is_bare, "time"] = _dated(path, found[is_bare], when, month)
    correction = np.where(found["correction"].notna() | found["early"].notna(), "COR ", "")
    body = found["body"].str.replace(r'[\s";,]+', " ", regex=True).str.rstrip()
    return found.assign(report=correction + found["station"] + " " + found["stamp"] + "Z" + body)[list(_COLUMNS)]


def _dated(path: Path, bare: pd.DataFrame, when: pd.Series | None, month: str | None) -> pd.Series:
    """Times for reports that give only the day of the month. Today's date plays no part."""
    stamp = bare["stamp"].astype(int)
    into_month = pd.to_timedelta((stamp // 10_000 - 1) * 1440 + stamp // 100 % 100 * 60 + stamp % 100, unit="min")
    later_months = into_month.dt.days.groupby(bare["station"]).transform(_months_on).to_numpy()

    def starting(first: np.datetime64) -> pd.Series:
        starts = pd.Series((first + later_months).astype("datetime64[ns]"), bare.index).dt.tz_localize("UTC")
        return (starts + into_month).where((starts + into_month).dt.month == starts.dt.month)

    if month:
        times = starting(np.datetime64(month, "M"))
        if times.isna().any():
            raise AirsideError(f"{path}: {bare['stamp'][times.isna()].iloc[0]}Z is no day of that month, {month}.")
        return times
    fitting = {}
    if when is not None and len(when):
        hours = pd.concat([when - _NEAR, when, when + _NEAR]).dt.floor("h")
        first, last = (np.datetime64(each.tz_localize(None), "M") for each in (hours.min(), hours.max()))
        choices = {str(each): starting(each) for each in np.arange(first - later_months.max(), last + 1)}
        fitting = {
            name: times
            for name, times in choices.items()
            if times.notna().all() and times.dt.floor("h").isin(hours).any()
        }
    if len(fitting) != 1:
        cause = f"they could begin in {' or '.join(list(fitting)[:4])}" if fitting else "their days fit no flight"
        raise AirsideError(
            f"{path} has reports with no month, and {cause}. Check that they are of the flights' dates, and set "
            f"{_MONTH_KEY} to the month of the earliest, as in 2024-02."
        )
    return next(iter(fitting.values()))


def _months_on(days: pd.Series) -> np.ndarray:
    """How many months each report of one station lies after the earliest, by their order in the file."""
    steps = np.diff(days.to_numpy(), prepend=days.iloc[0])
    wraps = np.abs(steps) > 20
    direction = np.unique(np.sign(steps[steps != 0]) * np.where(wraps, -1, 1)[steps != 0])
    if len(direction) == 1:
        months = np.cumsum(wraps) * direction[0]
        return months - months.min()
    # Out of order: the days run on from the end of their longest break.
    seen = np.unique(days)
    return (days.to_numpy() < seen[np.diff(seen, prepend=seen[-1] - 30).argmax()]).astype(int)
