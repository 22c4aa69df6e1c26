"""Forks that are put into real examples, so that the networks learn to read one from the similar flights alone.

An airspace has few sharp forks, and a network learns those by heart. It must also follow one that it has never met.
"""

import numpy as np

from airside.arrays import Floats, Ints
from airside.flights.units import MPS_PER_KT
from airside.prediction.motion import ACROSS, ALONG, TURN
from airside.prediction.similar.neighbours import PLACE_GUESSES, Future, Neighbour, aimed_at

# Flights that are so near to the aircraft's line and track, and then keep so straight, are on its route.
_ASIDE_M, _OFF_TRACK_DEG, _STRAIGHT_DEG, _FEWEST_ON_ROUTE = 1500.0, 5.0, 20.0, 3
_CORNER_IN_S, _SHARPEST_DEG = (5.0, 280.0), 70.0
# The share that takes the main branch, where over 1 means all. So often, the other branch goes straight on.
_MAIN_SHARE, _STRAIGHT_ON = (0.5, 1.15), 0.3


def bend(
    present: Floats, future: Floats, truth: Floats, speed_kt: Floats, share: float, rng: np.random.Generator
) -> Ints:
    """In place, for a share of the moments on a route: ahead lies a corner, where each flight takes a branch by lot.

    Returns those moments.
    """
    aside_m, off_deg = (present[..., each] * each.scale for each in (Neighbour.ACROSS_M, Neighbour.TRACK_DEG))
    on_route = (present[..., Neighbour.FOUND] > 0) & (np.abs(aside_m) < _ASIDE_M) & (np.abs(off_deg) < _OFF_TRACK_DEG)
    on_route &= np.abs(future[:, :, -1, Future.TURN_DEG]) < _STRAIGHT_DEG
    rows = np.flatnonzero((on_route.sum(axis=1) >= _FEWEST_ON_ROUTE) & (rng.random(len(present)) < share))
    each = len(rows), 1
    corner_s, (main_deg, other_deg) = rng.uniform(*_CORNER_IN_S, each), _SHARPEST_DEG * rng.uniform(-1, 1, (2, *each))
    corner_m = corner_s * speed_kt[rows, None] * MPS_PER_KT
    takes_main = rng.random((len(rows), 1 + present.shape[1])) < rng.uniform(*_MAIN_SHARE, each)
    own_deg, their_deg = np.hsplit(np.where(takes_main, main_deg, other_deg * (rng.random(each) > _STRAIGHT_ON)), [1])
    their_deg = their_deg * on_route[rows]

    truth[rows] = _turned(truth[rows], [(ALONG, ACROSS)], TURN, corner_m, own_deg)
    future[rows] = _turned(future[rows], PLACE_GUESSES, Future.TURN_DEG, corner_m[..., None], their_deg[..., None])
    next_turn = {
        Neighbour.WILL_TURN: 1.0,
        Neighbour.TO_TURN_S: corner_s,
        Neighbour.TURN_DEG: their_deg,
        Neighbour.AIMED_AT_TURN: aimed_at.py_func(corner_m, aside_m[rows] + np.radians(off_deg[rows]) * corner_m),
    }
    for feature, values in next_turn.items():
        present[rows, :, feature] = np.where(their_deg != 0, values / feature.scale, present[rows, :, feature])
    return rows


def _turned(motions: Floats, places: list[tuple[int, int]], turn: int, corner_m: Floats, by_deg: Floats) -> Floats:
    """`places` are the pairs of columns for metres along and across."""
    motions[..., turn] += by_deg * (motions[..., places[0][0]] > corner_m)
    for along, across in places:
        beyond_m = (motions[..., along] - corner_m).clip(0)
        motions[..., along] += beyond_m * (np.cos(np.radians(by_deg)) - 1)
        motions[..., across] += beyond_m * np.sin(np.radians(by_deg))
    return motions
