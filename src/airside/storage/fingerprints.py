"""Short digests that are the same for the same content, in any process."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from airside.storage.marks import file_mark, sha256

_DIGITS = 32
_PLAIN = (str, int, float, bool, type(None), np.generic, date, timedelta, PurePath)


def fingerprint(*things: Any) -> str:
    """Of plain values, arrays, tables and settings, of containers of these, and of what has a `fingerprint`."""
    digest = hashlib.sha256()
    for piece in _pieces(things):
        digest.update(len(piece).to_bytes(8) + piece)
    return digest.hexdigest()[:_DIGITS]


def file_fingerprint(path: Path) -> str:
    return _file_digest(path, *file_mark(path), path.stat().st_ino)


@lru_cache(maxsize=2**14)
def _file_digest(path: Path, *_: int) -> str:
    return sha256(path)[:_DIGITS]


def _pieces(thing: Any) -> Iterator[bytes]:
    if isinstance(thing, _PLAIN):
        yield repr(thing).encode()
    elif isinstance(thing, bytes):
        yield thing
    elif isinstance(thing, np.ndarray) and thing.dtype != object:
        yield from (f"{thing.dtype}{thing.shape}".encode(), thing.tobytes())
    elif isinstance(thing, pd.DataFrame | pd.Series | pd.Index):
        table = pd.DataFrame(thing)
        rows = pd.util.hash_pandas_object(table, index=False).to_numpy() if table.size else len(table)
        yield from _pieces([list(table.columns), list(map(str, table.dtypes)), rows])
    elif isinstance(thing, list | tuple | np.ndarray):
        yield f"[{len(thing)}".encode()
        for each in thing:
            yield from _pieces(each)
    else:
        yield from _pieces(_contents(thing))


def _contents(thing: Any) -> Any:
    if isinstance(own := getattr(thing, "fingerprint", None), str):
        return own
    if isinstance(thing, Mapping):
        return list(thing.items())
    if isinstance(thing, set | frozenset):
        return sorted(map(fingerprint, thing))
    if isinstance(thing, BaseModel):
        return list(thing)
    if is_dataclass(thing):
        return [(field.name, getattr(thing, field.name)) for field in fields(thing)]
    raise TypeError(f"A {type(thing).__name__} has no fingerprint.")
