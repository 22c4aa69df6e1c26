"""The register of losses, each judged once the tracks around it are known."""

import pandas as pd

from airside.airports.movements import find_movements
from airside.conflict.losses.airborne import in_the_air
from airside.conflict.losses.finding import with_warnings
from airside.conflict.losses.register import Register, with_labels
from airside.conflict.losses.search import PAIR, in_order, losses_among
from airside.conflict.settings import LossSettings
from airside.flights.listing import list_flights
from airside.live.traffic.conflicts import Conflicts
from airside.live.traffic.flights import as_table, simulated_datasets
from airside.live.traffic.stage import REVIEW_EVERY_S, Stage, Tables, appended

# A loss may be excused by the runways on which the two land, up to a quarter of an hour later.
_JUDGED_AFTER_S = 960.0
# Or sooner, once both tracks have been silent for so long.
_ENDED_AFTER_S = 300.0


class Losses(Stage):
    OFFSET_S = 40.0
    SAVED = ("pairs",)

    def __init__(self, conflicts: Conflicts, settings: LossSettings) -> None:
        self.conflicts, self.flights, self.settings = conflicts, conflicts.flights, settings
        # The pairs that have been within the minima and are still to be judged, with the first and last such time.
        self.pairs: pd.DataFrame | None = None

    def review(self, now_s: float) -> Tables:
        self._note_pairs(now_s)
        if self.pairs is None:
            return {}
        heard = {each.name for each in self.flights.heard_since(now_s - _ENDED_AFTER_S)}
        is_due = (self.pairs["stop_s"] <= now_s - _JUDGED_AFTER_S) | ~self.pairs[PAIR].isin(heard).any(axis=1)
        if not is_due.any():
            return {}
        due, self.pairs = self.pairs[is_due], self.pairs[~is_due]
        flights = self.flights.named(due[PAIR].to_numpy(object).ravel())
        points, runways = as_table(flights), self.conflicts.runways
        airborne, minima = in_the_air(points, runways), self.conflicts.replay.minima
        losses = in_order(losses_among(airborne, minima))
        since_s = losses[PAIR].merge(due, how="left", on=PAIR)["start_s"].to_numpy(float)
        losses = losses[losses["stop_s"] >= since_s].reset_index(drop=True)
        losses = with_labels(losses, list_flights(points, simulated_datasets(points)))
        losses = Register(minima, runways, self.settings).judged(losses, [airborne], find_movements(points, runways))
        return {"conflict.losses": with_warnings(losses, self.conflicts.runs_of_alerts())}

    def _note_pairs(self, now_s: float) -> None:
        # Where a track has a gap, what lay in it shows only with the next point.
        since_s = now_s - REVIEW_EVERY_S - self.flights.max_gap_s
        if len(flights := self.flights.heard_since(since_s)) < 2:
            return
        points = as_table(flights, [each.since(since_s) for each in flights])
        found = losses_among(points, self.conflicts.replay.minima)
        if len(found := found[found["stop_s"] >= since_s]):
            pairs = appended(self.pairs, found[[*PAIR, "start_s", "stop_s"]])
            self.pairs = pairs.groupby(PAIR, as_index=False).agg({"start_s": "min", "stop_s": "max"})
