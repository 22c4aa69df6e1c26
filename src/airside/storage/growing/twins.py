"""A file whose end changes, and that is never seen half written: a hidden twin is changed, and the two swap places."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

_BLOCK_BYTES = 8 * 2**20


class TwinFile:
    """A change costs what it adds, whatever the file's size, unless a reader still has the last version open."""

    def __init__(self, path: Path, twins: Path) -> None:
        self.path = path
        self.draft = twins / f"{path.parent.name}-{path.name}.draft"
        self._twin = self.draft.with_suffix(".twin")
        self._shared = 0  # the bytes in which the twin equals the file

    def drafting(self, kept_bytes: int) -> IO[bytes]:
        """The next version, which has the start of this one, open to be appended to."""
        self.draft.parent.mkdir(parents=True, exist_ok=True)
        shared = min(self._shared, kept_bytes) if _is_unused(self._twin) else 0
        if shared:
            self._twin.replace(self.draft)
        self._twin.unlink(missing_ok=True)
        self._shared = kept_bytes
        draft = self.draft.open("ab")
        draft.truncate(shared)
        if left := kept_bytes - shared:
            with self.path.open("rb") as file:
                file.seek(shared)
                while block := file.read(min(left, _BLOCK_BYTES)):
                    left -= draft.write(block)
        return draft

    def swap(self) -> None:
        """Put the draft in the file's place. The file becomes the next twin."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):  # there is no file yet, or the disk has no hard links
            self._twin.hardlink_to(self.path)
        self.draft.replace(self.path)

    def close(self) -> None:
        self._twin.unlink(missing_ok=True)


def _is_unused(path: Path) -> bool:
    """Whether no reader has the file open. Only Linux tells, by granting a lease; elsewhere a file is copied."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with path.open("r+b") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the default, SIGIO, would end the process
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            return os.fstat(file.fileno()).st_nlink == 1
    except OSError:
        return False
