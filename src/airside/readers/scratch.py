"""The temporary folder for what is unpacked, fetched or given in memory. It lasts as long as this process."""

import os
import shutil
from collections.abc import Iterable
from functools import cache
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from airside.errors import SCRATCH_PREFIX

_NUMBERS = count()


@cache
def _folder_of(process: int) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix=SCRATCH_PREFIX, ignore_cleanup_errors=True)


def scratch_path(name: str) -> Path:
    """A free path that ends in `name`, a relative path. A message shows only that name: see `AirsideError`."""
    path = Path(_folder_of(os.getpid()).name, str(next(_NUMBERS)), name)
    path.parent.mkdir(parents=True)
    return path


def drop_scratch(paths: Iterable[Path]) -> None:
    """Delete those that `scratch_path` gave, in a process that goes on and on. Other paths are left alone."""
    root = Path(_folder_of(os.getpid()).name)
    for number in {path.relative_to(root).parts[0] for path in paths if path.is_relative_to(root)}:
        shutil.rmtree(root / number, ignore_errors=True)
