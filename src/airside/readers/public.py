"""Public data sets, fetched once into a cache."""

import logging
import os
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

from airside.errors import AirsideError, nearest

logger = logging.getLogger(__name__)


def public_sets() -> dict[str, Any]:
    """Each set's folder, credit, licence and files."""
    return tomllib.loads(files("airside.readers").joinpath("public.toml").read_text(encoding="utf-8"))


def fetch_public(name: str, key: str = "") -> tuple[list[Path], str]:
    """The checked files of a set that serve the input `key`, and its credit. AIRSIDE_DATA names the cache."""
    import pooch

    sets = public_sets()
    if name not in sets:
        raise AirsideError(f"There is no public:{name}. Did you mean public:{nearest(name, sets)}?")
    folder = Path(os.environ.get("AIRSIDE_DATA") or pooch.os_cache("airside")).expanduser() / sets[name]["folder"]
    pooch.get_logger().setLevel(logging.WARNING)
    paths = []
    for file_name, origin in sets[name]["files"].items():
        if origin.get("input", key) != key:
            continue
        if not (folder / file_name).exists():
            logger.info("  Downloading %s", file_name)
        try:
            paths.append(
                Path(pooch.retrieve(origin["url"], origin["sha256"], Path(file_name).name, (folder / file_name).parent))
            )
        except (OSError, ValueError) as error:
            raise AirsideError(
                f"{folder / file_name} is missing or has the wrong checksum, and it could not be fetched from "
                f"{origin['url']} ({type(error).__name__}). Check the network, or set AIRSIDE_DATA to a "
                f"folder that holds {sets[name]['folder']}."
            ) from None
    if not paths:
        raise AirsideError(f"{key}: public:{name} has no files for this input.")
    return paths, sets[name]["credit"]
