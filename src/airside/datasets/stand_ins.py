"""Datasets that a run puts in the place of others."""

from functools import partial
from operator import call
from pathlib import Path
from typing import Any

import yaml
from kedro.io import AbstractDataset

from airside import storage
from airside.datasets.stored import FigureDataset, PageDataset
from airside.datasets.tables import PartsDataset, TableDataset
from airside.packaged import PACKAGED_CONF
from airside.readers.scratch import scratch_path

_TYPES = {f"airside.datasets.{each.__name__}" for each in (TableDataset, PartsDataset, FigureDataset, PageDataset)}


class Absent(AbstractDataset[None, None]):
    """What a node can do without."""

    def load(self) -> None:
        return None

    def save(self, data: None) -> None:
        raise NotImplementedError

    def _describe(self) -> dict[str, Any]:
        return {}


class Exported(AbstractDataset[Any, Any]):
    """A user's dataset in the place of one of ours. It gets the data in the form that it takes.

    Later nodes read a working copy of our own type, since a CSV forgets types and a folder keeps old partitions.
    """

    def __init__(self, users: Any, packaged: dict[str, Any]) -> None:
        self._users, self._packaged = users, packaged
        self._working = AbstractDataset.from_config("working copy", packaged)

    def save(self, data: Any) -> None:
        self._working.save(data)
        users_type = type(self._users).__name__
        if isinstance(self._working, PageDataset):
            data = data.html() if users_type == "TextDataset" else data
        elif isinstance(self._working, FigureDataset):
            from airside.reporting.style import as_figure

            data = as_figure(data) if users_type == "MatplotlibDataset" else data
        elif isinstance(tables := self._working.load(), dict):
            data = {name: table.to_pandas() for name, table in tables.items()}
        elif users_type == "PartitionedDataset":
            data = {f"{number:07d}": chunk for number, chunk in enumerate(storage.ChunkedTable.of(tables))}
        else:
            data = storage.ChunkedTable.of(tables).to_pandas()
        self._users.save(data)

    def load(self) -> Any:
        if self._working.exists():
            return self._working.load()
        data, chunked = self._users.load(), storage.ChunkedTable
        if "tables" in self._packaged:
            return {name: chunked.of(part() if callable(part) else part) for name, part in data.items()}
        if isinstance(self._working, PartsDataset) or self._packaged.get("chunked"):
            return chunked(partial(map, call, list(data.values()))) if isinstance(data, dict) else chunked.of(data)
        return data

    def _exists(self) -> bool:
        # Not every type can say, such as one that only writes.
        return self._working.exists() or self._users.exists()

    def _describe(self) -> dict[str, Any]:
        return {"dataset": repr(self._users)}


def with_working_copies(datasets: dict[str, Any], out: str, staging: Path) -> dict[str, Any]:
    """The same, with each that replaces one of ours wrapped. A page's copy stays under `out`, for the index."""
    wrapped = dict(datasets)
    for path in (PACKAGED_CONF / "base").glob("catalog*.yml"):
        for name, entry in (yaml.load(path.read_bytes(), yaml.CSafeLoader) or {}).items():
            if name not in datasets or entry["type"] not in _TYPES:
                continue
            is_page, below_out = entry["type"].endswith("PageDataset"), entry["filepath"].partition("}/")[2]
            is_same_type = entry["type"].endswith(f".{type(datasets[name]).__name__}")
            if not is_same_type or (is_page and not datasets[name].filepath.startswith((out, staging.as_posix()))):
                copy = staging / below_out if is_page else scratch_path(below_out)
                wrapped[name] = Exported(datasets[name], entry | {"filepath": copy.as_posix()})
    return wrapped
