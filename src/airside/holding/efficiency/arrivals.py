"""Which flights are arrivals, at which airport, and how long each took from the edge of the terminal area."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from airside.airports.places import airports, icao_codes, nearest_airports
from airside.arrays import Bools, Floats, Ints, ranges, wrap_deg
from airside.errors import AirsideError
from airside.flights.frames import as_times
from airside.flights.geodesy import distances_m, offsets
from airside.flights.point_arrays import Points
from airside.flights.units import M_PER_FT, M_PER_NM, MPS_PER_KT
from airside.holding.settings import HoldingSettings

# A track that ends like this, or pauses so long, has landed.
_ON_THE_GROUND_S = 300.0
_SHORTEST_ARRIVAL_S = 120.0
_FINAL_HEIGHT_FT, _FINAL_M = 4500.0, 25_000.0
_OVERHEAD_M = 4000.0
_GLIDE_RATIO = 1 / np.tan(np.radians(3))
# Airports with airline service have an IATA code. Another has to fit this much better.
_SMALL_FIELD_M = 4000.0
_CANDIDATES = 8
# Near a named or filed airport, a track that is cut off still counts.
_CUT_OFF_M, _CUT_OFF_FT = 25 * M_PER_NM, 15_000.0
# A track may begin this far inside the terminal area, as a share of its radius. The rest is flown at its speed.
_LATE_START = 0.1
_THRESHOLD_M = 1500.0


def named_airports(value: str | Sequence[str] | None) -> list[str]:
    """The ICAO codes in the input `airport`."""
    names = pd.Series(" ".join([value] if isinstance(value, str) else value or []).replace(",", " ").split(), dtype=str)
    codes = icao_codes(names)
    if codes.isna().any():
        raise AirsideError(
            f"airport: '{names[codes.isna()].iloc[0]}' is no known ICAO or IATA code. "
            'Write airport=EGLL, or "airport=[EGLL,EGKK]" for several.'
        )
    return codes.unique().tolist()


def list_legs(flights: pd.DataFrame, points: Points, named: list[str], held: Ints, reach_m: float) -> pd.DataFrame:
    """Flights cut at each landing: the `first` and `last` point of each leg, and its `airport` if it is an arrival.

    `held` are points in holdings.
    """
    is_end = np.zeros(len(points.seconds), bool)
    is_end[points.bounds[1:] - 1] = True
    pauses = np.flatnonzero(is_end | (np.diff(points.seconds, append=np.inf) > _ON_THE_GROUND_S))
    landed_at = _landing_airports(points, pauses)
    # A flight goes on after a landing only by climbing away from that airport.
    later = (pauses + 1).clip(max=len(is_end) - 1)
    climbs = (
        points.between(points.altitude, points.flight_of(later), points.seconds[later] + 180)
        > points.altitude[later] + 1000
    )
    is_last = is_end[pauses] | (climbs & (_away_m(points, later, landed_at) < _FINAL_M))
    last, airport = pauses[is_last], landed_at[is_last]
    first = np.append(0, last[:-1] + 1)

    codes = airports().index
    is_whole = np.isin(first, points.bounds) & is_end[last]
    filed = codes.get_indexer(icao_codes(flights["destination"].take(last)).astype(object))
    has_held = np.isin(np.arange(len(last)), np.searchsorted(last, held))
    limit_m = np.where(has_held, reach_m, np.where(points.altitude[last] < _CUT_OFF_FT, _CUT_OFF_M, 0))
    # The filed destination holds for a flight that diverts, too: that is where it waited.
    airport = np.where(is_whole & (_away_m(points, last, filed) <= limit_m), filed, airport)
    is_open = (airport < 0) & (filed < 0) & ~_is_climbing(points, last)
    for row in codes.get_indexer(named):
        away_m = _away_m(points, last, np.full(len(last), row))
        is_nearer = is_open & (away_m < limit_m)
        airport, limit_m = np.where(is_nearer, row, airport), np.where(is_nearer, away_m, limit_m)
    airport[points.seconds[last] - points.seconds[first] < _SHORTEST_ARRIVAL_S] = -1
    legs = pd.DataFrame({"first": first, "last": last, "row": airport})
    return legs.assign(airport=pd.Series(codes[airport], dtype="string").where(airport >= 0))


def time_arrivals(points: Points, legs: pd.DataFrame, settings: HoldingSettings) -> pd.DataFrame:
    """For legs with an airport: since when each was near it, when it entered the terminal area, and when it landed."""
    first, last, row = (legs[name].to_numpy() for name in ("first", "last", "row"))
    counts = last - first + 1
    begins = np.cumsum(counts) - counts
    leg, each = ranges(first, counts)
    away_m = _away_m(points, each, row[leg])

    def first_within(radius_m: float) -> Ints:
        inside = np.where(away_m <= radius_m, np.arange(len(each)), (begins + counts - 1)[leg])
        return np.minimum.reduceat(inside, begins) if len(begins) else begins

    radius_m = settings.terminal_area.radius_nm * M_PER_NM
    entry = first_within(radius_m)
    at, short_m = each[entry], radius_m - away_m[entry]
    silent_s = np.where(at > first, points.seconds[at] - points.seconds[at - 1], np.inf)
    is_seen = (short_m >= 0) & ((short_m <= _LATE_START * radius_m) | (silent_s <= 130))
    entered_s = points.seconds[at] - np.minimum(short_m / _speed_mps(points, at), silent_s)
    left_m = away_m[begins + counts - 1]
    has_landed = (left_m < _FINAL_M) & (_height_ft(points, last, row) < _FINAL_HEIGHT_FT)
    landed_s = points.seconds[last] + (left_m - _THRESHOLD_M).clip(0) / _speed_mps(points, last)
    east, north = offsets(*_positions(row), points.latitude[at], points.longitude[at])
    return legs.assign(
        near_from=as_times(points.seconds[each[first_within(settings.max_distance_nm * M_PER_NM)]]),
        entered=as_times(entered_s.round()).where(is_seen),
        arrived=as_times(np.where(has_landed, landed_s, points.seconds[last]).round()),
        landed=has_landed,
        entry_bearing_deg=np.where(is_seen, np.degrees(np.arctan2(east, north)).round() % 360, np.nan),
        landing_track_deg=np.where(has_landed, points.track[last].round(), np.nan),
    )


def _landing_airports(points: Points, ends: Ints) -> Ints:
    """The row of the airport whose glide path best fits each end of a track, or -1."""
    rows = nearest_airports(points.latitude[ends], points.longitude[ends], _CANDIDATES)[1].ravel()
    at = np.repeat(ends, _CANDIDATES)
    east, north = offsets(points.latitude[at], points.longitude[at], *_positions(rows))
    away_m, height_ft = np.hypot(east, north), _height_ft(points, at, rows)
    off_course = np.radians(wrap_deg(np.degrees(np.arctan2(east, north)) - points.track[at]))
    is_ahead = (np.cos(off_course) > 0.8) | (away_m < _OVERHEAD_M)
    off_slope_m = np.abs(away_m - height_ft.clip(0) * M_PER_FT * _GLIDE_RATIO)
    fits = is_ahead & (away_m < _FINAL_M) & (height_ft < _FINAL_HEIGHT_FT) & ~_is_climbing(points, at)
    misfit_m = away_m * np.abs(np.sin(off_course)) + off_slope_m / 2
    misfit_m += _SMALL_FIELD_M * (airports()["iata"].to_numpy()[rows] == "")
    misfit_m = np.where(fits & (misfit_m < 2 * _OVERHEAD_M), misfit_m, np.inf).reshape(-1, _CANDIDATES)
    best = rows.reshape(-1, _CANDIDATES)[np.arange(len(ends)), misfit_m.argmin(axis=1)]
    return np.where(np.isfinite(misfit_m.min(axis=1)), best, -1)


def _is_climbing(points: Points, at: Ints) -> Bools:
    return points.altitude[at] > points.between(points.altitude, points.flight_of(at), points.seconds[at] - 90) + 400


def _positions(rows: Ints) -> tuple[Floats, Floats]:
    return airports()["latitude"].to_numpy()[rows], airports()["longitude"].to_numpy()[rows]


def _away_m(points: Points, at: Ints, rows: Ints) -> Floats:
    return np.where(rows >= 0, distances_m(points.latitude[at], points.longitude[at], *_positions(rows)), np.inf)


def _height_ft(points: Points, at: Ints, rows: Ints) -> Floats:
    return points.altitude[at] - airports()["elevation_ft"].to_numpy()[rows]


def _speed_mps(points: Points, at: Ints) -> Floats:
    return points.groundspeed[at].clip(100) * MPS_PER_KT
