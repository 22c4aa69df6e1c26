"""What each file under `out` was made from, so that none passes for current when it is not."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from kedro.pipeline import Pipeline

from airside.errors import AirsideError
from airside.readers.sources import InputFiles, local_files

LEDGER = "made_with.json"
_SHOWN = 4


@dataclass(frozen=True)
class Entry:
    run: str
    environment: str | None
    given: dict[str, Any]  # as --params
    parameters: dict[str, Any]  # those that lead to the dataset, by dotted key
    files: dict[str, list[int]]  # the size and time of each input file
    sources: dict[str, str]  # the run that made each saved dataset that leads to it
    places: list[str]  # the files, folders and globs that the user named
    trained: bool | None = None  # whether its run trained, if that shapes it
    conf: str = ""  # the folder that its run was configured from
    applied: list[str] = field(default_factory=list)  # the sources that are models, if its run did not train


def flattened(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) and value else {f"{prefix}{key}": value}
    return flat


def upstream(pipeline: Pipeline, dataset: str) -> set[str]:
    return pipeline.to_outputs(dataset).all_inputs() if dataset in pipeline.all_outputs() else set()


def parameters_behind(
    dataset: str, whole: Pipeline, parameters: dict[str, Any], inputs: dict[str, Any]
) -> dict[str, Any]:
    blocks = {
        name.removeprefix("params:").partition(".")[0]
        for name in upstream(whole, dataset)
        if name.startswith("params:")
    }
    chosen = {key: parameters[key] for key in sorted({*blocks, "models", "skip_damaged_files", "timezones"})}
    return flattened(chosen | inputs[dataset.partition(".")[0]])


def file_marks(files: InputFiles) -> dict[str, list[int]]:
    """Samples and public sets are known by their name."""
    return {
        str(path): _mark(path) for path in files.paths if not files.dataset_of(path).startswith(("sample:", "public:"))
    }


def named_places(inputs: list[InputFiles]) -> list[str]:
    specs = {
        spec for files in inputs for spec in files.datasets.values() if not spec.startswith(("sample:", "public:"))
    }
    return sorted(os.path.abspath(Path(spec).expanduser()) for spec in specs)  # noqa: PTH100 (as the files are named)


def _input_change(entry: Entry) -> str:
    """An input that was moved away whole leaves its results true."""
    now: list[Path] = []
    for place in entry.places:
        try:
            now += local_files("", place)
        except AirsideError:
            return ""
    known = {Path(path).resolve() for path in entry.files}
    changed = [f"{path} is new" for path in now if path.resolve() not in known]
    changed += [
        f"{path} has {'changed' if _mark(Path(path)) else 'gone'}"
        for path, mark in entry.files.items()
        if _mark(Path(path)) != mark
    ]
    return changed[0] if changed else ""


def _mark(path: Path) -> list[int]:
    return [(facts := path.stat()).st_size, facts.st_mtime_ns] if path.exists() else []


def changes(then: dict[str, Any], now: dict[str, Any]) -> str:
    changed = [f"{key} was {value} and is now {now.get(key)}" for key, value in then.items() if now.get(key) != value]
    return "; ".join(changed[:_SHOWN]) + "; and more" * (len(changed) > _SHOWN)


@dataclass
class Ledger:
    """On disk, an entry with the same files as an earlier one names that one, since a year has a million scans."""

    entries: dict[str, Entry]
    _input_changes: dict[tuple, str] = field(default_factory=dict)

    @classmethod
    def read(cls, out: Path) -> Self:
        try:
            stored = json.loads((out / LEDGER).read_bytes())
            for entry in stored.values():
                # Release 0.2 did not note which they were.
                entry.setdefault("applied", [name for name in entry["sources"] if name.endswith(("model", "choice"))])
                entry["files"] = stored[entry["files"]]["files"] if isinstance(entry["files"], str) else entry["files"]
            return cls({name: Entry(**entry) for name, entry in stored.items()})
        except (OSError, ValueError, TypeError, AttributeError, KeyError):
            return cls({})  # then nothing is vouched for

    def write(self, path: Path) -> None:
        stored: dict[str, dict[str, Any]] = {}
        for name, entry in self.entries.items():
            alike = (other for other, each in stored.items() if each["files"] == entry.files)
            stored[name] = vars(entry) | {"files": next(alike, entry.files)}
        path.write_text(json.dumps(stored), encoding="utf-8")

    def why_outdated(self, dataset: str, parameters_now: Callable[[Entry], dict[str, Any]]) -> str:
        """Empty if the dataset is current."""
        if (entry := self.entries.get(dataset)) is None:
            return "there is no record of what it was made with"
        if changed := changes(entry.parameters, parameters_now(entry)):
            return changed
        if (inputs := (entry.run, *entry.places, len(entry.files))) not in self._input_changes:
            self._input_changes[inputs] = _input_change(entry)
        if changed := self._input_changes[inputs]:
            return changed
        remade = [name for name, run in entry.sources.items() if name in self.entries and self.entries[name].run != run]
        if remade:
            return f"{remade[0]} was made again since"
        # A partial run rests on what its sources rest on. A model that is merely applied may be of any age.
        earlier = [name for name, run in entry.sources.items() if run != entry.run and name in self.entries]
        whys = (self.why_outdated(name, parameters_now) for name in earlier if name not in entry.applied)
        return next(filter(None, whys), "")
