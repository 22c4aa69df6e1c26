"""Lay a user's conf/ over the packaged one, validate the parameters, and hand the catalog its paths."""

import copy
import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from kedro.config import MissingConfigException, OmegaConfigLoader
from kedro.framework.project import pipelines
from omegaconf.errors import OmegaConfBaseException

from airside.errors import AirsideError, nearest
from airside.packaged import PACKAGED_CONF, merged
from airside.project.parameters import Parameters, chosen_inputs, places_of, shared_input
from airside.readers.folders import RECORDED_FOLDER, SAMPLES_FOLDER
from airside.readers.scratch import scratch_path
from airside.readers.yaml_files import check_yaml
from airside.storage.places import Place, is_url, protocol_of
from airside.validation import validated

INPUT_TYPE = "airside.datasets.InputDataset"


class AirsideConfigLoader(OmegaConfigLoader):
    """Later layers win: base, local, the environment of `--env`, and `--params`.

    Parameters and globals merge key by key. A catalog entry or a set of credentials is replaced whole.
    """

    project_path = Path()  # what the paths in its files are relative to

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "parameters":
            # Airside's blocks stay typed, so that a node may take any part of one.
            return copy.deepcopy(self.parameters) | dict(self._validated)
        return copy.deepcopy(self._catalog) if key == "catalog" else self._layered(key)

    @cached_property
    def parameters(self) -> dict[str, Any]:
        """As plain values, with `chosen_inputs`: what each pipeline runs on."""
        values = self._given | self._validated.model_dump(mode="json")
        raw = {name.removeprefix("raw."): entry for name, entry in self._entries.items() if name.startswith("raw.")}
        replaced = [name for name, entry in raw.items() if entry.get("type") != INPUT_TYPE]
        for name in replaced:
            if values.get(name) and str(values[name]) not in str(raw[name]):
                raise AirsideError(f"'{name}' would be ignored, as the catalog replaces raw.{name}. Give one of them.")
        return values | {"chosen_inputs": chosen_inputs(values, replaced)}

    @cached_property
    def out(self) -> str:
        out, base = self._validated.out, Path() if "out" in self.runtime_params else self.project_path
        return out.rstrip("/") if is_url(out) else (base / Path(out).expanduser()).resolve().as_posix()

    def out_place(self) -> Place:
        try:
            return Place.of(self.out, self._credentials.get(self._credentials_name([self.out], "out")))
        except (ImportError, ValueError, TypeError) as error:
            raise AirsideError(f"out: {self.out} cannot be used. {error}") from None

    @cached_property
    def _given(self) -> dict[str, Any]:
        return merged(self._layered("parameters"), self.runtime_params)

    @cached_property
    def _validated(self) -> Parameters:
        ours = {key: value for key, value in self._given.items() if not self._is_users_own(key)}
        return validated(Parameters, ours, "Parameters")

    def _is_users_own(self, key: str) -> bool:
        """A key is no slip of the hand if a node or a `${...}` takes it, or if it stands in a file, unlike ours."""
        if key in Parameters.model_fields:
            return False
        taken = {re.split("[:.]", name)[1] for each in pipelines.values() for name in each.inputs() if ":" in name}
        if key in taken or key in pipelines:
            return True
        text = "\n".join(path.read_text("utf-8", "replace") for path in Path(self.conf_source).rglob("*.y*ml"))
        if re.search(rf"\$\{{(runtime_params:\s*)?{re.escape(str(key))}\b", text):
            return True
        is_in_a_file = re.search(rf"(?m)^{re.escape(str(key))}\b", text)
        return bool(is_in_a_file) and not get_close_matches(str(key).lower(), Parameters.model_fields, cutoff=0.8)

    @cached_property
    def _entries(self) -> dict[str, Any]:
        models = self._validated.models
        return self._layered(
            "catalog", out=self.out, models=models and (models if is_url(models) else str(Place.of(models)))
        )

    @cached_property
    def _catalog(self) -> dict[str, Any]:
        entries = copy.deepcopy(self._entries)
        for entry in entries.values():
            # Kedro does this for a run, but not for `--status`.
            for key in entry.keys() & {"filepath", "path"}:
                if not is_url(entry[key]):
                    entry[key] = (self.project_path / Path(entry[key]).expanduser()).absolute().as_posix()
            if entry.get("type") == INPUT_TYPE:
                name = entry["parameter"]
                given = shared_input(name, self.parameters["chosen_inputs"].values()) or self.parameters.get(name)
                samples = scratch_path("samples") if is_url(self.out) else f"{self.out}/{SAMPLES_FOLDER}"
                entry |= {"given": given, "samples": str(samples), "skip_damaged": self._validated.skip_damaged_files}
                if name == "flights" and not is_url(self.out):
                    entry["recorded"] = f"{self.out}/{RECORDED_FOLDER}"
                credentials = self._credentials_name(places_of(given), name)
            elif str(entry.get("filepath")).startswith(self.out):
                credentials = self._credentials_name([self.out, entry.get("models") or ""], "out")
            else:
                continue
            if credentials:
                entry.setdefault("credentials", credentials)
        return entries

    @cached_property
    def _credentials(self) -> dict[str, Any]:
        return self._layered("credentials")

    def _credentials_name(self, places: Iterable[str], parameter: str) -> str:
        """For URLs: the credentials that are named after their parameter, or else after their protocol."""
        protocols = [protocol_of(place) for place in places if is_url(place)]
        return next((name for name in [parameter, *protocols] if protocols and name in self._credentials), "")

    def _layered(self, key: str, **more_globals: Any) -> dict[str, Any]:
        if is_url(self.conf_source) or Path(self.conf_source).is_file():
            raise AirsideError("--conf-source must be a folder on this machine. Download or unpack it, and name that.")
        roots = dict.fromkeys([PACKAGED_CONF.resolve(), Path(self.conf_source).resolve()])
        known = {folder.name for root in roots for folder in root.glob("*") if folder.is_dir()}
        if self.env not in {None, "local", *known}:
            raise AirsideError(f"There is no environment '{self.env}'. Did you mean '{nearest(self.env, known)}'?")
        if stray := [path for root in roots for path in root.glob(f"{key}*.y*ml")]:
            raise AirsideError(f"{stray[0]} would be ignored. Move it into {stray[0].parent / 'local'}.")
        shared = {} if key == "globals" else self["globals"] | more_globals
        layered: dict[str, Any] = {}
        for environment in dict.fromkeys(["base", "local", self.env or "local"]):
            for root in roots:
                layer = self._layer(root, environment, key, shared)
                layered = merged(layered, layer) if key in {"parameters", "globals"} else layered | layer
        return layered

    def _layer(self, root: Path, environment: str, key: str, shared: dict[str, Any]) -> dict[str, Any]:
        for path in (root / environment).rglob(f"{key}*.y*ml"):
            check_yaml(path)
        try:
            loader = OmegaConfigLoader(
                root,
                runtime_params=self.runtime_params,
                config_patterns=self.config_patterns,
                base_env=environment,
                default_run_env=environment,
            )
            if key != "globals":
                loader["globals"] = shared
            return loader[key]
        except (MissingConfigException, FileNotFoundError):
            return {}
        except (yaml.YAMLError, OmegaConfBaseException, ValueError, OSError, AttributeError) as error:
            raise AirsideError(
                f"A {key} file in {root / environment} cannot be read: {' '.join(str(error).split()).rstrip('.')}. "
                "Use YAML in UTF-8, indented with spaces, with quotes round a value that starts with *."
            ) from None
