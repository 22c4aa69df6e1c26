"""Read each file of flights by its content: a table in some layout, a readsb trace or an SBS log."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.parallel.progress import track
from airside.readers.files.content import check_not_junk, named_faults, read_head, table_format
from airside.readers.files.kinds import is_seldom_data
from airside.readers.flights.choice import ADVICE, NotFlights, choose_layout, layout_of_file
from airside.readers.flights.json_files import read_json
from airside.readers.flights.layouts import LABELS, Layout, Units, user_layouts
from airside.readers.flights.plausibility import check_units
from airside.readers.flights.points import as_labels, as_points
from airside.readers.flights.sbs import RECEIVER_CLOCK, is_sbs, read_sbs, unknown_zone
from airside.readers.sources import InputFiles, as_input, damage
from airside.readers.table import EmptyTable, UserTable, read_in_pieces, read_table
from airside.readers.table.headings import Wanted
from airside.readers.table.records import frame_as_table, frame_headings
from airside.readers.table.workbook import sheets_left_out
from airside.readers.times import Clock
from airside.storage.labels import concat_tables

_AS_TEXT = ("timestamp", "utc_time", "position_time", "position", "onground", *LABELS)
_ROWS_A_PIECE = 1_000_000
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class FileRead:
    """One file's points, or the reason why it gave none."""

    source: str
    dataset: str
    layout: str = ""
    caveat: str = ""
    points: pd.DataFrame | None = None
    skipped: str = ""
    clock: str = ""  # RECEIVER_CLOCK, where the zone of the times is unknown and may well not be UTC


@dataclass(frozen=True)
class _Opened:
    tables: Iterable[UserTable]
    read_as: str
    layout: Layout | None = None
    clock: str = ""


def read_flights(
    where: Any, layouts: Mapping[str, Layout] | None = None, day_first: bool | None = None, timezone: str | None = None
) -> pd.DataFrame:
    """All points as they were recorded, in traffic's names and units. `flights.clean_flights` makes flights of them.

    `where` is a file, folder, archive, glob, URL, sample or public set, a list of these, or a DataFrame, `Traffic` or
    `Flight`. `layouts` replace those of conf/base and conf/local. `day_first` settles dates such as 01/02/2024, and
    `timezone` is the IANA zone of times that carry none.
    """
    reads = read_files(as_input("flights", where, timezone=timezone), layouts or user_layouts(), day_first)
    return concat_tables([read.points for read in reads if read.points is not None])


def read_files(files: InputFiles, layouts: Mapping[str, Layout], day_first: bool | None) -> Iterator[FileRead]:
    """One file at a time, and a large one in pieces. Lists of flights are read first, to label the points."""
    labels, lists, clock = files.labels(), {}, Clock(files.timezone, day_first)
    if any(layout.is_flight_list for layout in layouts.values()) and len(labels) > 1:
        lists = {path: table for path in labels if (table := _flight_list(path, layouts)) is not None}
    known = _by_flight_id(list(lists.values())) if lists else None
    skipped = []
    first_by_clock: dict[str, str] = {}
    for path, label in track(labels.items(), "Flight files"):
        dataset, rows = files.dataset_of(path), 0
        # A sample's rows must not depend on which other samples were cleaned with it.
        source = dataset if dataset.startswith("sample:") else label
        try:
            if path in lists:
                raise NotFlights("a list of flights, joined to the positions")
            opened = _open(path, layouts, clock)
            for table in opened.tables:
                points = _checked_points(_with_folder_labels(table, str(files.origin_of(path))), opened, clock)
                points = _labelled(points, known, source=source, dataset=dataset)
                rows += len(points)
                first_by_clock.setdefault(opened.clock, source)
                caveat = opened.layout.caveat if opened.layout else ""
                yield FileRead(source, dataset, opened.read_as, caveat, points, clock=opened.clock)
        except (NotFlights, EmptyTable) as error:
            reason = "no rows" if isinstance(error, EmptyTable) else str(error)
        except AirsideError as error:
            reason = damage(error, path, files.skip_damaged, len(labels) > 1)
            reason += f", after {rows:,} sound rows" if rows else ""
        else:
            if len(first_by_clock) > 1:
                raise unknown_zone(first_by_clock[RECEIVER_CLOCK], [first_by_clock[""]])
            for sheet, reason in sheets_left_out(path, source).items():
                yield FileRead(sheet, dataset, skipped=reason)
            continue
        skipped.append(f"{source}: {reason}")
        yield FileRead(source, dataset, skipped=reason)
    if not first_by_clock:
        raise AirsideError(f"flights: '{files.name}' holds no positions. {'; '.join(skipped[:5])}.")


