"""A state as a folder of Parquet tables and JSON, which runs no code when it is opened."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from airside.errors import AirsideError
from airside.storage.models import read_model, write_model

FORMAT_VERSION = 1
_TABLE = "table in"


def save_state(folder: Path, state: Mapping[str, Any]) -> None:
    """`state` holds tables, dicts of them at any depth, and what JSON can hold."""
    files: dict[str, bytes] = {}

    def packed(thing: Any, path: str) -> Any:
        if isinstance(thing, pd.DataFrame):
            files[name := f"{path}-{len(files)}.parquet"] = thing.to_parquet(compression="lz4")
            return {_TABLE: name}
        if isinstance(thing, Mapping):
            return {"items": [[key, packed(each, path or key)] for key, each in thing.items()]}
        return thing

    facts = {"state": packed(state, "")}
    folder.mkdir(parents=True, exist_ok=True)
    write_model(folder, FORMAT_VERSION, facts, files)


def load_state(folder: Path) -> dict[str, Any]:
    try:
        facts, files = read_model(folder, FORMAT_VERSION)
        state = facts["state"]
    except (AirsideError, KeyError):
        raise AirsideError(f"{folder} holds no whole state that this Airside saved. Start without it.") from None

    def unpacked(thing: Any) -> Any:
        if not isinstance(thing, dict):
            return thing
        if _TABLE in thing:
            return pd.read_parquet(io.BytesIO(files[thing[_TABLE]]))
        return {key: unpacked(each) for key, each in thing["items"]}

    return unpacked(state)
