"""What each of a user's files holds. A file is read only if it is new, or if its rays are needed again."""

import logging
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import pandas as pd

from airside.errors import AirsideError
from airside.parallel.progress import track
from airside.parallel.workers import check_reach, mapped
from airside.readers.scans.files import read_scan_file
from airside.readers.scans.joining import Block, start_ns, stretches
from airside.readers.scans.layout import ScanLayout
from airside.readers.scans.rays import NotAScan, Rays
from airside.readers.sources import InputFiles, damage
from airside.readers.table.workbook import sheets_left_out
from airside.readers.urls import RemoteFile
from airside.reporting.words import counted
from airside.storage.fingerprints import file_fingerprint, fingerprint
from airside.storage.marks import file_mark, sha256
from airside.storage.memo import Step
from airside.turbulence.settings import MeasuringSettings

logger = logging.getLogger(__name__)

_SMALL_BYTES = 2**25
# Some dozens of small files are read in one go, since opening one costs as much as these bytes more.
_BYTES_A_TASK, _COST_OF_A_FILE = 2**22, 2**16
_CONTENTS = "contents"


class Part(NamedTuple):
    """A stretch of a file's rays, or else the reason why the file or one of its sheets gave none."""

    source: str
    digest: str = ""
    start_ns: int = 0
    gates: int = 0
    reason: str = ""
    sha256: str = ""  # of a file that was fetched to be read


File = tuple[Path | RemoteFile, str]  # with its label
Content = list[tuple[Part, Rays | None]]


def layout_of(settings: MeasuringSettings) -> ScanLayout:
    return settings.reading.or_gate_length(settings.instrument.gate_length_m)


def read_files(files: InputFiles, labels: dict[Path, str], layout: ScanLayout) -> Iterator[Content]:
    """Of each of the files that `labels` names."""
    read = partial(
        _read_file, layout=layout, timezone=files.timezone, skip=files.skip_damaged, among_others=len(files.paths) > 1
    )
    sizes = [int(files.remote[path].mark[0]) if path in files.remote else path.stat().st_size for path in labels]
    tasks: dict[int, list[File]] = defaultdict(list)
    for (path, label), reached in zip(
        labels.items(), accumulate(size + _COST_OF_A_FILE for size in sizes), strict=True
    ):
        tasks[reached // _BYTES_A_TASK].append((files.remote.get(path, path), label))
    are_small = max(sizes, default=0) < _SMALL_BYTES
    return chain.from_iterable(mapped(partial(_read_each, read), tasks.values(), are_small, holds_lock=True))


def blocks_in_order(files: InputFiles, labels: Iterable[str], layout: ScanLayout) -> Iterator[Block]:
    """The rays of some of the files, by their start."""
    with TemporaryFile() as store:
        shelf = Shelf(files, layout, store)
        parts = [part for its in shelf.read(labels) for part in its if not part.reason]
        yield from shelf.blocks(sorted(parts, key=lambda part: part.start_ns))


def _read_each(read: Callable[[Path, str], Content], files: list[File]) -> list[Content]:
    contents = []
    for place, source in files:
        if isinstance(place, Path):
            check_reach([place])  # or a worker that lacks the file would take it for a damaged one
            contents.append(read(place, source))
        else:
            with place.fetched() as path:
                checksum = sha256(path)
                contents.append([(part._replace(sha256=checksum), rays) for part, rays in read(path, source)])
    return contents


def _read_file(
    path: Path, source: str, layout: ScanLayout, timezone: str | None, skip: bool, among_others: bool
) -> Content:
    found, reason = [], "a file with no rays"
    try:
        found = [part for rays in read_scan_file(path, layout, timezone) if len(rays.time) for part in stretches(rays)]
    except NotAScan as why:
        reason = str(why)
    except AirsideError as error:
        reason = damage(error, path, skip, among_others)
    # Only the process that read a workbook knows which sheets it passed over.
    unread = sheets_left_out(path, source) | ({} if found else {source: reason})
    return [
        *((Part(name, reason=why), None) for name, why in unread.items()),
        *((Part(source, fingerprint(rays), start_ns(rays), rays.velocity_mps.size), rays) for rays in found),
    ]


class Shelf:
    """Rays wait in the `store`, a temporary file, so that memory does not grow with their number."""

    def __init__(self, files: InputFiles, layout: ScanLayout, store: IO[bytes]) -> None:
        self._files, self._layout, self._store = files, layout, store
        self._paths = {label: path for path, label in files.labels().items()}
        self._places: dict[str, int] = {}

    def list_parts(self, step: Step) -> list[Part]:
        """Those of all the files, in their order. The step remembers them for as long as a file stays as it is."""
        parts: dict[tuple[str, str], list[Part]] = defaultdict(list)
        if kept := step.recall(_CONTENTS):
            for file, mark, *part in kept[_CONTENTS].itertuples(index=False):
                parts[file, mark].append(Part(*part))
        versions = [(label, self._mark(path)) for label, path in self._paths.items()]
        new = [version for version in versions if version not in parts]
        if known := len(versions) - len(new):
            logger.info("  Already read by an earlier run: %s of %s.", f"{known:,}", counted(len(versions), "file"))
        for version, its in zip(track(new, "Scan files"), self.read([label for label, _ in new]), strict=True):
            parts[version] = its
        rows = [(*version, *part) for version in versions for part in parts[version]]
        step.keep(_CONTENTS, {_CONTENTS: pd.DataFrame(rows, columns=["file", "mark", *Part._fields])})
        return [part for version in versions for part in parts[version]]

    def blocks(self, parts: list[Part]) -> Iterator[Block]:
        list(self.read({part.source: None for part in parts if part.digest not in self._places}))
        for part in parts:
            if part.digest not in self._places:
                raise AirsideError(f"scans: {part.source} changed during the run. Run it again.")
            self._store.seek(self._places[part.digest])
            yield part.source, pickle.load(self._store)

    def read(self, labels: Iterable[str]) -> Iterator[list[Part]]:
        chosen = {self._paths[label]: label for label in labels}
        for content in read_files(self._files, chosen, self._layout) if chosen else []:
            for part, rays in content:
                self._places[part.digest] = self._store.seek(0, 2)
                pickle.dump(rays, self._store, pickle.HIGHEST_PROTOCOL)
            yield [part for part, _ in content]

    def _mark(self, path: Path) -> str:
        if path in self._files.remote:
            return str((self._files.remote[path].shown, self._files.remote[path].mark))
        if path in self._files.origins:  # a temporary copy, which is new in each run
            return file_fingerprint(path)
        return str(file_mark(path))