def _with_folder_labels(table: UserTable, origin: str) -> UserTable:
    """A partitioned data set keeps some of its columns in the names of its folders, as in `icao24=400abc`."""
    in_folders = dict(re.findall(r"/(\w+)=([^/]+)(?=/)", origin))
    labels = {
        name: unquote(value)
        for name, value in in_folders.items()
        if name in LABELS and name not in table.cells and value != _NO_PARTITION
    }
    if not labels:
        return table
    return replace(table, cells=table.cells.assign(**labels), headings=table.headings | {name: name for name in labels})


def _checked_points(table: UserTable, opened: _Opened, clock: Clock) -> pd.DataFrame:
    units = opened.layout.units if opened.layout else Units()
    points = as_points(table, units, clock)
    read_in = {name: (name in table.cells and table.stated_unit(name)) or unit for name, unit in units}
    check_units(points, read_in, table.path, opened.read_as)
    points["max_gap_s"] = np.float32(opened.layout.max_gap_s if opened.layout else 0)
    return points


def _labelled(points: pd.DataFrame, by_id: pd.DataFrame | None, **origin: str) -> pd.DataFrame:
    for name, labels in [] if by_id is None else by_id.items():
        if points[name].isna().all():
            points[name] = points["flight_id"].map(labels).astype(object).astype("category")
    for key, value in origin.items():
        points[key] = pd.Categorical.from_codes(np.zeros(len(points), np.int8), [value])
    return points


def _by_flight_id(lists: list[pd.DataFrame]) -> pd.DataFrame:
    flights = pd.concat([table.astype(object) for table in lists]).dropna(subset="flight_id")
    # One aircraft's recordings do not all name its type.
    flights["typecode"] = flights["typecode"].mask(
        flights["typecode"].isna(), flights.groupby("icao24")["typecode"].transform("first")
    )
    # An id that comes back on another day may be another aircraft, and the id alone cannot tell which.
    by_id = flights.groupby("flight_id")
    return by_id.first().where(by_id.nunique() == 1)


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


def _flight_list(path: Path, layouts: Mapping[str, Layout]) -> pd.DataFrame | None:
    try:
        if _kind(path)[0] != "table" or not (choice := layout_of_file(path, layouts)).layout.is_flight_list:
            return None
        return as_labels(read_table(path, choice.spellings, choice.layout.required, ADVICE, LABELS))
    except AirsideError:
        return None  # whatever is wrong with it is told when it is read


def _open(path: Path, layouts: Mapping[str, Layout], clock: Clock) -> _Opened:
    kind, head, encoding = _kind(path)
    if kind == "sbs":
        log, has_zone = read_sbs(path, head, encoding, clock)
        return _Opened(_if_any(log), "SBS", clock="" if has_zone else RECEIVER_CLOCK)
    with named_faults(path):
        content = read_json(path, clock) if kind == "json" else None
    if isinstance(content, UserTable):
        return _Opened(_if_any(content), "readsb")
    if content is not None and content.empty:
        raise NotFlights("no rows")
    headings = [] if content is None else frame_headings(content)
    choice = layout_of_file(path, layouts) if content is None else choose_layout(path, headings, layouts)
    if choice.layout.is_flight_list:
        raise NotFlights("a list of flights, with no positions")
    if content is None:
        tables = read_in_pieces(path, choice.spellings, choice.layout.required, ADVICE, _AS_TEXT, _ROWS_A_PIECE)
        return _Opened(tables, choice.name, choice.layout)
    positions = Wanted(choice.spellings).positions(path, headings)
    return _Opened([frame_as_table(path, content, positions)], choice.name, choice.layout)


def _if_any(table: UserTable) -> list[UserTable]:
    if table.cells.empty:
        raise NotFlights("no positions")
    return [table]
