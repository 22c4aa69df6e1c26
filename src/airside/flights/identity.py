"""Which points belong to one aircraft, and which recordings are of one flight."""

import numba
import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.flights.geodesy import east_north_m, offsets, unit_vector

# The first of these that a point has tells its aircraft. A file with none of the others is one aircraft.
_IDENTIFIERS = ("icao24", "flight_id", "callsign", "source")
_SAME_FLIGHT_S = 120.0
# Two recordings of one flight can be a minute out of step.
_SAME_PLACE_M = 25_000.0
_POINTS_BACK = 8
_SILENT_S = 30.0
_FASTEST_MPS = 400.0


def aircraft_hashes(points: pd.DataFrame) -> np.ndarray:
    """A number for each point's aircraft, the same in any file or partition."""
    hashes = np.zeros(len(points), np.uint64)
    for name in reversed([name for name in _IDENTIFIERS if name in points]):
        labels = points[name].astype("category").cat
        of_label = pd.util.hash_array(np.array([f"{name} {label}" for label in labels.categories], object))
        codes = labels.codes.to_numpy()
        hashes = np.where(codes >= 0, np.append(of_label, np.uint64(0))[codes], hashes)
    return hashes


def merged_recordings(aircraft: Ints, recording: Ints, seconds: Floats, latitude: Floats, longitude: Floats) -> Ints:
    """For each `flight_id` code, that of the flight it belongs to. Points are in order of aircraft and time.

    A recording joins another of the same aircraft if it begins where and when that one is. One address
    in two places at once is two flights.
    """
    flight = np.arange(recording.max(initial=-1) + 1)
    placed = np.flatnonzero((recording >= 0) & np.isfinite(latitude + longitude))
    firsts = np.flatnonzero(~pd.Series(recording[placed]).duplicated().to_numpy())
    # Each recording's first point against the few before it, the nearest in time last so that it decides.
    earlier = (firsts[:, None] - np.arange(_POINTS_BACK, 0, -1)).ravel()
    first, before = placed[np.repeat(firsts, _POINTS_BACK)[earlier >= 0]], placed[earlier[earlier >= 0]]
    apart_s = seconds[first] - seconds[before]
    apart_m = np.hypot(*offsets(latitude[first], longitude[first], latitude[before], longitude[before]))
    joins = (aircraft[first] == aircraft[before]) & (apart_s <= _SAME_FLIGHT_S)
    joins &= apart_m <= _SAME_PLACE_M + _FASTEST_MPS * apart_s
    for joiner, joined in zip(recording[first[joins]], recording[before[joins]], strict=True):
        flight[joiner] = flight[joined]
    return flight


@numba.njit(cache=True, nogil=True)
def second_recordings(aircraft: Ints, recording: Ints, seconds: Floats, latitude: Floats, longitude: Floats) -> Bools:
    """The points that repeat what another recording of the aircraft shows. Points are in order of aircraft and time.

    Two recordings are never quite in step, so the one in use stays so until it falls silent or freezes.
    """
    is_second, last_of = np.zeros(len(seconds), np.bool_), np.full(recording.max() + 2, -1)
    used = -1
    for at in range(len(seconds)):
        last = last_of[recording[at]]
        last_of[recording[at]] = at
        if used >= 0 and aircraft[at] == aircraft[used] and recording[at] != recording[used]:
            east, north = east_north_m(
                unit_vector(latitude[at], longitude[at]), unit_vector(latitude[used], longitude[used])
            )
            is_second[at] = seconds[at] - seconds[used] < _SILENT_S and np.hypot(east, north) < _SAME_PLACE_M
            if seconds[at] - seconds[used] < _SILENT_S:
                continue
        if np.isfinite(latitude[at]) and (
            last < 0 or latitude[at] != latitude[last] or longitude[at] != longitude[last]
        ):
            used = at
    return is_second
