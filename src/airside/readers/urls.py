"""The files behind a URL, which fsspec lists and fetches."""

import hashlib
import re
import shutil
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from airside.errors import AirsideError
from airside.readers.files.kinds import is_hidden, is_never_data
from airside.readers.folders import OUT_MARKER, WRITTEN
from airside.readers.scratch import scratch_path
from airside.storage.places import is_url

Mark = list[int | str]

# How each kind of store says that a file has changed, the surest first.
_VERSION_KEYS = ("ETag", "etag", "md5Hash", "LastModified", "Last-Modified", "last_modified", "mtime", "created")
_fetched: dict[tuple[int | str, ...], Path] = {}


@dataclass(frozen=True)
class RemoteFile:
    store: Any = field(repr=False)
    key: str = field(repr=False)  # which may hold a password
    shown: str
    mark: Mark
    named: str  # the file, folder or glob that brought it, spelt as `shown` is

    @property
    def tells_of_changes(self) -> bool:
        return bool(self.mark[1])

    def fetch(self) -> Path:
        """A temporary copy, which serves until the file changes."""
        version = (self.shown, *self.mark)
        if version not in _fetched or not self.tells_of_changes:
            _fetched[version] = self._fetch_to(self.free_path())
        return _fetched[version]

    @contextmanager
    def fetched(self) -> Iterator[Path]:
        """A copy on the machine that asks, for as long as it is read."""
        path = self.free_path()
        try:
            yield self._fetch_to(path, f" {socket.gethostname()}, which reads it, needs access.")
        except AirsideError as error:
            raise AirsideError(str(error)) from None  # only this machine can take its temporary folder out of the text
        finally:
            shutil.rmtree(path.parents[1])

    def free_path(self) -> Path:
        parts = self.shown.partition("?")[0].split("/")[-2:]
        return scratch_path("/".join(re.sub(r'[\\:*"<>|]|^\.*$', "_", part) for part in parts))

    def _fetch_to(self, path: Path, advice: str = "") -> Path:
        with _named_faults(self.shown, advice):
            self.store.get_file(self.key, str(path))
        return path


def shown_url(spec: str) -> str:
    """Without the password or the query, which may be a signature. A digest tells two queries apart."""
    if not is_url(spec):
        return spec
    url = re.sub(r"(?<=://)[^/]*:[^/]*@", "", spec)
    if not url.startswith("http"):
        return url
    place, _, query = url.partition("?")
    return unquote(place) + (f"?{hashlib.sha256(query.encode()).hexdigest()[:8]}" if query else "")


def without_secrets(value: Any) -> Any:
    """Parameters as they may be written down, with each URL among them as it is shown."""
    if isinstance(value, dict):
        return {key: without_secrets(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [without_secrets(each) for each in value]
    return shown_url(value) if isinstance(value, str) else value


def remote_files(key: str, spec: str, storage_options: Mapping[str, Any] | None) -> list[RemoteFile]:
    """The files of a URL that names a file, a folder or a glob. Nothing is fetched."""
    import fsspec

    with _named_faults(f"{key}: {shown_url(spec)}"):
        store, place = fsspec.url_to_fs(spec, **(storage_options or {}))
        store.invalidate_cache()
        is_web = spec.startswith("http")
        is_pattern = (
            "*" in place.partition("?")[0] if is_web else re.search(r"[*?\[]", place) and not store.exists(place)
        )
        matches = store.glob(place, detail=True) if is_pattern else {place: store.info(place)}
        found: dict[str, Any] = {}
        for name, facts in matches.items():
            # A web server shows a folder as a page of links.
            if facts["type"] == "directory" or facts.get("mimetype") == "text/html":
                found |= _inside(store.find(name, detail=True), name)
            elif not (is_pattern and is_never_data(name.rpartition("/")[2])):
                found[name] = facts
        found = {name: store.info(name) if facts["size"] is None else facts for name, facts in found.items()}
    if not found:
        raise AirsideError(f"{key}: there are no files of data at {shown_url(spec)}.")
    named = shown_url(store.unstrip_protocol(place))
    return [
        RemoteFile(store, name, shown_url(store.unstrip_protocol(name)), _mark(facts), named)
        for name, facts in found.items()
    ]


def _inside(listing: dict[str, Any], folder: str) -> dict[str, Any]:
    outs = {name.partition(f"/{OUT_MARKER}")[0] for name in listing if OUT_MARKER in name.split("/")}
    ours = tuple(f"{out}/{name}" for out in outs for name in WRITTEN)
    below = {name: name.removeprefix(folder).strip("/").split("/") for name in listing}
    return {
        name: listing[name]
        for name, parts in below.items()
        if parts[-1]
        and not (any(map(is_hidden, parts)) or is_never_data(parts[-1]) or name.startswith(ours))
        and not parts[-1].startswith("?")  # a listing's links that sort it
    }


def _mark(facts: Mapping[str, Any]) -> Mark:
    return [facts["size"] or 0, next((str(facts[key]) for key in _VERSION_KEYS if facts.get(key)), "")]


@contextmanager
def _named_faults(what: str, advice: str = "") -> Iterator[None]:
    """Each store's client has errors of its own, and their text may repeat a signed URL."""
    try:
        yield
    except ImportError as error:
        raise AirsideError(f"{what} needs another package. {error}") from None
    except Exception as error:
        cause = type(error.__cause__ or error).__name__
        raise AirsideError(f"{what} cannot be read ({cause}). Check the address and the credentials.{advice}") from None
