"""What a file's positions and altitudes do between near points, beside what it says that they do."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from airside.arrays import Bools, Columns, Floats, Ints, rows_of, wrap_deg
from airside.readers.flights.layouts import NUMBERS
from airside.readers.spelling.units import size

IDENTITIES = ("flight_id", "icao24", "callsign")
_MOST_PAIRS = 5_000
_ENOUGH_POINTS, _ENOUGH_AIRCRAFT = 20_000, 40
_PAIR_SECONDS = (20, 150)
_FLYING_KT = (40, 800)
_M_PER_DEGREE = 111_195.0


def plain_columns(points: pd.DataFrame) -> Columns:
    """As arrays, since pandas would take longer than reading a small file does. Labels are codes, and -1 is none."""
    columns = {name: points[name].to_numpy() for name in (*NUMBERS, "onground")}
    columns |= {name: points[name].array.codes for name in IDENTITIES}
    return columns | {"timestamp": points["timestamp"].to_numpy("datetime64[ns]")}


@dataclass(frozen=True)
class Motion:
    first: Columns
    second: Columns
    seconds: Floats
    speed_kt: Floats
    is_flying: Bools

    @classmethod
    def of(cls, points: Columns) -> Self:
        first, second = _pairs(rows_of(points, _of_enough_aircraft(points)))
        seconds = (second["timestamp"] - first["timestamp"]) / np.timedelta64(1, "s")
        speed_kt = np.hypot(*steps_m(first, second)) / seconds * size("m/s", "kt")
        return cls(first, second, seconds, speed_kt, (speed_kt > _FLYING_KT[0]) & (speed_kt < _FLYING_KT[1]))

    def said(self, name: str) -> Floats:
        return (self.first[name] + self.second[name]) / 2

    @property
    def turn_deg(self) -> Floats:
        return wrap_deg(self.second["track"] - self.first["track"])


def steps_m(
    first: Columns, second: Columns, latitude: str = "latitude", longitude: str = "longitude"
) -> tuple[Floats, Floats]:
    """East and north, on a flat Earth, which is near enough to tell units apart."""
    north_deg, east_deg = (second[name] - first[name] for name in (latitude, longitude))
    shrink = np.cos(np.radians(first[latitude] + north_deg / 2))
    return _M_PER_DEGREE * wrap_deg(east_deg) * shrink, _M_PER_DEGREE * north_deg


def _of_enough_aircraft(points: Columns) -> Ints | slice:
    """In a large file, the rows of aircraft that are spread evenly through it."""
    if len(points["timestamp"]) <= _ENOUGH_POINTS:
        return slice(None)
    codes = max((points[name] for name in IDENTITIES), key=np.max)
    every = max(min(len(codes) // _ENOUGH_POINTS, int(codes.max()) // _ENOUGH_AIRCRAFT), 1)
    return np.flatnonzero(codes % codes.dtype.type(every) == 0) if every > 1 else slice(None)


def _pairs(points: Columns) -> tuple[Columns, Columns]:
    """Points of one aircraft in the air, each with the next that is far enough off in time to show its motion."""
    is_placed = np.isfinite(points["latitude"] + points["longitude"] + points["altitude"])
    usable = np.flatnonzero(is_placed & ~np.isnat(points["timestamp"]) & ~points["onground"])
    aircraft = np.zeros(len(usable), np.int64)
    for name in IDENTITIES:
        aircraft = aircraft * 2**21 + points[name][usable]
    key = pd.factorize(aircraft)[0] * 2**33 + points["timestamp"][usable].view(np.int64) // 10**9
    order = np.argsort(key, kind="stable")
    key, starts = key[order], np.arange(0, len(order), max(len(order) // _MOST_PAIRS, 1))
    later = np.minimum(np.searchsorted(key, key[starts] + _PAIR_SECONDS[0]), len(key) - 1)
    apart = key[later] - key[starts]
    near = (apart >= _PAIR_SECONDS[0]) & (apart <= _PAIR_SECONDS[1])
    return rows_of(points, usable[order[starts[near]]]), rows_of(points, usable[order[later[near]]])
