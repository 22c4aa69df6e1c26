"""Work that earlier runs did on partitions, kept by the fingerprint of all that it was made from.

It is only a cache. What is missing or damaged is made again, so it lies outside a run's transaction.
"""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from airside.parallel.workers import mapped
from airside.storage.fingerprints import fingerprint
from airside.storage.tables import ChunkedTable, Table, TemporaryFiles, parquet_bytes

Item = TypeVar("Item")

_SIZES = "sizes.json"


@dataclass(frozen=True)
class Kept:
    """The tables that one piece of work gave."""

    paths: dict[str, Path]
    temporary: TemporaryDirectory[str] | None = None  # lasts as long as something reads from it

    def __getitem__(self, name: str) -> Table:
        return ChunkedTable.from_parquet([self.paths[name]]).to_pandas()


class Step:
    """One kind of work. A key is anything that has a `fingerprint`."""

    def __init__(self, folder: Path, basis: str, temporary: TemporaryDirectory[str] | None) -> None:
        self._folder, self._basis, self._temporary = folder, basis, temporary
        self._used: set[Path] = set()

    def recall(self, key: Any) -> Kept | None:
        entry = self._entry(key)
        try:
            sizes = json.loads((entry / _SIZES).read_bytes())
            paths = {name: entry / f"{name}.parquet" for name in sizes}
            is_whole = all(path.stat().st_size == sizes[name] for name, path in paths.items())
        except (OSError, ValueError):
            return None
        return Kept(paths, self._temporary) if is_whole else None

    def keep(self, key: Any, tables: Mapping[str, Table | bytes]) -> Kept:
        """A table may come as its `parquet_bytes`."""
        entry = self._entry(key)
        # Results may be links to these files, so none is written over.
        shutil.rmtree(entry, ignore_errors=True)
        entry.mkdir(parents=True)
        paths = {name: entry / f"{name}.parquet" for name in tables}
        sizes = {
            name: paths[name].write_bytes(table if isinstance(table, bytes) else parquet_bytes(table))
            for name, table in tables.items()
        }
        (entry / _SIZES).write_text(json.dumps(sizes), encoding="utf-8")
        return Kept(paths, self._temporary)

    def each(
        self, function: Callable[[Item], Mapping[str, Table]], items: Iterable[Item], are_small: bool = False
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

        for number, tables in enumerate(mapped(partial(_encoded, function), new_items(), are_small)):
            kept[new_keys[number]] = self.keep(new_keys[number], tables)
        return [kept[key] for key in keys]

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


def _encoded(function: Callable[[Item], Mapping[str, Table]], item: Item) -> dict[str, bytes]:
    return {name: parquet_bytes(table) for name, table in function(item).items()}
