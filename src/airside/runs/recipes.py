"""What each dataset would be made from today, by the graph, the configuration and the input files."""

import hashlib
import json
from collections.abc import Collection, Iterator
from functools import cache, reduce
from pathlib import Path
from typing import Any

from kedro.framework.project import pipelines
from kedro.pipeline import Pipeline

from airside.datasets import InputDataset, ModelDataset
from airside.datasets.stored import StoredDataset
from airside.readers.sources import list_files
from airside.readers.urls import without_secrets
from airside.runs.ledger import Entry, Recipe
from airside.storage.marks import versions

APPLY, ANSWER, PAPER = "apply", "answer", "paper"
FROM_THE_RUN = ("run_context", "memo")


def pipeline_of(name: str) -> str:
    return name.partition(".")[0]


def users_nodes(pipeline: Pipeline) -> Pipeline:
    """Those without any of our tags. They are left to Kedro: never skipped, and never added to a run."""
    return Pipeline(node for node in pipeline.nodes if not node.tags & {APPLY, ANSWER, PAPER})


class Recipes:
    def __init__(self, config: Any, catalog: Any, unseen: Collection[str] = ()) -> None:
        """`unseen` are datasets whose files do not show what is read from them."""
        self.config, self._catalog, self._unseen = config, catalog, unseen
        self.whole = Pipeline({node for each in pipelines.values() for node in each.nodes})
        self._listed, self.entry_of = cache(self._list_files), cache(self._entry_of)
        # What a user's node saves is an input like any other.
        inputs = set(filter(self.entry_of, users_nodes(self.whole).all_outputs()))
        self.producers = {name: node for node in self.whole.nodes for name in node.outputs if name not in inputs}
        self.code = source_fingerprint()

    def dataset(self, name: str) -> Any:
        return self._catalog.get(name)

    def _entry_of(self, name: str) -> dict[str, Any]:
        """A dataset's entry in the catalog. Empty if it lives only in memory."""
        entry = self._catalog.config_resolver.resolve_pattern(name) if name in self._catalog else {}
        return {} if "MemoryDataset" in str(entry.get("type")) else entry

    def is_tagged(self, name: str, tag: str) -> bool:
        return name in self.producers and tag in self.producers[name].tags

    def size(self, name: str) -> int | None:
        """Of the files of a dataset of ours. Pages do not count, as they get banners."""
        if not isinstance(dataset := self.dataset(name), StoredDataset):
            return None
        return sum(file.store.size(file.key) for file in dataset.files() if not file.name.endswith(".html"))

    def damage(self, name: str, entry: Entry) -> str:
        if entry.watch:
            return f"a watch has added to {name}"
        if not self.dataset(name).exists():
            return f"{name} is missing"
        return f"{name} has been altered" if entry.size and entry.size != self.size(name) else ""

    def of(self, name: str, trains: bool, without: Collection[str] = ()) -> Recipe:
        """`without` names results of a paper that are not to be had."""
        parameters: dict[str, Any] = {}
        files: dict[str, list] = {}
        sources = self._sources(name, trains, without)
        unchecked = []
        for source in sorted(sources.difference(without, FROM_THE_RUN)):
            if source.startswith("params:") or source == "parameters":
                parameters |= self._parameters(source.partition(":")[2])
            elif isinstance(dataset := self.dataset(source), InputDataset):
                given = self._input(pipeline_of(name), dataset)
                parameters[dataset.parameter] = given
                if dataset.is_pinned:
                    unchecked.append(source)
                else:
                    files |= self._listed(source, tuple(dataset.places(given)))
            elif isinstance(dataset, ModelDataset):
                parameters[source] = dataset.fingerprint()
            elif not self.is_tagged(source, ANSWER) or self.is_users(source):
                entry = self.entry_of(source)
                parameters[source] = _digest(json.dumps(entry | {"credentials": None}, default=str).encode())
                if source not in self._unseen and (place := entry.get("filepath") or entry.get("path")):
                    files |= self._listed(source, (place,))
                else:
                    unchecked.append(source)
        is_shaped = "run_context" in sources or any(not self.is_tagged(each, APPLY) for each in self._behind(name))
        trained = trains if is_shaped else None
        return Recipe(without_secrets(parameters), files, trained, self.code, sorted(sources & {*without}), unchecked)

    def is_users(self, name: str) -> bool:
        """Whether a dataset lies outside `out` or has versions, so that it is Kedro's affair when it is saved."""
        entry = self.entry_of(name)
        is_under_out = str(entry.get("filepath")).startswith(f"{self.config.out}/")
        return not is_under_out or bool(entry.get("versioned") or entry.get("validator"))

    def _behind(self, name: str, stop: Collection[str] = ()) -> set[str]:
        """The datasets that nodes make on the way to this one, and itself."""
        found, waiting = set(), [name]
        while waiting:
            if (each := waiting.pop()) not in found and each in self.producers and (each == name or each not in stop):
                found.add(each)
                waiting += self.producers[each].inputs
        return found

    def _sources(self, name: str, trains: bool, without: Collection[str]) -> set[str]:
        of_training = [] if trains else [each for each in self.producers if not self.is_tagged(each, APPLY)]
        behind = self._behind(name, {*without, *of_training})
        return {source for each in behind for source in self.producers[each].inputs} - behind

    def _input(self, pipeline: str, dataset: InputDataset) -> Any:
        """A pipeline depends on its own samples, and not on the others that were cleaned with them."""
        return self.config.parameters["chosen_inputs"].get(pipeline, {}).get(dataset.parameter, dataset.given)

    def _parameters(self, key: str) -> dict[str, Any]:
        return dict(_flattened(key, reduce(dict.get, key.split(".") if key else [], self.config.parameters)))

    def _list_files(self, name: str, places: tuple[str, ...]) -> dict[str, list]:
        credentials = self.entry_of(name).get("credentials")
        key = name.removeprefix("raw.")
        return {path: mark for place in places for path, mark in list_files(key, place, credentials).items()}


def _flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not (isinstance(value, dict) and value):
        yield key, json.loads(json.dumps(value, default=str))
        return
    for name, each in value.items():
        yield from _flattened(f"{key}.{name}" if key else str(name), each)


def source_fingerprint() -> str:
    """With the libraries' versions. A user's pipeline without our tags is left out, so work on it retrains nothing."""
    package = Path(__file__).parents[1]
    own = [package / "pipelines" / name for name, each in pipelines.items() if users_nodes(each).nodes == each.nodes]
    paths = [path for path in sorted(package.rglob("*")) if path.suffix in {".py", ".html", ".css", ".js"}]
    source = b"".join(path.read_bytes() for path in paths if not any(map(path.is_relative_to, own)))
    return _digest(source + json.dumps(versions()).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
