"""The record of a run: enough to repeat it."""

import hashlib
import platform
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path
from typing import Any

from airside.readers.sources import InputFiles


@dataclass(frozen=True)
class RunContext:
    """What the shell knows about the run in progress."""

    parameters: dict[str, Any]
    environment: str
    trains: bool


def run_record(context: RunContext, inputs: Mapping[str, InputFiles], assumptions: Sequence[str]) -> dict[str, Any]:
    """The content of run.json."""
    return {
        "finished_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "environment": context.environment,
        "mode": "train and apply" if context.trains else "apply",
        "parameters": context.parameters,
        "inputs": {
            name: [{"file": str(path), "sha256": _sha256(path)} for path in files.paths]
            for name, files in inputs.items()
        },
        "damaged_files": {name: files.damaged for name, files in inputs.items() if files.damaged},
        "versions": _versions(),
        "assumptions": list(assumptions),
    }


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "airside": version("airside")}
    for requirement in requires("airside") or []:
        name = re.split(r"[^\w.-]", requirement)[0]
        try:
            versions[name] = version(name)
        except PackageNotFoundError:
            continue  # meant for another platform
    return versions
