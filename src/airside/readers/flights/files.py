"""From files of flights to their points, and to what became of each file."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice, pairwise
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from airside.arrays import rows_of
from airside.errors import AirsideError
from airside.readers.flights.choice import NotFlights
from airside.readers.flights.layouts import LABELS, Layout, Units, user_layouts
from airside.readers.flights.lists import by_flight_id, labelled, lacking_labels
from airside.readers.flights.motion import plain_columns
from airside.readers.flights.opening import NOT_JOINED, Opened, open_file
from airside.readers.flights.plausibility import check_units
from airside.readers.flights.points import as_points
from airside.readers.flights.sbs import RECEIVER_CLOCK, unknown_zone
from airside.readers.flights.together import likeness_of, open_together
from airside.readers.sources import InputFiles, as_input, damage
from airside.readers.table import EmptyTable, UserTable
from airside.readers.table.workbook import sheets_left_out
from airside.readers.times import Clock
from airside.readers.urls import RemoteFile
from airside.storage.labels import concat_tables
from airside.storage.marks import sha256

_JOINED = "a list of flights, joined to the positions"
_FOLDER_LABEL = re.compile(r"/(\w+)=([^/]+)(?=/)")
_MOST_TOGETHER = 128
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class FlightFile:
    path: Path
    source: str  # its name in the tables
    dataset: str
    origin: str
    remote: RemoteFile | None = None  # then nothing is at `path`


@dataclass(frozen=True)
class Reading:
    """How the files of one input are read."""

    layouts: Mapping[str, Layout]
    clock: Clock
    skip_damaged: bool = False
    among_others: bool = False
    in_pieces: bool = True


@dataclass(frozen=True)
class FileRead:
    """One file, or a piece of a large one: its points, or the reason why it gave none."""

    source: str
    dataset: str
    layout: str = ""
    caveat: str = ""
    skipped: str = ""
    clock: str = ""  # RECEIVER_CLOCK, where the zone of the times is unknown and may well not be UTC
    sha256: str = ""  # of a file that was fetched to be read
    rows: int = 0
    # Files that are read together may put all their points with one of them, since each point names its source.
    points: pd.DataFrame | None = None
    flight_list: pd.DataFrame | None = None

    @property
    def facts(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in {"points", "flight_list"}}


def read_flights(
    where: Any, layouts: Mapping[str, Layout] | None = None, day_first: bool | None = None, timezone: str | None = None
) -> pd.DataFrame:
    """All points as they were recorded, in traffic's names and units. `flights.clean_flights` makes flights of them.

    `where` is a file, folder, archive, glob, URL, sample or public set, a list of these, or a DataFrame, `Traffic` or
    `Flight`. `layouts` replace those of conf/base and conf/local. `day_first` settles dates such as 01/02/2024, and
    `timezone` is the IANA zone of times that carry none.
    """
    files = as_input("flights", where, timezone=timezone)
    reading = replace(reading_of(files, layouts or user_layouts(), day_first), in_pieces=False)
    reads = list(read_batch(flight_files(files), reading))
    check_reads([read.facts for read in reads], files.name)
    copies = remote_copies(files, {read.source: read.sha256 for read in reads})
    points = concat_tables([read.points for read in reads if read.points is not None and read.source not in copies])
    lists = [read.flight_list for read in reads if read.flight_list is not None]
    return labelled(points, by_flight_id(lists), lacking_labels(points)) if lists else points


def flight_files(files: InputFiles) -> list[FlightFile]:
    found = []
    for path, label in files.labels().items():
        dataset = files.dataset_of(path)
        # A sample's rows must not depend on which other samples were cleaned with it.
        source = dataset if dataset.startswith("sample:") else label
        found.append(FlightFile(path, source, dataset, str(files.origin_of(path)), files.remote.get(path)))
    return found


def reading_of(files: InputFiles, layouts: Mapping[str, Layout], day_first: bool | None) -> Reading:
    return Reading(layouts, Clock(files.timezone, day_first), files.skip_damaged, len(files.paths) > 1)


def read_batch(batch: Sequence[FlightFile], reading: Reading) -> Iterator[FileRead]:
    """The unit of reading. What a file gives must not depend on the others in its batch."""
    for is_remote, files in groupby(batch, lambda file: file.remote is not None):
        read = _read_remote if is_remote else _read_here
        yield from read(files, reading)


def _read_remote(files: Iterable[FlightFile], reading: Reading) -> Iterator[FileRead]:
    for file in files:
        assert file.remote is not None
        with file.remote.fetched() as path:
            checksum = sha256(path)
            yield from (replace(read, sha256=checksum) for read in _read_file(replace(file, path=path), reading))


def _read_here(batch: Iterable[FlightFile], reading: Reading) -> Iterator[FileRead]:
    for likeness, alike in groupby(batch, _likeness):
        while files := list(islice(alike, _MOST_TOGETHER)):
            reads = _read_together(files, reading) if likeness and len(files) > 1 else []
            yield from reads or (read for file in files for read in _read_file(file, reading))


def remote_copies(files: InputFiles, checksums: Mapping[str, str]) -> set[str]:
    """The sources that proved to have another's bytes, once they were fetched."""
    labels = files.labels() if files.remote else {}
    return {labels[path] for path in files.remote.keys() - set(files.with_checksums(checksums).paths)}


