"""Flow-management regulations, and whether each was for weather."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from airside.readers.sources import as_input
from airside.readers.spelling.airports import icao_codes
from airside.readers.spelling.words import Vocabulary
from airside.readers.table import EmptyTable, UserTable, read_table
from airside.readers.times import Clock, utc_times

_SPELLINGS = {
    "airport": ["airport", "aerodrome", "icao", "reference_location"],
    "start": ["start_time", "start", "wef"],
    "end": ["end_time", "end", "stop", "unt"],
    "reason": ["reason", "cause", "regulation_reason"],
}
_COLUMNS = {"airport": "string", "start": "datetime64[ns, UTC]", "end": "datetime64[ns, UTC]", "cause": "string"}
_WEATHER = (
    r"WEATHER|WX|METEO(?:ROLOGICAL|ROLOGY)?|IMC|LVPS?|LVO|(?:LOW|POOR) VIS|VISIBILITY|RVR|CEILINGS?|LOW CLOUDS?|CBS?|TS"
    r"|TSRA|TSTMS?|CUMULONIMBUS|CONVECTI(?:ON|VE)|THUNDER|LIGHTNING|(?:THUNDER|SNOW|SAND|DUST|WIND|RAIN|HAIL)?STORMS?"
    r"|(?:CROSS|TAIL|HEAD)?WINDS?|WINDY|WINDSHEAR|GUSTS?|GALES?|SQUALLS?|MICROBURSTS?|TURBULENCE|TYPHOONS?|HURRICANES?"
    r"|CYCLONES?|TORNADO(?:ES)?|FOG(?:GY)?|MIST|HAZE|(?:RAIN|SNOW)(?:FALL|S|ING|Y)?|SHOWERS?|PRECIPITATION|DRIZZLE|HAIL"
    r"|SLEET|BLIZZARDS?|ICE|ICY|(?:DE|ANTI)?ICING|FROST|FREEZING"
)
_OTHER = (
    r"OTHERS?|CAPACITY|DEMAND|VOLUME|CONGESTION|STAFF(?:ING)?|EQUIPMENT|RADAR|SENSORS?|ILS|SYSTEMS?|TECHNICAL|FAILURES?"
    r"|OUTAGES?|INDUSTRIAL|STRIKES?|ACCIDENTS?|INCIDENTS?|EMERGENCY|SECURITY|DRONES?|AERODROME|AIRPORT|AIRSPACE|RUNWAYS?"
    r"|RWYS?|TAXIWAYS?|TWYS?|CLOSURES?|CLOSED|WORKS?|WIP|MAINTENANCE|CONSTRUCTION|SERVIC(?:ES?|ING)|INSPECTIONS?"
    r"|CALIBRATION|TRAINING|MILITARY|EVENTS?|(?:RE)?ROUT(?:ES?|E?INGS?)|ENVIRONMENT(?:AL)?|NOISE|ATC|WAKE"
    r"|VOLCANIC|ASH|BIRDS?"
)
# A failed weather radar, or wake turbulence, is no weather.
_REASONS = Vocabulary(
    {"weather": rf"(?<!WAKE )(?:{_WEATHER})(?! (?:RADAR|SENSOR|STATION|EQUIPMENT|FARM|TURBINE))", "other": _OTHER}
)
# The network manager's letters. It counts de-icing (D) as weather.
_LETTERS = dict.fromkeys("WD", "weather") | dict.fromkeys("ACEGIMNOPRSTV", "other")
_LETTER = re.compile(r"([A-Z])(?:$|\s*[:(]|\s+[-–])")


def read_regulations(files: Any, day_first: bool | None = None, *, timezone: str | None = None) -> pd.DataFrame:
    """Each one's `airport`, `start`, `end` (not included) and `cause`: weather or other. One given twice counts once.

    `files` is a path, URL or table, or several. `timezone` is the IANA zone of times that carry none.
    """
    files = as_input("regulations", files, timezone=timezone)
    tables = [read_regulations_file(path, day_first, files.timezone) for path in files.paths]
    tables = [table for table in tables if table is not None]
    regulations = pd.concat(tables) if tables else pd.DataFrame(columns=list(_COLUMNS))
    return regulations.astype(_COLUMNS).drop_duplicates(ignore_index=True)


def causes(table: UserTable, name: str) -> pd.Series:
    """A column of reasons as weather or other. An empty cell stays empty."""
    text = table.cells[name].astype("string").str.strip().str.upper().replace("", pd.NA)
    found = text.map({reason: _cause(reason) for reason in text.dropna().unique()}).astype("string")
    if (unknown := found.isna() & text.notna()).any():
        table.refuse(name, unknown, "is no known reason. Write Weather or Other, or the network manager's letter.")
    return found


def _cause(reason: str) -> str | None:
    """Weather wins where both are named, as in "capacity reduced by fog"."""
    letter = _LETTER.match(reason)
    named = [*_REASONS.stated(reason), _LETTERS.get(letter[1]) if letter else None]
    if "weather" in named:
        return "weather"
    return "other" if "other" in named or "weather" in _REASONS.denied(reason) else None


def read_regulations_file(path: Path, day_first: bool | None, timezone: str | None = None) -> pd.DataFrame | None:
    advice = "Regulations need airport, start_time, end_time and reason."
    try:
        table = read_table(path, _SPELLINGS, list(_SPELLINGS), advice, list(_SPELLINGS))
    except EmptyTable:
        return None
    start, end = (utc_times(table, name, Clock(timezone, day_first, "regulations")) for name in ("start", "end"))
    if (end < start).any():
        table.refuse("end", end < start, "is before the start. Check the dates.")
    for name in ("airport", "reason"):
        if table.cells[name].isna().any():
            table.refuse(name, table.cells[name].isna(), "stands where one is needed. Fill it or drop the row.")
    airport = icao_codes(table.cells["airport"]).fillna(table.cells["airport"].astype("string"))
    return pd.DataFrame({"airport": airport, "start": start, "end": end, "cause": causes(table, "reason")})
