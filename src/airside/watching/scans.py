"""Scans for turbulence and wind shear."""

import logging
from contextlib import suppress
from itertools import accumulate

import pandas as pd

from airside.errors import AirsideError
from airside.live import LiveScans
from airside.readers.following.arrivals import Arrival
from airside.readers.scratch import drop_scratch
from airside.readers.sources import InputFiles
from airside.reporting.live.page import LiveView
from airside.storage.growing.twins import TwinFile
from airside.watching.alerts import Alert
from airside.watching.desk import Desk, Workplace
from airside.watching.views.scans import scan_view
from airside.watching.views.words import clock_time, scan_alerts

logger = logging.getLogger(__name__)

_FILES_A_STEP = 4
# The first run's last files are answered again in silence, for the instrument's constants and the alerts in force.
_FILES_TAKEN_OVER, _BYTES_TAKEN_OVER = 20, 2**25


class ScanDesk(Desk):
    key = "scans"

    def __init__(self, place: Workplace) -> None:
        super().__init__(place)
        self._place, self.arrivals = place, place.arrivals(self.key)
        self._settings = self.job.parameters["watch"]
        self._of_the_run: list[Arrival] = []
        self._reasons: set[str] = set()
        self._must_save = False

    def load(self) -> list[str]:
        job, values = self.job, self.job.parameters
        self._live = LiveScans(
            model.load() if (model := job.models["turbulence.model"]).fingerprint() else None,
            site=job.catalog.load("raw.site"),
            airport=values["airport"],
            runways=job.files("runways"),
            settings=values["turbulence"],
            timezone=values["timezones"].get(self.key),
            stale_s=self._settings.quiet_after_s.scans,
        )
        self._live.warm_up()
        return list(self._live.empty_tables())

    def so_far(self, now: float) -> dict[str, InputFiles]:
        self._of_the_run = self._whole(now)
        for each in self._of_the_run:
            self.arrivals.done(each)
        return {self.key: self.arrivals.as_files(self._of_the_run, skip_damaged=True)}

    def begin(self, *, after_run: bool) -> None:
        last = self._of_the_run[: -_FILES_TAKEN_OVER - 1 : -1] if after_run else []
        later_bytes = accumulate((each.mark.size for each in last), initial=0)
        for each in reversed([each for each, size in zip(last, later_bytes, strict=False) if size < _BYTES_TAKEN_OVER]):
            with suppress(AirsideError, OSError):  # the run has named it
                rows = self._update(each)
                self.heard_at = each.changed_at
                if each.has_changed():
                    self._keep(rows, may_repeat=True)
        if not after_run:
            self.arrivals = self._place.arrivals(self.key)
        self._of_the_run = []
        self._keep(self._live.empty_tables(), may_repeat=False)
        self._look()

    def resume(self) -> None:
        self._live.restore(self.saved_state)
        self.heard_at = self.journal.get("scans heard at") or 0.0
        self._look()

    def step(self, now: float) -> list[Alert]:
        waiting, alerts, before = self._whole(now), [], self._picture.last_data
        self.has_more = len(waiting) > _FILES_A_STEP
        for each in waiting[:_FILES_A_STEP]:
            try:
                rows = self._update(each)
            except (AirsideError, OSError) as error:
                self.arrivals.failed(each, error)
                continue
            self._keep(rows, may_repeat=each.was_read)
            self._settle(each, rows.get("turbulence.left_out", pd.DataFrame()).to_dict("records"), len(rows) > 1)
            alerts += scan_alerts(rows.get("turbulence.new_alerts"))
        if waiting:
            self._look()
            # A file that comes late says nothing of the present.
            if self._picture.last_data != before:
                self.heard_at = max(self.heard_at, *(each.came_at for each in waiting[:_FILES_A_STEP]))
        return alerts

    def _whole(self, now: float) -> list[Arrival]:
        return [each for each in self.arrivals.waiting(now) if now - each.changed_at >= self._settings.settle_s]

    def _update(self, arrival: Arrival) -> dict[str, pd.DataFrame]:
        files = self.arrivals.as_files([arrival], skip_damaged=False)
        try:
            return self._live.update(files) if files.paths else {}
        finally:
            drop_scratch(files.paths)

    def _settle(self, arrival: Arrival, left_out: list[dict], has_rows: bool) -> None:
        if not has_rows and (unread := [each["reason"] for each in left_out if not each["rays"]]):
            self.arrivals.failed(arrival, AirsideError(f"{arrival.path}: {unread[0]}."))
            return
        self.arrivals.done(arrival)
        self.arrivals.damaged.pop(arrival.path, None)
        for each in left_out:
            # An instrument repeats its habits in every file.
            if each["reason"] not in self._reasons and len(self._reasons) < 100:
                self._reasons.add(each["reason"])
                logger.warning("Left out, of %s and any later file like it: %s.", each["source"], each["reason"])

    def _keep(self, rows: dict[str, pd.DataFrame], *, may_repeat: bool) -> None:
        ours = {name: table for name, table in self.tables.by_name.items() if name.startswith("turbulence.")}
        void = set(rows.get("turbulence.replaced", {}).get("scan_id", ()))
        void |= {scan for name in rows.keys() & ours.keys() for scan in rows[name]["scan_id"].unique() if may_repeat}
        for name, table in ours.items():
            if void:
                table.remove_labelled("scan_id", void)
            if name in rows:
                table.add(rows[name])
        self._must_save = True

    def _look(self) -> None:
        self._picture = self._live.picture()
        self._view = scan_view(self._picture) if self._picture.has_data else None
        self.data_time = clock_time(self._picture.last_data)

    def in_force(self) -> list[Alert]:
        return scan_alerts(self._picture.alerts)

    def view(self, pipeline: str) -> LiveView | None:
        return self._view

    def draft(self) -> list[TwinFile]:
        if self._must_save:
            self._live.save(self.new_state())
            self.journal["scans heard at"], self._must_save = self.heard_at, False
        return []
