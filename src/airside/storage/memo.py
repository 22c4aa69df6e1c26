"""Work that earlier runs did on partitions, kept by the fingerprint of all that it was made from.

It is only a cache. What is missing or damaged is made again, so it lies outside a run's transaction.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypeVar
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from airside.parallel.progress import track
from airside.parallel.workers import check_reach, mapped, mapped_near
from airside.storage.fingerprints import fingerprint
from airside.storage.tables import ChunkedTable, Table, TemporaryFiles, parquet_bytes

Item = TypeVar("Item")

_SIGNS = "signs.json"


@dataclass(frozen=True)
class Kept:
    """The tables that one piece of work gave."""

    paths: dict[str, Path]
    temporary: TemporaryDirectory[str] | None = None  # lasts as long as something reads from it

    def __getitem__(self, name: str) -> Table:
        return ChunkedTable.from_parquet([self.paths[name]]).to_pandas()


@dataclass(frozen=True)
class Job(Generic[Item]):
    key: Any
    item: Item
    needs: Sequence[Path] = ()  # the files outside the memo that it opens


class Step:
    """One kind of work. A key is anything that has a `fingerprint`."""

    def __init__(self, folder: Path, basis: str, temporary: TemporaryDirectory[str] | None) -> None:
        self._folder, self._basis, self._temporary = folder, basis, temporary
        self._used: set[Path] = set()

    def recall(self, key: Any) -> Kept | None:
        entry = self._entry(key)
        try:
            signs = json.loads((entry / _SIGNS).read_bytes())
            is_whole = all(_sign(entry / name) == sign for name, sign in signs.items())
        except (OSError, ValueError):
            return None
        return self._kept(entry, signs) if is_whole else None

    def keep(self, key: Any, tables: Mapping[str, Table | bytes]) -> Kept:
        """A table may come as its `parquet_bytes`."""
        self._folder.mkdir(parents=True, exist_ok=True)
        return self._put_in_place(self._entry(key), *_fill(lambda *_: tables, self._folder, Job(key, None)))

    def forget(self, key: Any) -> None:
        """The work serves this run, and no later one."""
        (self._entry(key) / _SIGNS).unlink(missing_ok=True)

    def each(
        self,
        function: Callable[[Item], Mapping[str, Table]],
        items: Iterable[Item],
        are_small: bool = False,
        holds_lock: bool = False,
    ) -> list[Kept]:
        """The function's tables for each item, which is its own key. Only new items are `mapped`."""
        keys: list[str] = []
        new_keys: list[str] = []
        kept: dict[str, Any] = {}

        def new_items() -> Iterator[Item]:
            for item in items:
                keys.append(key := fingerprint(item))
                if key not in kept:
                    kept[key] = self.recall(key)
                    if kept[key] is None:
                        new_keys.append(key)
                        yield item

        for number, tables in enumerate(mapped(partial(_encoded, function), new_items(), are_small, holds_lock)):
            kept[new_keys[number]] = self.keep(new_keys[number], tables)
        return [kept[key] for key in keys]

    def filled(
        self, function: Callable[[Item, Path], Mapping[str, Table]], jobs: Sequence[Job[Item]], label: str
    ) -> list[Kept]:
        """Like `each`, but the work is kept where it is done, so that no table passes through this process.

        The function gets a folder too. Any files that it writes there are kept with its tables.
        """
        keys = [fingerprint(job.key) for job in jobs]
        kept: dict[str, Any] = {key: self.recall(key) for key in keys}
        new = {key: replace(job, key=None) for key, job in zip(keys, jobs, strict=True) if kept[key] is None}
        if new:
            self._folder.mkdir(parents=True, exist_ok=True)
            needs = [path for job in new.values() for path in job.needs]
            results = mapped_near(partial(_fill, function, self._folder), new.values(), self._folder, needs, label)
            for key, result in zip(track(new, label), results, strict=True):
                kept[key] = self._put_in_place(self._entry(key), *result)
        return [kept[key] for key in keys]

    def _put_in_place(self, entry: Path, folder: Path, signs: dict[str, str]) -> Kept:
        # Results may be links to the files of an entry, so none is written over.
        shutil.rmtree(entry, ignore_errors=True)
        folder.rename(entry)
        return self._kept(entry, signs)

    def _kept(self, entry: Path, names: Iterable[str]) -> Kept:
        return Kept({name.rpartition(".")[0]: entry / name for name in names}, self._temporary)

    def drop_unused(self) -> None:
        for entry in set(self._folder.glob("*")) - self._used:
            shutil.rmtree(entry, ignore_errors=True)

    def _entry(self, key: Any) -> Path:
        self._used.add(entry := self._folder / fingerprint(self._basis, key))
        return entry


