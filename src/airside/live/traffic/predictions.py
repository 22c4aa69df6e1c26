"""Where each aircraft will be."""

import numpy as np

from airside.flights.frames import as_times
from airside.flights.settings import Cleaning
from airside.live.traffic.flights import LOOK_BACK_S, OpenFlights
from airside.live.traffic.stage import Stage, Tables, appended
from airside.prediction.issuing import finished, issue
from airside.prediction.model import TrajectoryModel
from airside.prediction.similar.growing import GrowingLibrary
from airside.prediction.track_record import TrackRecord


class Predictions(Stage):
    SAVED = ("latest",)

    def __init__(self, flights: OpenFlights, model: TrajectoryModel, every_s: int) -> None:
        self.flights, self.predictor, self.every_s = flights, model.predictor, every_s
        self.library = GrowingLibrary(self.predictor.library, [], 0, flights.max_gap_s)

    def answer(self, after_s: float, until_s: float) -> Tables:
        self.latest = None
        if (points := self.flights.known_after(after_s, LOOK_BACK_S)).empty:
            return {}
        cleaning, horizons_s = Cleaning(max_gap_s=self.flights.max_gap_s), self.predictor.horizons_s
        batches = list(issue(points, self.predictor, self.library, TrackRecord(horizons_s), self.every_s, cleaning))
        rows = finished(appended(*(batch.draft() for batch in batches)), TrackRecord(horizons_s))
        paths = appended(*(batch.paths() for batch in batches))
        after, until = as_times(np.array([after_s, until_s]))
        rows, paths = (each[each["issued_at"].between(after, until, "right")] for each in (rows, paths))
        known = self.flights.listed(self.flights.named(rows["flight_id"])).set_index("flight_id")
        rows = rows.join(known[["given_id", "simulated"]], on="flight_id").assign(split="test")
        self.latest = rows[rows["issued_at"] == rows["issued_at"].max()]
        return {"trajectory.predictions": rows, "trajectory.paths": paths}
