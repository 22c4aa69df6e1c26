"""Lay a user's conf/ over the packaged one, validate the parameters, and hand the catalog its paths."""

from pathlib import Path
from typing import Any

import yaml
from kedro.config import OmegaConfigLoader
from omegaconf.errors import OmegaConfBaseException

from airside.errors import AirsideError, nearest
from airside.packaged import PACKAGED_CONF, merged
from airside.parameters import PIPELINE_INPUTS, Parameters
from airside.readers.yaml_files import check_yaml
from airside.validation import validated


class AirsideConfigLoader(OmegaConfigLoader):
    """Later layers win, key by key: base, local, the environment of `--env`, and `--params`."""

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "globals":
            return {}
        if key == "parameters":
            return self._parameters().model_dump(mode="json")
        if key == "catalog":
            # Kedro shows the catalog only `--params`, so what the files say is passed on as globals.
            parameters = self._parameters()
            self["globals"] = {
                "out": _absolute(parameters.out),
                "models": parameters.models and _absolute(parameters.models),
                "inputs": chosen_inputs(parameters.model_dump(mode="json")),
            }
        return self._layered(key)

    def _parameters(self) -> Parameters:
        values = merged(self._layered("parameters"), self.runtime_params or {})
        return validated(Parameters, values, "Parameters")

    def _layered(self, key: str) -> dict[str, Any]:
        roots = list(dict.fromkeys([PACKAGED_CONF.resolve(), Path(self.conf_source).resolve()]))
        known = {folder.name for root in roots for folder in root.glob("*") if folder.is_dir()}
        if self.env not in {None, "local", *known}:
            raise AirsideError(f"There is no environment '{self.env}'. Did you mean '{nearest(self.env, known)}'?")
        if stray := [path for root in roots for path in root.glob(f"{key}*.y*ml")]:
            raise AirsideError(f"{stray[0]} would be ignored. Move it into {stray[0].parent / 'local'}.")
        self._register_runtime_params_resolver()
        layered: dict[str, Any] = {}
        for env in dict.fromkeys(["base", "local", self.env or "local"]):
            for folder in filter(Path.is_dir, (root / env for root in roots)):
                for path in folder.rglob(f"{key}*.y*ml"):
                    check_yaml(path)
                try:
                    layer = self.load_and_merge_dir_config(
                        str(folder), self.config_patterns[key], key, set(), key == "credentials"
                    )
                except (yaml.YAMLError, OmegaConfBaseException, ValueError, OSError, AttributeError) as error:
                    raise AirsideError(
                        f"A {key} file in {folder} cannot be read: {' '.join(str(error).split()).rstrip('.')}. "
                        "Use YAML in UTF-8, indented with spaces, with quotes round a value that starts with *."
                    ) from None
                layered = merged(layered, layer)
        return layered


def chosen_inputs(given: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """For each pipeline, the user's inputs if they gave any, and otherwise the environment's default ones."""
    chosen = {}
    for pipeline, names in PIPELINE_INPUTS.items():
        source = given if any(given[name] for name in names) else given["default_inputs"].get(pipeline, {})
        chosen[pipeline] = {name: source.get(name) for name in names}
    return chosen


def _absolute(path: str) -> str:
    return Path(path).expanduser().resolve().as_posix()
