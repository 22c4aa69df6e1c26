"""The user's own parameters outside a run, so that the Python readers know the layouts that the pipelines do."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from airside.packaged import default_parameters, merged
from airside.readers.yaml_files import check_yaml


def user_conf() -> Path:
    """The conf/ of the working folder, or of the nearest one above that has one."""
    confs = (folder / "conf" for folder in [Path.cwd(), *Path.cwd().parents])
    return next((each for each in confs if (each / "base").is_dir() or (each / "local").is_dir()), Path("conf"))


def user_parameters() -> dict[str, Any]:
    """The defaults, under the user's conf/base and conf/local."""
    conf, parameters = user_conf(), default_parameters()
    for environment in ("base", "local"):
        for path in sorted((conf / environment).rglob("parameters*.y*ml")):
            parameters = merged(parameters, _content(path, path.stat().st_mtime_ns, path.stat().st_size))
    return parameters


@lru_cache(maxsize=64)
def _content(path: Path, *_: int) -> dict[str, Any]:
    check_yaml(path)
    return yaml.load(path.read_bytes(), yaml.CSafeLoader) or {}
