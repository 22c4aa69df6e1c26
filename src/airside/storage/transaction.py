"""All that a run writes appears together when it succeeds, or not at all.

A run holds a lock on its `out` and writes into a staging folder. Committing notes the moves in a journal, and then
swaps each file into place. If a move fails, those before it are undone. If the process dies in between, the next run
finishes the moves before it starts.
"""

import filecmp
import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir, mkdtemp
from typing import Self

from filelock import FileLock, Timeout

from airside.errors import AirsideError
from airside.storage.places import LISTING, Place, files_below

_WORK = ".airside"


class Transaction:
    """One run's exclusive use of an `out`. As a context, it commits unless there was an error."""

    def __init__(self, out: Place) -> None:
        self.out, self._work = out, out / _WORK
        self._journal = self._work / "journal.json"
        self._to_remove: list[str] = []
        self.memo_folder = Path((self._work / "memo").key) if out.is_local else None
        try:
            self._begin()
        except Timeout:
            raise AirsideError(
                f"Another run is writing to {out}. Wait for it, or choose another folder with out=."
            ) from None
        except Exception as error:  # each store's client has errors of its own
            cause = getattr(error, "strerror", None) or error
            raise AirsideError(f"Cannot write to {out}: {cause}. Choose another folder with out=.") from None

    def _begin(self) -> None:
        is_new = not self.out.store.exists(self.out.key)
        if self.out.is_local:
            Path(self._work.key).mkdir(parents=True, exist_ok=True)
            self._lock = FileLock((self._work / "lock").key)
        else:
            # Object stores have no locks, so this one guards only against runs on this machine.
            digest = hashlib.sha256(str(self.out).encode()).hexdigest()[:16]
            self._lock = FileLock(Path(gettempdir(), f"airside-{digest}.lock"))
        self._lock.acquire(blocking=False)
        # Results stay out of git wherever they are put, but a folder that the user made is theirs.
        for folder in [self._work, self.out] if is_new and self.out.is_local else [self._work]:
            self.out.store.pipe_file((folder / ".gitignore").key, b"*\n")
        if journal := self._journal.read():
            self._move_into_place(**json.loads(journal))
        self._clear()
        self.staging = Path((self._work / "staging").key) if self.out.is_local else Path(mkdtemp(prefix="airside-"))
        self.staging.mkdir(exist_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type | None, *_: object) -> None:
        if error:
            self.abandon()
        else:
            self.commit()

    def read(self, name: str) -> bytes | None:
        """A file under `out`, as it will be after the commit."""
        return Place.of(self.staging / name).read() or (self.out / name).read()

    def write(self, name: str, text: str) -> None:
        (self.staging / name).parent.mkdir(parents=True, exist_ok=True)
        (self.staging / name).write_bytes(text.encode())

    def remove(self, name: str) -> None:
        self._to_remove.append(name)

    def commit(self) -> None:
        try:
            staged = files_below(self.staging)
            gone = [name for name in [*self._to_remove, *self._stale(staged)] if (self.out / name).is_file()]
            new = [name for name in staged if not self._is_unchanged(name)]
            if not self.out.is_local:
                (self._work / "staging").upload(self.staging)
            draft = self._work / "journal.draft"
            self.out.store.pipe_file(draft.key, json.dumps({"new": new, "gone": gone}).encode())
            draft.move_to(self._journal)
            try:
                self._move_into_place(new, gone)
            except Exception:
                self._move_back(new, gone)
                self._clear()
                raise
            self._clear()
        finally:
            self.abandon()

    def abandon(self) -> None:
        if self._lock.is_locked and not (self.out.is_local and self._journal.is_file()):
            shutil.rmtree(self.staging, ignore_errors=True)
        self._lock.release()

    def _stale(self, staged: list[str]) -> set[str]:
        """The files that a folder's last listing names, and that this run did not write again."""
        listings = [self.out / name for name in staged if name.endswith(LISTING)]
        earlier = {file.key.removeprefix(f"{self.out.key}/") for listing in listings for file in listing.listed()}
        return earlier - set(staged)

    def _is_unchanged(self, name: str) -> bool:
        target = self.out / name
        if not (target.is_local and target.is_file()):
            return False
        return (self.staging / name).samefile(target.key) or filecmp.cmp(self.staging / name, target.key, shallow=False)

    def _move_into_place(self, new: list[str], gone: list[str]) -> None:
        for name in gone:
            self._set_aside(name)
        for name in new:
            if (staged := self._work / "staging" / name).is_file():
                self._set_aside(name)
                staged.move_to(self.out / name)

    def _set_aside(self, name: str) -> None:
        if (self.out / name).is_file():
            (self.out / name).move_to(self._work / "replaced" / name)

    def _move_back(self, new: list[str], gone: list[str]) -> None:
        for name in new:
            if not (staged := self._work / "staging" / name).is_file():
                (self.out / name).move_to(staged)
        for name in [*new, *gone]:
            if (replaced := self._work / "replaced" / name).is_file():
                replaced.move_to(self.out / name)

    def _clear(self) -> None:
        """The journal goes first: without it, what is left in the folders means nothing."""
        if self._journal.is_file():
            self.out.store.rm_file(self._journal.key)
        for folder in (self._work / "staging", self._work / "replaced"):
            if self.out.is_local:
                shutil.rmtree(folder.key, ignore_errors=True)
            else:
                with suppress(FileNotFoundError):
                    self.out.store.rm(folder.key, recursive=True)
