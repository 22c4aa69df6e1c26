"""Past flights, kept so that those which flew as an aircraft now does can show where it will go."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.flights.frames import unix_seconds
from airside.flights.tracks import TRACK, Tracks
from airside.parallel.threads import by_blocks
from airside.prediction.moments import Moments
from airside.prediction.motion import POSITION, after_motion, dead_reckoning
from airside.prediction.similar.neighbours import LOOK_BACK_S, STEP_S, Neighbour, describe
from airside.prediction.similar.search import cells_of, nearest_points

# Some flights are sought around where the aircraft is heading, since those that turn there may come by other ways.
_LOOK_AHEAD_S = 120.0
_LOOK_AHEAD_SHARE = 0.375
_FADES_IN_S = {Neighbour.JUST_ENDED: 1200, Neighbour.LATELY_ENDED: 5000}
# Columns of `callsign_codes`.
_AIRLINE, _WHOLE_CALLSIGN = range(2)


@dataclass(frozen=True)
class Library:
    """Segments of past flights at even steps."""

    states: Floats  # as in `Tracks`
    bounds: Ints
    flight: Ints  # by segment, a hash of the flight_id
    callsign: Ints  # by segment, as `callsign_codes` gives
    ended_s: Floats  # by segment, when its flight ended
    began_s: Floats  # by segment
    aircraft: Ints  # by segment, as `aircraft_codes` gives

    @classmethod
    def of(cls, flights: pd.DataFrame) -> Self:
        tracks = Tracks.of(flights)
        segment, seconds = tracks.ticks(STEP_S)
        used, bounds = np.unique(segment, return_index=True)
        last = flights.iloc[tracks.bounds[1:] - 1]
        ended_s = pd.Series(tracks.stop_s).groupby(last["flight_id"].to_numpy(object)).transform("max").to_numpy()
        return cls(
            tracks.states_at(segment, seconds),
            np.append(bounds, len(segment)),
            label_codes(last["flight_id"])[used],
            callsign_codes(last["callsign"])[used],
            ended_s[used],
            tracks.start_s[used],
            aircraft_codes(last)[used],
        )

    def holds(self, flights: pd.DataFrame) -> Bools:
        """Which listed flights are here, even in part.

        A made-up id changes with the export, so the id is the guide only where there is no address or callsign.
        """
        ours = pd.DataFrame({"began_s": self.began_s, "ended_s": self.ended_s})
        ours["who"] = np.where(self.aircraft == 0, self.flight, self.aircraft)
        theirs = pd.DataFrame({name: unix_seconds(flights[name]) for name in ("start", "stop")})
        aircraft = aircraft_codes(flights)
        theirs["who"] = np.where(aircraft == 0, label_codes(flights["flight_id"]), aircraft)
        pairs = theirs.reset_index().merge(ours).query("start <= ended_s and stop >= began_s")
        return np.isin(np.arange(len(flights)), pairs["index"])

    @cached_property
    def _index(self) -> tuple[Ints, Ints, Ints, Floats]:
        """The points in order of their cell in space, then of track: cell, point, segment and a copy of the state."""
        cells = cells_of(self.states)
        order = np.lexsort((self.states[:, TRACK], cells))
        segment = np.repeat(np.arange(len(self.flight)), np.diff(self.bounds))
        return cells[order], order, segment[order], self.states[order]

    @cached_property
    def _ends_in_order_s(self) -> Floats:
        return np.r_[-np.inf, np.sort(self.ended_s), np.inf]

    def nearest(
        self, numbers: Floats, flight: Ints, now_s: Floats, ended_by_s: Floats, count: int
    ) -> tuple[Ints, Ints, Floats]:
        """The point (-1 for none), segment and unlikeness of the states most like these, as (state, rank)."""
        ends_s = self._ends_in_order_s
        later = np.searchsorted(ends_s, now_s)
        least_age_s = np.minimum(ends_s[later] - now_s, now_s - ends_s[later - 1])
        search = partial(nearest_points, *self._index, self.flight, self.ended_s, count=count)
        point, segment, unlike = by_blocks(search, numbers, flight, now_s, ended_by_s, least_age_s)
        return point, segment, unlike

    def similar(
        self, moments: Moments, flight: Ints, callsign: Ints, ended_by_s: Floats, horizons_s: Floats, count: int
    ) -> tuple[Floats, Floats]:
        """The nearest states of up to `count` other flights that had ended by then, and where those went.

        Returns (moment, flight, `Neighbour`) and (moment, flight, horizon, `Future`), all 0 where none was found.
        """
        here, ahead_count = np.ascontiguousarray(moments.numbers), round(_LOOK_AHEAD_SHARE * count)
        there = here.copy()
        straight_on = dead_reckoning(moments.start, np.full((len(moments), 1), _LOOK_AHEAD_S))
        there[:, POSITION] = after_motion(moments.start, straight_on)[POSITION, :, 0].T
        searches = [
            self.nearest(around, flight, moments.issued_s, ended_by_s, wanted)
            for around, wanted in ((here, count - ahead_count), (there, ahead_count))
        ]
        point, segment, unlike = (np.hstack(parts) for parts in zip(*searches, strict=True))
        back, ahead_s = moments.motion_back(LOOK_BACK_S), moments.ahead_s(horizons_s)
        present, future = by_blocks(
            partial(describe, self.states, self.bounds), point, segment, unlike, here, back, ahead_s
        )
        found = point >= 0
        if found.any():
            same = (self.callsign[segment] == callsign[:, None]) & (callsign[:, None] != 0)
            age_s = np.abs(moments.issued_s[:, None] - self.ended_s[segment])
            facts = {
                Neighbour.SAME_AIRLINE: same[..., _AIRLINE],
                Neighbour.SAME_CALLSIGN: same[..., _WHOLE_CALLSIGN],
                Neighbour.SOUGHT_AHEAD: np.arange(count) >= count - ahead_count,
                **{feature: np.exp(-age_s / fades_in_s) for feature, fades_in_s in _FADES_IN_S.items()},
            }
            for feature, values in facts.items():
                present[..., feature] = values * found / feature.scale
        return present, future


def label_codes(labels: pd.Series) -> Ints:
    """The same number for the same text in any run; 0 for none."""
    codes, names = pd.factorize(labels)
    return np.append(pd.util.hash_array(np.asarray(names, object)).astype(np.int64), 0)[codes]


def aircraft_codes(rows: pd.DataFrame) -> Ints:
    """By address, or failing that by callsign. 0 for flights with neither."""
    return label_codes(rows["icao24"].astype("string").fillna(rows["callsign"].astype("string")))


def callsign_codes(callsigns: pd.Series) -> Ints:
    """As (row, 2): the airline, and the whole callsign, which tends to fly the same route each day."""
    text = callsigns.astype("string")
    return np.stack([label_codes(text.str[:3]), label_codes(text)], axis=1)
