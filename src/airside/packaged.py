"""The configuration that ships with Airside. Its conf/base is the one place where defaults are written."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from airside.errors import AirsideError

_PACKAGE = Path(__file__).parent
# A wheel carries conf/ inside the package; a checkout has it beside src/.
PACKAGED_CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


@cache
def default_parameters(block: str = "") -> dict[str, Any]:
    """The defaults under a dotted key such as `conflict.zone`, or all of them."""
    if block:
        outer, _, name = block.rpartition(".")
        return default_parameters(outer)[name]
    defaults: dict[str, Any] = {}
    for path in sorted((PACKAGED_CONF / "base").glob("parameters*.yml")):
        try:
            defaults = merged(defaults, yaml.load(path.read_bytes(), yaml.CSafeLoader) or {})
        except yaml.YAMLError as error:
            raise AirsideError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    return defaults


def merged(lower: dict[str, Any], upper: dict[str, Any]) -> dict[str, Any]:
    """Both, with `upper` winning key by key at every depth."""
    both = dict(lower)
    for key, value in upper.items():
        both_blocks = isinstance(value, dict) and isinstance(both.get(key), dict)
        both[key] = merged(both[key], value) if both_blocks else value
    return both
