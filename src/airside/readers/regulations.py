"""Flow-management regulations, and whether each was for weather."""

from pathlib import Path

import numpy as np
import pandas as pd

from airside.airports.places import icao_codes
from airside.readers.sources import InputFiles
from airside.readers.table import EmptyTable, UserTable, read_table
from airside.readers.times import Clock, utc_times

_SPELLINGS = {
    "airport": ["airport", "aerodrome", "icao", "reference_location"],
    "start": ["start_time", "start", "wef"],
    "end": ["end_time", "end", "stop", "unt"],
    "reason": ["reason", "cause", "regulation_reason"],
}
_COLUMNS = {"airport": "string", "start": "datetime64[ns, UTC]", "end": "datetime64[ns, UTC]", "cause": "string"}
# The network manager's letters, or words. It counts de-icing (D) as weather.
_WEATHER = (
    r"^[WD](?:$|\s*[-–:])|WEATHER|\bWX\b|ICING|METEO|FOG|THUNDER|STORM|SNOW|\bWINDS?\b|VISIB|\bLVP|\bCB\b|CEILING"
)
_OTHER = (
    r"^[ACEGIMNOPRSTV](?:$|\s*[-–:])|NO[NT]?[- ]WEATHER|OTHER|CAPACITY|STAFF|EQUIPMENT|INDUSTRIAL|STRIKE|ACCIDENT"
    r"|INCIDENT|AERODROME|AIRSPACE|MILITARY|EVENT|ROUT|ENVIRONMENT|\bATC\b"
)


def read_regulations(files: InputFiles, day_first: bool | None = None) -> pd.DataFrame:
    """Each one's `airport`, `start`, `end` (not included) and `cause`: weather or other."""
    tables = [table for path in files.paths if (table := read_regulations_file(path, day_first)) is not None]
    return (pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(_COLUMNS))).astype(_COLUMNS)


def causes(table: UserTable, name: str) -> pd.Series:
    """A column of reasons as weather or other. An empty cell stays empty."""
    text = table.cells[name].astype("string").str.strip().str.upper().replace("", pd.NA)
    is_weather = text.str.contains(_WEATHER) & ~text.str.contains(r"NO[NT]?[- ]WEATHER")
    if (unknown := ~(is_weather | text.str.contains(_OTHER)).fillna(True)).any():
        table.refuse(name, unknown, "is no known reason. Write Weather or Other, or the network manager's letter.")
    return pd.Series(np.where(is_weather.fillna(False), "weather", "other"), text.index, "string").where(text.notna())


def read_regulations_file(path: Path, day_first: bool | None) -> pd.DataFrame | None:
    advice = "Regulations need airport, start_time, end_time and reason."
    try:
        table = read_table(path, _SPELLINGS, list(_SPELLINGS), advice, list(_SPELLINGS))
    except EmptyTable:
        return None
    start, end = (utc_times(table, name, Clock(None, day_first, "regulations")) for name in ("start", "end"))
    if (end < start).any():
        table.refuse("end", end < start, "is before the start. Check the dates.")
    for name in ("airport", "reason"):
        if table.cells[name].isna().any():
            table.refuse(name, table.cells[name].isna(), "stands where one is needed. Fill it or drop the row.")
    airport = icao_codes(table.cells["airport"]).fillna(table.cells["airport"].astype("string"))
    return pd.DataFrame({"airport": airport, "start": start, "end": end, "cause": causes(table, "reason")})
