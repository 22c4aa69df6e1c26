"""SBS (BaseStation) logs, where position, velocity and callsign come in separate messages."""

import re
from pathlib import Path

import pandas as pd

from airside.errors import AirsideError
from airside.readers.table import UserTable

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
_MOST_FIELDS = 40
_VELOCITY_LASTS_S = 10
_CALLSIGN_LASTS_S = 1800


def is_sbs(head: str) -> bool:
    return bool(re.search(r"^MSG,\d,", head, re.MULTILINE))


def read_sbs(path: Path, encoding: str) -> UserTable:
    """The messages with a position, each with the velocity and callsign last heard from that aircraft."""
    try:
        cells = pd.read_csv(
            path,
            names=range(_MOST_FIELDS),
            dtype=str,
            encoding=encoding,
            encoding_errors="replace",
            skip_blank_lines=False,
        )
    except pd.errors.ParserError as error:
        raise AirsideError(f"{path} is a damaged SBS log: {str(error).strip()}. Remove that line.") from None
    cells = cells[list(_FIELDS)].rename(columns=_FIELDS).set_axis(cells.index + 1)
    cells = cells[cells["message"].eq("MSG") & cells["icao24"].notna() & cells["clock"].notna()]
    cells["timestamp"] = cells["date"].str.replace("/", "-") + " " + cells["clock"]
    time = pd.to_datetime(cells["timestamp"], format="ISO8601", errors="coerce")
    cells = cells.loc[time.sort_values(kind="stable").index]
    for name in ("groundspeed", "track", "vertical_rate", "callsign"):
        heard = time[cells.index].where(cells[name].notna()).groupby(cells["icao24"]).ffill()
        is_fresh = (time[cells.index] - heard).dt.total_seconds() <= (
            _CALLSIGN_LASTS_S if name == "callsign" else _VELOCITY_LASTS_S
        )
        cells[name] = cells[name].astype("string").groupby(cells["icao24"]).ffill().where(is_fresh)
    cells = cells[cells["latitude"].notna()].drop(columns=["message", "date", "clock"])
    return UserTable(path, cells, {name: name for name in cells}, "line")
