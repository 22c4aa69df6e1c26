"""Estimates of landings as the traffic goes by. A batch run and a live feed both use this."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from airside.airports.places import airports
from airside.arrays import Floats, Ints
from airside.flights.frames import as_times
from airside.learning.splits import TEST, TRAIN
from airside.prediction.landings import experience
from airside.prediction.landings.memory import stacked
from airside.prediction.landings.model import LandingModel
from airside.prediction.landings.routes import CUSHION_S
from airside.prediction.landings.sequence import in_sequence
from airside.prediction.landings.states import LONGEST_APPROACH_S, observe
from airside.prediction.landings.stream import Watch
from airside.prediction.landings.trees import by_trees

# How much of a flight's track its state and its landing depend on.
LOOK_BACK_S = 1500.0
_TIME, _TEXT = "datetime64[ns, UTC]", "string"
LANDINGS = {
    **dict.fromkeys(["flight_id", "callsign"], _TEXT),
    "issued_at": _TIME,
    **dict.fromkeys(["airport", "runway"], _TEXT),
    **dict.fromkeys(["landing_at", "landing_low", "landing_high"], _TIME),
    **dict.fromkeys(["distance_nm", "airport_probability", "runway_probability"], "float64"),
    "ahead": "int64",
    **dict.fromkeys(["is_holding", "simulated"], "bool"),
    "split": _TEXT,
}
# Beside them for the scores and the report: what the baselines take, and what happened.
_DETAILS = {
    **dict.fromkeys(["latitude", "longitude", "altitude", "groundspeed", "track", "plain_s"], "float64"),
    **dict.fromkeys(["dataset", "true_airport", "true_runway"], _TEXT),
    "landed_at": _TIME,
}


class LandingEstimator:
    """Takes the traffic a stretch at a time, learns from each flight that ends, and remembers a bounded amount.

    The rows do not depend on how the traffic is cut up. `state` carries on from another's `state()`.
    """

    def __init__(
        self,
        model: LandingModel,
        runways: pd.DataFrame,
        simulated: bool = False,
        state: Mapping[str, pd.DataFrame] | None = None,
    ) -> None:
        self._model, self._simulated = model if model.simulated == simulated else LandingModel(), simulated
        state = state or {}
        self._watch = Watch(runways, self._model.memory, state)
        # The lessons of estimates whose flights have landed, and of those that are still to.
        self._known, self._awaited = state.get("known", self._model.lessons), state.get("awaited")

    def state(self) -> dict[str, pd.DataFrame]:
        own = {"known": self._known, "awaited": self._awaited}
        return {name: table for name, table in (self._watch.state() | own).items() if table is not None}

    def feed(self, points: pd.DataFrame, until_s: float) -> pd.DataFrame:
        """The rows of `LANDINGS`, with their details, for the new whole minutes before `until_s`.

        `points` are cleaned flights, each whole or at least for its last `LOOK_BACK_S`. A flight may come again with
        more points. None that is still to come may change a minute before `until_s`.
        """
        return self.feed_observed(observe(points, self._watch.runways) if len(points) else {}, until_s)

    def feed_observed(self, observed: Mapping[str, pd.DataFrame], until_s: float) -> pd.DataFrame:
        """As `feed`, with what `observe` made of the points."""
        rows = None
        for arrivals, ended in self._watch.advance(observed, until_s):
            if arrivals is not None:
                rows = stacked(rows, self._rows(arrivals, self._estimates(arrivals, ended)))
            elif self._awaited is not None:
                self._learn(experience.with_outcomes(self._awaited, ended))
            if self._known is not None:
                self._known = experience.without_forgotten(self._known, self._watch.answered_s)
        return no_rows() if rows is None else rows

    def _estimates(self, arrivals: pd.DataFrame, ended: pd.DataFrame) -> Floats:
        """The corrections for the estimate and its two bounds, as (row, 3)."""
        both = experience.with_outcomes(stacked(self._awaited, experience.lessons_of(arrivals)), ended)
        lessons = both.tail(len(arrivals))
        correction = experience.corrections(lessons, experience.joined(self._known, both))
        if self._model.trees:
            correction += self._model.trust(arrivals) * (by_trees(self._model.trees, arrivals) - correction)
        correction = in_sequence(arrivals, correction)
        both.loc[lessons.index, "correction"] = correction
        known = self._learn(both)
        return np.column_stack([correction, correction[:, None] + experience.bounds(lessons, known)])

    def _learn(self, lessons: pd.DataFrame) -> pd.DataFrame:
        self._awaited = lessons[lessons["ended_s"].isna()]
        learnt = lessons.assign(error=lessons["missed"] - lessons["correction"]).drop(columns="correction")
        self._known = experience.joined(self._known, learnt)
        return self._known

    def _rows(self, arrivals: pd.DataFrame, corrections: Floats) -> pd.DataFrame:
        split = np.where(self._model.is_of_training(arrivals), TRAIN, TEST)
        rows = _in_words(arrivals, corrections).assign(simulated=self._simulated, split=split)
        return rows[[*LANDINGS, *_DETAILS]].astype(LANDINGS | _DETAILS)


def no_rows() -> pd.DataFrame:
    return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in (LANDINGS | _DETAILS).items()})


def published(details: pd.DataFrame) -> pd.DataFrame:
    return details[list(LANDINGS)]


def _in_words(arrivals: pd.DataFrame, corrections: Floats) -> pd.DataFrame:
    seconds, first_s, issued_s = (arrivals[name].to_numpy()[:, None] for name in ("seconds", "first_s", "issued_s"))
    times_s = np.maximum(
        seconds + (first_s + CUSHION_S) * np.exp(corrections) - CUSHION_S, issued_s + np.array([1, 0, 2])
    )
    # One large error among an airport's first few would put a bound months ahead.
    times_s = np.minimum(times_s, issued_s + LONGEST_APPROACH_S + np.array([-1, -2, 0]))
    landing_at, landing_low, landing_high = (as_times(each) for each in times_s.round().T)
    return arrivals.assign(
        issued_at=as_times(issued_s[:, 0]),
        airport=_codes(arrivals["airport"].to_numpy()),
        landing_at=landing_at,
        landing_low=landing_low,
        landing_high=landing_high,
        plain_s=(seconds - issued_s)[:, 0] + arrivals["plain_s"],
        true_airport=_codes(arrivals["true_airport"].to_numpy()),
        landed_at=as_times(arrivals["true_landing_s"].to_numpy(float).round()),
    ).round({"distance_nm": 1, "airport_probability": 3, "runway_probability": 3})


def _codes(rows: Ints) -> np.ndarray:
    return airports().index[rows].where(rows >= 0).to_numpy()
