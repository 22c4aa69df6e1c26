"""The whole lines that a text file has gained. A log is known by its content, so it may be renamed, copied or cut."""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple, Self

from airside.readers.files.content import HEAD_BYTES, is_compressed, table_format
from airside.readers.files.kinds import foreign_format, is_archive
from airside.readers.flights.sbs import is_sbs
from airside.readers.following.arrivals import Notes

_SIGNATURE_BYTES = 1024
_RECENT_LOGS = 16
_DECIMAL = re.compile(rb"\d[.,]\d")


class Cursor(NamedTuple):
    """How far a log has been read."""

    offset: int
    signature: str  # of the bytes at its start, and of those before the offset

    @classmethod
    def at(cls, file: IO[bytes], offset: int) -> Self:
        digest, length = hashlib.sha256(), min(offset, _SIGNATURE_BYTES)
        for start in (0, offset - length):
            file.seek(start)
            digest.update(file.read(length))
        return cls(offset, digest.hexdigest()[:16])

    def fits(self, file: IO[bytes]) -> bool:
        return self == Cursor.at(file, self.offset)


class Lines(NamedTuple):
    text: bytes
    offset: int  # where they begin in the file
    has_more: bool
    is_in_mid_line: bool


class Logs:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes

    def rotated(self, path: Path) -> Path | None:
        """Where the log that had this name lies now, if it has been moved or copied aside with lines unread."""
        cursor = self._cursor(path)
        if not cursor.offset or _fits(cursor, path):
            return None
        beside = (each for each in path.parent.iterdir() if each.name.startswith(path.name.partition(".")[0]))
        moved = next((each for each in beside if _fits(cursor, each)), None)
        if moved is None:
            return None
        if not _fits(further := self._cursor(moved), moved) or further.offset < cursor.offset:
            self._notes[f"log:{moved}"] = further = cursor
        return moved if end_of_lines(moved) > further.offset else None

    def read(self, path: Path, most_bytes: int) -> Lines:
        with path.open("rb") as file:
            offset = self._offset(path, file)
            file.seek(offset)
            block = file.read(min(most_bytes, max(path.stat().st_size - offset, 0)))
            has_more = len(block) == most_bytes
            text = block[: block.rfind(b"\n") + 1] or (block if has_more else b"")
            self._note(path, Cursor.at(file, offset + len(text)))
        return Lines(text, offset, has_more, len(text) < len(block))

    def skip(self, path: Path) -> int:
        """Take all whole lines as read, and give their length."""
        with path.open("rb") as file:
            self._note(path, cursor := Cursor.at(file, end_of_lines(path)))
        return cursor.offset

    def _cursor(self, path: Path) -> Cursor:
        return Cursor(*self._notes.get(f"log:{path}") or (0, ""))

    def _recent(self) -> list[Cursor]:
        return [Cursor(*each) for each in self._notes.get("recent logs") or []]

    def _offset(self, path: Path, file: IO[bytes]) -> int:
        return max((each.offset for each in (self._cursor(path), *self._recent()) if each.fits(file)), default=0)

    def _note(self, path: Path, cursor: Cursor) -> None:
        with path.open("rb") as file:
            others = [each for each in self._recent() if not each.fits(file)]
        self._notes["recent logs"] = [*others, cursor][-_RECENT_LOGS:] if cursor.offset else others
        self._notes[f"log:{path}"] = cursor


def _fits(cursor: Cursor, path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return cursor.fits(file)
    return False


def end_of_lines(path: Path) -> int:
    with path.open("rb") as file:
        start = file.seek(max(file.seek(0, os.SEEK_END) - HEAD_BYTES, 0))
        return start + file.read(HEAD_BYTES).rfind(b"\n") + 1


def log_heading(path: Path) -> bytes | None:
    """What must stand above any of a file's lines for them to be read. None if it can only be read whole."""
    if is_archive(path) or foreign_format(path.name) or is_compressed(path):
        return None
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    *lines, _ = head.split(b"\n")
    if (form := table_format(path)) == "json":
        return b"" if lines and _is_record(lines[0]) else None
    if form != "text" or not lines or b"\0" in lines[0]:
        return None
    if is_sbs(head.decode(errors="replace")):
        return b""
    # Values begin with the first line that could hold a latitude and a longitude.
    above = next((at for at, line in enumerate(lines) if len(_DECIMAL.findall(line)) > 1), 1)
    return b"".join(line + b"\n" for line in lines[:above])


def _is_record(line: bytes) -> bool:
    """One of many in JSON lines, and not a whole table or trace on one line."""
    try:
        record = json.loads(line)
    except ValueError:
        return False
    return isinstance(record, dict) and "trace" not in record and not {"columns", "data"} <= record.keys()