def check_reads(facts: Sequence[Mapping[str, Any]], name: str) -> None:
    """What can only be told from the facts of all the files."""
    first_by_clock = {each["clock"]: each["source"] for each in reversed(facts) if each["layout"]}
    if len(first_by_clock) > 1:
        raise unknown_zone(first_by_clock[RECEIVER_CLOCK], [first_by_clock[""]])
    if not first_by_clock:
        reasons = [f"{each['source']}: {each['skipped'].replace(_JOINED, NOT_JOINED)}" for each in facts[:5]]
        raise AirsideError(f"flights: '{name}' holds no positions. {'; '.join(reasons)}.")


def _likeness(file: FlightFile) -> Hashable:
    has_folder_labels = any(name in LABELS for name, _ in _FOLDER_LABEL.findall(file.origin))
    return None if has_folder_labels else likeness_of(file.path)


def _read_together(files: Sequence[FlightFile], reading: Reading) -> list[FileRead]:
    """Nothing where a file has a fault, or needs a judgement of its own."""
    try:
        opened, table, sizes = open_together([file.path for file in files], reading.layouts, reading.clock)
        points = _checked_points(table, opened, reading.clock, files, np.cumsum(sizes)[:-1].tolist())
    except AirsideError:
        return []
    caveat = opened.layout.caveat if opened.layout else ""
    first, *others = (
        FileRead(file.source, file.dataset, opened.read_as, caveat, rows=rows)
        for file, rows in zip(files, sizes, strict=True)
    )
    return [replace(first, points=points), *others]


def _read_file(file: FlightFile, reading: Reading) -> Iterator[FileRead]:
    path, source, dataset, rows = file.path, file.source, file.dataset, 0
    try:
        opened = open_file(path, reading.layouts, reading.clock, reading.in_pieces)
        if opened.flight_list is not None:
            yield FileRead(source, dataset, skipped=_JOINED, flight_list=opened.flight_list)
            return
        caveat = opened.layout.caveat if opened.layout else ""
        for table in opened.tables:
            points = _checked_points(_with_folder_labels(table, file.origin), opened, reading.clock, [file])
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
    in_folders = dict(_FOLDER_LABEL.findall(origin))
    labels = {
        name: unquote(value)
        for name, value in in_folders.items()
        if name in LABELS and name not in table.cells and value != _NO_PARTITION
    }
    if not labels:
        return table
    return replace(table, cells=table.cells.assign(**labels), headings=table.headings | {name: name for name in labels})


def _checked_points(
    table: UserTable, opened: Opened, clock: Clock, files: Sequence[FlightFile], ends: Sequence[int] = ()
) -> pd.DataFrame:
    """The table has the rows of these files, one after another. `ends` are where each but the last ends."""
    units = opened.layout.units if opened.layout else Units()
    points = as_points(table, units, clock)
    read_in = {name: (name in table.cells and table.stated_unit(name)) or unit for name, unit in units}
    columns, edges = plain_columns(points), [0, *ends, len(points)]
    for file, (first, end) in zip(files, pairwise(edges), strict=True):
        check_units(rows_of(columns, slice(first, end)), read_in, file.path, opened.read_as)
    points["max_gap_s"] = np.float32(opened.layout.max_gap_s if opened.layout else 0)
    for name in ("source", "dataset"):
        labels = pd.Categorical([getattr(file, name) for file in files])
        points[name] = pd.Categorical.from_codes(
            labels.codes.repeat(np.diff(edges)), dtype=labels.dtype, validate=False
        )
    return points
