"""Limits on YAML files, in which a few lines of aliases can stand for billions of values."""

from pathlib import Path

import yaml

from airside.errors import AirsideError

MOST_BYTES, MOST_VALUES, MOST_DEPTH = 2**20, 20_000, 20


def check_yaml(path: Path) -> None:
    """Refuse a file past the limits, before anything is built from it. Faults of syntax are left to its reader."""
    if path.stat().st_size > MOST_BYTES:
        raise AirsideError(f"{path} is over 1 MiB, which no file of settings needs. Check that it is the right one.")
    values = 0
    opened: list[tuple[str | None, int]] = []
    size_of: dict[str | None, int] = {}
    try:
        for event in yaml.parse(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, values))
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = opened.pop()
                size_of[anchor] = values - before
            values += size_of.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if values > MOST_VALUES or len(opened) > MOST_DEPTH:
                raise AirsideError(f"{path} has over {MOST_VALUES:,} values or {MOST_DEPTH} levels. Simplify it.")
    except yaml.YAMLError:
        return
