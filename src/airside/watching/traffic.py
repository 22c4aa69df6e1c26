"""Flights for trajectory, conflict and holding."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from airside.live import LiveTraffic
from airside.readers.following.flights import FlightFeed
from airside.readers.sources import InputFiles
from airside.readers.times import Clock
from airside.reporting.live.page import LiveView
from airside.reporting.words import counted
from airside.storage.growing.twins import TwinFile
from airside.storage.labels import concat_tables
from airside.watching.alerts import Alert
from airside.watching.desk import Desk, Workplace
from airside.watching.metars import Metars
from airside.watching.recording import Recorder
from airside.watching.rows import TrafficRows
from airside.watching.seam import flights_at_the_end, terminal_airports
from airside.watching.views.traffic import TrafficViews
from airside.watching.views.words import clock_time, conflict_alerts, holding_alerts

logger = logging.getLogger(__name__)

# A feed that ends in a whole line and then rests for so long has sent all up to its last point.
_COMPLETE_AFTER_S = 0.3
_TOO_LATE = pd.Timedelta(minutes=2)
# A restart answers again all that came since the state was saved.
_SAVE_EVERY_S, _MOST_UNSAVED_POINTS = 120.0, 500_000


class TrafficDesk(Desk):
    key = "flights"

    def __init__(self, place: Workplace) -> None:
        super().__init__(place)
        self._place, self._recorder = place, Recorder(self.tables.twins)
        self._rows = TrafficRows(self.tables, self.journal)
        self._follow()
        self._last_point: pd.Timestamp | None = None
        self._fed_at = self._saved_at = 0.0
        self._late_source = ""
        self._unsaved_points = 0
        self._is_complete, self._must_save, self._is_paused = True, False, True

    def _follow(self) -> None:
        ingest, self.arrivals = self.job.parameters["ingest"], self._place.arrivals(self.key)
        clock = Clock(self.job.parameters["timezones"].get(self.key), ingest.day_first)
        settle_s = self.job.parameters["watch"].settle_s
        self.feed = FlightFeed(self.arrivals, self.job.recorded, ingest.layouts, clock, settle_s)
        self.feed.catcher.start()
        is_followed = "holding" in self.pipelines and self.job.can_follow("metars")
        self._metars = Metars(self._place) if is_followed else None

    def load(self) -> list[str]:
        job, values = self.job, self.job.parameters
        folders = {Path(model.filepath).name: model for model in job.models.values() if model.fingerprint()}
        inputs = {key: job.files(key) for key in ("airspace", "runways", "aircraft", "reference_times", "regulations")}
        options: dict[str, Any] = {name: values[name] for name in self.pipelines} | inputs
        options |= {"metars": InputFiles() if self._metars else job.files("metars"), "airport": values["airport"]}
        models = {name: model.local_path() for name, model in folders.items()}
        self._live = LiveTraffic(models, self.pipelines, cleaning=values["ingest"].cleaning, **options)
        self._live.warm_up()
        self._regulations, self._views = inputs["regulations"], TrafficViews(inputs["runways"])
        return list(self._live.empty_tables())

    def so_far(self, now: float) -> dict[str, InputFiles]:
        metars = {"metars": self._metars.so_far(now)} if self._metars else {}
        return {self.key: self.feed.so_far(now)} | metars

    def begin(self, *, after_run: bool) -> None:
        if after_run:
            self._live.start_after(flights_at_the_end(self.job), terminal_airports(self.job))
            self.heard_at = self.feed.written_at
        else:
            self.close()
            self._follow()
        self._rows.add_provisional(self._live.empty_tables(), self._live.answered_until)
        self._save()
        self._look()

    def resume(self) -> None:
        self._live.restore(self.saved_state)
        for points, complete_until in self.journal.batches():
            self._live.update(points, complete_until)
            self._unsaved_points += 1 if points is None else len(points)
        self.heard_at = self.journal.get("flights heard at") or 0.0
        self._is_complete = self._is_paused = False
        self._look()

    def step(self, now: float) -> list[Alert]:
        if self._metars and (metars := self._metars.if_changed(now)):
            self._live.use_causes(metars, self._regulations)
        tables = self.feed.new_points(now)
        for folder, points in self.feed.new_snapshots():
            self._recorder.add(folder, points)
            tables.append(points)
        self.has_more = self.feed.has_more
        if tables:
            self._fed_at, self._is_complete = now, False
            return self._answer(concat_tables(tables), None, now)
        if not self._is_complete and now - self._fed_at >= _COMPLETE_AFTER_S and not self.feed.is_in_mid_line:
            self._is_complete = True
            return self._answer(None, self._last_point, now)
        return []

    def _answer(self, points: pd.DataFrame | None, complete_until: pd.Timestamp | None, now: float) -> list[Alert]:
        self._is_paused = False
        self.journal.add_batch(points, complete_until)
        self._unsaved_points += 1 if points is None else len(points)
        rows = self._live.update(points, complete_until)
        before = self._last_point
        self._look()
        if rows or self._last_point != before:
            self._rows.withdraw()
        self._rows.add(rows)
        if self._last_point != before:
            self.journal["flights heard at"] = self.heard_at = max(self.heard_at, self.feed.written_at)
        if points is not None and before is not None:
            self._say_if_late(points, before)
        # Just after a tick, which leaves the most time before the next.
        is_due = now - self._saved_at > _SAVE_EVERY_S and (rows or self._is_complete)
        self._must_save = bool(is_due) or self._unsaved_points > _MOST_UNSAVED_POINTS
        return [*conflict_alerts(rows.get("conflict.new_alerts")), *holding_alerts(rows.get("holding.alerts"))]

    def _say_if_late(self, points: pd.DataFrame, present: pd.Timestamp) -> None:
        late = points.loc[points["timestamp"] < present - _TOO_LATE, "source"]
        if len(late) and late.iloc[-1] != self._late_source:
            self._late_source = late.iloc[-1]
            logger.warning(
                "%s of %s came too late, as all up to %s UTC has been answered. A run without --watch takes them in. "
                "To replay them, give another out.",
                counted(len(late), "point"),
                self._late_source,
                clock_time(present),
            )

    def _look(self) -> None:
        self._picture = self._live.picture()
        self._last_point = self._picture.last_data
        self.data_time = clock_time(self._last_point)

    def _save(self) -> None:
        self._live.save(self.new_state())
        self.journal.drop_batches()
        self._saved_at, self._unsaved_points, self._must_save = self._fed_at, 0, False

    def in_force(self) -> list[Alert]:
        return [*conflict_alerts(self._picture.alerts), *holding_alerts(self._picture.holding)]

    def view(self, pipeline: str) -> LiveView | None:
        return self._views.of(pipeline, self._picture) if self._picture.has_data else None

    def pause(self) -> None:
        """The tables become those of a run on the input so far. No alert is printed that later points may move."""
        if self._is_paused:
            return
        self._is_paused = True
        self._save()
        rows = self._live.finish()
        self._live.restore(self.saved_state)
        self._rows.withdraw()
        self._rows.add_provisional(rows, self._live.answered_until)

    def draft(self) -> list[TwinFile]:
        if self._must_save:
            self._save()
        return self._recorder.draft()

    def committed(self) -> None:
        self.feed.drop_snapshots()
        super().committed()

    def close(self) -> None:
        self.feed.catcher.stop()
