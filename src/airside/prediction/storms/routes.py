"""The route that a flight will return to: where the past flights went that it followed before its detour."""

import numba
import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.flights.geodesy import east_north_m, turn_deg, unit_vector
from airside.flights.tracks import SPEED, TRACK, Tracks, X, Y, Z
from airside.flights.units import MPS_PER_KT
from airside.prediction.moments import Moments
from airside.prediction.motion import Motion, State
from airside.prediction.similar.library import Library, label_codes
from airside.prediction.similar.neighbours import STEP_S

# Along the route, from its point abeam the aircraft.
ROUTE_AHEAD_M = np.array([0.0, 35_000, 70_000, 110_000, 160_000, 220_000])
# The aircraft's earlier places, held at its segment's start. Flights are sought at the first and the fourth.
_BACK_S = np.array([1200.0, 900, 700, 500, 360, 240, 120, 0])
_SOUGHT_AT = (0, 3)
_CANDIDATES, _FOLLOWED = 12, 5
_ON_ROUTE_M, _ON_ROUTE_DEG = 1500.0, 4.0
_POINTS_EACH_WAY = 160
_AHEAD, _RIGHT = int(Motion.ALONG), int(Motion.ACROSS)


def usual_routes(
    flights: pd.DataFrame, tracks: Tracks, moments: Moments, library: Library, ended_by_s: Floats
) -> Floats:
    """Points of the route as (moment, point, metres ahead or right). NaN where no past flight was followed."""
    known_s, start_s = tracks.seconds[moments.point], tracks.start_s[moments.segment]
    places = np.stack([tracks.at(moments.segment, np.maximum(known_s - back_s, start_s)).T for back_s in _BACK_S])
    flight = label_codes(flights["flight_id"].iloc[moments.point])
    found = [library.nearest(places[at], flight, moments.issued_s, ended_by_s, _CANDIDATES) for at in _SOUGHT_AT]
    point, segment, unlike = (np.hstack(parts) for parts in zip(*found, strict=True))
    # Sorting is left to NumPy, since numba takes ten seconds to compile it.
    followed, abeam = _followed(library.states, library.bounds, point, segment, unlike, places)
    best = np.argsort(-followed, kind="stable")[:, :_FOLLOWED]
    followed = np.take_along_axis(followed, best, axis=1)
    abeam, segment = (np.take_along_axis(each, best, axis=1) for each in (abeam, segment))
    paths = np.sort(_paths(library.states, library.bounds, np.where(followed > 0, abeam, -1), segment, places[-1]), 1)
    # The median passes over a past flight that made a detour of its own.
    count, rows = (followed > 0).sum(axis=1), np.arange(len(paths))
    return (paths[rows, (count - 1) // 2] + paths[rows, count // 2]) / 2


@numba.njit(cache=True, nogil=True)
def _abeam(states: Floats, start: int, first: int, last: int, place: tuple[float, float, float]) -> int:
    """Walk from `start` to the point of a past flight that is nearest to this unit vector."""
    at = start
    for way in (1, -1):
        while first <= at + way <= last and abs(at + way - start) <= _POINTS_EACH_WAY:
            nearer = 0.0
            for axis in (X, Y, Z):
                nearer += (states[at + way, axis] - states[at, axis]) * place[axis]
            if nearer < 0:
                break
            at += way
    return at


@numba.njit(cache=True, nogil=True)
def _followed(
    states: Floats, bounds: Ints, points: Ints, segments: Ints, unlike: Floats, places: Floats
) -> tuple[Floats, Ints]:
    """How closely the aircraft has followed each past flight, and that flight's point abeam it now."""
    followed, abeam = np.zeros(points.shape), points.copy()
    for query in range(len(points)):
        for rank in range(points.shape[1]):
            segment, is_new = segments[query, rank], points[query, rank] >= 0
            for earlier in range(rank):
                is_new &= segments[query, earlier] != segment or points[query, earlier] < 0
            if not is_new:
                continue
            at = points[query, rank]
            followed[query, rank] = 2 * np.exp(-(unlike[query, rank] ** 2) / 8) * (rank < _CANDIDATES)
            for back in range(len(places)):
                place = unit_vector(places[back, query, State.LATITUDE], places[back, query, State.LONGITUDE])
                at = abeam[query, rank] = _abeam(states, at, bounds[segment], bounds[segment + 1] - 1, place)
                east, north = east_north_m((states[at, X], states[at, Y], states[at, Z]), place)
                aside_m = east * np.cos(np.radians(states[at, TRACK])) - north * np.sin(np.radians(states[at, TRACK]))
                askew_deg = turn_deg(states[at, TRACK], places[back, query, State.TRACK])
                followed[query, rank] += 1 / (1 + (aside_m / _ON_ROUTE_M) ** 2 + (askew_deg / _ON_ROUTE_DEG) ** 2)
    return followed, abeam


@numba.njit(cache=True, nogil=True)
def _paths(states: Floats, bounds: Ints, abeam: Ints, segments: Ints, now: Floats) -> Floats:
    """Where each past flight went from there, as (moment, flight, point, ahead or right). NaN where there is none."""
    paths = np.full((len(abeam), abeam.shape[1], len(ROUTE_AHEAD_M), 2), np.nan)
    for query in range(len(abeam)):
        origin = unit_vector(now[query, State.LATITUDE], now[query, State.LONGITUDE])
        track = np.radians(now[query, State.TRACK])
        for rank in range(abeam.shape[1]):
            start = abeam[query, rank]
            if start < 0:
                continue
            step_m = max(states[start, SPEED], 100.0) * MPS_PER_KT * STEP_S
            for column, ahead_m in enumerate(ROUTE_AHEAD_M):
                at = min(start + round(ahead_m / step_m), bounds[segments[query, rank] + 1] - 1)
                # Past the end of its track, a flight is taken to go straight on.
                beyond_m, heading = ahead_m - (at - start) * step_m, np.radians(states[at, TRACK])
                east, north = east_north_m(origin, (states[at, X], states[at, Y], states[at, Z]))
                east, north = east + beyond_m * np.sin(heading), north + beyond_m * np.cos(heading)
                paths[query, rank, column, _AHEAD] = east * np.sin(track) + north * np.cos(track)
                paths[query, rank, column, _RIGHT] = east * np.cos(track) - north * np.sin(track)
    return paths
