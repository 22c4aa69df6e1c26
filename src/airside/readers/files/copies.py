"""Files that have the same bytes."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from airside.parallel.threads import threaded
from airside.storage.marks import file_mark, sha256

_HEAD_BYTES = 2**14


def checksums(paths: Sequence[Path], key: str, memo_folder: Path | None) -> list[str]:
    """The SHA-256 of each file of the input `key`, or nothing if it cannot be read. Only changed files are read."""
    noted_in = memo_folder and memo_folder / f"{key}_checksums.json"
    known: dict[str, str] = {}
    with suppress(OSError, ValueError):
        known = json.loads(noted_in.read_bytes()) if noted_in else {}
    marks = [f"{path} {file_mark(path)}" for path in paths]
    new = {mark: path for mark, path in zip(marks, paths, strict=True) if not known.get(mark)}
    known |= zip(new, threaded(_sha256_if_readable, new.values()), strict=True)
    if noted_in and paths:
        noted_in.parent.mkdir(parents=True, exist_ok=True)
        noted_in.write_text(json.dumps({mark: known[mark] for mark in marks}), encoding="utf-8")
    return [known[mark] for mark in marks]


def _sha256_if_readable(path: Path) -> str:
    try:
        return sha256(path)
    except OSError:
        return ""  # its reader will say why


def identical_files(paths: Iterable[Path]) -> list[list[Path]]:
    """Groups of two or more. Only files alike in size and in their first bytes are read whole."""
    groups = [list(paths)]
    for sign in (_size, _head_digest, sha256):
        groups = [alike for group in groups for alike in _split(group, sign)]
    return [group for group in groups if _size(group[0])]  # each empty file is to be told


def _split(paths: list[Path], sign: Callable[[Path], Hashable]) -> list[list[Path]]:
    groups = defaultdict(list)
    for path in paths:
        try:
            groups[sign(path)].append(path)
        except OSError:
            continue  # its reader will say why
    return [group for group in groups.values() if len(group) > 1]


def _size(path: Path) -> int:
    return path.stat().st_size


def _head_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.sha256(file.read(_HEAD_BYTES)).digest()
