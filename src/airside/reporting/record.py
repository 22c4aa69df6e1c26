"""The record of a run: enough to repeat it, and notices of what it left out."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from airside.readers.files.copies import checksums
from airside.readers.files.input_files import SHEET_LACKS_COLUMNS, InputFiles
from airside.reporting.words import counted, listed
from airside.storage.marks import versions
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
        "versions": versions(),
        "assumptions": list(assumptions),
    }


def _with_checksums(name: str, files: InputFiles, context: RunContext) -> list[dict[str, str]]:
    unknown = [path for path in files.paths if path not in files.checksums]
    here = [files.remote[path].fetch() if path in files.remote else path for path in unknown]
    known = files.checksums | dict(zip(unknown, checksums(here, name, context.memo_folder), strict=True))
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
