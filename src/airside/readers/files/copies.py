"""Files that have the same bytes."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from airside.parallel.threads import threaded

_HEAD_BYTES = 2**14


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksums(paths: Sequence[Path], noted_in: Path | None) -> list[str]:
    """The SHA-256 of each. One that is `noted_in` that file, with the same size and time, is not read again."""
    marked = {f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}": path for path in paths}
    known: dict[str, str] = {}
    with suppress(OSError, ValueError):
        known = json.loads(noted_in.read_bytes()) if noted_in else {}
    new = [mark for mark in marked if mark not in known]
    known |= zip(new, threaded(sha256, map(marked.__getitem__, new)), strict=True)
    if noted_in and paths:
        noted_in.parent.mkdir(parents=True, exist_ok=True)
        noted_in.write_text(json.dumps({mark: known[mark] for mark in marked}), encoding="utf-8")
    return [known[mark] for mark in marked]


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
