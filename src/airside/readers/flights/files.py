"""Choose the reader and the layout for each file of flights."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.progress import track
from airside.readers.content import check_not_junk, check_size, is_parquet, named_faults, read_head
from airside.readers.flights.json_files import is_json, read_json
from airside.readers.flights.layouts import LABELS, Layout, Units, shipped_layouts
from airside.readers.flights.plausibility import check_units
from airside.readers.flights.points import as_labels, as_points, stated_units
from airside.readers.flights.sbs import RECEIVER_CLOCK, is_sbs, read_sbs
from airside.readers.sources import InputFiles, damage, find_files
from airside.readers.table import EmptyTable, UserTable, locate, read_headings, read_in_pieces, read_table
from airside.storage.labels import concat_tables

_NOT_DATA = r".*\.(md|html?|pdf|png|jpe?g|ya?ml|xml|ini|db|py|ipynb)"
_ADVICE = "Add a layout for it under ingest.layouts; docs/your-data.md shows how."
_AS_TEXT = ("timestamp", "position_time", "position", "onground", *LABELS)
# A table with this many of a layout's headings is meant as flights, even if a needed one is missing.
_MEANT_AS_FLIGHTS = 3
_ROWS_A_PIECE = 1_000_000


class NotFlights(AirsideError):
    """A sound file of another kind, which a run over a folder skips. The message is the reason."""


@dataclass(frozen=True)
class FileRead:
    """One file's points, or the reason why it gave none."""

    source: str
    dataset: str
    layout: str = ""
    caveat: str = ""
    points: pd.DataFrame | None = None
    skipped: str = ""
    clock: str = ""


def read_flights(
    where: str | Path | Sequence[str], layouts: Mapping[str, Layout] | None = None, day_first: bool | None = None
) -> pd.DataFrame:
    """All points of a file, folder, glob, sample or public set, as they are there: see `flights.clean_flights`."""
    files = find_files("flights", [str(where)] if isinstance(where, str | Path) else where)
    reads = read_files(files, layouts or shipped_layouts(), day_first)
    return concat_tables([read.points for read in reads if read.points is not None])


def read_files(files: InputFiles, layouts: Mapping[str, Layout], day_first: bool | None) -> Iterator[FileRead]:
    """One file at a time, and a large one in pieces. Lists of flights are read first, to label the points."""
    labels, lists = files.labels(), {}
    if any(layout.is_flight_list for layout in layouts.values()) and len(labels) > 1:
        lists = {path: table for path in labels if (table := _flight_list(path, layouts)) is not None}
    known = _by_flight_id(list(lists.values())) if lists else None
    skipped, has_points = [], False
    for path, source in track(labels.items(), "Flight files"):
        origin, rows = {"source": source, "dataset": files.dataset_of(path)}, 0
        try:
            if path in lists:
                raise NotFlights("a list of flights, joined to the positions")
            tables, name, layout = _read(path, layouts, day_first)
            for table in tables:
                units = stated_units(table, layout.units if layout else Units())
                points = as_points(table, units, day_first)
                check_units(points, units, path, name)
                points = points if known is None else _joined(points, known)
                for key, value in origin.items():
                    points[key] = pd.Categorical.from_codes(np.zeros(len(points), np.int8), [value])
                points["max_gap_s"] = np.float32(layout.max_gap_s if layout else 0)
                rows, has_points = rows + len(points), True
                yield FileRead(
                    source,
                    origin["dataset"],
                    name,
                    layout.caveat if layout else "",
                    points,
                    clock=RECEIVER_CLOCK if name == "SBS" and not files.timezone else "",
                )
            continue
        except (NotFlights, EmptyTable) as error:
            reason = "no rows" if isinstance(error, EmptyTable) else str(error)
        except AirsideError as error:
            reason = damage(error, path, files.skip_damaged, len(labels) > 1) + f", after {rows:,} sound rows" * bool(
                rows
            )
        skipped.append(f"{source}: {reason}")
        yield FileRead(source, origin["dataset"], skipped=reason)
    if not has_points:
        raise AirsideError(f"flights: '{files.name}' holds no positions. {'; '.join(skipped[:5])}.")


def needed_gap_s(files: InputFiles, layouts: Mapping[str, Layout]) -> float:
    """The longest time between points that the layout of any of these files calls normal."""
    gaps_s = [0.0]
    for path in files.paths:
        # Whatever is wrong with a file is told when it is read.
        with suppress(AirsideError):
            head, _ = _head(path)
            if not (is_json(head) or is_sbs(head)):
                gaps_s.append(_table_layout(path, layouts)[1].max_gap_s)
    return max(gaps_s)


