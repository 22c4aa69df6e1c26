"""Open a file of flights by its content: a table in some layout, a readsb trace or an SBS log."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from airside.errors import AirsideError
from airside.readers.files.content import check_not_junk, named_faults, read_head, table_format
from airside.readers.files.kinds import is_seldom_data
from airside.readers.flights.choice import ADVICE, Choice, NotFlights, choose_layout, layout_of_file
from airside.readers.flights.json_files import read_json
from airside.readers.flights.layouts import LABELS, Layout
from airside.readers.flights.points import as_labels
from airside.readers.flights.sbs import RECEIVER_CLOCK, is_sbs, read_sbs
from airside.readers.table import UserTable, read_in_pieces, read_table
from airside.readers.table.headings import ALL_ROWS, Wanted
from airside.readers.table.records import frame_as_table, frame_headings
from airside.readers.times import Clock

NOT_JOINED = "a list of flights, with no positions"
_AS_TEXT = ("timestamp", "utc_time", "position_time", "position", "onground", *LABELS)
_ROWS_A_PIECE = 1_000_000


@dataclass(frozen=True)
class Opened:
    tables: Iterable[UserTable]
    read_as: str
    layout: Layout | None = None
    clock: str = ""
    flight_list: pd.DataFrame | None = None


def open_file(path: Path, layouts: Mapping[str, Layout], clock: Clock, in_pieces: bool = True) -> Opened:
    """Text always comes `in_pieces`, since parsing it whole takes several times its size."""
    kind, head, encoding = _kind(path)
    if kind == "sbs":
        log, has_zone = read_sbs(path, head, encoding, clock)
        return Opened(_if_any(log), "SBS", clock="" if has_zone else RECEIVER_CLOCK)
    if kind == "json":
        with named_faults(path):
            return open_json(path, read_json(path, clock), layouts)
    choice = layout_of_file(path, layouts)
    if choice.layout.is_flight_list:
        return Opened([], choice.name, flight_list=_flight_list(path, choice))
    rows_each = _ROWS_A_PIECE if in_pieces or head else ALL_ROWS
    tables = read_in_pieces(path, choice.spellings, choice.layout.required, ADVICE, _AS_TEXT, rows_each)
    return Opened(tables, choice.name, choice.layout)


def open_json(path: Path, content: pd.DataFrame | UserTable, layouts: Mapping[str, Layout]) -> Opened:
    if isinstance(content, UserTable):
        return Opened(_if_any(content), "readsb")
    if content.empty:
        raise NotFlights("no rows")
    headings = frame_headings(content)
    choice = choose_layout(path, headings, layouts)
    if choice.layout.is_flight_list:
        raise NotFlights(NOT_JOINED)
    positions = Wanted(choice.spellings).positions(path, headings)
    return Opened([frame_as_table(path, content, positions)], choice.name, choice.layout)


def _kind(path: Path) -> tuple[str, str, str]:
    """`table`, `json` or `sbs`, and of text its first lines and encoding."""
    if is_seldom_data(path.name):
        raise NotFlights("not a file of flights")
    with named_faults(path):
        if not path.stat().st_size:
            check_not_junk(path, "")
            raise NotFlights("an empty file")
        if (form := table_format(path)) != "text":
            return "json" if form == "json" else "table", "", ""
        head, encoding = read_head(path)
    check_not_junk(path, head)
    if not head:
        raise NotFlights("neither text nor a table")
    return "sbs" if is_sbs(head) else "table", head, encoding


def _flight_list(path: Path, choice: Choice) -> pd.DataFrame:
    try:
        return as_labels(read_table(path, choice.spellings, choice.layout.required, ADVICE, LABELS))
    except AirsideError:
        raise NotFlights(NOT_JOINED) from None


def _if_any(table: UserTable) -> list[UserTable]:
    if table.cells.empty:
        raise NotFlights("no positions")
    return [table]
