"""Clean points as they come, by cleaning each aircraft's last minutes again.

Cleaning judges a point by the few minutes before it, so this gives what a batch run does. The raw points remember
which flight they went to, and so a flight keeps the name that it got at its start.
"""

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.flights.cleaning.steps import clean_flights
from airside.flights.identity.merging import flight_names
from airside.flights.settings import Cleaning
from airside.live.traffic.flights import OpenFlights
from airside.live.traffic.inbox import as_points, for_cleaning
from airside.storage.labels import compact, concat_tables

# Longer than any rule of cleaning looks back. Sparse tracks keep so many points instead.
_CONTEXT_S, _CONTEXT_POINTS = 160.0, 10
# Points in use are kept for longer. So of two recordings of a flight, the one in use begins first and stays in use.
_HEAD_START_S = 20.0
# An id that comes back within this time gets its start appended, as in a batch run. Many come back each week.
_IDS_REMEMBERED_S = 8 * 86_400.0
_NO_FLIGHT = -1


class RollingCleaner:
    def __init__(self, settings: Cleaning, flights: OpenFlights) -> None:
        self.settings, self.flights = settings, flights
        flights.max_gap_s = settings.max_gap_s
        # The raw points of the aircraft that are heard, and of those that have fallen silent but may come back.
        self.heard = self.silent = for_cleaning(as_points(pd.DataFrame())).assign(flight=_NO_FLIGHT)
        # `flight` is a key of `names`.
        self.names: dict[int, str] = {}
        self.flights_named = 0
        self.ids_used_s: dict[str, float] = {}

    def step(self, points: pd.DataFrame) -> None:
        """Add to the flights those of these raw points that are kept, and any earlier ones that now are."""
        if points.empty:
            return
        self.flights.max_gap_s = float(np.fmax.reduce(points["max_gap_s"].to_numpy(), initial=self.flights.max_gap_s))
        earlier = [self.heard]
        if (is_back := self.silent["aircraft"].isin(points["aircraft"].unique())).any():
            earlier, self.silent = [self.silent[is_back], self.heard], self.silent[~is_back]
        self.heard = concat_tables([*earlier, for_cleaning(points).assign(flight=_NO_FLIGHT)])
        window = self.heard.drop(columns="aircraft")
        window["row"] = np.arange(len(window))
        if len(cleaned := clean_flights(window, self.settings)):
            self._add_new(cleaned)

    def _add_new(self, cleaned: pd.DataFrame) -> None:
        known, seconds = cleaned["flight"].to_numpy(), cleaned["seconds"].to_numpy()
        segment, is_new = cleaned["segment"].to_numpy().copy(), np.zeros(len(cleaned), bool)
        firsts = np.flatnonzero(np.diff(cleaned["flight_id"].cat.codes.to_numpy(), prepend=-1))
        ends = np.append(firsts[1:], len(cleaned))
        # Recordings that prove to be one flight go on as the oldest of them.
        unknown = np.iinfo(known.dtype).max
        numbers = np.minimum.reduceat(np.where(known == _NO_FLIGHT, unknown, known), firsts)
        latest_s = np.maximum.reduceat(np.where(known == np.repeat(numbers, ends - firsts), seconds, -np.inf), firsts)
        for at, (first, end) in enumerate(zip(firsts, ends, strict=True)):
            flight = self.flights.get(self.names.get(numbers[at], ""))
            if flight and latest_s[at] == latest_s[numbers == numbers[at]].max():
                new = first + np.searchsorted(seconds[first:end], flight.stop_s, "right")
                segment[new:end] += flight.points["segment"][-1] - segment[new - 1]
                is_new[new:end] = True
            elif (new := first + np.searchsorted(seconds[first:end], latest_s[at], "right")) < end:
                numbers[at], is_new[new:end] = self._new_flight(cleaned, new), True
        flight_of = np.repeat(numbers, ends - firsts)[is_new]
        self._mark(cleaned["row"].to_numpy()[is_new], flight_of)
        self.flights.add(cleaned[is_new].assign(flight_id=[*map(self.names.get, flight_of)], segment=segment[is_new]))

    def _new_flight(self, cleaned: pd.DataFrame, first: int) -> int:
        name, given, start = (cleaned[each].iloc[first] for each in ("flight_id", "given_id", "timestamp"))
        is_given = pd.notna(given)
        if (is_given and given in self.ids_used_s) or name in self.flights:
            label = given if is_given else name
            namesakes = pd.DataFrame({"flight_id": label, "first_label": label, "start": [start] * 2})
            name = flight_names(namesakes.astype({"flight_id": "string", "first_label": "string"})).iloc[1]
        while name in self.flights:
            name += "_2"
        if is_given:
            self.ids_used_s[given] = start.timestamp()
        return self._numbered(name)

    def _numbered(self, name: str) -> int:
        self.flights_named += 1
        self.names[self.flights_named] = name
        return self.flights_named

    def _mark(self, rows: Ints, flights: Ints) -> None:
        marks = self.heard["flight"].to_numpy().copy()
        marks[rows] = flights
        self.heard["flight"] = marks

    def adopt(self, cleaned: pd.DataFrame) -> None:
        """Take points that a batch run has cleaned and named, as if they had come through here."""
        if (cleaned := compact(cleaned)).empty:
            return
        by_name = {name: number for number, name in self.names.items()}
        numbers = {name: by_name.get(name) or self._numbered(name) for name in cleaned["flight_id"].unique()}
        by_flight = cleaned.groupby("flight_id", observed=True)["timestamp"]
        is_context = (by_flight.transform("max") - cleaned["timestamp"]).dt.total_seconds() <= _CONTEXT_S
        last = cleaned[is_context | (by_flight.cumcount(ascending=False) < _CONTEXT_POINTS)]
        points = as_points(last.assign(flight_id=last["given_id"], max_gap_s=self.flights.max_gap_s))
        points["flight"] = last["flight_id"].map(numbers).to_numpy(np.int64)
        self.heard = concat_tables([self.heard, for_cleaning(points)])
        self.ids_used_s |= dict.fromkeys(cleaned["given_id"].dropna().unique(), points["seconds"].max())
        self.flights.add(cleaned)

    def trim(self, now_s: float) -> None:
        """Keep of each aircraft what it sent last, and what it sent around its last point in the air."""
        seconds, is_used = self.heard["seconds"].to_numpy(), self.heard["flight"].to_numpy() != _NO_FLIGHT
        aircraft, since_s = pd.factorize(self.heard["aircraft"])[0], now_s - self.settings.new_flight_after_s
        last_s, flown_s = np.full((2, aircraft.max(initial=0) + 1), -np.inf)
        np.maximum.at(last_s, aircraft, seconds)
        np.maximum.at(flown_s, aircraft[is_used], seconds[is_used])
        flown_s[flown_s < since_s] = -np.inf
        last_s, flown_s, context_s = last_s[aircraft], flown_s[aircraft], _CONTEXT_S + _HEAD_START_S * is_used
        is_latest = pd.Series(is_used).groupby(2 * aircraft + is_used).cumcount(ascending=False) < _CONTEXT_POINTS
        is_kept = (last_s - seconds <= context_s) | (np.abs(seconds - flown_s) <= context_s)
        is_kept |= is_latest.to_numpy() & is_used & (flown_s > since_s)
        is_silent = now_s - last_s > _CONTEXT_S
        silent = concat_tables([self.silent, self.heard[is_kept & is_silent]])
        self.silent = compact(silent[silent.groupby("aircraft")["seconds"].transform("max") >= since_s])
        self.heard = compact(self.heard[is_kept & ~is_silent].reset_index(drop=True))
        self.names = {number: name for number, name in self.names.items() if name in self.flights}
        if now_s % 3600 < 60:
            self.ids_used_s = {name: at for name, at in self.ids_used_s.items() if now_s - at < _IDS_REMEMBERED_S}
