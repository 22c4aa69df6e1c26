"""A file or folder on this machine or behind a URL."""

import json
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import fsspec
from fsspec.implementations.local import LocalFileSystem

MANIFEST = "model.json"
# A folder's listing names the files that Airside wrote there, so that the user's own are spared.
LISTING = ".written.json"
_URL = re.compile(r"([a-z][a-z0-9+]+)://")


def protocol_of(where: str | Path) -> str:
    """Such as `s3`. Empty for a path on this machine."""
    return match[1] if (match := _URL.match(str(where))) else ""


def is_url(where: str | Path) -> bool:
    return bool(protocol_of(where))


@dataclass(frozen=True)
class Place:
    store: fsspec.AbstractFileSystem
    key: str

    @classmethod
    def of(cls, where: str | Path, credentials: dict[str, Any] | None = None) -> Self:
        if is_url(where):
            store, key = fsspec.url_to_fs(str(where), use_listings_cache=False, **credentials or {})
            return cls(store, key.rstrip("/"))
        return cls(LocalFileSystem(), Path(where).expanduser().absolute().as_posix())

    def __truediv__(self, name: str) -> Self:
        return replace(self, key=f"{self.key}/{name}")

    def __str__(self) -> str:
        return str(Path(self.key)) if self.is_local else self.store.unstrip_protocol(self.key)

    @property
    def is_local(self) -> bool:
        return isinstance(self.store, LocalFileSystem)

    @property
    def parent(self) -> Self:
        return replace(self, key=posixpath.dirname(self.key))

    @property
    def name(self) -> str:
        return posixpath.basename(self.key)

    def is_file(self) -> bool:
        return Path(self.key).is_file() if self.is_local else self.store.isfile(self.key)

    def read(self) -> bytes | None:
        return self.store.cat_file(self.key) if self.is_file() else None

    def listed(self) -> list[Self]:
        """Of a listing: the files that it names."""
        return [self.parent / Path(name).name for name in json.loads(self.read() or "[]")]

    def move_to(self, target: Self) -> None:
        if self.is_local:
            Path(target.key).parent.mkdir(parents=True, exist_ok=True)
            Path(self.key).replace(target.key)
        else:
            self.store.cp_file(self.key, target.key)
            self.store.rm_file(self.key)

    def fetch(self, files: Iterable[Self], folder: Path) -> None:
        """Copy some files of this folder into a local one."""
        for file in files:
            path = folder / file.key.removeprefix(f"{self.key}/")
            path.parent.mkdir(parents=True, exist_ok=True)
            self.store.get_file(file.key, str(path))

    def upload(self, folder: Path) -> None:
        """Copy all that a local folder holds into this one."""
        for name in files_below(folder):
            self.store.put_file(str(folder / name), (self / name).key)


def files_below(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
