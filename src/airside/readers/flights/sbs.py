"""SBS (BaseStation) logs, where position, velocity and callsign come in separate messages."""

import re
from pathlib import Path

from airside.readers.content import named_faults
from airside.readers.table import UserTable, number_marks, read_cells
from airside.readers.times import Clock, utc_times

# dump1090 stamps its messages with the local time of the machine that it runs on.
RECEIVER_CLOCK = "receiver"
_FIELDS = {
    0: "message",
    4: "icao24",
    6: "date",
    7: "clock",
    10: "callsign",
    11: "altitude",
    12: "groundspeed",
    13: "track",
    14: "latitude",
    15: "longitude",
    16: "vertical_rate",
    21: "onground",
}
_TEXT_FIELDS = (0, 4, 6, 7, 10)
# As a receiver writes it, or as a spreadsheet saves it again.
_MESSAGE = re.compile(r'^\ufeff?"?MSG"?([,;\t]) ?"?\d', re.MULTILINE | re.IGNORECASE)
_MOST_FIELDS = 40
_VELOCITY_LASTS_S = 10
_CALLSIGN_LASTS_S = 1800


def is_sbs(head: str) -> bool:
    return bool(_MESSAGE.search(head))


def read_sbs(path: Path, head: str, encoding: str, day_first: bool | None) -> UserTable:
    """The messages with a position, each with the velocity and callsign last heard from that aircraft."""
    separator = _MESSAGE.findall(head)[0]
    options = {"dtype": dict.fromkeys(_TEXT_FIELDS, "string"), **number_marks(path, -1, separator)}
    with named_faults(path):
        cells = next(read_cells(path, -1, separator, _MOST_FIELDS, encoding, **options))
    cells = cells[list(_FIELDS)].rename(columns=_FIELDS)
    cells = cells[cells["message"].str.upper().eq("MSG") & cells["icao24"].notna() & cells["clock"].notna()]
    cells = cells.assign(timestamp=cells["date"] + " " + cells["clock"], icao24=cells["icao24"].str.lower())
    headings = {name: name for name in cells}
    table = UserTable(path, cells, headings, "line")
    if (wrong := cells["clock"].str.count(":") != 2).any():
        table.refuse("clock", wrong, "is not hours, minutes and seconds. A spreadsheet may have dropped the hours.")
    cells["timestamp"] = utc_times(table, "timestamp", Clock(None, day_first))
    cells = cells.sort_values("timestamp", kind="stable")
    for name in ("groundspeed", "track", "vertical_rate", "callsign"):
        heard = cells[["timestamp", name]].where(cells[name].notna(), axis=0).groupby(cells["icao24"]).ffill()
        lasts_s = _CALLSIGN_LASTS_S if name == "callsign" else _VELOCITY_LASTS_S
        cells[name] = heard[name].where((cells["timestamp"] - heard["timestamp"]).dt.total_seconds() <= lasts_s)
    return UserTable(
        path, cells[cells["latitude"].notna()].drop(columns=["message", "date", "clock"]), headings, "line"
    )
