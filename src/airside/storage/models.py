"""Saved models: a folder of files that run no code when opened, with a manifest that vouches for them."""

import hashlib
import io
import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from airside.errors import AirsideError
from airside.storage.places import MANIFEST


def write_model(folder: Path, format_version: int, facts: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
    """Write the files, and a manifest with the facts of training and each file's checksum."""
    for name, content in files.items():
        (folder / name).write_bytes(content)
    manifest = {
        "format_version": format_version,
        "airside_version": version("airside"),
        "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
        **facts,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


def read_model(
    folder: Path, newest_format: int, mark: tuple[str, str] | None = None
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The manifest and the files of a saved model, after checking that they belong together.

    `mark` is the pipeline that asks, and a file that only its models have.
    """
    advice = "Copy the whole folder again, or train anew by running without --tags=apply."
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        format_version = int(manifest["format_version"])
        files = {name: (folder / Path(name).name).read_bytes() for name in manifest["sha256"]}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise AirsideError(f"The model in {folder} is damaged ({error}). {advice}") from None
    if mark and mark[1] not in files:
        raise AirsideError(f"{folder} holds a model of another pipeline, not a {mark[0]} model.")
    if format_version > newest_format:
        raise AirsideError(
            f"The model in {folder} has format {format_version}, and this Airside reads up to "
            f"{newest_format}. Upgrade Airside, or train anew by running without --tags=apply."
        )
    for name, content in files.items():
        if hashlib.sha256(content).hexdigest() != manifest["sha256"][name]:
            raise AirsideError(f"{folder / name} is not the file that {MANIFEST} was saved with. {advice}")
    return manifest, files


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def unpack_arrays(content: bytes) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(content), allow_pickle=False))
