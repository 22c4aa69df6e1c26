"""From what a user names (a file, folder, glob, archive, URL, sample, public set or table) to files on this machine."""

import errno
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from airside.errors import AirsideError, nearest, without_scratch
from airside.readers.files.archives import unpack
from airside.readers.files.copies import identical_files
from airside.readers.files.input_files import DAMAGED, InputFiles, Origin, short_names
from airside.readers.files.kinds import foreign_format, is_archive, is_workbook
from airside.readers.folders import absolute, local_files
from airside.readers.public import fetch_public
from airside.readers.urls import Mark, RemoteFile, remote_files, shown_url
from airside.storage.marks import file_mark
from airside.storage.places import is_url

logger = logging.getLogger(__name__)

# The readers of these inputs fetch a URL themselves: on a worker, and only if it is new or has changed.
_FETCHED_WHEN_READ = ("flights", "scans")
_TRAFFIC_CREDIT = "the OpenSky Network, through Xavier Olive's traffic"
# These tell of the disk, the network or the machine, and nothing of what a file holds.
_PASSING_FAULTS = {errno.EIO, errno.EAGAIN, errno.EBUSY, errno.ENOMEM, errno.ENOSPC, errno.EMFILE, errno.ENFILE}
_PASSING_FAULTS |= {errno.ESTALE, errno.ENOTCONN, errno.ENETDOWN, errno.ENETUNREACH}
_PASSING_FAULTS |= {errno.EHOSTDOWN, errno.EHOSTUNREACH}


@dataclass(frozen=True)
class MadeSample:
    write: Callable[[], Path]
    simulated: bool


def as_input(
    key: str,
    given: Any,
    *,
    timezone: str | None = None,
    skip_damaged: bool = False,
    storage_options: Mapping[str, Any] | None = None,
) -> InputFiles:
    """The files of the input `key`, from whatever a caller may hold.

    `given` is InputFiles; None; a path, glob, URL, sample or public set, or a list of them; a DataFrame, or traffic's
    Traffic or Flight; an iterable of those; or a dict of partitions, each a table or a function that loads one.
    """
    names = [given] if isinstance(given, str | os.PathLike) else given
    if given is None or isinstance(given, InputFiles):
        files = given or InputFiles()
    elif isinstance(names, list | tuple) and all(isinstance(name, str | os.PathLike) for name in names):
        specs = [os.fspath(name) for name in names]
        files = find_files(key, specs, storage_options=storage_options, skip_damaged=skip_damaged)
    else:
        from airside.readers.files.in_memory import write_tables  # which imports pandas

        files = write_tables(key, given)
    return replace(files, timezone=timezone or files.timezone, skip_damaged=skip_damaged or files.skip_damaged)


def list_files(key: str, spec: str, storage_options: Mapping[str, Any] | None = None) -> dict[str, Mark]:
    """Each file or URL with its size and its times or ETag, to tell when it changes. Nothing is unpacked or fetched.

    Samples and public sets are known by their name, and list nothing.
    """
    if spec.startswith(("sample:", "public:")):
        return {}
    if is_url(spec := _without_file_scheme(spec)):
        return {file.shown: file.mark for file in remote_files(key, spec, storage_options)}
    return {str(path): [*file_mark(path)] for path in local_files(key, spec)}


