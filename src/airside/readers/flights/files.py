"""Read each file of flights by its content: a table in some layout, a readsb trace or an SBS log."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.readers.files.content import check_not_junk, named_faults, read_head, table_format
from airside.readers.files.kinds import is_seldom_data
from airside.readers.flights.choice import ADVICE, Choice, NotFlights, choose_layout, layout_of_file
from airside.readers.flights.json_files import read_json
from airside.readers.flights.layouts import LABELS, Layout, Units, user_layouts
from airside.readers.flights.lists import by_flight_id, labelled, lacking_labels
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
_JOINED, _NOT_JOINED = "a list of flights, joined to the positions", "a list of flights, with no positions"
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class FlightFile:
    path: Path
    source: str  # its name in the tables
    dataset: str
    origin: str


@dataclass(frozen=True)
class Reading:
    """How the files of one input are read."""

    layouts: Mapping[str, Layout]
    clock: Clock
    skip_damaged: bool = False
    among_others: bool = False


@dataclass(frozen=True)
class FileRead:
    """One file, or a piece of a large one: its points, or the reason why it gave none."""

    source: str
    dataset: str
    layout: str = ""
    caveat: str = ""
    skipped: str = ""
    clock: str = ""  # RECEIVER_CLOCK, where the zone of the times is unknown and may well not be UTC
    rows: int = 0
    # Files that are read together may put all their points with one of them, since each point names its source.
    points: pd.DataFrame | None = None
    flight_list: pd.DataFrame | None = None

    @property
    def facts(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in {"points", "flight_list"}}


@dataclass(frozen=True)
class _Opened:
    tables: Iterable[UserTable]
    read_as: str
    layout: Layout | None = None
    clock: str = ""
    flight_list: pd.DataFrame | None = None


def read_flights(
    where: Any, layouts: Mapping[str, Layout] | None = None, day_first: bool | None = None, timezone: str | None = None
) -> pd.DataFrame:
    """All points as they were recorded, in traffic's names and units. `flights.clean_flights` makes flights of them.

    `where` is a file, folder, archive, glob, URL, sample or public set, a list of these, or a DataFrame, `Traffic` or
    `Flight`. `layouts` replace those of conf/base and conf/local. `day_first` settles dates such as 01/02/2024, and
    `timezone` is the IANA zone of times that carry none.
    """
    files = as_input("flights", where, timezone=timezone)
    reads = list(read_batch(flight_files(files), reading_of(files, layouts or user_layouts(), day_first)))
    check_reads([read.facts for read in reads], files.name)
    points = concat_tables([read.points for read in reads if read.points is not None])
    lists = [read.flight_list for read in reads if read.flight_list is not None]
    return labelled(points, by_flight_id(lists), lacking_labels(points)) if lists else points


def flight_files(files: InputFiles) -> list[FlightFile]:
    found = []
    for path, label in files.labels().items():
        dataset = files.dataset_of(path)
        # A sample's rows must not depend on which other samples were cleaned with it.
        source = dataset if dataset.startswith("sample:") else label
        found.append(FlightFile(path, source, dataset, str(files.origin_of(path))))
    return found


def reading_of(files: InputFiles, layouts: Mapping[str, Layout], day_first: bool | None) -> Reading:
    return Reading(layouts, Clock(files.timezone, day_first), files.skip_damaged, len(files.paths) > 1)


def read_batch(batch: Sequence[FlightFile], reading: Reading) -> Iterator[FileRead]:
    """The unit of reading. What a file gives must not depend on the others in its batch."""
    for file in batch:
        yield from _read_file(file, reading)


def check_reads(facts: Sequence[Mapping[str, Any]], name: str) -> None:
    """What can only be told from the facts of all the files."""
    first_by_clock = {each["clock"]: each["source"] for each in reversed(facts) if each["layout"]}
    if len(first_by_clock) > 1:
        raise unknown_zone(first_by_clock[RECEIVER_CLOCK], [first_by_clock[""]])
    if not first_by_clock:
        reasons = [f"{each['source']}: {each['skipped'].replace(_JOINED, _NOT_JOINED)}" for each in facts[:5]]
        raise AirsideError(f"flights: '{name}' holds no positions. {'; '.join(reasons)}.")


def _read_file(file: FlightFile, reading: Reading) -> Iterator[FileRead]:
    path, source, dataset, rows = file.path, file.source, file.dataset, 0
    try:
        opened = _open(path, reading.layouts, reading.clock)
        if opened.flight_list is not None:
            yield FileRead(source, dataset, skipped=_JOINED, flight_list=opened.flight_list)
            return
        caveat = opened.layout.caveat if opened.layout else ""
        for table in opened.tables:
            points = _checked_points(_with_folder_labels(table, file.origin), opened, reading.clock)
            for key, value in {"source": source, "dataset": dataset}.items():
                points[key] = pd.Categorical.from_codes(np.zeros(len(points), np.int8), [value])
            rows += len(points)
            yield FileRead(source, dataset, opened.read_as, caveat, clock=opened.clock, rows=len(points), points=points)
    except (NotFlights, EmptyTable) as error:
        yield FileRead(source, dataset, skipped="no rows" if isinstance(error, EmptyTable) else str(error))
    except AirsideError as error:
        reason = damage(error, path, reading.skip_damaged, reading.among_others)
        yield FileRead(source, dataset, skipped=reason + (f", after {rows:,} sound rows" if rows else ""))
    else:
        for sheet, reason in sheets_left_out(path, source).items():
            yield FileRead(sheet, dataset, skipped=reason)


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
        raise NotFlights(_NOT_JOINED) from None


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
        if kind != "table":
            raise NotFlights(_NOT_JOINED)
        return _Opened([], choice.name, flight_list=_flight_list(path, choice))
    if content is None:
        tables = read_in_pieces(path, choice.spellings, choice.layout.required, ADVICE, _AS_TEXT, _ROWS_A_PIECE)
        return _Opened(tables, choice.name, choice.layout)
    positions = Wanted(choice.spellings).positions(path, headings)
    return _Opened([frame_as_table(path, content, positions)], choice.name, choice.layout)


def _if_any(table: UserTable) -> list[UserTable]:
    if table.cells.empty:
        raise NotFlights("no positions")
    return [table]
