"""Holdings in progress, by the detector of a batch run on the tracks so far."""

from functools import partial

import numpy as np
import pandas as pd

from airside.arrays import wrap_deg
from airside.flights.frames import as_times, unix_seconds
from airside.holding.detection.laps import LEAST_TURN_DEG
from airside.holding.efficiency.stacks import fix_at, name_stacks
from airside.live.traffic.flights import Flight, OpenFlights, as_table
from airside.live.traffic.stage import Stage, Tables, appended

_TIME = "datetime64[ns, UTC]"
COLUMNS = {
    "timestamp": _TIME,
    **dict.fromkeys(["flight_id", "given_id", "icao24", "callsign", "airport", "fix"], "string"),
    "start": _TIME,
    "holding_s": "float64",
    "kind": "string",
    **dict.fromkeys(["laps", "latitude", "longitude", "altitude"], "float64"),
    "source": "string",
}
# A holding ends with its last turn, so one is taken to go on for a long leg and a turn after that.
_GOES_ON_S = 180.0
# The turns of a lap and of what may follow it fit in the first time. The detector is shown the second.
_LAP_S, _SHOWN_S = 1200.0, 3600.0
_TRACKS_COMPARED = 150
_PLACE = ["flight_id", "airport", "simulated", "kind", "start_latitude", "start_longitude", "latitude", "longitude"]
_PLACES_KEPT = 200  # of each airport


class Circling(Stage):
    OFFSET_S = 20.0
    SAVED = ("latest", "told", "places")

    def __init__(self, flights: OpenFlights, measure: "partial[Tables]") -> None:
        self.flights, self.measure = flights, measure
        # By flight: when its latest holding began, and when it was last seen to turn in it.
        self.told: dict[str, list[float]] = {}
        self.places: pd.DataFrame | None = None

    def review(self, now_s: float) -> Tables:
        self.latest = None
        self.told = {name: span for name, span in self.told.items() if name in self.flights}
        heard = self.flights.heard_since(now_s - self.flights.max_gap_s)
        if not (turning := [each for each in heard if _has_turned_round(each)]):
            return {}
        found = self.measure(as_table(turning, [each.since(now_s - _SHOWN_S) for each in turning]))["holdings"]
        found = found[unix_seconds(found["stop"]) >= now_s - _GOES_ON_S].drop_duplicates("flight_id", keep="last")
        is_new, began_s = [], []
        spans = zip(found["flight_id"], unix_seconds(found["start"]), unix_seconds(found["stop"]), strict=True)
        for name, start_s, stop_s in spans:
            told_start_s, told_stop_s = self.told.get(name, (np.inf, -np.inf))
            is_new.append(start_s > told_stop_s)
            began_s.append(start_s if is_new[-1] else told_start_s)
            self.told[name] = [began_s[-1], stop_s]
        self.latest = found.assign(
            timestamp=as_times(np.full(len(found), now_s)),
            start=as_times(np.array(began_s)),
            holding_s=now_s - np.array(began_s),
            altitude=[self.flights[name].points["altitude"][-1] for name in found["flight_id"]],
            fix=self._fixes(found),
        )[list(COLUMNS)].astype(COLUMNS)
        return {"holding.alerts": self.latest[np.array(is_new, bool)]}

    def _fixes(self, found: pd.DataFrame) -> list[str | None]:
        """One first turn may begin miles from its stack's fix, so the stack is named from the recent ones together."""
        if found.empty:
            return []
        places = appended(self.places, found[_PLACE]).drop_duplicates("flight_id", keep="last")
        self.places = places.groupby("airport").tail(_PLACES_KEPT)
        named = zip(
            name_stacks(places).tail(len(found)), found["start_latitude"], found["start_longitude"], strict=True
        )
        return [fix_at(*start) if pd.isna(stack) else stack for stack, *start in named]


def _has_turned_round(flight: Flight) -> bool:
    """A quick look, which spares the detector nearly all flights."""
    track = flight.points["track"][flight.since(flight.stop_s - _LAP_S)]
    turned_deg = np.cumsum(wrap_deg(np.diff(track[:: len(track) // _TRACKS_COMPARED + 1], prepend=track[0])))
    return bool(np.ptp(turned_deg) >= 0.8 * LEAST_TURN_DEG)
