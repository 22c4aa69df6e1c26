"""What two aircraft really did in the time ahead, between their samples too."""

from enum import IntEnum

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.conflict.minima import pair_minimum_ft
from airside.conflict.pairs.geometry import UP, ahead, closest, entry_time, level_dot, roots, scaled_gap
from airside.conflict.pairs.zones import MINIMUM_FT, RADIUS_M, Zones

_FASTEST_CLOSING_MPS, _FASTEST_CLOSING_FPS = 1000.0, 400.0


class Outcome(IntEnum):
    """Columns that describe what came of a pair."""

    LOST_S = 0  # when separation is lost; infinite if it is not
    SEEN_S = 1  # how far ahead both tracks go
    MARGIN = 2  # the least distance, in zones
    CLOSEST_S = 3  # when the closeness is least
    HORIZONTAL_M = 4  # at that time
    VERTICAL_FT = 5
    CLOSENESS = 6  # in a loss it ranks by horizontal distance, and otherwise mostly by margin


_COLUMNS = len(Outcome)


def outcomes(zones: Zones, pairs: Ints, every_s: float, loss_only: bool = False) -> Floats:
    """As (pair, `Outcome`). With `loss_only`, which is far quicker, only `LOST_S` and `SEEN_S` hold."""
    flown, last = zones.states.flown
    steps = len(flown) // max(len(last), 1)
    zone = (*zones.largest, float(zones.minima.tolerance_ft), zones.minima.is_round)
    step_s, look_ahead_s = every_s / max(steps, 1), float(zones.look_ahead_s)
    return _outcomes(flown, zones.flown, last, steps, step_s, pairs, zone, look_ahead_s, loss_only)


@numba.njit(cache=True, nogil=True)
def _outcomes(
    flown: Floats,
    minima: Floats,
    last: Ints,
    steps: int,
    step_s: float,
    pairs: Ints,
    zone: tuple[float, float, float, bool],
    look_ahead_s: float,
    loss_only: bool,
) -> Floats:
    result = np.full((len(pairs), _COLUMNS), np.nan)
    widest_m, tallest_ft, tolerance_ft, is_round = zone
    for at in range(len(pairs)):
        a, b = pairs[at, 0] * steps, pairs[at, 1] * steps
        samples = min(last[pairs[at, 0]] - a, last[pairs[at, 1]] - b, int(np.ceil(look_ahead_s / step_s - 1e-9)))
        result[at, Outcome.LOST_S], result[at, Outcome.SEEN_S] = np.inf, min(max(samples, 0) * step_s, look_ahead_s)
        sample, least = 0, np.inf
        while sample < samples:
            one, other = flown[a + sample], flown[b + sample]
            ours, theirs = minima[a + sample], minima[b + sample]
            radius_m = max(ours[RADIUS_M], theirs[RADIUS_M])
            height_ft = pair_minimum_ft(one[UP], ours[MINIMUM_FT], other[UP], theirs[MINIMUM_FT]) - tolerance_ft
            gap = scaled_gap(one, other, radius_m, height_ft)
            safe_s = max(
                (np.sqrt(level_dot(gap, gap)) * radius_m - widest_m) / _FASTEST_CLOSING_MPS,
                (abs(gap[UP]) * height_ft - tallest_ft) / _FASTEST_CLOSING_FPS,
            )
            if loss_only and safe_s >= step_s:
                sample += int(safe_s / step_s)
                continue
            change = ahead(scaled_gap(flown[a + sample + 1], flown[b + sample + 1], radius_m, height_ft), gap, -1.0)
            margin, share = closest(gap, change, min(look_ahead_s / step_s - sample, 1.0), is_round)
            if margin < 1 and result[at, Outcome.LOST_S] == np.inf:
                result[at, Outcome.LOST_S] = (sample + min(entry_time(gap, change, is_round), share)) * step_s
                if loss_only:
                    break
            result[at, Outcome.MARGIN] = margin if sample == 0 else min(margin, result[at, Outcome.MARGIN])
            if margin < 1 and not is_round:
                below, above = roots(change[UP] ** 2, gap[UP] * change[UP], gap[UP] ** 2 - 1)
                nearest = -level_dot(gap, change) / max(level_dot(change, change), 1e-18)
                share = min(max(nearest, below, 0.0), above, 1.0)
            then = ahead(gap, change, share)
            apart = np.sqrt(level_dot(then, then))
            rank = margin + 0.2 * apart if margin >= 1 else (margin if is_round else apart) - 1
            if rank < least:
                result[at, Outcome.CLOSENESS] = rank
                least, result[at, Outcome.CLOSEST_S] = rank, (sample + share) * step_s
                result[at, Outcome.HORIZONTAL_M] = apart * radius_m
                result[at, Outcome.VERTICAL_FT] = abs(then[UP]) * height_ft
            sample += 1
    return result
