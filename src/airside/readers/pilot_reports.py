"""Pilot reports of turbulence: a plain table, or an export of the Iowa Environmental Mesonet."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.readers.sources import as_input
from airside.readers.spelling.words import Vocabulary
from airside.readers.table import UserTable, plain, read_table
from airside.readers.times import Clock, utc_times

_NEEDED = {
    "time": ["time", "timestamp", "valid"],
    "latitude": ["latitude", "lat"],
    "longitude": ["longitude", "lon"],
    "altitude": ["altitude", "alt", "fl", "flight_level"],
    "turbulence": ["turbulence", "category", "intensity"],
}
_SPELLINGS = _NEEDED | {"aircraft": ["aircraft", "callsign", "typecode"], "mesonet": ["atrcc", "urgent"]}
_COLUMNS = {
    "timestamp": "datetime64[ns, UTC]",
    "latitude": float,
    "longitude": float,
    "altitude": float,
    "reported": "string",
    "source": "string",
}
_HIGHEST_LEVEL = 600
# Worst first: a report of "LGT OCNL MOD" counts as moderate.
_INTENSITIES = {
    "severe": r"SEV|SVR|SEVERE?|SEVRE|E?XTRM|EXTREME",
    "moderate": r"MOD|MDT|MODT|MODERATE",
    "light": r"LGT|LIGHT|LT",
    "nil": r"NEG|NEGATIVE|NIL|NONE|SMTH|SMOOTHE?|NO TURB(?:C|ULENCE)?",
}
# Typists run these into an intensity, as in LGTMOD and MODTURB.
_RUN_IN = r"(?:LGT|MOD|OCNL|CONT|TURBC?|CHOP)?"
# An intensity of icing, or one that was only forecast, is not the turbulence that was met.
_NOT_MET = r" (?:RIME|ICE|ICG|ICING|MXD|MIXED|(?:TURB )?(?:FCST|FORECAST))"
_WORDS = Vocabulary({name: f"{_RUN_IN}(?:{words}){_RUN_IN}(?!{_NOT_MET})" for name, words in _INTENSITIES.items()})


def read_pilot_reports(files: Any, day_first: bool | None = None, *, timezone: str | None = None) -> pd.DataFrame:
    """Reports with their time, position, altitude (ft) and `reported` class, empty where the text names none.

    `files` is a path, URL or table, or several. `timezone` is the IANA zone of times that carry none.
    A report that was filed twice, as by two stations, counts once.
    """
    files = as_input("pilot_reports", files, timezone=timezone)
    if not files.paths:
        return pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS).assign(simulated=files.simulated)
    reports = pd.concat(
        [
            read_reports_file(path, day_first, files.timezone).assign(source=name)
            for path, name in files.labels().items()
        ]
    )
    # Rounded, since two exports may differ in their units or decimals.
    is_repeated = reports.drop(columns="source").round({"latitude": 4, "longitude": 4, "altitude": -1}).duplicated()
    reports = reports.loc[~is_repeated, list(_COLUMNS)].reset_index(drop=True)
    return reports.astype(_COLUMNS).assign(simulated=files.simulated)


def read_reports_file(path: Path, day_first: bool | None, timezone: str | None = None) -> pd.DataFrame:
    advice = "Pilot reports need time, latitude, longitude, altitude (ft) and turbulence."
    table = read_table(path, _SPELLINGS, list(_NEEDED), advice)
    text = table.cells["turbulence"].astype("string")
    worst = {each: next(iter(_WORDS.stated(each)), None) for each in text.dropna().unique()}
    clock = Clock(timezone, day_first, "pilot_reports", "turbulence.reading.day_first")
    return pd.DataFrame(
        {
            "timestamp": utc_times(table, "time", clock),
            "latitude": table.numbers("latitude", unit="deg", within=(-90, 90)),
            "longitude": table.numbers("longitude", unit="deg", within=(-180, 360)),
            "altitude": _altitude_ft(table),
            "reported": text.map(worst).astype("string"),
            "aircraft": table.cells["aircraft"].astype("string").fillna("") if "aircraft" in table.cells else "",
        }
    )


def _altitude_ft(table: UserTable) -> Floats:
    """A cell may be a flight level, as FL350. So is a column headed FL, but for the Mesonet's, which is in feet."""
    cells = table.cells["altitude"]
    levels = cells.astype("string").str.extract(r"(?i)^\s*FL\s*(\d{1,3})\s*$", expand=False).astype(float)
    others = replace(table, cells=table.cells.assign(altitude=cells.astype(object).mask(levels.notna())))
    is_headed_so = plain(table.headings["altitude"]) in {"fl", "flightlevel"} and "mesonet" not in table.cells
    is_in_levels = is_headed_so and not (others.numbers("altitude") > _HIGHEST_LEVEL).any()
    feet = others.numbers("altitude", unit="ft", assumed="FL" if is_in_levels else "ft")
    return np.where(levels.notna(), levels * 100, feet)