def find_files(
    key: str,
    specs: Sequence[str],
    made: Mapping[str, MadeSample] | None = None,
    storage_options: Mapping[str, Any] | None = None,
    skip_damaged: bool = False,
) -> InputFiles:
    """Resolve the input `key`. Folders are searched whole, but for hidden files, documents and what Airside wrote."""
    found = _Found(skip_damaged)
    credits, simulated = [], []
    for spec in specs:
        if spec.startswith("public:"):
            paths, credit = fetch_public(spec.removeprefix("public:"), key)
            credits.append(credit)
        elif spec.startswith("sample:"):
            sample = _sample(key, spec, specs, made or {})
            paths = [sample.write().absolute()]
            if sample.simulated:
                simulated.append(spec)
            else:
                credits.append(_TRAFFIC_CREDIT)
        elif is_url(place := _without_file_scheme(spec)):
            for file in remote_files(key, spec, storage_options):
                found.add_remote(file, shown_url(spec), may_wait=key in _FETCHED_WHEN_READ)
                found.named[shown_url(spec)] = file.named
            continue
        else:
            paths = local_files(key, place)
            found.named[spec] = absolute(place).as_posix()
        for path in paths:
            found.add(path, Origin(path.as_posix()), spec)
    files = found.as_files(", ".join(map(shown_url, specs)))
    if specs and not files.paths:
        reasons = [f" {name}: {reason}." for name, reason in files.unread.items()]
        raise AirsideError(f"{key}: '{files.name}' holds no file that can be read.{''.join(reasons[:3])}")
    return replace(
        files,
        simulated=simulated == list(specs),
        credit="; ".join(dict.fromkeys(credits)),
        simulated_datasets=tuple(simulated),
    )


@dataclass
class _Found:
    """The files of an input, as they are gathered."""

    skip_damaged: bool
    origins: dict[Path, Origin] = field(default_factory=dict)
    datasets: dict[Path, str] = field(default_factory=dict)
    named: dict[str, str] = field(default_factory=dict)
    unread: dict[Origin, str] = field(default_factory=dict)
    remote: dict[Path, RemoteFile] = field(default_factory=dict)
    waiting: dict[str, Path] = field(default_factory=dict)

    def add_remote(self, file: RemoteFile, dataset: str, may_wait: bool) -> None:
        path = file.free_path()
        # An archive must be opened to be listed, and a download with no suffix may be one.
        if may_wait and file.tells_of_changes and path.suffix and not is_archive(path):
            path = self.waiting.setdefault(file.shown, path)  # two entries may name one file
            self.remote[path] = file
        else:
            path = file.fetch()
        self.add(path, Origin(file.shown), dataset)

    def add(self, path: Path, origin: Origin, dataset: str) -> None:
        if path.is_dir():
            self.unread[origin] = "a folder that may not be opened"
        elif path.is_symlink() and not path.exists():
            self.unread[origin] = "a broken link"
        elif suffix := foreign_format(path.name):
            self.unread[origin] = f"the format {suffix} is not one that Airside reads"
        elif is_archive(path):
            self._add_members(path, origin, dataset)
        else:
            self.origins.setdefault(path, origin)
            self.datasets.setdefault(path, dataset)

    def _add_members(self, archive: Path, origin: Origin, dataset: str) -> None:
        try:
            members = unpack(archive)
        except AirsideError as error:
            self.unread[origin] = damage(
                error, archive, self.skip_damaged, among_others=self.named.get(dataset) != origin.place
            )
            return
        for name, path in members.items():
            if path:
                self.add(path, Origin(origin.place, name), dataset)
            else:
                self.unread[Origin(origin.place, name)] = "a link in an archive, which is not followed"

    def as_files(self, name: str) -> InputFiles:
        copies: dict[Path, str] = {}
        for group in identical_files(self.origins):
            original, *others = sorted(group, key=self._likeliest_original)
            copies |= {path: str(self.origins[original]) for path in others}
        paths = sorted((path for path in self.origins if path not in copies), key=self._order)
        datasets = {path: self.datasets[path] for path in paths}
        named = tuple(place for dataset, place in self.named.items() if dataset in datasets.values())
        names = short_names([*self.unread, *(self.origins[path] for path in paths)], named)
        return InputFiles(
            name,
            tuple(paths),
            datasets=datasets,
            named=named,
            skip_damaged=self.skip_damaged,
            origins={path: self.origins[path] for path in paths if self.origins[path].place != path.as_posix()},
            remote={path: self.remote[path] for path in paths if path in self.remote},
            unread={names[origin]: reason for origin, reason in sorted(self.unread.items())},
            copies={str(self.origins[path]): original for path, original in copies.items()},
        )

    def _likeliest_original(self, path: Path) -> tuple[bool, int, Origin]:
        """A loose file before an archive's, and scan.nc before scan (copy).nc."""
        return bool(self.origins[path].member), len(path.name), self.origins[path]

    def _order(self, path: Path) -> tuple[str, list[str]]:
        dataset = self.datasets[path]
        return (dataset if dataset.startswith("sample:") else ""), str(self.origins[path]).split("/")


