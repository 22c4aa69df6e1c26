"""What the watch asks of whoever looks after one feed."""

import shutil
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from airside.readers.following.arrivals import Arrivals
from airside.readers.sources import InputFiles
from airside.reporting.live.page import LiveView
from airside.storage.growing.twins import TwinFile
from airside.watching.alerts import Alert
from airside.watching.job import Job
from airside.watching.journal import Journal
from airside.watching.tables import Tables


@dataclass(frozen=True)
class Workplace:
    job: Job
    journal: Journal
    tables: Tables
    folder: Path  # for saved states

    def arrivals(self, key: str) -> Arrivals:
        return Arrivals(key, self.job.specs(key), self.journal, self.job.parameters["timezones"].get(key))


class Desk(ABC):
    """Times called `now` are the machine's, in seconds. The data has a clock of its own, so a replay works too."""

    key: str
    arrivals: Arrivals
    heard_at = 0.0  # when the newest data was written
    data_time = ""  # of the newest data, by its own clock
    has_more = False  # whether a backlog waits

    def __init__(self, place: Workplace) -> None:
        self.job, self.journal, self.tables, self.folder = place.job, place.journal, place.tables, place.folder
        self.pipelines = self.job.feeds[self.key]

    def is_quiet(self, now: float) -> bool:
        return now - self.heard_at > getattr(self.job.parameters["watch"].quiet_after_s, self.key)

    def new_state(self) -> Path:
        """An empty folder, which is the `saved_state` from the next commit on."""
        (folder := self.folder / f"{self.key}-{time.time_ns()}").mkdir()
        self.journal[f"{self.key} state"] = folder.name
        return folder

    @property
    def saved_state(self) -> Path:
        return self.folder / self.journal.get(f"{self.key} state")

    @abstractmethod
    def load(self) -> list[str]:
        """Open and warm the models. Gives the names of the tables that will grow."""

    @abstractmethod
    def so_far(self, now: float) -> dict[str, InputFiles]:
        """The inputs of the first run, which count as read from here on."""

    @abstractmethod
    def begin(self, *, after_run: bool) -> None:
        """Take over from the first run. If there was none, all that has come so far is still to be answered."""

    @abstractmethod
    def resume(self) -> None:
        """From the last commit."""

    @abstractmethod
    def step(self, now: float) -> list[Alert]:
        """Answer what is new."""

    @abstractmethod
    def in_force(self) -> list[Alert]: ...

    @abstractmethod
    def view(self, pipeline: str) -> LiveView | None:
        """The present moment. None before any data."""

    def pause(self) -> None:  # noqa: B027
        """The feed has gone quiet, or the watch ends."""

    def draft(self) -> list[TwinFile]:
        """Before a commit: the drafts of any files of its own."""
        return []

    def committed(self) -> None:
        for folder in set(self.folder.glob(f"{self.key}-*")) - {self.saved_state}:
            shutil.rmtree(folder)

    def close(self) -> None:  # noqa: B027
        """Stop any thread."""
