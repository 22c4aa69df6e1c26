"""Files that hold one aircraft under one address, by clocks that disagree."""

import numba
import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.flights.cleaning.screening import LATITUDE, LONGITUDE, SPEED, TAXIING_MPS, TRACK
from airside.flights.geodesy import east_north_m, unit_vector
from airside.flights.units import MPS_PER_KT

_SILENT_S = 90.0
_NEAR_S = 15.0
_OUT_OF_STEP_S = 1.5
_FEWEST_COMPARED = 4


@numba.njit(cache=True, nogil=True)
def _lead_s(seconds: Floats, numbers: Floats, known: int, at: int) -> float:
    """How far a point is ahead of where the known one's velocity puts it. NaN on the ground."""
    east, north = east_north_m(
        unit_vector(numbers[LATITUDE, known], numbers[LONGITUDE, known]),
        unit_vector(numbers[LATITUDE, at], numbers[LONGITUDE, at]),
    )
    heading, speed_mps = np.radians(numbers[TRACK, known]), numbers[SPEED, known] * MPS_PER_KT
    if not speed_mps > TAXIING_MPS:
        return np.nan
    return (east * np.sin(heading) + north * np.cos(heading)) / speed_mps - (seconds[at] - seconds[known])


@numba.njit(cache=True, nogil=True)
def out_of_step(track_of: Ints, seconds: Floats, numbers: Floats, source: Ints, sources: int) -> Bools:
    """The points of a file that runs steadily ahead of or behind the one in use, which would make the path zigzag.

    Files that are in step take turns freely, so it makes no difference how rows are divided among them.
    """
    is_out = np.zeros(len(seconds), np.bool_)
    # For each file: how often it was compared with the one in use, how often it led less lagged, and since when.
    compared, leads, since = np.zeros(sources, np.int64), np.zeros(sources, np.int64), np.full(sources, -1)
    used = before = first_used = -1
    is_fresh = False
    for at in range(len(seconds)):
        if np.isnan(numbers[LATITUDE, at] + numbers[LONGITUDE, at]):
            continue
        if used < 0 or track_of[at] != track_of[used] or seconds[at] - seconds[used] > _SILENT_S:
            used = first_used = at
        file = source[at]
        if file == source[used]:
            before, used, is_fresh = used, at, used != at
            continue
        if since[file] != first_used:
            compared[file], leads[file], since[file] = 0, 0, first_used
        # The velocity that judges the other file must have been right about this one's own last step.
        is_near = is_fresh and seconds[at] - seconds[used] <= _NEAR_S
        if is_near and abs(_lead_s(seconds, numbers, used, before)) <= _OUT_OF_STEP_S:
            lead_s = _lead_s(seconds, numbers, used, at)
            compared[file] += 1
            leads[file] += int(lead_s > _OUT_OF_STEP_S) - int(lead_s < -_OUT_OF_STEP_S)
        is_fresh = False
        is_out[at] = compared[file] >= _FEWEST_COMPARED and abs(leads[file]) >= 0.8 * compared[file]
    return is_out