@dataclass(frozen=True)
class Memo:
    """Without a `folder`, work is kept only for as long as its tables are in use."""

    folder: Path | None = None
    code: str = ""  # a fingerprint of the source

    @contextmanager
    def step(self, name: str, *depends_on: Any) -> Iterator[Step]:
        """`depends_on` is all that shapes the work, apart from each piece's key. What the step did not use is dropped.

        So the memo holds nothing of an input that has gone.
        """
        temporary = None if self.folder else TemporaryDirectory(prefix="airside-")
        folder = Path(temporary.name if temporary else str(self.folder), name)
        step = Step(folder, fingerprint(self.code, depends_on), temporary)
        yield step
        step.drop_unused()


def joined(kept: Iterable[Kept], labels: Iterable[str] | None = None) -> dict[str, ChunkedTable]:
    """Each table of the pieces, end to end. `labels` name the pieces' files where a table is saved in parts."""
    pieces = list(kept)
    labelled = list(zip(labels or (f"{number:07d}" for number in range(len(pieces))), pieces, strict=True))
    folders = {piece.temporary for piece in pieces}
    tables = {}
    for name in dict.fromkeys(name for piece in pieces for name in piece.paths):
        paths = {label: piece.paths[name] for label, piece in labelled if name in piece.paths}
        tables[name] = ChunkedTable.from_parquet(TemporaryFiles(folders, paths.values()), list(paths))
    return tables


def gathered(kept: Sequence[Kept], name: str, number_as: str = "") -> Table:
    """A small table of all the pieces, in memory. A column named `number_as` tells each row's piece."""
    tables = {}
    for number, piece in enumerate(kept):
        if name in piece.paths:
            with pq.ParquetFile(piece.paths[name]) as file:
                tables[number] = file.read(use_threads=False)
    if not tables:
        return Table()
    # A table with no rows may not know its types.
    with_rows = [table for table in tables.values() if len(table)] or list(tables.values())[:1]
    rows = pa.concat_tables(with_rows, promote_options="permissive").to_pandas(use_threads=False)
    if number_as:
        rows[number_as] = np.repeat(list(tables), list(map(len, tables.values())))
    return rows


def _fill(
    function: Callable[[Item, Path], Mapping[str, Table | bytes]], parent: Path, job: Job[Item]
) -> tuple[Path, dict[str, str]]:
    """A folder of its own for each attempt, since a worker that is given up for dead may still be writing."""
    check_reach([parent, *job.needs])
    (folder := parent / f"new-{uuid4().hex}").mkdir()
    names = []
    for name, table in function(job.item, folder).items():
        names.append(f"{name}.parquet")
        (folder / names[-1]).write_bytes(table if isinstance(table, bytes) else parquet_bytes(table))
    signs = {name: _sign(folder / name) for name in [*names, *sorted(path.name for path in folder.iterdir())]}
    (folder / _SIGNS).write_text(json.dumps(signs), encoding="utf-8")
    return folder, signs


def _sign(path: Path) -> str:
    """A file's size and its last bytes. A power cut may leave it short, or of full size and ending in zeros."""
    with path.open("rb", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 8, 0))
        return f"{size} {file.read(8).hex()}"


def _encoded(function: Callable[[Item], Mapping[str, Table]], item: Item) -> dict[str, bytes]:
    return {name: parquet_bytes(table) for name, table in function(item).items()}
