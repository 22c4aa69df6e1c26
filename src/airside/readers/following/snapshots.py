"""Catch each version of a file such as readsb's aircraft.json, whose past exists nowhere else."""

import json
import threading
import time
from contextlib import suppress
from pathlib import Path

from airside.readers.following.listing import Mark
from airside.readers.recordings import recording_folder

_LOOK_EVERY_S = 0.02
_NAME = "aircraft.json"


class Catcher:
    """Copies each whole version into the recording's folder, also while models load or a tick takes long."""

    def __init__(self, recorded: Path) -> None:
        self._recorded = recorded
        self._marks: dict[Path, Mark | None] = {}
        self._last_number = 0
        self._stopped, self._catching = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._keep_catching, daemon=True)
        self.folders: dict[Path, Path] = {}  # the recording of each file that has proved to be a snapshot

    def consider(self, path: Path, is_named: bool) -> None:
        """A folder may hold a whole archive of snapshots, so there only readsb's own name counts."""
        if path.name == _NAME or (is_named and path.suffix.lower() == ".json"):
            self._marks.setdefault(path, None)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()

    def catch(self) -> None:
        with self._catching:
            for path in list(self._marks):
                # It is missing while it is replaced, and no JSON while it is half written.
                with suppress(OSError, ValueError):
                    self._catch(path)

    def _catch(self, path: Path) -> None:
        facts = path.stat()
        if self._marks[path] == (mark := Mark(facts.st_size, facts.st_mtime_ns)):
            return
        self._marks[path] = mark
        content = path.read_bytes()
        if not _is_snapshot(content):
            return
        if path not in self.folders:
            self.folders[path] = recording_folder(self._recorded, path)
        self._last_number = max(time.time_ns(), self._last_number + 1)
        (draft := self.folders[path] / ".draft").write_bytes(content)
        draft.replace(self.folders[path] / f"{self._last_number}.json")

    def _keep_catching(self) -> None:
        while not self._stopped.wait(_LOOK_EVERY_S):
            self.catch()


def _is_snapshot(content: bytes) -> bool:
    if b'"now"' not in content and b'"states"' not in content:
        return False
    snapshot = json.loads(content)
    return isinstance(snapshot, dict) and bool(snapshot.keys() & {"aircraft", "ac", "states"})
