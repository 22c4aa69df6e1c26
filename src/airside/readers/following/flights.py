"""The points that an input of flights has gained, from files, logs and snapshots alike."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from airside.errors import AirsideError
from airside.readers.files.input_files import InputFiles, Origin, short_names
from airside.readers.flights.files import FlightFile, Reading, flight_files, read_batch
from airside.readers.flights.layouts import Layout
from airside.readers.folders import absolute
from airside.readers.following.arrivals import Arrival, Arrivals
from airside.readers.following.heard import LastHeard
from airside.readers.following.logs import Lines, Logs, log_heading
from airside.readers.following.snapshots import Catcher
from airside.readers.recordings import as_recorded, recordings_of
from airside.readers.scratch import drop_scratch, scratch_path
from airside.readers.times import Clock

# A receiver's backlog is in order of time, and is answered as it is read. A table may be in order of flight, and so
# may the files of a folder, so these are answered together where memory allows.
_MOST_LOG_BYTES, _MOST_TABLE_BYTES, _MOST_POINTS = 2**22, 2**28, 2_000_000
# A new table that has not come to rest after so many times `settle_s` is a log.
_SETTLING_TRIES = 5
_MOST_SNAPSHOTS = 30
_MOST_BAD_LINES = 20
_MAY_GROW_S = 60
_LINE = re.compile(r"(?:(?<=, )|(?<=fields in ))line (\d+)")


class FlightFeed:
    def __init__(
        self, arrivals: Arrivals, recorded: Path, layouts: Mapping[str, Layout], clock: Clock, settle_s: float
    ) -> None:
        self.arrivals, self.catcher = arrivals, Catcher(recorded)
        self._recorded, self._reading, self._settle_s = recorded, Reading(layouts, clock), settle_s
        self._logs, self._heard = Logs(arrivals.notes), LastHeard()
        self._is_recalled = False
        self._taken: list[Path] = []
        self.written_at = 0.0  # when the last points that were read had been written
        self.has_more = self.is_in_mid_line = False
        for path in map(absolute, arrivals.specs):
            self.catcher.consider(path / "aircraft.json" if path.is_dir() else path, is_named=True)
        for folder, (source, _) in recordings_of(recorded, arrivals.specs).items():
            self.catcher.folders[source] = folder
        self.drop_snapshots()

    def so_far(self, now: float) -> InputFiles:
        """All that is whole by now, for a run. It counts as read. A log that may still grow is copied."""
        waiting = [each for each in self._waiting(now) if each.mark.size]
        logs = {each.path: self._logs.skip(each.path) for each in waiting if log_heading(each.path) is not None}
        taken = [each for each in waiting if each.path in logs or now - each.changed_at >= self._settle_s]
        files = self.arrivals.as_files(taken, skip_damaged=True)
        copies = {}
        for each in taken:
            self.arrivals.done(each)
            self.written_at = max(self.written_at, each.changed_at)
            may_grow = each is taken[-1] or now - each.changed_at < _MAY_GROW_S
            if each.path in logs and (may_grow or logs[each.path] != each.mark.size):
                copies[each.path] = _start_of(each.path, logs[each.path])
        files = replace(
            files,
            paths=tuple(copies.get(path, path) for path in files.paths),
            datasets={copies.get(path, path): dataset for path, dataset in files.datasets.items()},
            origins=files.origins | {copy: Origin(path.as_posix()) for path, copy in copies.items()},
        )
        found = recordings_of(self._recorded, self.arrivals.specs)
        past = {path: found[folder] for folder in found for path in sorted(folder.glob("*.parquet"))}
        return as_recorded(files, past, self.arrivals.specs)

    def new_points(self, now: float) -> list[pd.DataFrame]:
        """Of files and logs."""
        tables: list[pd.DataFrame] = []
        self.has_more = False
        for arrival in self._waiting(now):
            if self.has_more or sum(map(len, tables)) >= _MOST_POINTS:
                self.has_more = True
                break
            try:
                found = self._points_of(arrival, now)
            except (AirsideError, OSError) as error:
                self.arrivals.failed(arrival, error)
                continue
            tables += found
            self.written_at = max(self.written_at, arrival.came_at) if found else self.written_at
        return tables

    def new_snapshots(self) -> Iterator[tuple[Path, pd.DataFrame]]:
        """The points of what has been caught, each with the folder of its recording."""
        self.catcher.catch()
        for source, folder in list(self.catcher.folders.items()):
            caught = sorted(set(folder.glob("*.json")).difference(self._taken))
            self.has_more |= len(caught) > _MOST_SNAPSHOTS
            for path in caught[:_MOST_SNAPSHOTS]:
                self._taken.append(path)
                self.arrivals.notes["snapshots"] = list(map(str, self._taken))
                try:
                    for points in self._read([self._file(path, source, self.arrivals.dataset_of(source))]):
                        self.written_at = max(self.written_at, path.stat().st_mtime)
                        yield folder, points
                except AirsideError as error:
                    self.arrivals.name_as_damaged(source, str(error).replace(str(path), str(source)))

    def drop_snapshots(self) -> None:
        """Once the points that were given are in the recording."""
        for path in self.arrivals.notes.get("snapshots") or []:
            Path(path).unlink(missing_ok=True)
        self._taken = []

    def _waiting(self, now: float) -> list[Arrival]:
        waiting = self.arrivals.waiting(now)
        for each in waiting:
            self.catcher.consider(each.path, is_named=False)
        self.catcher.catch()
        for each in waiting:
            if each.path in self.catcher.folders or not each.path.exists():
                self.arrivals.done(each)
        return [each for each in waiting if each.path not in self.catcher.folders and each.path.exists()]

    def _points_of(self, arrival: Arrival, now: float) -> list[pd.DataFrame]:
        path = self._logs.rotated(arrival.path) or arrival.path
        is_settled = now - arrival.changed_at >= self._settle_s
        if (heading := log_heading(path)) is not None:
            is_log = arrival.was_read or now - arrival.waits_since >= _SETTLING_TRIES * self._settle_s
            if heading and not (is_settled or is_log):
                return []
            lines = self._logs.read(path, _MOST_TABLE_BYTES if heading else _MOST_LOG_BYTES)
            self.is_in_mid_line = lines.is_in_mid_line
            self.has_more = lines.has_more or path != arrival.path
            if not self.has_more:
                self.arrivals.done(arrival)
            return self._read_lines(self._file(path, arrival.path, arrival.dataset), heading, lines)
        if not is_settled:
            return []
        # An empty file is a log that has just been rotated, as likely as not.
        files = self.arrivals.as_files([arrival] if arrival.mark.size else [], skip_damaged=False)
        tables = list(self._read(flight_files(files) if files.paths else []))
        drop_scratch(files.paths)
        self.arrivals.done(arrival)
        self.arrivals.damaged.pop(arrival.path, None)
        return tables

    def _read_lines(self, file: FlightFile, heading: bytes, new: Lines) -> list[pd.DataFrame]:
        """A line that the reader refuses is left out, and the others are read."""
        text = new.text.replace(b"\0", b"")[max(len(heading) - new.offset, 0) :]
        if not text.strip():
            return []
        if not heading and not self._is_recalled:
            self._is_recalled = True
            self._heard.recall(file.path, new.offset)
        lines = ((heading or self._heard.before(text)) + text).splitlines(keepends=True)
        piece = scratch_path(file.path.name)
        try:
            for _ in range(_MOST_BAD_LINES):
                piece.write_bytes(b"".join(lines))
                try:
                    return list(self._read([replace(file, path=piece)]))
                except AirsideError as error:
                    self.arrivals.name_as_damaged(file.path, _LINE.sub("a new line", str(error)))
                    if not (found := _LINE.search(str(error))) or not 0 < int(found[1]) <= len(lines):
                        break
                    del lines[int(found[1]) - 1]
            return []
        finally:
            drop_scratch([piece])

    def _file(self, path: Path, known_as: Path, dataset: str) -> FlightFile:
        origin = Origin(known_as.as_posix())
        return FlightFile(path, short_names([origin], self.arrivals.named)[origin], dataset, origin.place)

    def _read(self, files: Sequence[FlightFile]) -> Iterator[pd.DataFrame]:
        for read in read_batch(files, self._reading):
            if read.points is not None and len(read.points):
                yield read.points
            elif InputFiles().with_skipped([read.source], [read.skipped]).unread:
                self.arrivals.name_as_damaged(Path(read.source), f"{read.source} ({read.skipped}).")


def _start_of(path: Path, length: int) -> Path:
    shutil.copyfile(path, copy := scratch_path(path.name))
    with copy.open("r+b") as file:
        file.truncate(length)
    return copy
