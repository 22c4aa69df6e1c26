"""Past flights, kept so that those which flew as an aircraft now does can show where it will go."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from airside.airports.places import airports, elevations_ft, has_airline_service, nearest_airports
from airside.arrays import Bools, Floats, Ints, ranges
from airside.flights.frames import unix_seconds
from airside.flights.geodesy import unit_vectors
from airside.flights.tracks import ALTITUDE, SPEED, Tracks
from airside.parallel.threads import by_blocks
from airside.prediction.moments import Moments
from airside.prediction.motion import POSITION, State
from airside.prediction.similar.neighbours import STEP_S
from airside.prediction.similar.search import Index, cells_of, index_of, nearest_points
from airside.readers.spelling.airports import icao_codes

# Usual altitudes lie between these quantiles of the points, give or take so much. Usual speeds are no slower.
_USUAL_QUANTILES, _USUAL_SLACK_FT, _USUAL_SLACK_KT = (0.02, 0.98), 3000.0, 80.0
# A track that ends so near to an airport and so low above it, and is not climbing, was bound there.
_ARRIVED_M, _ARRIVED_FT, _CLIMBING_FPM, _AIRPORTS_AROUND = 12_000.0, 3000.0, 300.0, 5


@dataclass(frozen=True)
class Library:
    """Segments of past flights at even steps."""

    states: Floats  # as in `Tracks`
    bounds: Ints
    flight: Ints  # by segment, a hash of the flight_id
    callsign: Ints  # by segment, as `callsign_codes` gives
    ended_s: Floats  # by segment, when it was known to have ended
    began_s: Floats  # by segment
    aircraft: Ints  # by segment, as `aircraft_codes` gives
    plan: Ints  # by segment, as `plan_codes` gives

    @classmethod
    def of(cls, flights: pd.DataFrame, max_gap_s: float = 0.0) -> Self:
        """Only after a silence of `max_gap_s` is it known that a segment will not go on."""
        tracks = Tracks.of(flights)
        segment, seconds = tracks.ticks(STEP_S)
        used, bounds = np.unique(segment, return_index=True)
        last = flights.iloc[tracks.bounds[1:] - 1]
        last = last.assign(destination=destinations(last).fillna(airports_reached(last)))
        return cls(
            tracks.states_at(segment, seconds),
            np.append(bounds, len(segment)),
            label_codes(last["flight_id"])[used],
            callsign_codes(last["callsign"])[used],
            tracks.stop_s[used] + max_gap_s,
            tracks.start_s[used],
            aircraft_codes(last)[used],
            plan_codes(last)[used],
        )

    @classmethod
    def joined(cls, parts: Sequence["Library"]) -> Self:
        arrays = {each.name: np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)}
        sizes = np.concatenate([np.diff(part.bounds) for part in parts])
        return cls(**arrays | {"bounds": np.append(0, np.cumsum(sizes))})

    def take(self, segments: Ints) -> Self:
        sizes = np.diff(self.bounds)[segments]
        by_segment = {each.name: getattr(self, each.name)[segments] for each in fields(self)[2:]}
        _, points = ranges(self.bounds[segments], sizes)
        return type(self)(self.states[points], np.append(0, np.cumsum(sizes)), **by_segment)

    @property
    def spans(self) -> pd.DataFrame:
        """When each segment was flown, and by whom."""
        who = np.where(self.aircraft == 0, self.flight, self.aircraft)
        return pd.DataFrame({"who": who, "began_s": self.began_s, "ended_s": self.ended_s})

    def overlaps(self, spans: pd.DataFrame) -> Bools:
        """Which of these `spans` are here, even in part."""
        pairs = spans.reset_index(drop=True).reset_index().merge(self.spans, on="who", suffixes=("", "_here"))
        pairs = pairs.query("began_s <= ended_s_here and ended_s >= began_s_here")
        return np.isin(np.arange(len(spans)), pairs["index"])

    def holds(self, flights: pd.DataFrame) -> Bools:
        """Which listed flights are here, even in part."""
        return self.has_flown(flights, unix_seconds(flights["start"]), unix_seconds(flights["stop"]))

    def has_flown(self, rows: pd.DataFrame, began_s: Floats, ended_s: Floats) -> Bools:
        """Whether the aircraft of each row is here at some time between these.

        A made-up id changes with the export, so the id is the guide only where there is no address or callsign.
        """
        aircraft = aircraft_codes(rows)
        who = np.where(aircraft == 0, label_codes(rows["flight_id"]), aircraft)
        return self.overlaps(pd.DataFrame({"who": who, "began_s": began_s, "ended_s": ended_s}))

    def covers(self, moments: Moments) -> Bools:
        """Whether any flight here has passed within some kilometres of each aircraft."""
        cells, wanted = self._cells, cells_of(unit_vectors(*moments.start[POSITION]))
        return np.searchsorted(cells, wanted, "right") > np.searchsorted(cells, wanted)

    def has_flown_like(self, moments: Moments) -> Bools:
        """Whether each aircraft's altitude and speed are usual among the flights here, wherever those were."""
        (lowest_ft, slowest_kt), (highest_ft, _) = self._usual
        altitude, speed = moments.start[[State.ALTITUDE, State.SPEED]]
        is_between = (altitude > lowest_ft - _USUAL_SLACK_FT) & (altitude < highest_ft + _USUAL_SLACK_FT)
        return is_between & (speed > slowest_kt - _USUAL_SLACK_KT)

    @cached_property
    def _usual(self) -> Floats:
        return np.quantile(self.states[:, [ALTITUDE, SPEED]], _USUAL_QUANTILES, axis=0)

    @cached_property
    def _cells(self) -> Ints:
        return np.unique(cells_of(self.states))

    @cached_property
    def _index(self) -> Index:
        return index_of(self.states, self.bounds, self.flight, self.began_s, self.ended_s)

    def nearest(
        self, numbers: Floats, flight: Ints, now_s: Floats, ended_by_s: Floats, count: int
    ) -> tuple[Ints, Ints, Floats]:
        """The point (-1 for none), segment and unlikeness of the states most like these, as (state, rank)."""
        search = partial(nearest_points, self._index, count=count)
        point, segment, unlike = by_blocks(search, numbers, flight, now_s, ended_by_s)
        return point, segment, unlike


