"""The pairs that could lose separation within the look-ahead.

Suppose that no aircraft gains more than `speed_gain_kt`, nor climbs or descends faster than `climb_fpm` or its present
rate. Then each stays within a disc and a band of heights, however it turns. A pair is dropped only if its discs, or
its bands, stay further apart than the largest zone. A chord is never longer than the path flown, so by the triangle
inequality such a pair cannot meet.
"""

import numba
import numpy as np
from scipy.spatial import KDTree

from airside.arrays import Bools, Floats, Ints
from airside.conflict.pairs.geometry import UP, Y, Z
from airside.conflict.pairs.zones import Zones
from airside.conflict.settings import Envelope
from airside.flights.units import MPS_PER_KT

# Two tracks this close, which move as one, are one aircraft under two names.
_TWIN_M, _TWIN_FT, _TWIN_MPS = 750.0, 250.0, 25.0


def screen(zones: Zones, envelope: Envelope, rows: Ints | None = None, tick: Ints | None = None) -> Ints:
    """Pairs of `rows` at one tick, as (pair, upper or lower aircraft). `tick` may replace the states' own."""
    states, (radius_m, height_ft) = zones.states, zones.largest
    rows = np.flatnonzero(states.is_known) if rows is None else rows[states.is_known[rows]]
    tick = (states.tick if tick is None else tick)[rows]
    place, rate = states.place[rows], states.rate[rows]
    # The present place is itself carried on from the last point.
    span_s = zones.look_ahead_s + 2 * (states.table["age_s"].to_numpy()[rows] if "age_s" in states.table else 0)
    reach_m = radius_m / 2 + (np.linalg.norm(rate[:, :UP], axis=1) + envelope.speed_gain_kt * MPS_PER_KT) * span_s
    reach_ft = height_ft / 2 + np.maximum(np.abs(rate[:, UP]), envelope.climb_fpm / 60) * span_s
    farthest_m = 2 * reach_m.max(initial=1.0)
    # Time is a fourth axis, on which the next tick is out of anyone's reach.
    points = np.c_[place[:, :UP], (tick - tick.min(initial=np.iinfo(int).max)) * 2 * farthest_m]
    near = KDTree(points, balanced_tree=False, compact_nodes=False).query_pairs(farthest_m, output_type="ndarray")
    return rows[near[_keep_and_order(near, place, rate, reach_m, reach_ft, states.aircraft[rows])]]


@numba.njit(cache=True, nogil=True)
def _keep_and_order(
    pairs: Ints, place: Floats, rate: Floats, reach_m: Floats, reach_ft: Floats, aircraft: Ints
) -> Bools:
    """Puts the upper aircraft first, in place, so that nothing depends on the aircraft's names."""
    keep = np.zeros(len(pairs), np.bool_)
    for at in range(len(pairs)):
        a, b = pairs[at]
        gap_sq = rate_sq = 0.0
        for axis in range(UP):
            gap_sq += (place[a, axis] - place[b, axis]) ** 2
            rate_sq += (rate[a, axis] - rate[b, axis]) ** 2
        gap_ft = abs(place[a, UP] - place[b, UP])
        is_twin = gap_sq < _TWIN_M**2 and gap_ft < _TWIN_FT and rate_sq < _TWIN_MPS**2
        can_meet = gap_sq <= (reach_m[a] + reach_m[b]) ** 2 and gap_ft <= reach_ft[a] + reach_ft[b]
        keep[at] = can_meet and aircraft[a] != aircraft[b] and not is_twin
        if (place[a, UP], place[a, Z], place[a, Y]) < (place[b, UP], place[b, Z], place[b, Y]):
            pairs[at, 0], pairs[at, 1] = b, a
    return keep
