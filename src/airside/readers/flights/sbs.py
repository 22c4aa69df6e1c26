"""SBS (BaseStation) logs, where position, velocity and callsign come in separate messages."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from airside.errors import AirsideError
from airside.readers.files.content import named_faults, read_bytes
from airside.readers.scratch import drop_scratch, scratch_path
from airside.readers.table import UserTable, number_marks, read_cells
from airside.readers.times import Clock, own_times, read_times, utc_times

logger = logging.getLogger(__name__)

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
    17: "squawk",
    21: "onground",
}
_TEXT_FIELDS = (0, 4, 6, 7, 10, 17)
# As a receiver writes it, after whatever a logger put first, or as a spreadsheet saves it again.
_MESSAGE = re.compile(r'(?im)^(?P<before>.{0,80}?)"?\bMSG"?(?P<separator>[,;\t]) ?"?\d"?(?:(?P=separator)[^\n]*?){6}')
# A logger that was stopped in a message, and started again, writes the next one on the same line.
_RUN_TOGETHER = re.compile(rb"MSG,(?:[^\r\nM]*+M)+?SG,[^\r\n]*")
_MOST_FIELDS = 40
_VELOCITY_LASTS_S = 10
_LABEL_LASTS_S = 1800
_ZONE_STEP, _LOGGED_WITHIN = pd.Timedelta(minutes=15), pd.Timedelta(minutes=2)


def is_sbs(head: str) -> bool:
    return "msg" in head.lower() and bool(_MESSAGE.search(head))


def unknown_zone(source: str, others: Sequence[str]) -> AirsideError:
    return AirsideError(
        f"flights: {source} is an SBS log, in the local time of its receiver, so it cannot be set against "
        f"{' or '.join(others)}. Set timezones.flights to that zone, such as Europe/Paris or UTC."
    )


def read_sbs(path: Path, head: str, encoding: str, clock: Clock) -> tuple[UserTable, bool]:
    """The messages with a position, each with the velocity, callsign and squawk last heard from that aircraft.

    Also whether the zone of their times is known.
    """
    table = _messages(path, head, encoding)
    times, has_zone = _times(table, clock)
    cells = table.cells.assign(timestamp=times).sort_values("timestamp", kind="stable")
    # dump1090 marks with H what is geometric. A climb rate is the same either way, but an altitude is not.
    is_geometric = _ends_in_h(cells["altitude"])
    cells["altitude"] = cells["altitude"].mask(is_geometric)
    if (is_marked := _ends_in_h(cells["vertical_rate"])).any():
        cells["vertical_rate"] = cells["vertical_rate"].mask(is_marked, cells["vertical_rate"].astype(str).str[:-1])
    for name in ("groundspeed", "track", "vertical_rate", "callsign", "squawk"):
        heard = cells[["timestamp", name]].where(cells[name].notna(), axis=0).groupby(cells["icao24"]).ffill()
        lasts_s = _LABEL_LASTS_S if name in {"callsign", "squawk"} else _VELOCITY_LASTS_S
        cells[name] = heard[name].where((cells["timestamp"] - heard["timestamp"]).dt.total_seconds() <= lasts_s)
    cells = cells[cells["latitude"].notna()].drop(columns=["logged", "message", "date", "clock"])
    if is_geometric.any() and len(cells) and cells["altitude"].isna().all():
        raise AirsideError(
            f"{path} has only geometric altitudes, marked H, and aircraft fly by barometric ones. "
            "Run dump1090 without --gnss."
        )
    return replace(table, cells=cells), has_zone


def _messages(path: Path, head: str, encoding: str) -> UserTable:
    before, separator = _MESSAGE.findall(head)[0]
    shift = before.count(separator)
    text_fields = [*range(shift), *(field + shift for field in _TEXT_FIELDS)]
    options = {"dtype": dict.fromkeys(text_fields, "string"), **number_marks(path, -1, separator)}
    with named_faults(path), _without_cut_messages(path, head, separator) as whole:
        lines = next(read_cells(whole, -1, separator, _MOST_FIELDS, encoding, **options))
    cells = lines[[field + shift for field in _FIELDS]].set_axis(list(_FIELDS.values()), axis=1)
    cells = cells[cells["message"].str.upper().str.endswith("MSG") & cells["icao24"].notna() & cells["clock"].notna()]
    logged = lines[0][cells.index] if shift else cells["message"].str[:-3]
    cells = cells.assign(
        logged=logged.str.strip('\ufeff []":,;|\t'),
        timestamp=cells["date"] + " " + cells["clock"],
        icao24=cells["icao24"].str.lower(),
    )
    table = UserTable(path, cells, {name: name for name in cells}, "line")
    if (wrong := cells["clock"].str.count(":") != 2).any():
        table.refuse("clock", wrong, "is not hours, minutes and seconds. A spreadsheet may have dropped the hours.")
    return table


@contextmanager
def _without_cut_messages(path: Path, head: str, separator: str) -> Iterator[Path]:
    """The log itself, or a copy with the same line numbers. A number that is cut would read as another."""
    content, joined = _RUN_TOGETHER.subn(b"", read_bytes(path))
    if joined:
        logger.warning("Left out, of %s: lines in which a message is cut by the next (%d).", path.name, joined)
    last = content[max(content.rfind(b"\n"), content.rfind(b"\r")) + 1 :]
    whole_cells = max(line.count(separator) for line in head.splitlines())
    is_unfinished = b"MSG" in last and last.count(separator.encode()) < whole_cells
    if not (joined or is_unfinished):
        del content
        yield path
        return
    copy = scratch_path(path.name)
    try:
        copy.write_bytes(content.removesuffix(last) if is_unfinished else content)
        yield copy
    finally:
        drop_scratch([copy])


def _times(table: UserTable, clock: Clock) -> tuple[pd.Series, bool]:
    """The messages' own times. A logger's stamp with a zone shows the receiver's, and must agree with them."""
    try:
        logged = read_times(table, "logged", clock) if table.cells["logged"].str.len().gt(0).any() else None
    except AirsideError:
        logged = None  # what stands first may as well be a line number or a receiver's name
    if logged is None or not logged.has_zone:
        return utc_times(table, "timestamp", clock), clock.timezone is not None

    def in_utc(shown: pd.Series) -> pd.Series:
        shifted = shown - (shown - logged.utc).dt.round(_ZONE_STEP)
        return shifted.where((shifted - logged.utc).abs() <= _LOGGED_WITHIN, logged.utc)

    return own_times(table, "timestamp", clock, in_utc), True


def _ends_in_h(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return pd.Series(False, column.index)
    return column.astype(str).str.endswith(("H", "h"))
