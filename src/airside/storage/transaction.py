"""All that a run writes appears together when it succeeds, or not at all.

A run holds a lock on its output root and writes into a staging folder there. Committing renames that
folder, which is the point of no return, and then moves each file into place. If the process dies in
between, the next run finishes the moves before it starts.
"""

import json
import shutil
from pathlib import Path

from filelock import FileLock, Timeout

from airside.errors import AirsideError

_WORK = ".airside"
_LISTING = ".written.json"


def staged_path(out: Path, path: Path) -> Path:
    """Where a run in progress keeps what will become `path`."""
    return out / _WORK / "staging" / path.relative_to(out)


def list_as_written(folder: Path) -> None:
    """Record a folder's files, so that a later run can remove its stale ones and spare the user's own."""
    names = sorted(path.name for path in folder.iterdir() if path.name != _LISTING)
    (folder / _LISTING).write_text(json.dumps(names), encoding="utf-8")


def written_files(folder: Path) -> list[Path]:
    """The files that the last run put in a folder."""
    listing = folder / _LISTING
    names = json.loads(listing.read_text(encoding="utf-8")) if listing.exists() else []
    return [folder / Path(name).name for name in names]


class Transaction:
    """One run's exclusive use of an output root."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._staging = staged_path(out, out)
        self._committed = out / _WORK / "committed"
        self._lock = FileLock(out / _WORK / "lock")

    def begin(self) -> None:
        try:
            is_new = not self._out.exists()
            (self._out / _WORK).mkdir(parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
        except Timeout:
            raise AirsideError(
                f"Another run is writing to {self._out}. Wait for it, or choose another folder with out=."
            ) from None
        except OSError as error:
            raise AirsideError(
                f"Cannot write to {self._out}: {error.strerror}. Choose another folder with out=."
            ) from None
        # Results stay out of git wherever they are put, but a folder that the user made is theirs.
        ((self._out if is_new else self._out / _WORK) / ".gitignore").write_text("*\n", encoding="utf-8")
        self._move_into_place()
        shutil.rmtree(self._staging, ignore_errors=True)
        self._staging.mkdir()

    def commit(self) -> None:
        try:
            self._staging.rename(self._committed)
            self._move_into_place()
        finally:
            self._lock.release()

    def abandon(self) -> None:
        shutil.rmtree(self._staging, ignore_errors=True)
        self._lock.release()

    def _move_into_place(self) -> None:
        files = [path for path in self._committed.rglob("*") if path.is_file()]
        # Listings move last, so that a repeat after a crash still knows the stale files.
        for source in sorted(files, key=lambda path: path.name == _LISTING):
            target = self._out / source.relative_to(self._committed)
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.name == _LISTING:
                current = {path.name for path in written_files(source.parent)}
                for old in written_files(target.parent):
                    if old.name not in current:
                        old.unlink(missing_ok=True)
            source.replace(target)
        shutil.rmtree(self._committed, ignore_errors=True)
