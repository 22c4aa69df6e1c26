"""Which points belong to one aircraft."""

from collections.abc import Sequence

import numba
import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.flights.cleaning.screening import ALTITUDE, FASTEST_MPS, LATITUDE, LONGITUDE, MIN_SEGMENT_S
from airside.flights.geodesy import turn_deg

# The first of these that a point has tells its aircraft. A file with none of the others is one aircraft.
IDENTIFIERS = ("icao24", "flight_id", "callsign", "source")
_M_PER_DEGREE = 111_195.0
_FAR_M = 10_000.0
_MOST_NAMESAKES = 64
_ON_TRIAL_S = 400.0
_REMEMBERED_S = 1800.0
_FEWEST_MOVES = 2
_FEWEST_ALTERNATIONS = 6
_LEAST_SHARE = 0.3
_SAME_ALTITUDE_FT = 200.0


def aircraft_hashes(points: pd.DataFrame, simulated_datasets: Sequence[str] = ()) -> np.ndarray:
    """A number for each point's aircraft, the same in any file or partition. Simulators have aircraft of their own."""
    hashes = np.zeros(len(points), np.uint64)
    for name in [name for name in IDENTIFIERS if name in points]:
        if (is_untold := hashes == 0).any():
            np.copyto(hashes, _label_hashes(points[name], name), where=is_untold)
    if simulated_datasets:
        hashes ^= _label_hashes(points["dataset"].where(points["dataset"].isin(simulated_datasets)), "dataset")
    return hashes


def track_hashes(points: pd.DataFrame, simulated_datasets: Sequence[str] = ()) -> np.ndarray:
    """The same for its track, which is an aircraft's points under one `flight_id`."""
    return aircraft_hashes(points, simulated_datasets) + _label_hashes(points["flight_id"], "given")


def _label_hashes(column: pd.Series, name: str) -> np.ndarray:
    """Zero where there is no label."""
    labels = pd.Categorical(column)
    if labels.categories.empty:
        return np.zeros(len(labels), np.uint64)
    texts = np.array([f"{name} {label}" for label in labels.categories], object)
    return np.append(pd.util.hash_array(texts, categorize=False), np.uint64(0)).take(labels.codes)


@numba.njit(cache=True, nogil=True, inline="always")
def _rough_distance_m(numbers: Floats, one: int, other: int) -> float:
    north = numbers[LATITUDE, one] - numbers[LATITUDE, other]
    east = turn_deg(numbers[LONGITUDE, other], numbers[LONGITUDE, one]) * np.cos(np.radians(numbers[LATITUDE, one]))
    return _M_PER_DEGREE * np.sqrt(east**2 + north**2)


@numba.njit(cache=True, nogil=True)
def namesakes(track_of: Ints, seconds: Floats, numbers: Floats, callsign: Ints) -> Ints:
    """For each point, which of the aircraft that share its address it is from: nearly always 0.

    Points are in order of track and time. Those out of reach of every known aircraft start a lane on trial. It is
    another aircraft once it has moved on for a while, under another callsign or in turns with the first lane.
    Otherwise its points stay with the first, to be judged as spikes.
    """
    lane_of, aircraft_of_lane = np.zeros(len(seconds), np.int64), np.zeros(len(seconds) + 1, np.int64)
    # Of each open lane: its number, first and last point, callsign, and how often it moved or followed another.
    lane, first, last, name, moves, alternations = np.zeros((6, _MOST_NAMESAKES), np.int64)
    lanes = opened = found = previous = 0
    for at in range(len(seconds)):
        if at == 0 or track_of[at] != track_of[at - 1]:
            lanes = found = 0
        if not abs(numbers[LATITUDE, at] + numbers[LONGITUDE, at]) <= 450:
            continue
        if lanes == 1:  # the usual case, with no trigonometry
            step = abs(numbers[LATITUDE, at] - numbers[LATITUDE, last[0]])
            if (step + abs(numbers[LONGITUDE, at] - numbers[LONGITUDE, last[0]])) * _M_PER_DEGREE < _FAR_M:
                last[0], name[0] = at, callsign[at] if callsign[at] >= 0 else name[0]
                continue
        for each in range(lanes - 1, 0, -1):
            is_aircraft = aircraft_of_lane[lane[each]] > 0
            since_s = seconds[at] - seconds[last[each] if is_aircraft else first[each]]
            if since_s > (_REMEMBERED_S if is_aircraft else _ON_TRIAL_S):
                if not is_aircraft and last[each] > last[0]:
                    last[0], name[0] = last[each], name[each]  # the track jumped
                lanes -= 1
                for row in (lane, first, last, name, moves, alternations):
                    row[each] = row[lanes]
        best, best_cost = -1, np.inf
        for each in range(lanes):
            apart_m, silent_s = _rough_distance_m(numbers, at, last[each]), seconds[at] - seconds[last[each]]
            is_misnamed = callsign[at] >= 0 and name[each] >= 0 and callsign[at] != name[each]
            cost = apart_m + (1e8 if is_misnamed and aircraft_of_lane[lane[lanes - 1]] > 0 else 0.0)
            if (apart_m <= _FAR_M + FASTEST_MPS * silent_s or silent_s > _REMEMBERED_S) and cost < best_cost:
                best, best_cost = each, cost
        if best < 0:
            if lanes == _MOST_NAMESAKES:
                continue
            best, opened = lanes, opened + (lanes > 0)
            lane[best], first[best], last[best], name[best] = opened if lanes else 0, at, at, -1
            moves[best] = alternations[best] = 0
            lanes += 1
        moves[best] += _rough_distance_m(numbers, at, last[best]) > 0
        alternations[best] += previous != best
        lane_of[at], last[best], previous = lane[best], at, best
        name[best] = callsign[at] if callsign[at] >= 0 else name[best]
        if best and not aircraft_of_lane[lane[best]] and seconds[at] - seconds[first[best]] >= MIN_SEGMENT_S:
            are_named = name[best] >= 0 and name[0] >= 0
            # A wrongly decoded position keeps the callsign and altitude of the true one.
            is_ghost = are_named and not abs(numbers[ALTITUDE, at] - numbers[ALTITUDE, last[0]]) > _SAME_ALTITUDE_FT
            # Spikes may all fall the same way, but they are few beside the true points.
            is_steady = _LEAST_SHARE <= moves[best] / (at - first[best]) <= 1 - _LEAST_SHARE
            in_turns = alternations[best] >= _FEWEST_ALTERNATIONS and is_steady and not is_ghost
            if moves[best] >= _FEWEST_MOVES and (in_turns or (are_named and name[best] != name[0])):
                found += 1
                aircraft_of_lane[lane[best]] = found
    return aircraft_of_lane[lane_of]
