"""Which flights are arrivals, and at which airport."""

import numpy as np
import pandas as pd

from airside.airports.landings import GO_AROUND, LANDING
from airside.airports.places import airports, positions
from airside.arrays import Bools, Floats, Ints, wrap_deg
from airside.flights.aircraft.types import UNPOWERED, aircraft_class
from airside.flights.geodesy import distances_m
from airside.flights.point_arrays import Points
from airside.flights.units import M_PER_NM
from airside.readers.spelling.airports import icao_codes

_SHORTEST_ARRIVAL_S, _LONGEST_STEP_S = 120.0, 90.0
# Near a named or filed airport, a track that is cut off still counts.
_CUT_OFF_M, _CUT_OFF_FT = 25 * M_PER_NM, 15_000.0
# On average, a vehicle is slower than the first speed. A glider is under the second, and circles in thermals.
_SLOWEST_KT, _GLIDER_KT, _GLIDER_DPS = 70.0, 100.0, 2.5


def list_legs(
    flights: pd.DataFrame, points: Points, movements: pd.DataFrame, named: list[str], held: Ints, reach_m: float
) -> pd.DataFrame:
    """Flights cut at each landing: the `first` and `last` point of each leg, and its `airport` if it is an arrival.

    `movements` come from `find_landings`, and `held` are points in holdings. A leg's `landing` is a row of `movements`,
    or -1 if it is not seen to land at its airport.
    """
    landings = movements[movements["movement"] == LANDING]
    last = np.union1d(points.bounds[1:] - 1, landings["last"]).astype(int)
    first = np.append(0, last[:-1] + 1)
    movements = movements.assign(leg=np.searchsorted(last, movements["bottom"]))
    # A track that ends after a go-around is still an arrival there.
    latest = movements.drop_duplicates("leg", keep="last").set_index("leg").reindex(np.arange(len(last)))
    row = latest["row"].fillna(-1).to_numpy(int)
    has_landed = (latest["movement"] == LANDING).to_numpy(bool, na_value=False)
    end = np.where(has_landed, latest["bottom"].fillna(0).to_numpy(int), last)

    codes = airports().index
    filed = codes.get_indexer(icao_codes(flights["destination"].take(last)).astype(object))
    has_held = np.isin(np.arange(len(last)), np.searchsorted(last, held))
    limit_m = np.where(has_held, reach_m, np.where(points.altitude[end] < _CUT_OFF_FT, _CUT_OFF_M, 0))
    # The filed destination holds for a flight that diverts, too: that is where it waited.
    is_whole = np.isin(first, points.bounds) & np.isin(last + 1, points.bounds)
    row = np.where(is_whole & (away_m(points, end, filed) <= limit_m), filed, row)
    is_open = (row < 0) & (filed < 0) & ~_is_climbing(points, last)
    for candidate in codes.get_indexer(named):
        distance_m = away_m(points, last, np.full(len(last), candidate))
        is_nearer = is_open & (distance_m < limit_m)
        row, limit_m = np.where(is_nearer, candidate, row), np.where(is_nearer, distance_m, limit_m)
    row[~_is_powered_flight(points, first, flights["typecode"].take(last))] = -1

    there = movements[movements["row"] == row[movements["leg"]]]
    landing = pd.Series(there.index, there["leg"])[(there["movement"] == LANDING).to_numpy(bool)]
    return pd.DataFrame({"first": first, "last": last, "end": end, "row": row}).assign(
        airport=pd.Series(codes[row], dtype="string").where(row >= 0),
        landing=landing.reindex(np.arange(len(last)), fill_value=-1),
        go_arounds=np.bincount(there["leg"][there["movement"] == GO_AROUND], minlength=len(last)),
    )


def away_m(points: Points, at: Ints, rows: Ints) -> Floats:
    """From points to rows of `airports()`. The row -1 is infinitely far."""
    return np.where(rows >= 0, distances_m(points.latitude[at], points.longitude[at], *positions(rows)), np.inf)


def _is_powered_flight(points: Points, first: Ints, typecode: pd.Series) -> Bools:
    """Not a vehicle, a glider or a balloon, nor a scrap of track too short to tell."""
    step_s = np.diff(points.seconds, prepend=np.nan)
    step_s[first] = 0
    is_seen = step_s <= _LONGEST_STEP_S
    seen_s, flown, turned = (
        np.add.reduceat(np.where(is_seen, values, 0), first)
        for values in (step_s, step_s * points.groundspeed, np.abs(wrap_deg(np.diff(points.track, prepend=0))))
    )
    is_soaring = (flown < _GLIDER_KT * seen_s) & (turned > _GLIDER_DPS * seen_s)
    is_unpowered = (classes_of(typecode) == UNPOWERED).to_numpy(bool, na_value=False)
    return (seen_s >= _SHORTEST_ARRIVAL_S) & (flown >= _SLOWEST_KT * seen_s) & ~is_soaring & ~is_unpowered


def classes_of(typecode: pd.Series) -> pd.Series:
    names = typecode.astype("string").str.upper()
    return names.map({name: aircraft_class(name) for name in names.dropna().unique()}).astype("string")


def _is_climbing(points: Points, at: Ints) -> Bools:
    return points.altitude[at] > points.between(points.altitude, points.flight_of(at), points.seconds[at] - 90) + 400
