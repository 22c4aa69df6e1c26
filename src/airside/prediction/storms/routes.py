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
    return _routes(library.states, library.bounds, point, segment, unlike, places)


@numba.njit(cache=True, nogil=True, inline="always")
def _abeam(states: Floats, start: int, first: int, last: int, place: Floats) -> int:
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
def _routes(states: Floats, bounds: Ints, points: Ints, segments: Ints, unlike: Floats, places: Floats) -> Floats:
    routes = np.full((len(points), len(ROUTE_AHEAD_M), 2), np.nan)
    vectors, paths = np.empty((len(places), 3)), np.empty((_FOLLOWED, len(ROUTE_AHEAD_M), 2))
    for query in range(len(points)):
        for back in range(len(places)):
            vectors[back] = unit_vector(places[back, query, State.LATITUDE], places[back, query, State.LONGITUDE])
        followed, abeam = np.zeros(points.shape[1]), points[query].copy()
        for rank in np.flatnonzero(points[query] >= 0):
            segment = segments[query, rank]
            if ((segments[query, :rank] == segment) & (points[query, :rank] >= 0)).any():
                continue
            followed[rank] = 2 * np.exp(-(unlike[query, rank] ** 2) / 8) * (rank < _CANDIDATES)
            for back, place in enumerate(vectors):
                at = abeam[rank] = _abeam(states, abeam[rank], bounds[segment], bounds[segment + 1] - 1, place)
                east, north = east_north_m(
                    (states[at, X], states[at, Y], states[at, Z]), (place[0], place[1], place[2])
                )
                aside_m = east * np.cos(np.radians(states[at, TRACK])) - north * np.sin(np.radians(states[at, TRACK]))
                askew_deg = turn_deg(states[at, TRACK], places[back, query, State.TRACK])
                followed[rank] += 1 / (1 + (aside_m / _ON_ROUTE_M) ** 2 + (askew_deg / _ON_ROUTE_DEG) ** 2)
        count = min(_FOLLOWED, (followed > 0).sum())
        origin, track = (vectors[-1, 0], vectors[-1, 1], vectors[-1, 2]), np.radians(places[-1, query, State.TRACK])
        for row, rank in enumerate(np.argsort(-followed)[:count]):
            step_m = max(states[abeam[rank], SPEED], 100.0) * MPS_PER_KT * STEP_S
            for column, ahead_m in enumerate(ROUTE_AHEAD_M):
                at = min(abeam[rank] + round(ahead_m / step_m), bounds[segments[query, rank] + 1] - 1)
                # Past the end of its track, a flight is taken to go straight on.
                beyond_m, heading = ahead_m - (at - abeam[rank]) * step_m, np.radians(states[at, TRACK])
                east, north = east_north_m(origin, (states[at, X], states[at, Y], states[at, Z]))
                east, north = east + beyond_m * np.sin(heading), north + beyond_m * np.cos(heading)
                paths[row, column, _AHEAD] = east * np.sin(track) + north * np.cos(track)
                paths[row, column, _RIGHT] = east * np.cos(track) - north * np.sin(track)
        # The median passes over a past flight that made a detour of its own.
        for column in range(len(ROUTE_AHEAD_M) if count else 0):
            for axis in (_AHEAD, _RIGHT):
                routes[query, column, axis] = np.median(paths[:count, column, axis])
    return routes