def damage(error: AirsideError, path: Path, skip: bool, among_others: bool) -> str:
    """The reason to list for a file that cannot be read, if such files are skipped. Otherwise the run stops."""
    if fault := _passing_fault(error):  # later runs would go on leaving the file out, since it has not changed
        raise AirsideError(
            f"{path} cannot be read just now: {fault}. That is a fault of the disk, the network or this machine, and "
            "not of the file. Run again, or move the file out of the input."
        ) from None
    if skip:
        return f"{DAMAGED} ({str(error).replace(without_scratch(str(path)), path.name).rstrip('.')})"
    advice = " To leave such files out, set skip_damaged_files=true." if among_others else ""
    raise AirsideError(f"{error}{advice}") from None


def _passing_fault(error: BaseException | None) -> str:
    """Among the errors that led to this one."""
    if isinstance(error, MemoryError):
        return "Out of memory"
    if isinstance(error, OSError) and (
        error.errno in _PASSING_FAULTS or isinstance(error, ConnectionError | TimeoutError)
    ):
        return error.strerror or str(error) or type(error).__name__
    return _passing_fault(error.__context__) if error else ""


def without_damaged(files: InputFiles, read: Callable[[Path], Any]) -> InputFiles:
    """Try each of several files or sheets, before any long work rests on them."""
    if len(files.paths) < 2 and not any(is_workbook(path.name) for path in files.paths):
        return files
    from airside.readers.table.workbook import sheets_left_out  # which imports pandas

    faults = {}
    for path in files.paths:
        try:
            read(path)
        except AirsideError as error:
            faults[path] = error
    if len(faults) == len(files.paths):
        raise faults[files.paths[0]]
    labels = files.labels()
    damaged = {labels[path]: damage(error, path, files.skip_damaged, True) for path, error in faults.items()}
    for label, reason in damaged.items():
        logger.warning("  Left out %s: %s.", label, reason)
    sound = tuple(path for path in files.paths if path not in faults)
    sheets = {name: reason for path in sound for name, reason in sheets_left_out(path, labels[path]).items()}
    return replace(files, paths=sound, unread=files.unread | damaged | sheets)


def _without_file_scheme(spec: str) -> str:
    if not spec.startswith("file://"):
        return spec
    from urllib.request import url2pathname

    return url2pathname(spec.removeprefix("file://").removeprefix("localhost"))


def _sample(key: str, spec: str, specs: Sequence[str], made: Mapping[str, MadeSample]) -> MadeSample:
    samples = (_traffic_samples() if key == "flights" else {}) | dict(made)
    name = spec.removeprefix("sample:")
    if name not in samples:
        advice = f"Did you mean sample:{nearest(name, samples)}?" if samples else "This input has no samples."
        raise AirsideError(f"{key}: there is no {spec}. {advice}")
    if samples[name].simulated and not all(each.startswith("sample:") for each in specs):
        raise AirsideError(f"{key}: a sample cannot be mixed with other inputs. Give one or the other.")
    return samples[name]


def traffic_folder() -> Path:
    """Where the traffic package lies, found without importing it."""
    package = find_spec("traffic")
    assert package is not None and package.origin is not None  # noqa: PT018
    return Path(package.origin).parent


def _traffic_samples() -> dict[str, MadeSample]:
    return {
        path.name.removesuffix(".json.gz"): MadeSample(partial(Path, path), simulated=False)
        for path in traffic_folder().glob("data/samples/*/*.json.gz")
    }