def label_codes(labels: pd.Series) -> Ints:
    """The same number for the same text in any run; 0 for none."""
    codes, names = pd.factorize(labels)
    return np.append(pd.util.hash_array(np.asarray(names, object)).astype(np.int64), 0)[codes]


def aircraft_codes(rows: pd.DataFrame) -> Ints:
    """By address, or failing that by callsign. 0 for flights with neither."""
    return label_codes(rows["icao24"].astype("string").fillna(rows["callsign"].astype("string")))


def destinations(rows: pd.DataFrame) -> pd.Series:
    """As ICAO codes, where the rows name them."""
    named = rows.get("destination")
    return pd.Series(pd.NA, rows.index, "string") if named is None or named.isna().all() else icao_codes(named)


def airports_reached(last: pd.DataFrame) -> pd.Series:
    """By hindsight, for the last points of tracks: the airport at which each one ends, if any."""
    latitude, longitude = last[["latitude", "longitude"]].to_numpy(float).T
    away_m, rows = nearest_airports(latitude, longitude, _AIRPORTS_AROUND)
    # Many tracks stop short, above some smaller field.
    rank = (away_m * np.where(has_airline_service(rows), 1, 4)).argmin(axis=1)
    away_m, row = (each[np.arange(len(last)), rank] for each in (away_m, rows))
    is_low = last["altitude"].to_numpy(float) - elevations_ft(row) < _ARRIVED_FT
    has_arrived = is_low & (away_m < _ARRIVED_M) & (last["vertical_rate"].to_numpy(float) < _CLIMBING_FPM)
    return pd.Series(airports().index[row], last.index, "string").where(has_arrived)


def plan_codes(rows: pd.DataFrame) -> Ints:
    """As (row, 2): the destination and the type of aircraft."""
    return np.stack(
        [label_codes(destinations(rows)), label_codes(rows.reindex(columns=["typecode"])["typecode"])], axis=1
    )


def callsign_codes(callsigns: pd.Series) -> Ints:
    """As (row, 2): the airline, and the whole callsign, which tends to fly the same route each day."""
    codes, names = pd.factorize(callsigns)
    text = pd.Series([*names, None], dtype="string")
    return np.stack([label_codes(text.str[:3]), label_codes(text)], axis=1)[codes]
