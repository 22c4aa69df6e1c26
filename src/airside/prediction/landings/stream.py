"""Partitions of flights in, arrivals out, in order of time and with a bounded memory of what went before."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from airside.prediction.landings import in_use
from airside.prediction.landings.features import describe_arrivals
from airside.prediction.landings.memory import joined, remembered, without_forgotten
from airside.prediction.landings.states import minute_states
from airside.prediction.landings.trails import of_trails, trails_of

_STATES_A_BLOCK = 50_000


class Watch:
    """Follows the traffic. `memory` grows by each flight that ends."""

    def __init__(self, runways: pd.DataFrame, memory: pd.DataFrame | None = None) -> None:
        self.runways, self.memory = runways, memory
        self._trails: pd.DataFrame | None = None
        self._seen: list[pd.DataFrame] = []

    def arrivals(self, points: Iterable[pd.DataFrame], flights: pd.DataFrame) -> Iterator[pd.DataFrame]:
        """Blocks of the listed flights' arrivals, with all their features. None is empty."""
        for states in _whole_minutes(points, flights, self.runways):
            earlier = [] if self.memory is None else [self.memory]
            memory = joined(*earlier, remembered(states))
            sighted = in_use.sightings(states, self.runways)
            seen = in_use.in_order(*self._seen, sighted)
            states = states.assign(on_final_to=in_use.on_short_final(sighted).reindex(states.index, fill_value=-1))
            if len(arrivals := describe_arrivals(states, memory, seen, self.runways)):
                self._trails = trails_of(arrivals, self._trails)
                yield arrivals.join(of_trails(arrivals, self._trails))
            self.memory, self._seen = without_forgotten(memory, states["issued_s"].max()), [in_use.latest(seen)]


def _whole_minutes(
    points: Iterable[pd.DataFrame], flights: pd.DataFrame, runways: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    """A minute waits until no flight of a later partition can be in it."""
    to_come, waiting = flights.set_index("flight_id")["start"], list[pd.DataFrame]()
    for partition in points:
        chunk = partition[partition["flight_id"].isin(to_come.index)]
        if chunk.empty:
            continue
        to_come = to_come[~to_come.index.isin(chunk["flight_id"].unique())]
        states = pd.concat([*waiting, minute_states(chunk, runways)]).sort_values("issued_s", kind="stable")
        is_whole = states["issued_s"] < (to_come.min().timestamp() if len(to_come) else np.inf)
        whole, waiting = states[is_whole], [states[~is_whole]]
        before = np.searchsorted(whole["issued_s"], whole["issued_s"])
        yield from (block.reset_index(drop=True) for _, block in whole.groupby(before // _STATES_A_BLOCK))
