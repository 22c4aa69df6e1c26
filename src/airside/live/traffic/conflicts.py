"""Alerts at each tick, and an event for each encounter once it is known what came of it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from airside.airports.movements import find_movements
from airside.airports.takeoffs import TAKEOFF
from airside.conflict.alerts.events import SAME_ENCOUNTER, alert_rows, event_rows, merge_encounters, with_flight_facts
from airside.conflict.alerts.replay import Replay
from airside.conflict.losses.search import PAIR
from airside.conflict.minima import Minima
from airside.flights.cleaning.screening import HIGHEST_AIRPORT_FT
from airside.flights.frames import as_times, unix_seconds
from airside.live.traffic.flights import LOOK_BACK_S, Flight, OpenFlights, as_table
from airside.live.traffic.stage import REVIEW_EVERY_S, Stage, Tables, appended

# A take-off shows in so much of a track's start, and a landing in a silence of this length.
_MOVEMENT_S = 200.0


class Conflicts(Stage):
    OFFSET_S = 50.0
    SAVED = ("airports", "runs", "latest", "awaited", "encounters")

    def __init__(self, flights: OpenFlights, replay: Replay, runways: pd.DataFrame) -> None:
        self.flights, self._replay, self.runways, self.every_s = flights, replay, runways, replay.every_s
        self.airports = list(replay.minima.airports)
        # Each run of alerts of two open flights, as their ids and its first and last time.
        self.runs: list[list] = []
        self.latest: pd.DataFrame | None = None
        # The alerts whose outcome is not yet known, and the encounters that may yet get more.
        self.awaited: pd.DataFrame | None = None
        self.encounters: pd.DataFrame | None = None

    @property
    def replay(self) -> Replay:
        minima = self._replay.minima
        if set(self.airports) != set(minima.airports) or self._replay.max_gap_s != self.flights.max_gap_s:
            minima = Minima.of(minima.zone, self.airports, minima.airspace)
            self._replay = replace(self._replay, minima=minima, max_gap_s=self.flights.max_gap_s)
        return self._replay

    def answer(self, after_s: float, until_s: float) -> Tables:
        self.latest = None if self.latest is None else self.latest[:0]
        if (points := self.flights.known_after(after_s, LOOK_BACK_S)).empty:
            return {}
        alerts = self.replay.alerts(points, (after_s, until_s))
        if alerts.empty and self.latest is not None:
            return {}
        self.awaited = appended(self.awaited, alerts)
        rows = self._with_facts(alert_rows(alerts))
        with_runs = rows.assign(first_alert=as_times(self._first_alerts_s(rows)))
        self.latest = with_runs[unix_seconds(rows["timestamp"]) > until_s - self.every_s]
        is_first = with_runs["first_alert"] == rows["timestamp"]
        return {"conflict.alerts": rows, "conflict.new_alerts": with_runs[is_first]}

    def _first_alerts_s(self, rows: pd.DataFrame) -> np.ndarray:
        latest, firsts_s = {(run[0], run[1]): run for run in self.runs}, []
        for a, b, seconds in zip(rows[PAIR[0]], rows[PAIR[1]], unix_seconds(rows["timestamp"]).tolist(), strict=True):
            if (a, b) not in latest or seconds - latest[a, b][3] > SAME_ENCOUNTER.total_seconds():
                latest[a, b] = [a, b, seconds, seconds]
                self.runs.append(latest[a, b])
            latest[a, b][3] = seconds
            firsts_s.append(latest[a, b][2])
        return np.array(firsts_s, float)

    def runs_of_alerts(self) -> pd.DataFrame:
        runs = pd.DataFrame(self.runs, columns=[*PAIR, "first_alert", "last_alert"])
        times = {name: as_times(runs[name].to_numpy(float)) for name in ("first_alert", "last_alert")}
        return runs.assign(**times).astype(dict.fromkeys(PAIR, "string"))

    def review(self, now_s: float) -> Tables:
        self._note_airports(now_s)
        self.runs = [run for run in self.runs if run[0] in self.flights and run[1] in self.flights]
        if self.awaited is None:
            return {}
        # What follows an alert is known once the point after its look-ahead has come.
        known_s = now_s - self.replay.model.look_ahead_s - 2 * self.every_s - self.flights.max_gap_s
        if (is_due := unix_seconds(self.awaited["timestamp"]) <= known_s).any():
            due, self.awaited = self.awaited[is_due].reset_index(drop=True), self.awaited[~is_due]
            flights, since_s = self._flights_in(due), due["timestamp"].min().timestamp()
            points = as_table(flights, [each.since(since_s, LOOK_BACK_S) for each in flights])
            pieces = merge_encounters(self.replay.with_outcomes(due, points))
            self.encounters = merge_encounters(appended(self.encounters, pieces))
        if self.encounters is None:
            return {}
        ends_s = {(a, b, first_s): last_s for a, b, first_s, last_s in self.runs}
        keys = zip(*(self.encounters[name] for name in PAIR), unix_seconds(self.encounters["first_alert"]), strict=True)
        over_s = min(known_s, now_s - SAME_ENCOUNTER.total_seconds())
        if not (is_over := np.array([ends_s.get(key, -np.inf) <= over_s for key in keys], bool)).any():
            return {}
        over, self.encounters = self.encounters[is_over], self.encounters[~is_over]
        return {"conflict.events": self._with_facts(event_rows(over))}

    def _note_airports(self, now_s: float) -> None:
        """An airport has a terminal area from the time that it is seen to have traffic."""
        after_s, until_s = now_s - _MOVEMENT_S - REVIEW_EVERY_S, now_s - _MOVEMENT_S
        begun = [each for each in self.flights.values() if after_s < each.start_s <= until_s < each.stop_s]
        ended = self.flights.silent_since(after_s, until_s)
        ended = [each for each in ended if each.points["altitude"][-1] < HIGHEST_AIRPORT_FT]
        if flights := ended + [each for each in begun if each.points["altitude"][0] < HIGHEST_AIRPORT_FT]:
            found = find_movements(as_table(flights), self.runways)
            # A track that is still being flown has not ended on any final.
            is_sure = (found["movement"] == TAKEOFF) | found["flight_id"].isin([each.name for each in ended])
            self.airports = sorted({*self.airports, *found["airport"][is_sure]})

    def _flights_in(self, rows: pd.DataFrame) -> list[Flight]:
        return self.flights.named(rows[PAIR].to_numpy(object).ravel())

    def _with_facts(self, rows: pd.DataFrame) -> pd.DataFrame:
        return with_flight_facts(rows, self.flights.listed(self._flights_in(rows)).set_index("flight_id"))
