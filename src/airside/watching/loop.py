"""A watch, one step at a time."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from filelock import FileLock, Timeout

from airside.datasets.inputs import pinned
from airside.errors import AirsideError
from airside.readers.folders import OUT_MARKER
from airside.readers.scratch import drop_scratch
from airside.storage.transaction import Transaction
from airside.watching.alerts import Announcer
from airside.watching.desk import Desk, Workplace
from airside.watching.job import Job
from airside.watching.journal import Journal
from airside.watching.marking import is_as_left, mark_as_watched
from airside.watching.showing import Display
from airside.watching.tables import Tables

logger = logging.getLogger(__name__)

# By name, so that a watch of scans imports nothing for flights.
_DESKS = {"flights": "airside.watching.traffic:TrafficDesk", "scans": "airside.watching.scans:ScanDesk"}
# Where tables are slow to write, they wait this many times as long, so that alerts do not.
_REST_AFTER_WRITING = 4


class Watch(ExitStack):
    """It holds `out` until it is closed. `run` makes the first run of some pipelines."""

    def __init__(self, job: Job, run: Callable[[list[str]], object]) -> None:
        super().__init__()
        self._job, self._run = job, run
        self._commit_after = 0.0
        self._quiet: set[str] = set()

    def start(self, clock: Callable[[], float] = time.time) -> None:
        """Carry on where this same watch stopped, or else begin with a run on what there is."""
        job, folder = self._job, self._job.out / OUT_MARKER / "watch"
        self._hold_out(folder)
        self._journal = self.enter_context(closing(Journal(folder / "journal.sqlite")))
        self._announcer = self.enter_context(closing(Announcer(folder / "alerts.sqlite")))
        self._tables = Tables(job, folder / "twins")
        self._display = Display(job, self._announcer, folder)
        carries_on = self._can_carry_on()
        self._tables.drop_twins()
        if not carries_on:
            if self._journal.get("job"):
                logger.info("Watch: Begin anew, as the command, models, release or tables differ from the last watch's")
                self._announcer.clear()
            self._journal.clear()
        place = Workplace(job, self._journal, self._tables, folder)
        self.desks = [self.enter_context(closing(resolve_name(_DESKS[key])(place))) for key in job.feeds]
        logger.info("Watch: Load the models")
        names = {desk: desk.load() for desk in self.desks}
        if carries_on:
            logger.info("Watch: Carry on where the last watch stopped")
            for desk in self.desks:
                self._tables.open(names[desk], afresh=False)
                desk.resume()
        else:
            self._begin(names, clock)

    def say_watching(self) -> None:
        self._display.say_watching()

    def step(self, now: float) -> bool:
        """Whether more input is waiting."""
        has_alerts = False
        for desk in self.desks:
            self._announcer.announce(alerts := desk.step(now))
            has_alerts |= bool(alerts)
            if desk.is_quiet(now) and not desk.has_more and desk.key not in self._quiet:
                self._quiet.add(desk.key)
                desk.pause()
            elif not desk.is_quiet(now):
                self._quiet.discard(desk.key)
        if now >= self._commit_after:
            began = time.monotonic()
            self._commit()
            self._commit_after = now + _REST_AFTER_WRITING * (time.monotonic() - began)
        self._display.show(self.desks, now, at_once=has_alerts)
        return any(desk.has_more for desk in self.desks)

    def stop(self, now: float) -> None:
        for desk in self.desks:
            desk.close()
            self._announcer.announce(desk.step(now))
            desk.pause()
        self._commit()
        self._tables.drop_twins()
        self._display.show_stopped(self.desks, now)

    def _hold_out(self, folder: Path) -> None:
        """A lock of its own keeps other watches off while the first run has that of `out`."""
        self._held = Transaction(self._job.config.out_place())
        self.callback(lambda: self._held.abandon())
        folder.mkdir(exist_ok=True)
        try:
            self.enter_context(FileLock(folder / "lock").acquire(blocking=False))
        except Timeout:
            raise AirsideError(f"Another watch is writing to {self._job.out}. Choose another with out=.") from None

    def _can_carry_on(self) -> bool:
        if self._journal.get("job") != self._job.fingerprint or not is_as_left(self._job):
            return False
        self._journal.finish_commit()
        sizes = {Path(path): size for path, size in self._journal.get("sizes").items()}
        return all(path.is_file() and path.stat().st_size == size for path, size in sizes.items())

    def _begin(self, names: dict[Desk, list[str]], clock: Callable[[], float]) -> None:
        self._held.abandon()
        have_run = [desk for desk in self.desks if self._first_run(desk, clock())]
        for desk in self.desks:
            self._tables.open(names[desk], afresh=desk not in have_run)
        mark_as_watched(self._job, self._tables.by_name, [name for desk in have_run for name in desk.pipelines])
        self._held = Transaction(self._job.config.out_place())
        for desk in self.desks:
            desk.begin(after_run=desk in have_run)
            self._announcer.announce(desk.in_force())
        self._journal["job"] = self._job.fingerprint
        self._commit()

    def _first_run(self, desk: Desk, now: float) -> bool:
        inputs = {}
        try:
            inputs = desk.so_far(now)
            if inputs[desk.key].paths:
                with pinned({key: replace(files, skip_damaged=True) for key, files in inputs.items()}):
                    self._run(desk.pipelines)
                self._journal.commit()
                return True
        except Exception as error:
            if (fault := _fault_of_the_input(error)) is None:
                raise
            logger.warning("Watch: Go on without a first run, which cannot use the input as it is: %s", fault)
        finally:
            drop_scratch(path for files in inputs.values() for path in files.origins)
        self._journal.undo()
        return False

    def _commit(self) -> None:
        drafted = [*self._tables.draft(), *(file for desk in self.desks for file in desk.draft())]
        if drafted or not self._journal.get("sizes"):
            newest = {path: path for path in self._tables.files} | {file.path: file.draft for file in drafted}
            self._journal["sizes"] = {str(path): newest[path].stat().st_size for path in self._tables.files}
        self._journal.commit(drafted)
        for desk in self.desks:
            desk.committed()


def _fault_of_the_input(error: BaseException | None) -> AirsideError | None:
    """Not a full disk, nor a bug."""
    return error if error is None or isinstance(error, AirsideError) else _fault_of_the_input(error.__cause__)
