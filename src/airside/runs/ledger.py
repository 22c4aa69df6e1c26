"""made_with.json: what each dataset under `out` was made from, so that none passes for current when it is not."""

import json
from dataclasses import dataclass, field, fields
from typing import Any

LEDGER = "made_with.json"
_SHOWN = 4


@dataclass(frozen=True)
class Recipe:
    """All that a dataset depends on."""

    parameters: dict[str, Any]  # by dotted key; also a saved model's fingerprint, and each replaced catalog entry
    files: dict[str, list]  # the size and times of each input file
    trained: bool | None = None  # whether its run trained, if that shapes it
    code: str = ""  # a fingerprint of the source
    without: list[str] = field(default_factory=list)  # results of a paper that it could have used
    unchecked: list[str] = field(default_factory=list)  # inputs, such as SQL tables, whose changes cannot be seen

    @property
    def has_own_input(self) -> bool:
        return bool(self.files or self.unchecked)

    def change_to(self, now: "Recipe") -> str:
        """What differs in its parameters or files. Empty if nothing does."""
        # Another release has other keys.
        keys = self.parameters | now.parameters if self.code == now.code else self.parameters.keys() & now.parameters
        values = {key: (self.parameters.get(key), now.parameters.get(key)) for key in sorted(keys)}
        changes = [f"{key} was {old} and is now {new}" for key, (old, new) in values.items() if old != new]
        if changes:
            return "; ".join(changes[:_SHOWN]) + ("; and more" if len(changes) > _SHOWN else "")
        for path, mark in self.files.items():
            if path not in now.files:
                return f"{path} has gone"
            if mark not in (now.files[path], now.files[path][:2]):  # before 0.6, only one time was noted
                return f"{path} has changed"
        return next((f"{path} is new" for path in now.files if path not in self.files), "")


@dataclass(frozen=True, kw_only=True)
class Entry(Recipe):
    """A recipe, and the command that followed it."""

    run: str
    environment: str | None
    given: dict[str, Any]  # as --params
    conf: str = ""
    folder: str = ""  # the working folder
    project: str = ""
    size: int | None = None
    watch: str = ""  # the fingerprint of a watch that has been adding to it since


def read_ledger(content: bytes | None) -> dict[str, Entry]:
    """If it is missing or damaged, nothing is vouched for."""
    try:
        stored, known = json.loads(content or ""), {each.name for each in fields(Entry)}
        for entry in stored.values():
            entry["files"] = stored[entry["files"]]["files"] if isinstance(entry["files"], str) else entry["files"]
        return {name: Entry(**{key: entry[key] for key in known & entry.keys()}) for name, entry in stored.items()}
    except (ValueError, TypeError, AttributeError, KeyError):
        return {}


def ledger_text(entries: dict[str, Entry]) -> str:
    """An entry with the same files as an earlier one names that one, since a year has a million scans."""
    stored: dict[str, dict[str, Any]] = {}
    for name, entry in entries.items():
        alike = (other for other, each in stored.items() if each["files"] == entry.files)
        stored[name] = vars(entry) | {"files": next(alike, entry.files)}
    return json.dumps(stored)
