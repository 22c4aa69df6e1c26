"""The files of one input: where each came from, and which were not read."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from airside.readers.files.kinds import is_seldom_data
from airside.readers.urls import RemoteFile

DAMAGED, A_COPY = "damaged", "a copy of another"
SHEET_LACKS_COLUMNS = "a sheet that lacks the columns"
# Reasons for passing over a file by which no data is lost.
_HARMLESS = re.compile(r"$|no rows$|no positions$|an empty file$|a copy of another$|.*\b(side file|joined to)\b")


class Origin(NamedTuple):
    """Where a file came from: a path, a URL or a table's name, and its name inside if that is an archive."""

    place: str
    member: str = ""

    def __str__(self) -> str:
        return f"{self.place}/{self.member}" if self.member else self.place


def short_names(origins: Iterable[Origin], named: Iterable[str]) -> dict[Origin, str]:
    """Each one's path below the folder that the user `named`, so that it stays when more files come."""
    parts = {origin: origin.place.split("/") for origin in origins}
    folders = [each[:-1] for each in parts.values()] + [place.split("/") for place in named]
    shared = len(os.path.commonprefix(folders))  # noqa: RUF071 (these are lists of names)
    return {origin: str(Origin("/".join(each[shared:]), origin.member)) for origin, each in parts.items()}


@dataclass(frozen=True)
class InputFiles:
    """The files of one input. It has none where the user left that input out."""

    name: str = ""
    paths: tuple[Path, ...] = ()
    simulated: bool = False  # all of them are
    credit: str = ""
    inline: dict[str, Any] | None = None  # the content itself, where it was given as parameters
    datasets: dict[Path, str] = field(default_factory=dict)
    simulated_datasets: tuple[str, ...] = ()
    skip_damaged: bool = False
    timezone: str | None = None  # the IANA zone of times that carry none, from `timezones.<input>`
    named: tuple[str, ...] = ()  # the user's folders, files, globs and URLs, spelt as origins are
    origins: dict[Path, Origin] = field(default_factory=dict)  # of the temporary files
    remote: dict[Path, RemoteFile] = field(default_factory=dict)  # not fetched yet, so nothing is at these paths
    checksums: dict[Path, str] = field(default_factory=dict)  # of those, once they have been read
    unread: dict[str, str] = field(default_factory=dict)  # files that look like data, each with the reason
    copies: dict[str, str] = field(default_factory=dict)  # files left out, each with the one that has its bytes

    @property
    def is_mixed(self) -> bool:
        return bool(self.simulated_datasets) and not self.simulated

    def with_skipped(self, sources: Iterable[str], reasons: Iterable[str]) -> Self:
        """Note the files that a reader passed over, but for side files and those with nothing in them."""
        unread = {
            source: reason
            for source, reason in zip(sources, reasons, strict=True)
            if not (_HARMLESS.match(reason) or is_seldom_data(source))
        }
        return replace(self, unread=self.unread | unread)

    def with_checksums(self, by_label: Mapping[str, str]) -> Self:
        """Once the `remote` files have been read, the copies among them can be told and left out."""
        labels = self.labels() if self.remote else {}
        checksums = {path: by_label[labels[path]] for path in self.remote}
        originals: dict[str, Path] = {}
        for path in sorted(checksums, key=lambda path: len(path.name)):
            originals.setdefault(checksums[path], path)
        copies = {
            path: originals[checksum]
            for path, checksum in checksums.items()
            if originals[checksum] != path and self.remote[path].mark[0]  # each empty file is to be told
        }
        return replace(
            self,
            paths=tuple(path for path in self.paths if path not in copies),
            checksums=checksums,
            copies=self.copies | {str(self.origins[path]): str(self.origins[copies[path]]) for path in copies},
        )

    def dataset_of(self, path: Path) -> str:
        """The entry of the user's list that brought this file."""
        return self.datasets.get(path, self.name)

    def origin_of(self, path: Path) -> Origin:
        """As text it is never a temporary path, but one such as s3://bucket/flights.zip/2018/x.csv."""
        return self.origins.get(path) or Origin(path.as_posix())

    def labels(self) -> dict[Path, str]:
        """A short name for each file: its path below the folder that was named, or that they all share."""
        # Where samples lie depends on `out` and on the installation, which must not show in the tables.
        samples = {path for path in self.paths if len(self.paths) > 1 and self.dataset_of(path).startswith("sample:")}
        names = short_names((self.origin_of(path) for path in self.paths if path not in samples), self.named)
        return {path: self.dataset_of(path) if path in samples else names[self.origin_of(path)] for path in self.paths}
