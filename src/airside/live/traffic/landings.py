"""Where and when each arrival will land, at each minute."""

from typing import Any

import pandas as pd

from airside.live.traffic.flights import OpenFlights, as_table
from airside.live.traffic.stage import Stage, Tables
from airside.prediction.landings.estimator import LOOK_BACK_S, LandingEstimator, published
from airside.prediction.landings.model import LandingModel


class Landings(Stage):
    OFFSET_S = 10.0

    def __init__(self, flights: OpenFlights, model: LandingModel, runways: pd.DataFrame) -> None:
        self.flights, self.model, self.runways = flights, model, runways
        self.estimator = LandingEstimator(model, runways)

    def review(self, now_s: float) -> Tables:
        flights = self.flights.heard_since(now_s - self.every_s - self.flights.max_gap_s)
        points = as_table(flights, [each.since(now_s, LOOK_BACK_S) for each in flights])
        self.latest = published(self.estimator.feed(points, now_s + 1))
        return {"trajectory.landings": self.latest}

    def take_over(self, now_s: float) -> None:
        self.estimator.feed(as_table(list(self.flights.values())), now_s + 1)

    def state(self) -> dict[str, Any]:
        return {"estimator": self.estimator.state(), "latest": self.latest}

    def restore(self, state: dict[str, Any]) -> None:
        self.estimator = LandingEstimator(self.model, self.runways, state=state["estimator"])
        self.latest = state["latest"]
