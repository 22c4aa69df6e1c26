"""Where each aircraft will be. The predictor consults the flights that have ended, and heeds its own misses."""

from typing import Any

import numpy as np
import pandas as pd

from airside.flights.settings import Cleaning
from airside.learning.splits import TEST, TRAIN
from airside.live.traffic.flights import LOOK_BACK_S, OpenFlights, as_table, segments_ended
from airside.live.traffic.stage import Stage, Tables, appended
from airside.prediction.ground import Thresholds
from airside.prediction.issuing import counted_misses, finished, issue, with_flight_facts
from airside.prediction.predictor import TrajectoryPredictor
from airside.prediction.similar.growing import GrowingLibrary
from airside.prediction.similar.leaders import TRAIL_S
from airside.prediction.track_record import TrackRecord


class Predictions(Stage):
    OFFSET_S = 20.0
    SAVED = ("latest", "awaited", "ended_before_s")

    def __init__(
        self, flights: OpenFlights, predictor: TrajectoryPredictor, every_s: int, thresholds: Thresholds
    ) -> None:
        self.flights, self.predictor, self.every_s, self.thresholds = flights, predictor, every_s, thresholds
        self.record = TrackRecord(predictor.horizons_s)
        self._open_library(None)
        # The predictions whose outcome is not yet known. The segments that ended before that time are in the library.
        self.awaited: pd.DataFrame | None = None
        self.ended_before_s = -np.inf

    def _open_library(self, state: Tables | None) -> None:
        self._max_gap_s = self.flights.max_gap_s
        self.library = GrowingLibrary(self.predictor.library, self.predictor.recent_points, self._max_gap_s, state)

    def answer(self, after_s: float, until_s: float) -> Tables:
        self.latest = None
        if (points := self.flights.known_after(after_s, max(LOOK_BACK_S, TRAIL_S))).empty:
            return {}
        self._add_ended(until_s)
        cleaning, between = Cleaning(max_gap_s=self._max_gap_s), (after_s, until_s)
        batches = list(
            issue(points, self.predictor, self.library, self.every_s, cleaning, None, between, self.thresholds)
        )
        self.awaited = appended(self.awaited, *(batch.awaited() for batch in batches))
        self._note_misses(until_s)
        rows = appended(*(batch.draft() for batch in batches))
        listed = self.flights.listed(self.flights.named(rows["flight_id"].unique()))
        listed["split"] = np.where(self.predictor.library.holds(listed), TRAIN, TEST)
        rows = finished(with_flight_facts(rows, listed.set_index("flight_id")), self.record)
        rows, paths = (_in_order(each) for each in (rows, appended(*(batch.paths() for batch in batches))))
        self.latest = rows[rows["issued_at"] == rows["issued_at"].max()]
        return {"trajectory.predictions": rows, "trajectory.paths": paths}

    def review(self, now_s: float) -> Tables:
        self._add_ended(now_s)
        self._note_misses(now_s)
        self.library.forget(now_s)
        self.record.settle(now_s)
        return {}

    def take_over(self, now_s: float) -> None:
        self.review(now_s)

    def _add_ended(self, now_s: float) -> None:
        if self._max_gap_s != self.flights.max_gap_s:
            self._open_library(self.library.state())
        if (before_s := now_s - self._max_gap_s) > self.ended_before_s:
            self.library.add(segments_ended(self.flights, self.ended_before_s, before_s))
            self.ended_before_s = before_s

    def _note_misses(self, now_s: float) -> None:
        if self.awaited is not None and (is_due := self.awaited["due_s"] + self._max_gap_s <= now_s).any():
            due, self.awaited = self.awaited[is_due], self.awaited[~is_due]
            flights, since_s = self.flights.named(due["flight_id"].unique()), due["seen_s"].min()
            points = as_table(flights, [each.since(since_s) for each in flights])
            self.record.note(counted_misses(due, points, self.predictor.horizons_s, self._max_gap_s))

    def state(self) -> dict[str, Any]:
        return super().state() | {"library": self.library.state(), "record": self.record.state()}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._open_library(state["library"])
        self.record = TrackRecord(self.predictor.horizons_s, state["record"])


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("issued_at", kind="stable", ignore_index=True)
