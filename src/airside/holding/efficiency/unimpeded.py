"""The unimpeded time to a runway, estimated from arrivals that may all have been delayed.

Their tracks make a network: an aircraft may leave one track for another, or for a later part of its own, where the two
run close together in the same direction. The quickest way through it has no laps, and takes each stretch from the
flight that was vectored least there. It goes only where aircraft went, so it keeps to the airport's routes.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from airside.arrays import Bools, Floats, Ints, wrap_deg
from airside.flights.aircraft.performance import usual_turn_rate_dps
from airside.flights.units import M_PER_NM, MPS_PER_KT

# From one track to another: how long the link is, and how far the one may lie above the other.
_LINK_M, _LINK_FT = 2 * M_PER_NM, 3000.0
# Low down, vectored tracks cross by chance, so only those that merge are linked. High up, they cross at fixes.
_ON_ROUTES_FT = 15_000.0
_MERGING_M, _MERGING_DEG = 1500.0, 20.0
_AT_A_FIX_M, _AT_A_FIX_DEG = 2500.0, 90.0
# A flight may leave its hold on another course than it came in on. Unimpeded, it would have turned there at once.
_PAST_A_HOLD_DEG = 120.0
# From each point, or the links on a busy final would grow as the square of its flights.
_MOST_LINKS = 64
# Each change of track costs this much, or the quickest way would hop across a bundle of tracks to its inner edge.
_CHANGE_S = 10.0
_LONGEST_ARC = 1.25  # over its chord
# Speeds are pooled over cells of this size. Flights that hold were slowed, so of them a high quantile is taken.
_CELL_M, _CELL_DEG = 5 * M_PER_NM, 60.0
_FEWEST_UNHELD_POINTS, _HELD_QUANTILE = 6, 0.75


def unimpeded_s(routes: pd.DataFrame, arrivals: pd.DataFrame) -> pd.Series:
    """For each of the `arrivals` to runways of one direction, the quickest way from its entry to its runway.

    `routes` are their rows of `routes_flown`, in order, with each one's label in `arrivals` as `arrival`.
    """
    arrival = routes["arrival"].to_numpy()
    is_first, is_last = arrival != np.append(-1, arrival[:-1]), arrival != np.append(arrival[1:], -1)
    since_s, own = routes["since_entry_s"].to_numpy(float), arrivals.loc[arrival]
    usual_kt = _usual_speed_kt(routes, own["holdings"].to_numpy() > 0)
    start, end, seconds = map(np.append, _steps(routes, usual_kt), _links(routes, usual_kt))
    runway, runways = pd.factorize(own["runway"])
    # After the points of the routes, the network has a node for each runway.
    start, end = np.append(start, np.flatnonzero(is_last)), np.append(end, len(routes) + runway[is_last])
    seconds = np.append(seconds, (own["terminal_s"].to_numpy() - since_s)[is_last]).clip(0.01)
    nodes = len(routes) + len(runways)
    backwards = csr_array((seconds, (end.astype(np.int32), start.astype(np.int32))), shape=(nodes, nodes))
    to_go_s = dijkstra(backwards, indices=np.arange(len(routes), nodes))
    first = np.flatnonzero(is_first)
    return pd.Series(since_s[first] + to_go_s[runway[first], first], arrival[first])


def _steps(routes: pd.DataFrame, usual_kt: Floats) -> tuple[Ints, Ints, Floats]:
    """From each point to the next of its track: the points at which each starts and ends, and its seconds."""
    start = np.flatnonzero(np.diff(routes["arrival"]) == 0)
    chord_m = np.hypot(*np.diff(routes[["east_m", "north_m"]].to_numpy(float), axis=0).T)
    flown_m = np.diff(routes["since_entry_s"]) * routes["groundspeed"].rolling(2).mean()[1:].to_numpy() * MPS_PER_KT
    # Between sparse positions, the straight line cuts the turns.
    length_m = flown_m.clip(chord_m, _LONGEST_ARC * chord_m)[start]
    return start, start + 1, length_m / ((usual_kt[start] + usual_kt[start + 1]) / 2 * MPS_PER_KT)


def _links(routes: pd.DataFrame, usual_kt: Floats) -> tuple[Ints, Ints, Floats]:
    """The same for the ways from one track to another."""
    place_m, arrival = routes[["east_m", "north_m"]].to_numpy(float), routes["arrival"].to_numpy()
    start, end = _junctions(routes)
    east_m, north_m = (place_m[end] - place_m[start]).T
    speed_kt = (usual_kt[start] + usual_kt[end]) / 2
    tracks = routes["track"].to_numpy(float)[np.array([start, end])]
    turns_deg = np.abs(wrap_deg(tracks - np.degrees(np.arctan2(east_m, north_m))))
    # A turn makes less progress than straight flight does.
    turning_s = (turns_deg / usual_turn_rate_dps(speed_kt) * (1 - np.sinc(turns_deg / 180))).sum(axis=0)
    changing_s = np.where(arrival[start] == arrival[end], 0, _CHANGE_S)
    return start, end, np.hypot(east_m, north_m) / (speed_kt * MPS_PER_KT) + turning_s + changing_s


def _junctions(routes: pd.DataFrame) -> tuple[Ints, Ints]:
    """Pairs of points where the line ahead of the one meets the line behind the other."""
    place_m = routes[["east_m", "north_m"]].to_numpy(float)
    arrival, track, altitude = (routes[name].to_numpy() for name in ("arrival", "track", "altitude"))
    half_m = _LINK_M / 2 * np.column_stack([np.sin(np.radians(track)), np.cos(np.radians(track))])
    is_high = altitude > altitude.min() + _ON_ROUTES_FT
    apart_m, near = KDTree(place_m - half_m).query(place_m + half_m, _MOST_LINKS, distance_upper_bound=_AT_A_FIX_M)
    start, rank = np.nonzero(np.isfinite(apart_m))
    end = near[start, rank]
    is_own, is_in_hold = arrival[start] == arrival[end], routes["is_in_hold"].to_numpy()
    kinds = [is_own & is_in_hold[start] & is_in_hold[end], is_high[start]]
    is_open = apart_m[start, rank] <= np.where(np.any(kinds, axis=0), _AT_A_FIX_M, _MERGING_M)
    sharpest_deg = np.select(kinds, [_PAST_A_HOLD_DEG, _AT_A_FIX_DEG], _MERGING_DEG)
    is_open &= np.abs(wrap_deg(track[end] - track[start])) <= sharpest_deg
    # An aircraft that had not held would have come down sooner, so it may rejoin its own track at any level.
    is_open &= np.where(is_own, end > start + 1, np.abs(altitude[start] - altitude[end]) <= _LINK_FT)
    return start[is_open], end[is_open]


def _usual_speed_kt(routes: pd.DataFrame, has_held: Bools) -> Floats:
    """At each point, the ground speed of the flights that pass there in that direction, and so in their usual wind."""
    cells = [routes["east_m"] // _CELL_M, routes["north_m"] // _CELL_M, routes["track"] // _CELL_DEG]
    unheld = routes["groundspeed"].mask(has_held).groupby(cells)
    is_enough = unheld.transform("count") >= unheld.transform("size").clip(upper=_FEWEST_UNHELD_POINTS)
    usual_kt = unheld.transform("median").where(is_enough)
    of_all_kt = routes["groundspeed"].groupby(cells).transform("quantile", _HELD_QUANTILE)
    return usual_kt.fillna(of_all_kt).to_numpy(float).clip(60)
