"""What each file under `out` was made from, so that none passes for current when it is not."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from kedro.pipeline import Pipeline

from airside.readers.sources import InputFiles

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
    chosen = {key: parameters[key] for key in sorted({*blocks, "skip_damaged_files"})}
    return flattened(chosen | inputs[dataset.partition(".")[0]])


def file_marks(inputs: list[InputFiles]) -> dict[str, list[int]]:
    """Samples are written afresh by every run, and are known by their name."""
    paths = [path for files in inputs for path in files.paths if not files.dataset_of(path).startswith("sample:")]
    return {str(path): _mark(path) for path in paths}


def _mark(path: Path) -> list[int]:
    return [path.stat().st_size, path.stat().st_mtime_ns] if path.exists() else []


def changes(then: dict[str, Any], now: dict[str, Any]) -> str:
    changed = [f"{key} was {value} and is now {now.get(key)}" for key, value in then.items() if now.get(key) != value]
    return "; ".join(changed[:_SHOWN]) + "; and more" * (len(changed) > _SHOWN)


@dataclass
class Ledger:
    entries: dict[str, Entry]

    @classmethod
    def read(cls, out: Path) -> Self:
        try:
            return cls({name: Entry(**entry) for name, entry in json.loads((out / LEDGER).read_bytes()).items()})
        except (OSError, ValueError, TypeError, AttributeError):
            return cls({})  # then nothing is vouched for

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({name: asdict(entry) for name, entry in self.entries.items()}), encoding="utf-8")

    def why_outdated(self, dataset: str, parameters_now: Callable[[Entry], dict[str, Any]]) -> str:
        """Empty if the dataset is current."""
        if (entry := self.entries.get(dataset)) is None:
            return "there is no record of what it was made with"
        if changed := changes(entry.parameters, parameters_now(entry)):
            return changed
        for path, mark in entry.files.items():
            # An input that was moved away leaves its results true.
            if _mark(Path(path)) not in (mark, []):
                return f"{path} has changed since"
        remade = [name for name, run in entry.sources.items() if name in self.entries and self.entries[name].run != run]
        return f"{remade[0]} was made again since" if remade else ""
