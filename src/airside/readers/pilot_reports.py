"""Pilot reports of turbulence: a plain table, or an export of the Iowa Environmental Mesonet."""

from pathlib import Path

import numpy as np
import pandas as pd

from airside.readers.sources import InputFiles
from airside.readers.table import read_table
from airside.readers.times import Clock, utc_times

_SPELLINGS = {
    "time": ["time", "timestamp", "valid"],
    "latitude": ["latitude", "lat"],
    "longitude": ["longitude", "lon"],
    "altitude": ["altitude", "altitude_ft", "fl"],
    "turbulence": ["turbulence", "category", "intensity"],
}
_COLUMNS = {
    "timestamp": "datetime64[ns, UTC]",
    "latitude": float,
    "longitude": float,
    "altitude": float,
    "reported": "string",
    "source": "string",
}
# Worst first: a report of "LGT OCNL MOD" counts as moderate. Smooth air is in the lightest class.
_WORDS = {
    "severe": r"SEV|SVR|E?XTRM|EXTREME",
    "moderate": r"MOD|MDT",
    "light": r"LGT|LIGHT|\bLT\b|NEG|NIL|SMTH|SMOOTH",
}


def read_pilot_reports(files: InputFiles, day_first: bool | None = None) -> pd.DataFrame:
    """Reports with their time, position, altitude (ft) and `reported` class, empty where the text names none."""
    tables = [read_reports_file(path, day_first).assign(source=source) for path, source in files.labels().items()]
    reports = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(_COLUMNS))
    return reports.astype(_COLUMNS).assign(simulated=files.simulated)


def read_reports_file(path: Path, day_first: bool | None) -> pd.DataFrame:
    advice = "Pilot reports need time, latitude, longitude, altitude (ft) and turbulence."
    table = read_table(path, _SPELLINGS, list(_SPELLINGS), advice)
    text = table.cells["turbulence"].astype(str).str.upper()
    # "NO SEVERE" denies an intensity.
    text = text.str.replace(r"\bNOT?\s+(SEV|SVR|MOD|MDT)\w*", "", regex=True)
    classes = np.select([text.str.contains(words) for words in _WORDS.values()], list(_WORDS), "")
    return pd.DataFrame(
        {
            "timestamp": utc_times(
                table, "time", Clock(None, day_first, "pilot_reports", "turbulence.reading.day_first")
            ),
            "latitude": table.numbers("latitude", within=(-90, 90)),
            "longitude": table.numbers("longitude", within=(-180, 360)),
            "altitude": table.numbers("altitude"),
            "reported": pd.Series(classes, text.index, dtype="string").replace("", pd.NA),
        }
    )
