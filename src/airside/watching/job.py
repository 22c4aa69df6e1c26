"""What a command asks to be watched, and the reasons for which that cannot be."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.io import DataCatalog

from airside.datasets import InputDataset, ModelDataset, TableDataset
from airside.errors import AirsideError, missing_input
from airside.project.config import AirsideConfigLoader
from airside.project.parameters import places_of
from airside.readers.folders import RECORDED_FOLDER, absolute
from airside.readers.following.listing import Listing
from airside.readers.sources import InputFiles, list_files
from airside.runs.recipes import APPLY, source_fingerprint
from airside.runs.status import REPORTS
from airside.storage.fingerprints import fingerprint
from airside.storage.places import is_url

# The input that each pipeline follows.
FEEDS = {"trajectory": "flights", "conflict": "flights", "holding": "flights", "turbulence": "scans"}
_FOLLOWED = {*FEEDS.values(), "metars"}
_MODELS = {
    "trajectory": ["trajectory.model", "trajectory.landing_model"],
    "conflict": ["conflict.model", "conflict.path_model"],
    "holding": ["holding.model"],
    "turbulence": ["turbulence.model"],
}
_PARTS_OF_A_RUN = {
    "node_names": "--nodes",
    "from_nodes": "--from-nodes",
    "to_nodes": "--to-nodes",
    "from_inputs": "--from-inputs",
    "to_outputs": "--to-outputs",
    "namespaces": "--namespaces",
    "only_missing_outputs": "--only-missing-outputs",
}


@dataclass(frozen=True)
class Job:
    pipelines: tuple[str, ...]
    config: AirsideConfigLoader

    @classmethod
    def checked(cls, names: Sequence[str], options: dict[str, Any], config: AirsideConfigLoader) -> "Job":
        if set(options["tags"]) != {APPLY}:
            raise AirsideError("--watch answers with saved models. Add --tags=apply, after one run that trains them.")
        if not names or not FEEDS.keys() >= set(names):
            raise AirsideError(
                f"--watch serves {', '.join(FEEDS)}. Name one with --pipeline, or more with --pipelines."
            )
        if partial := [flag for option, flag in _PARTS_OF_A_RUN.items() if options[option]]:
            raise AirsideError(f"--watch follows whole pipelines. Leave out {partial[0]}.")
        if is_url(config.out):
            raise AirsideError("--watch keeps its tables growing in a folder on this machine. Name one with out=.")
        job = cls(tuple(name for name in FEEDS if name in names), config)
        for key in job.feeds:
            job._check_feed(key)
        for model in job.models.values():
            model.fingerprint()
        # A run on scans among which there is no PPI trains no model, and needs none.
        has_run = (job.out / REPORTS / "turbulence").is_dir() and not config.parameters["models"]
        if "turbulence" in names and not has_run and not (model := job.models["turbulence.model"]).fingerprint():
            raise model.missing()
        return job

    def _check_feed(self, key: str) -> None:
        if not isinstance(self.catalog[f"raw.{key}"], InputDataset):
            raise AirsideError(f"--watch follows files, and the catalog replaces raw.{key}. Give {key}=FILE_OR_FOLDER.")
        if not (specs := self.specs(key)):
            if any(self.config.parameters[name] for name in self._inputs):
                raise missing_input(key)
            raise AirsideError(f"A sample does not grow. Name what to watch with --params {key}=FILE_OR_FOLDER.")
        for spec in specs:
            if not _is_local(spec):
                raise AirsideError(
                    f"{key}: --watch follows files on this machine, not a sample, a public set or a URL."
                )
            if not (top := Listing(spec).top).parent.is_dir() and not self.recorded.exists():
                raise AirsideError(f"{key}: '{spec}' cannot be watched, since there is no folder {top.parent}.")
        if key == "flights" and "trajectory" in self.pipelines and self.config.parameters["echo_tops"]:
            raise AirsideError("--watch does not correct its predictions for storms. Leave out echo_tops.")
        if key == "flights" and "holding" in self.pipelines and self.config.parameters["holding_table"]:
            raise AirsideError("--watch finds holding in flights. Leave out holding_table.")

    @cached_property
    def catalog(self) -> Any:
        return DataCatalog.from_config(self.config["catalog"], self.config["credentials"])

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """With Airside's blocks as settings."""
        return self.config["parameters"]

    @property
    def out(self) -> Path:
        return Path(self.config.out)

    @property
    def recorded(self) -> Path:
        return self.out / RECORDED_FOLDER

    @property
    def feeds(self) -> dict[str, list[str]]:
        """The pipelines that follow each input."""
        keys = dict.fromkeys(FEEDS[name] for name in self.pipelines)
        return {key: [name for name in self.pipelines if FEEDS[name] == key] for key in keys}

    @property
    def models(self) -> dict[str, ModelDataset]:
        return {name: self.catalog[name] for pipeline in self.pipelines for name in _MODELS[pipeline]}

    def specs(self, key: str) -> list[str]:
        return places_of(self.config.parameters[key])

    def can_follow(self, key: str) -> bool:
        return bool(self.specs(key)) and all(map(_is_local, self.specs(key)))

    def files(self, key: str) -> InputFiles:
        """Of an input that is read once."""
        from airside.pipelines.wiring import read_input

        dataset, values = self.catalog[f"raw.{key}"], self.config.parameters
        if key not in self._inputs or (isinstance(dataset, InputDataset) and not values[key]):
            return InputFiles()
        return read_input(dataset.load(), values["skip_damaged_files"], values["timezones"].get(key), key=key)

    def table(self, name: str) -> TableDataset | None:
        """None if the catalog keeps no such table of ours under `out`."""
        dataset = self.catalog[name] if name in self.config["catalog"] else None
        return (
            dataset
            if isinstance(dataset, TableDataset) and dataset.filepath.startswith(f"{self.config.out}/")
            else None
        )

    @cached_property
    def fingerprint(self) -> str:
        """Of all that the answers depend on, but for what the feeds bring."""
        values = {key: value for key, value in self.config.parameters.items() if key != "watch"}
        keys = sorted(key for key in self._inputs if f"raw.{key}" in self.config["catalog"])
        places = [(key, spec) for key in keys for spec in self.specs(key) if _is_local(spec)]
        files = [str(absolute(spec)) if key in _FOLLOWED else list_files(key, spec) for key, spec in places]
        models = [model.fingerprint() for model in self.models.values()]
        everything = [self.pipelines, values, files, models, self.config.out, source_fingerprint()]
        return fingerprint(json.dumps(everything, sort_keys=True, default=str))

    @property
    def _inputs(self) -> list[str]:
        defaults = self.config.parameters["default_inputs"]
        return list(dict.fromkeys(key for name in self.pipelines for key in defaults[name]))


def _is_local(spec: str) -> bool:
    return not is_url(spec) and not spec.startswith(("sample:", "public:"))
