"""Find the points of past flights that are most like an aircraft's state, through a grid of cells in space."""

from itertools import product

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.flights.geodesy import EARTH_RADIUS_M, unit_vector
from airside.flights.tracks import ALTITUDE, CLIMB, SPEED, TRACK, X, Y, Z
from airside.prediction.motion import State

_CELL_M = 12_000.0
_CELLS = 2**11
_CELLS_AROUND = np.array(sorted(product((-1, 0, 1), repeat=3), key=lambda steps: np.abs(steps).sum()))
_ROUNDING = 1e-6
# How much of each difference makes two states one unit unlike.
_UNLIKE_M, _UNLIKE_FT, _UNLIKE_DEG, _UNLIKE_KT, _UNLIKE_FPM = 3000.0, 4000.0, 15.0, 70.0, 1800.0
_MOST_UNLIKE = 7.0
# Runways and routes change over the hours, so a flight an hour old or more is this much further off, squared.
_AGE_COST = 3.0


@numba.njit(cache=True, nogil=True, inline="always")
def _cell(x: float, y: float, z: float) -> int:
    scale, middle = EARTH_RADIUS_M / _CELL_M, _CELLS // 2
    return (int(x * scale + middle) * _CELLS + int(y * scale + middle)) * _CELLS + int(z * scale + middle)


@numba.njit(cache=True, nogil=True)
def cells_of(states: Floats) -> Ints:
    return np.array([_cell(state[X], state[Y], state[Z]) for state in states], np.int64)


@numba.njit(cache=True, nogil=True, inline="always")
def _to_cell(coordinate: float, step: int) -> float:
    """The unlikeness, squared, of the gap along one axis to the next cell that way."""
    within = (coordinate * (EARTH_RADIUS_M / _CELL_M) + _CELLS // 2) % 1
    return (abs(step) * (within if step < 0 else 1 - within) * _CELL_M / _UNLIKE_M) ** 2


@numba.njit(cache=True, nogil=True, inline="always")
def _age_cost(age_s: float) -> float:
    return _AGE_COST * min(age_s / 3600, 1.0)


@numba.njit(cache=True, nogil=True, inline="always")
def _turn_size(track: float, other: float) -> float:
    turn = abs(track - other)
    return min(turn, 360 - turn)


@numba.njit(cache=True, nogil=True)
def nearest_points(
    cells: Ints,
    points: Ints,
    segments: Ints,
    states: Floats,
    flights: Ints,
    began_s: Floats,
    ended_s: Floats,
    numbers: Floats,
    flight: Ints,
    now_s: Floats,
    ended_by_s: Floats,
    least_age_s: Floats,
    count: int,
) -> tuple[Ints, Ints, Floats]:
    """Exact within the 27 cells around. It skips the cells and the tracks that cannot beat what it has found."""
    best_point, best_segment = np.full((len(numbers), count), -1), np.zeros((len(numbers), count), np.int64)
    best = np.full((len(numbers), count), _MOST_UNLIKE**2)
    # In a large input, most flights are older than the sample that was learnt from.
    for query in np.flatnonzero(ended_by_s > (ended_s.min() if len(ended_s) else np.inf)):
        x, y, z = unit_vector(numbers[query, State.LATITUDE], numbers[query, State.LONGITUDE])
        home, cost, track = _cell(x, y, z), best[query], numbers[query, State.TRACK] % 360
        for dx, dy, dz in _CELLS_AROUND:
            least = _to_cell(x, dx) + _to_cell(y, dy) + _to_cell(z, dz) + _age_cost(least_age_s[query]) - _ROUNDING
            if least >= cost[-1]:
                continue
            cell = home + (dx * _CELLS + dy) * _CELLS + dz
            first, end = np.searchsorted(cells, cell), np.searchsorted(cells, cell + 1)
            right = first + np.searchsorted(states[first:end, TRACK], track)
            left = right - 1
            # Outwards from the aircraft's own track, round the compass, always on the nearer side.
            for _ in range(end - first):
                right = first if right == end else right
                left = end - 1 if left < first else left
                to_right, to_left = _turn_size(states[right, TRACK], track), _turn_size(states[left, TRACK], track)
                if to_right <= to_left:
                    at, right = right, right + 1
                else:
                    at, left = left, left - 1
                total = (min(to_right, to_left) / _UNLIKE_DEG) ** 2
                if total + least >= cost[-1]:
                    break
                distance_sq = (states[at, X] - x) ** 2 + (states[at, Y] - y) ** 2 + (states[at, Z] - z) ** 2
                total += distance_sq * (EARTH_RADIUS_M / _UNLIKE_M) ** 2
                total += ((states[at, ALTITUDE] - numbers[query, State.ALTITUDE]) / _UNLIKE_FT) ** 2
                total += ((states[at, SPEED] - numbers[query, State.SPEED]) / _UNLIKE_KT) ** 2
                total += ((states[at, CLIMB] - numbers[query, State.CLIMB]) / _UNLIKE_FPM) ** 2
                segment = segments[at]
                total += _age_cost(abs(now_s[query] - ended_s[segment]))
                if total >= cost[-1] or flights[segment] == flight[query] or ended_s[segment] >= ended_by_s[query]:
                    continue
                # Training also consults later flights, but like a prediction none that is still in the air.
                if began_s[segment] <= now_s[query] <= ended_s[segment]:
                    continue
                # Each segment has one place in the sorted list: its own earlier one, or else the last.
                place = count - 1
                for other in range(count):
                    if best_point[query, other] >= 0 and best_segment[query, other] == segment:
                        place = other
                if total >= cost[place]:
                    continue
                while place and cost[place - 1] > total:
                    cost[place] = cost[place - 1]
                    best_point[query, place] = best_point[query, place - 1]
                    best_segment[query, place] = best_segment[query, place - 1]
                    place -= 1
                cost[place], best_point[query, place], best_segment[query, place] = total, points[at], segment
    return best_point, best_segment, np.sqrt(best)
