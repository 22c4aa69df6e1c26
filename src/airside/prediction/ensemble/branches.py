"""At a sharp fork that the networks have not trained on, the flights that took it show its branches better."""

import numpy as np

from airside.arrays import Floats
from airside.prediction.ensemble.features import Inputs
from airside.prediction.features import columns
from airside.prediction.forks import PLACES, Pooling
from airside.prediction.motion import ACROSS, ALONG
from airside.prediction.similar.neighbours import Future, Neighbour

# Flights that are so near to the aircraft's line and track are on its route.
_ASIDE_M, _OFF_TRACK_DEG, _FEWEST_ON_ROUTE = 1000.0, 3.0, 6
# In usual sizes: paths that miss those flights by less than this are good enough.
_NEAR_ENOUGH = 0.3
# Those flights count from where they foretell each other's ends with the first share of the paths' miss, and fully
# from the second.
_COUNT_FROM, _COUNT_FULLY = 0.35, 0.15
_PLACE = columns(Future.CORNERED_ALONG_M, Future.CORNERED_ACROSS_M)
_HORIZONTAL = columns(ALONG, ACROSS)


def follow_branches(
    forks: Floats, chances: Floats, departure: Floats, inputs: Inputs, size: Floats, pool: Pooling
) -> None:
    """Pool the ways of the flights on the route into `forks` and `chances`, in place, where those ways are distinct."""
    present, future = inputs.present, inputs.future
    aside_m, off_deg = (np.abs(present[..., each]) * each.scale for each in (Neighbour.ACROSS_M, Neighbour.TRACK_DEG))
    on_route = (aside_m < _ASIDE_M) & (off_deg < _OFF_TRACK_DEG) & (future[:, :, -1, Future.SHARE_PAST_END] == 0)
    # A flight that was sought ahead may have been found here too.
    on_route &= (present[..., Neighbour.FOUND] > 0) & (present[..., Neighbour.SOUGHT_AHEAD] == 0)
    rows = np.flatnonzero(on_route.sum(axis=1) >= _FEWEST_ON_ROUTE)
    on_route, count = on_route[rows], on_route[rows].sum(axis=1)
    ways = future[rows, ..., _PLACE] * size[rows, None, :, _HORIZONTAL] - departure[rows, None, :, _HORIZONTAL]

    ends, path_ends = (each[:, :, -1, ALONG] + 1j * each[:, :, -1, ACROSS] for each in (ways, forks[rows]))
    by_paths = np.abs(ends[..., None] - path_ends[:, None]).min(axis=-1)
    is_other = on_route[:, None] & ~np.eye(on_route.shape[1], dtype=bool)
    by_others = np.where(is_other, np.abs(ends[..., None] - ends[:, None]), by_paths[..., None]).min(axis=-1)
    paths_miss, others_miss = ((each * on_route).sum(axis=1) / count for each in (by_paths, by_others))
    share = ((_COUNT_FROM - others_miss / paths_miss.clip(1)) / (_COUNT_FROM - _COUNT_FULLY)).clip(0, 1)
    its = np.flatnonzero((share > 0) & (paths_miss > _NEAR_ENOUGH * size[rows, -1, ALONG]))

    # As if one flight more had gone where the networks say.
    each, rows = share[its, None] / (count[its, None] + 1), rows[its]
    level_ways = np.pad(ways[its], [(0, 0)] * 3 + [(0, PLACES - 2)])
    pooled = np.hstack([chances[rows] * (1 - each * count[its, None]), each * on_route[its]])
    forks[rows], chances[rows] = pool(np.hstack([forks[rows], level_ways]), pooled)
