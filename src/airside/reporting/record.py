"""The record of a run: enough to repeat it, and notices of what it left out."""

import platform
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from typing import Any

from airside.readers.files.copies import checksums
from airside.readers.files.input_files import SHEET_LACKS_COLUMNS, InputFiles
from airside.reporting.words import counted, listed
from airside.storage.record import RunContext

_MOST_REASONS = 3


def run_record(
    context: RunContext, inputs: Mapping[str, InputFiles], assumptions: Sequence[str], notices: Sequence[str] = ()
) -> dict[str, Any]:
    """The content of run.json. `notices` are short sentences on what else was left out, besides whole files."""
    unread = {name: files.unread for name, files in inputs.items() if files.unread}
    return {
        "finished_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "environment": context.environment,
        "mode": "train and apply" if context.trains else "apply",
        "parameters": context.parameters,
        "inputs": {name: _with_checksums(name, files, context) for name, files in inputs.items()},
        "notices": [*(unread_notice(name, reasons) for name, reasons in unread.items()), *notices],
        "unread_files": unread,
        "copies": {name: files.copies for name, files in inputs.items() if files.copies},
        "versions": _versions(),
        "assumptions": list(assumptions),
    }


def _with_checksums(name: str, files: InputFiles, context: RunContext) -> list[dict[str, str]]:
    noted_in = context.memo_folder and context.memo_folder / f"{name}_checksums.json"
    unknown = [path for path in files.paths if path not in files.checksums]
    here = [files.remote[path].fetch() if path in files.remote else path for path in unknown]
    known = files.checksums | dict(zip(unknown, checksums(here, noted_in), strict=True))
    return [{"file": str(files.origin_of(path)), "sha256": known[path]} for path in files.paths]


def unread_notice(key: str, reasons: Mapping[str, str]) -> str:
    """One sentence on the files of an input that were not read. A reason's details, in brackets, stay in run.json."""
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[re.split(r" \(|; ", reason)[0]].append(name)
    groups = [f"{listed(each)} ({reason})" for reason, each in names.items()]
    shown = "; ".join(groups[:_MOST_REASONS]) + ("; and others" if len(groups) > _MOST_REASONS else "")
    verb = "was" if len(reasons) == 1 else "were"
    noun = "sheet" if set(reasons.values()) == {SHEET_LACKS_COLUMNS} else "file"
    return f"{counted(len(reasons), noun)} given as {key} {verb} not read: {shown}. run.json has the details."


@cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "airside": version("airside")}
    for requirement in requires("airside") or []:
        name = re.split(r"[^\w.-]", requirement)[0]
        try:
            versions[name] = version(name)
        except PackageNotFoundError:
            continue  # meant for another platform
    return versions
