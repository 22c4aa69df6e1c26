"""The files of an input that have something new, each when it seems to be whole."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from airside.errors import AirsideError
from airside.readers.files.input_files import InputFiles
from airside.readers.folders import absolute
from airside.readers.following.listing import Listing, Mark
from airside.readers.sources import find_files

logger = logging.getLogger(__name__)

# A file that cannot be read is taken for half written until it has been left alone for this long.
_DAMAGED_AFTER_S = 10.0


class Notes(Protocol):
    """Plain values that outlast the process."""

    def get(self, key: str, /) -> Any: ...

    def __setitem__(self, key: str, value: Any, /) -> None: ...


@dataclass
class Arrival:
    path: Path
    dataset: str  # the entry of the user's list that brought it
    mark: Mark
    changed_at: float  # by its own time, which a copy may keep, or another machine's clock may set
    came_at: float  # when the change was seen; its own time if that was before the watch began
    waits_since: float
    was_read: bool  # in an earlier version
    fault: str = ""

    def has_changed(self) -> bool:
        facts = self.path.stat()
        return self.mark != (facts.st_size, facts.st_mtime_ns)


class Arrivals:
    """Each file waits until it is marked `done`, and comes again when it changes."""

    def __init__(self, key: str, specs: Sequence[str], notes: Notes, timezone: str | None = None) -> None:
        self.key, self.specs, self.notes, self._timezone = key, specs, notes, timezone
        self._listings = [Listing(spec) for spec in specs]
        self._waiting: dict[Path, Arrival] = {}
        self._has_looked = False
        self.damaged: dict[Path, str] = {}

    def waiting(self, now: float) -> list[Arrival]:
        """The oldest first."""
        for listing in self._listings:
            for path, mark in listing.changes(now).items():
                if (read := self.notes.get(f"{self.key}:{path}")) != list(mark):
                    changed_at = min(mark.time_ns / 1e9, now)
                    came_at = now if self._has_looked else changed_at
                    since = self._waiting[path].waits_since if path in self._waiting else came_at
                    self._waiting[path] = Arrival(path, listing.spec, mark, changed_at, came_at, since, bool(read))
        self._has_looked = True
        for each in list(self._waiting.values()):
            if each.fault and now - each.came_at >= _DAMAGED_AFTER_S:
                del self._waiting[each.path]
                if each.path.exists():
                    self.name_as_damaged(each.path, each.fault)
        fresh = (each for each in self._waiting.values() if not each.fault)
        return sorted(fresh, key=lambda each: (each.mark.time_ns, each.path))

    def done(self, arrival: Arrival) -> None:
        self.notes[f"{self.key}:{arrival.path}"] = list(arrival.mark)
        self._waiting.pop(arrival.path, None)

    def failed(self, arrival: Arrival, error: Exception) -> None:
        arrival.fault = str(error) if isinstance(error, AirsideError) else f"{arrival.path} cannot be read ({error})."

    def name_as_damaged(self, path: Path, fault: str) -> None:
        if path not in self.damaged:
            logger.warning("Left out, of the %s: %s", self.key, fault)
        self.damaged[path] = fault

    def as_files(self, arrivals: Iterable[Arrival], *, skip_damaged: bool) -> InputFiles:
        """Under the names that a run on the whole input gives them."""
        datasets = {each.path.as_posix(): each.dataset for each in arrivals if each.path.exists()}
        files = find_files(self.key, list(datasets), skip_damaged=skip_damaged)
        return replace(
            files,
            name=", ".join(self.specs),
            datasets={path: datasets[dataset] for path, dataset in files.datasets.items()},
            named=self.named,
            timezone=self._timezone,
        )

    def dataset_of(self, path: Path) -> str:
        return next(listing.spec for listing in self._listings if listing.covers(path))

    @property
    def named(self) -> tuple[str, ...]:
        return tuple(absolute(spec).as_posix() for spec in self.specs)
