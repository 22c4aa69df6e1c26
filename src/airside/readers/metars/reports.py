"""One METAR for each station and time, from any number of files."""

import re
from typing import Any

import pandas as pd

from airside.errors import AirsideError
from airside.readers.metars.files import find_metars
from airside.readers.metars.groups import observed_groups
from airside.readers.metars.months import date_bare
from airside.readers.sources import as_input

NIL = r"Z (?:AUTO )?NIL\b"
_KEYS = ["time", "station"]
_COLUMNS = {"station": "string", "time": "datetime64[ns, UTC]", "report": "string"}
# Which of a station's reports for one time stands, from the weakest claim up.
_NIL, _FIVE_MINUTE, _ORIGINAL, _CORRECTED = range(4)


def read_metars(
    files: Any,
    when: pd.Series | None = None,
    month: str | None = None,
    day_first: bool | None = None,
    *,
    timezone: str | None = None,
) -> pd.DataFrame:
    """The `station`, `time` and text (`report`) of each. A correction replaces its original.

    `files` is a path, URL or table, or several. `timezone` is the IANA zone of a column of times that carries none.
    Lines with no date take the month in their file's name, or else `month` (that of the earliest), that of their
    folder, or the one month that fits the times `when`.
    """
    files = as_input("metars", files, timezone=timezone)
    if not files.paths:
        return pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
    tables = []
    for path in files.paths:
        found, name = find_metars(path, day_first, files.timezone), str(files.origin_of(path))
        if (is_bare := found["time"].isna()).any():
            found.loc[is_bare, "time"] = date_bare(name, found[is_bare], when, month)
        tables.append(found.assign(file=name, is_bare=is_bare))
    reports = pd.concat(tables, ignore_index=True).drop_duplicates([*_KEYS, "report"])
    is_alone = ~reports.duplicated(_KEYS, keep=False)
    standing = [*reports.index[is_alone], *_settled(reports[~is_alone])]
    return reports.loc[standing].sort_values(_KEYS, ignore_index=True)[list(_COLUMNS)].astype(_COLUMNS)


def _settled(rivals: pd.DataFrame) -> list[int]:
    """Of the reports that share a station and a time, the row of the one that stands."""
    rivals = rivals.assign(claim=rivals["report"].map(_claim), length=rivals["report"].str.len())
    rivals = rivals[rivals["claim"] == rivals.groupby(_KEYS)["claim"].transform("max")]
    originals = rivals[rivals["claim"] == _ORIGINAL].sort_values(["length", "report"])
    fullest = originals.groupby(_KEYS)[["report", "file"]].transform("last")
    for one, other in zip(originals.itertuples(), fullest.itertuples(), strict=True):
        # Feeds differ in whether they keep the remarks and the trend, and may cut a report short.
        if any(ours != theirs for ours, theirs in zip(*map(observed_groups, (one.report, other.report)), strict=False)):
            advice = "If they are of different months, put each month in its file's name, as in metar.202402. "
            raise AirsideError(
                f"metars: {one.station} has two reports for {one.time:%Y-%m-%d %H:%M} UTC that differ, and neither is "
                f"a correction: '{one.report}' in {one.file}, and '{other.report}' in {other.file}. "
                f"{advice if one.is_bare else ''}Remove the wrong one, or mark the right one COR."
            )
    standing = pd.concat([rivals[rivals["claim"] != _ORIGINAL], originals]).drop_duplicates(_KEYS, keep="last")
    return standing.index.tolist()


def _claim(report: str) -> int:
    if lettered := re.search(r"Z CC([A-Z])\b", report):
        return _CORRECTED + ord(lettered[1]) - ord("A")
    if re.search(r"\bCOR\b", report):
        return _CORRECTED
    if re.search(NIL, report):
        return _NIL
    # IEM mixes in the readings that American stations send every five minutes.
    return _FIVE_MINUTE if "MADISHF" in report else _ORIGINAL