def _by_flight_id(lists: list[pd.DataFrame]) -> pd.DataFrame:
    flights = pd.concat([table.astype(object) for table in lists])
    # One aircraft's recordings do not all name its type.
    flights["typecode"] = flights["typecode"].mask(
        flights["typecode"].isna(), flights.groupby("icao24")["typecode"].transform("first")
    )
    return flights.dropna(subset="flight_id").drop_duplicates("flight_id").set_index("flight_id")


def _joined(points: pd.DataFrame, by_id: pd.DataFrame) -> pd.DataFrame:
    for name in by_id:
        if points[name].isna().all():
            points[name] = points["flight_id"].map(by_id[name]).astype(object).astype("category")
    return points


def _spellings(layout: Layout) -> dict[str, list[str]]:
    return {name: [heading] for name, heading in layout.headings.items()}


def _choose(path: Path, headings: Sequence[str], layouts: Mapping[str, Layout]) -> tuple[str, Layout]:
    """The layout that fits most headings. A tie goes to a user's own, then to one that has all its headings."""
    found = {name: locate(headings, _spellings(layout)) for name, layout in layouts.items()}
    whole = [name for name, layout in layouts.items() if set(layout.required) <= set(found[name])]
    of_points = [name for name in whole if not layouts[name].is_flight_list]
    of_flights = [name for name in whole if layouts[name].is_flight_list and len(found[name]) >= _MEANT_AS_FLIGHTS]

    def rank(name: str) -> tuple[int, bool, bool]:
        return len(found[name]), name not in shipped_layouts(), len(found[name]) == len(layouts[name].headings)

    if of_points or of_flights:
        best = max(of_points or of_flights, key=rank)
        return best, layouts[best]
    shown = ", ".join(map(str, headings))[:300]
    nearest = max(found, key=lambda name: len(found[name]))
    if len(found[nearest]) < _MEANT_AS_FLIGHTS:
        raise NotFlights(f"no layout under ingest.layouts fits its columns ({shown})")
    missing = [layouts[nearest].headings[name] for name in layouts[nearest].required if name not in found[nearest]]
    raise AirsideError(
        f"{path} has no column {', '.join(missing)}, which the nearest layout, '{nearest}', needs. "
        f"Its columns are: {shown}. {_ADVICE}"
    )


def _head(path: Path) -> tuple[str, str]:
    if re.fullmatch(_NOT_DATA, path.name.lower()):
        raise NotFlights("not a file of flights")
    with named_faults(path):
        if not path.stat().st_size:
            check_not_junk(path, "")
            raise NotFlights("an empty file")
        if is_parquet(path):
            return "", ""
        head, encoding = read_head(path)
    check_not_junk(path, head)
    return head, encoding


def _table_layout(path: Path, layouts: Mapping[str, Layout]) -> tuple[str, Layout]:
    names = [heading for layout in layouts.values() for heading in layout.headings.values()]
    return _choose(path, read_headings(path, names), layouts)


def _flight_list(path: Path, layouts: Mapping[str, Layout]) -> pd.DataFrame | None:
    try:
        head, _ = _head(path)
        if is_json(head) or is_sbs(head) or not (layout := _table_layout(path, layouts)[1]).is_flight_list:
            return None
        return as_labels(read_table(path, _spellings(layout), layout.required, _ADVICE, LABELS))
    except AirsideError:
        return None  # whatever is wrong with it is told when it is read


def _read(
    path: Path, layouts: Mapping[str, Layout], day_first: bool | None
) -> tuple[Iterable[UserTable], str, Layout | None]:
    head, encoding = _head(path)
    if is_sbs(head):
        check_size(path)
    content = (
        read_sbs(path, head, encoding, day_first) if is_sbs(head) else read_json(path, head) if is_json(head) else None
    )
    if isinstance(content, UserTable):
        if content.cells.empty:
            raise NotFlights("no positions")
        return [content], "SBS" if is_sbs(head) else "readsb", None
    name, layout = _table_layout(path, layouts) if content is None else _choose(path, list(map(str, content)), layouts)
    if layout.is_flight_list:
        raise NotFlights("a list of flights, with no positions")
    if content is None:
        return read_in_pieces(path, _spellings(layout), layout.required, _ADVICE, _AS_TEXT, _ROWS_A_PIECE), name, layout
    positions = locate(list(map(str, content)), _spellings(layout))
    cells = content.iloc[:, list(positions.values())].set_axis(pd.RangeIndex(1, len(content) + 1))
    return (
        [UserTable(path, cells.set_axis(list(positions), axis=1), dict(zip(positions, cells, strict=True)), "row")],
        name,
        layout,
    )
