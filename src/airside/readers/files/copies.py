"""Files that have the same bytes."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

_HEAD_BYTES = 2**14


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
