"""Datasets that a run puts in the place of others."""

from functools import partial
from operator import call
from typing import Any

import yaml
from kedro.io import AbstractDataset

from airside import storage
from airside.datasets.stored import StoredDataset
from airside.packaged import PACKAGED_CONF


class Absent(AbstractDataset[None, None]):
    """What a node can do without."""

    def load(self) -> None:
        return None

    def save(self, data: None) -> None:
        raise NotImplementedError

    def _describe(self) -> dict[str, Any]:
        return {}


class InChunks(AbstractDataset[Any, Any]):
    """Lets a dataset of DataFrames stand where the nodes give or take chunked tables, or a dict of them."""

    def __init__(self, dataset: Any, packaged: dict[str, Any]) -> None:
        self._dataset, self._is_several = dataset, "tables" in packaged
        self._is_chunked = packaged.get("chunked") or packaged["type"].endswith("PartsDataset")

    def load(self) -> Any:
        data, chunked = self._dataset.load(), storage.ChunkedTable
        if self._is_several:
            return {name: chunked.of(part() if callable(part) else part) for name, part in data.items()}
        table = chunked(partial(map, call, list(data.values()))) if isinstance(data, dict) else chunked.of(data)
        return table if self._is_chunked else table.to_pandas()

    def save(self, data: Any) -> None:
        if self._is_several:
            self._dataset.save({name: storage.ChunkedTable.of(each).to_pandas() for name, each in data.items()})
        elif type(self._dataset).__name__ == "PartitionedDataset":
            self._dataset.save({f"{number:07d}": each for number, each in enumerate(storage.ChunkedTable.of(data))})
        else:
            self._dataset.save(storage.ChunkedTable.of(data).to_pandas())

    def _exists(self) -> bool:
        return self._dataset.exists()

    def _describe(self) -> dict[str, Any]:
        return {"dataset": repr(self._dataset)}


def suited_to_nodes(datasets: dict[str, Any]) -> dict[str, Any]:
    """The same, with a wrapper round each dataset that a user has put in the place of one of our tables."""
    suited = dict(datasets)
    for path in (PACKAGED_CONF / "base").glob("catalog*.yml"):
        for name, entry in (yaml.load(path.read_bytes(), yaml.CSafeLoader) or {}).items():
            is_replaced = datasets.get(name) is not None and not isinstance(datasets[name], StoredDataset)
            if is_replaced and entry["type"] in {"airside.datasets.TableDataset", "airside.datasets.PartsDataset"}:
                suited[name] = InChunks(datasets[name], entry)
    return suited
