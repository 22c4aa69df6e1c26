"""The reports in one file: a table such as IEM's or aviationweather.gov's, Ogimet's text, or plain lines."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from airside.errors import AirsideError
from airside.readers.files.content import check_no_holes, check_size, named_faults, read_bytes, read_head, table_format
from airside.readers.metars.months import nearest_times
from airside.readers.table import UserTable, locate, plain, read_headings, read_table
from airside.readers.times import Clock, own_times

_SPELLINGS = {
    "time": ["valid", "observation_time", "obs_time", "timestamp", "datetime", "date_time", "date", "time"],
    "report": ["metar", "raw_text", "raw_ob", "raw_metar", "raw", "report"],
}
_REPORT = re.compile(
    r"(?P<forecast>TAF\s+(?:AMD\s+|COR\s+)?)?(?:(?:METAR|SPECI)\s+)?(?P<correction>COR\s+)?"
    r"\b(?P<station>[A-Z][A-Z0-9]{3})\s+(?P<early>COR\s+)?"
    r"(?P<stamp>(?:0[1-9]|[12]\d|3[01])(?:(?:[01]\d|2[0-3])[0-5]\d|2400))Z(?P<body>[^=\n]*)"
)
_OGIMET_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[,;]?(\d\d)[,;]?(\d\d)[ T,;]?(\d\d)[:,;]?(\d\d)(?:\d\d)?(?!\d)")
_DATE = re.compile(
    r"(?P<day>\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d\d?[ -][A-Z]{3,9}[ -]\d{4})"
    r"(?:[ T,;\t]+(?P<time>\d\d?:\d\d(?::[\d.]+)?(?: ?[AP]M\b)?(?:Z| ?(?:UTC|GMT))?(?:[-+]\d[\d:]*)?))?"
)
_STARTS_NO_REPORT = r"\n[ \t]+(?!\S+\s+(?:COR\s+)?\d{6}Z|METAR|SPECI|TAF|\d{8}|\d{4}[-/]\d\d[-/])(?=\S)"
# A teleprinter does not indent the rest of a report, but ends it with an equals sign.
_RUNS_ON = r"(?<=[^=\s]) *\n(?=(?:(?!\d{6}Z|METAR|SPECI|TAF)[A-Z0-9/+ -])+=)"
_NO_METAR = (
    "holds no METAR. Give IEM's CSV with its 'metar' column, aviationweather.gov's CSV or JSON, Ogimet's text, "
    "or lines such as 'EGLL 312350Z 24008KT 9999 FEW030 04/02 Q1021'."
)
# Archives file a report of 11:51 under 12:00.
_NOMINAL = pd.Timedelta(minutes=10)


def find_metars(path: Path, day_first: bool | None, timezone: str | None = None) -> pd.DataFrame:
    """Each report's `station`, `stamp` (DDHHMM) and `report`, and its `time` if the file gives the date."""
    check_size(path)
    with named_faults(path):
        is_text = table_format(path) == "text"
    columns = locate(read_headings(path, [name for names in _SPELLINGS.values() for name in names]), _SPELLINGS)
    if "report" in columns and ("time" in columns or not is_text):
        table = read_table(path, _SPELLINGS, ["report"], "", as_text=list(_SPELLINGS))
        parts = table.cells["report"].astype(str).str.upper().str.replace("\n", " ").str.extract(_REPORT)
        table = replace(table, cells=parts.assign(time=table.cells.get("time")))
    elif is_text:
        table = _read_lines(path)
    else:
        raise AirsideError(f"{path} {_NO_METAR}")
    found = table.cells.dropna(subset="station")
    found = found[found["forecast"].isna() & ~found["body"].str.match(r"\s+\d{4}/\d{4}\b").astype(bool)]
    if found.empty:
        raise AirsideError(f"{path} {_NO_METAR}")
    correction = pd.Series("COR ", found.index).where(found["correction"].notna() | found["early"].notna(), "")
    body = found["body"].str.replace(r'[\s";,]+', " ", regex=True).str.rstrip()
    reports = found[["station", "stamp"]].assign(
        report=correction + found["station"] + " " + found["stamp"] + "Z" + body,
        time=_times(replace(table, cells=found), Clock(timezone, day_first, "metars")),
    )
    return reports.reset_index(drop=True)


def _times(table: UserTable, clock: Clock) -> pd.Series:
    """The reports' own stamps, in the month that their rows give, if the two agree."""
    dated = table.cells.dropna(subset="time")
    if dated.empty:
        return pd.Series(pd.NaT, table.cells.index, "datetime64[ns, UTC]")
    has_days_only = dated["time"].astype(str).str.fullmatch(r"\d+[-/. ]\w+[-/. ]\d+").all()
    tolerance = pd.Timedelta(days=1) if has_days_only else _NOMINAL
    is_noaas = plain(table.headings["time"]) in {"observationtime", "obstime"}

    def stamp_of(rows: pd.Series) -> pd.Series:
        own = nearest_times(dated["stamp"], rows)
        # Where a station's clock is wrong, NOAA puts the second at which the report came in.
        return own.mask(is_noaas & (rows.dt.second != 0) & ((own - rows).abs() > tolerance))

    return own_times(replace(table, cells=dated), "time", clock, stamp_of, tolerance).reindex(table.cells.index)


def _read_lines(path: Path) -> UserTable:
    with named_faults(path):
        encoding = read_head(path)[1]
        check_no_holes(path, encoding)
        text = read_bytes(path).decode(encoding, errors="replace")
    text = re.sub(_STARTS_NO_REPORT, " ", re.sub(r"(?m)^#.*", "", "\n".join(text.upper().splitlines())))
    text = re.sub(_RUNS_ON, " ", text)
    rows, end = [], 0
    for report in _REPORT.finditer(text):
        rows.append(report.groupdict() | {"time": _date_before(text[end : report.start()])})
        end = report.end()
    cells = pd.DataFrame(rows, range(1, len(rows) + 1), [*_REPORT.groupindex, "time"], dtype=object)
    return UserTable(path, cells, {"time": "date"}, "report")


def _date_before(text: str) -> str | None:
    """The date that begins a report's line, or stands alone on the line above, as NOAA serves single reports."""
    *above, line = text.split("\n")
    alone = above[-1].strip() if above else ""
    if ogimet := _OGIMET_DATE.search(line) or _OGIMET_DATE.fullmatch(alone):
        return "{}-{}-{} {}:{}Z".format(*ogimet.groups())
    date = _DATE.search(line) or _DATE.fullmatch(alone)
    return f"{date['day']} {date['time'] or ''}".strip() if date else None
