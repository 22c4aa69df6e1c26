"""The clock that takes raw points through cleaning and the stages.

Everything happens at fixed times of the feed's clock, on the points up to that time. So the rows do not depend on how
the points were cut into batches.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from airside.flights.frames import unix_seconds
from airside.flights.tracks import in_flight_order
from airside.live.traffic.cleaner import RollingCleaner
from airside.live.traffic.flights import as_table
from airside.live.traffic.inbox import Inbox
from airside.live.traffic.stage import REVIEW_EVERY_S, Stage, Tables, appended

_STEP_S = 10.0
_TIDYING_OFFSET_S = 30.0
# A silent flight is kept at least until all that is said of it is final.
_LEAST_KEPT_S = 1800.0
# Once a flight has so many hours of points, it keeps only the last few.
_LONGEST_S, _SHORTENED_TO_S = 6 * 3600.0, 2 * 3600.0
# Before the end of a batch run, so much is answered again in silence, to take up what is under way. An encounter
# is still open 5 minutes after its last alert, and may have begun 5 minutes before that.
_OVERLAP_S = 600.0
_SAVED = {
    "inbox": ("waiting", "reached_s", "rival_s", "heard_s", "counts"),
    "cleaner": ("heard", "silent", "names", "flights_named", "ids_used_s"),
}


class Feed:
    def __init__(self, cleaner: RollingCleaner, stages: Mapping[str, Stage]) -> None:
        self.inbox = Inbox(cleaner.settings.max_gap_s)
        self.cleaner, self.flights, self.stages = cleaner, cleaner.flights, stages
        self.answered_s = -np.inf
        self._steps_s = {_STEP_S, *(stage.every_s for stage in stages.values())}

    @property
    def kept_s(self) -> float:
        """How long a flight is kept after its last point."""
        return max(self.cleaner.settings.new_flight_after_s, _LEAST_KEPT_S)

    def advance(self, until_s: float) -> Tables:
        return self._run(until_s, lambda now_s: self.cleaner.step(self.inbox.take(now_s)))

    def finish(self) -> Tables:
        """Let so much time pass that every flight is over."""
        self.inbox.follow(is_last=True)
        return self.advance(self.inbox.reached_s + self.kept_s + 2 * REVIEW_EVERY_S)

    def start_after(self, cleaned: pd.DataFrame) -> None:
        cleaned = in_flight_order(cleaned)
        seconds = unix_seconds(cleaned["timestamp"])
        begin_s = (seconds.max() - _OVERLAP_S) // REVIEW_EVERY_S * REVIEW_EVERY_S
        self.cleaner.adopt(cleaned[seconds <= begin_s])
        for stage in self.stages.values():
            stage.take_over(begin_s)
        cleaned, seconds, self.answered_s = cleaned[seconds > begin_s], seconds[seconds > begin_s], begin_s

        def adopt(until_s: float) -> None:
            self.cleaner.adopt(cleaned[(seconds > self.answered_s) & (seconds <= until_s)])

        self._run(seconds.max(), adopt, skips=False)
        adopt(np.inf)
        self.inbox.reached_s, self.inbox.heard_s = float(seconds.max()), [float(begin_s), float(seconds.max())]

    def _run(self, until_s: float, take_points: Callable[[float], None], skips: bool = True) -> Tables:
        found: dict[str, list[pd.DataFrame]] = defaultdict(list)
        # A stage takes the ticks of a backlog together, up to its next review.
        answered_s = dict.fromkeys(self.stages.values(), self.answered_s)

        def keep(tables: Tables) -> None:
            for name, rows in tables.items():
                found[name].append(rows)

        def answer(stage: Stage) -> None:
            if self.answered_s // stage.every_s > answered_s[stage] // stage.every_s:
                keep(stage.answer(answered_s[stage], self.answered_s))
            answered_s[stage] = self.answered_s

        while np.isfinite(until_s):
            if skips and not (self.flights or len(self.cleaner.heard) or len(self.cleaner.silent)):
                idle_until_s = min(self.inbox.first_s - 1e-3, until_s) // _STEP_S * _STEP_S
                self.answered_s = max(self.answered_s, idle_until_s)
                answered_s = dict.fromkeys(answered_s, self.answered_s)
            if (now_s := min((self.answered_s // step + 1) * step for step in self._steps_s)) > until_s:
                break
            take_points(now_s)
            self.answered_s = now_s
            for stage in self.stages.values():
                if now_s % REVIEW_EVERY_S == stage.OFFSET_S:
                    answer(stage)
                    keep(stage.review(now_s))
            if now_s % REVIEW_EVERY_S == _TIDYING_OFFSET_S:
                self._tidy(now_s, keep)
        for stage in self.stages.values() if np.isfinite(self.answered_s) else ():
            answer(stage)
        return {name: appended(*tables) for name, tables in found.items()}

    def _tidy(self, now_s: float, keep: Callable[[Tables], None]) -> None:
        over = self.flights.silent_since(-np.inf, now_s - self.kept_s)
        before_s = now_s - _SHORTENED_TO_S
        long = [each for each in self.flights.heard_since(now_s - REVIEW_EVERY_S) if each.first_s < now_s - _LONGEST_S]
        for stage in self.stages.values():
            keep(stage.let_go(over, long, before_s))
        for flight in over:
            del self.flights[flight.name]
        for flight in long:
            flight.forget_before(before_s)
        self.cleaner.trim(now_s)

    def state(self) -> dict[str, Any]:
        return {
            "answered_s": self.answered_s,
            "max_gap_s": self.flights.max_gap_s,
            "flights": as_table(list(self.flights.values())),
            "starts_s": [each.start_s for each in self.flights.values()],
            **{part: {name: getattr(getattr(self, part), name) for name in names} for part, names in _SAVED.items()},
            **{name: stage.state() for name, stage in self.stages.items()},
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        self.answered_s, self.flights.max_gap_s = state["answered_s"], state["max_gap_s"]
        self.flights.add(state["flights"])
        for flight, start_s in zip(self.flights.values(), state["starts_s"], strict=True):
            flight.start_s = start_s
        for part, names in _SAVED.items():
            for name in names:
                setattr(getattr(self, part), name, state[part][name])
        for name, stage in self.stages.items():
            stage.restore(state[name])
