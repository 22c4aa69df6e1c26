"""States of flights in, arrivals out, in order of time and with a bounded memory of what went before."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from airside.prediction.landings import in_use
from airside.prediction.landings.features import describe_arrivals
from airside.prediction.landings.memory import joined, remembered, stacked, without_forgotten
from airside.prediction.landings.sequence import latest_landings, spacings_s, with_landings
from airside.prediction.landings.states import with_endings
from airside.prediction.landings.trails import of_trails, still_of_use, trails_of

STATES_A_BLOCK = 40_000


class Watch:
    """Follows the traffic. `memory` grows by each flight that ends. `state` carries on from another's `state()`."""

    def __init__(
        self, runways: pd.DataFrame, memory: pd.DataFrame | None = None, state: Mapping[str, pd.DataFrame] | None = None
    ) -> None:
        state = state or {}
        self.runways, self.memory = runways, state.get("memory", memory)
        self.answered_s = state["clock"]["answered_s"].item() if state else -np.inf
        self._trails, self._seen, self._landed = state.get("trails"), state.get("seen"), state.get("landed")
        # Of the stretches of track that have not yet ended.
        self._states, self._endings = state.get("states"), state.get("endings")

    def state(self) -> dict[str, pd.DataFrame | None]:
        tables = {"memory": self.memory, "trails": self._trails, "seen": self._seen, "landed": self._landed}
        clock = pd.DataFrame({"answered_s": [self.answered_s]})
        return tables | {"states": self._states, "endings": self._endings, "clock": clock}

    def advance(
        self, observed: Mapping[str, pd.DataFrame], until_s: float
    ) -> Iterator[tuple[pd.DataFrame | None, pd.DataFrame]]:
        """For each block of minutes: its arrivals with their features, if any, and the states whose ending came in."""
        if observed:
            self._take(observed["states"], observed["endings"])
        if self._states is not None and self._endings is not None and len(self._states):
            states = with_endings(self._states, self._endings)
            issued_s, ended_s = states["issued_s"].to_numpy(), states["ended_s"].to_numpy()
            due_s = issued_s[(issued_s >= self.answered_s) & (issued_s < until_s)]
            for stop_s in [*np.unique(due_s[STATES_A_BLOCK::STATES_A_BLOCK]), until_s]:
                due, ended = (states[(each >= self.answered_s) & (each < stop_s)] for each in (issued_s, ended_s))
                memory, landed = joined(self.memory, remembered(ended)), with_landings(self._landed, ended)
                arrivals = self._arrivals(due[list(self._states)], memory, landed) if len(due) else None
                self.answered_s, self._landed = max(self.answered_s, stop_s), latest_landings(landed)
                self.memory = without_forgotten(memory, np.append(ended["ended_s"], -np.inf).max())
                yield arrivals, ended
            self._states = self._states[ended_s >= self.answered_s]
            self._endings = self._endings[self._endings["flight_id"].isin(self._states["flight_id"])]
        self.answered_s = max(self.answered_s, until_s)

    def _take(self, states: pd.DataFrame, endings: pd.DataFrame) -> None:
        """What is told of a flight again replaces its endings since then, and the states that are not yet answered."""
        if self._states is not None and self._endings is not None:
            since_s = endings.groupby("flight_id")["start_s"].min()
            is_replaced = self._states["flight_id"].isin(since_s.index) & (self._states["issued_s"] >= self.answered_s)
            self._states = self._states[~is_replaced]
            self._endings = self._endings[~(self._endings["stop_s"] >= self._endings["flight_id"].map(since_s))]
        states = stacked(self._states, states[states["issued_s"] >= self.answered_s])
        self._states = states.sort_values("issued_s", kind="stable", ignore_index=True)
        self._endings = stacked(self._endings, endings)

    def _arrivals(self, states: pd.DataFrame, memory: pd.DataFrame, landed: pd.DataFrame) -> pd.DataFrame | None:
        sighted = in_use.sightings(states, self.runways)
        seen = in_use.in_order(stacked(self._seen, sighted))
        states = states.assign(on_final_to=in_use.on_short_final(sighted).reindex(states.index, fill_value=-1))
        arrivals, self._seen = describe_arrivals(states, memory, seen, self.runways), in_use.latest(seen)
        if arrivals.empty:
            return None
        trails = trails_of(arrivals, self._trails)
        self._trails = still_of_use(trails, states["issued_s"].max())
        return arrivals.join(of_trails(arrivals, trails)).assign(spacing_s=spacings_s(arrivals, landed))
