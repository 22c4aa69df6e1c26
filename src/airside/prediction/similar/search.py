"""Find the points of past flights that are most like an aircraft's state."""

from typing import NamedTuple

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.flights.geodesy import EARTH_RADIUS_M, unit_vector
from airside.flights.tracks import ALTITUDE, CLIMB, SPEED, TRACK, X, Y, Z
from airside.parallel.threads import threaded
from airside.prediction.motion import State
from airside.prediction.similar.tree import AXES, CHILD, DEEPEST, END, FIRST, HIGH, LOW, Tree, grown_tree

# Only points in an aircraft's own cell of a grid in space, or in the 26 around, are like it at all.
_CELL_M = 12_000.0
_CELLS = 2**11
# How much of each difference makes two states one unit unlike.
_UNLIKE_M, _UNLIKE_FT, _UNLIKE_DEG, _UNLIKE_KT, _UNLIKE_FPM = 3000.0, 4000.0, 15.0, 70.0, 1800.0
MOST_UNLIKE = 7.0
# Runways and routes change over the hours, so a flight an hour old or more is this much further off, squared.
_AGE_COST, _OLD_S = 3.0, 3600.0
# The trees hold the columns of a state in units of unlikeness, and last the time at which its segment ended.
SCALES = 1 / np.array([*[_UNLIKE_M / EARTH_RADIUS_M] * 3, _UNLIKE_FT, _UNLIKE_KT, _UNLIKE_DEG, _UNLIKE_FPM])
_ENDED = AXES - 1
# In the tree for young flights, an hour weighs as so many units.
_UNITS_AN_HOUR = 20.0


class Index(NamedTuple):
    """Two trees of the same points. Old flights all cost alike, and young ones are few if they are kept together."""

    by_time_too: Tree
    by_state: Tree
    segments: Ints  # of each point
    flights: Ints  # of each segment
    began_s: Floats  # of each segment


def index_of(states: Floats, bounds: Ints, flights: Ints, began_s: Floats, ended_s: Floats) -> Index:
    segments = np.repeat(np.arange(len(flights)), np.diff(bounds))

    def tree(weight_of_time: float) -> Tree:
        rows = np.empty((len(states), AXES))
        np.multiply(states, SCALES, out=rows[:, :_ENDED])
        rows[:, _ENDED] = ended_s[segments]
        return grown_tree(rows, np.append(np.ones(_ENDED), weight_of_time))

    by_time_too, by_state = threaded(tree, [_UNITS_AN_HOUR / _OLD_S, 0.0])
    return Index(by_time_too, by_state, segments, np.array(flights), np.array(began_s, float))


@numba.njit(cache=True, nogil=True, inline="always")
def _cell_along(coordinate: float) -> int:
    return int(coordinate * (EARTH_RADIUS_M / _CELL_M) + _CELLS // 2)


@numba.njit(cache=True, nogil=True)
def cells_of(states: Floats) -> Ints:
    cells = np.zeros(len(states), np.int64)
    for at in range(len(states)):
        for axis in (X, Y, Z):
            cells[at] = cells[at] * _CELLS + _cell_along(states[at, axis])
    return cells


@numba.njit(cache=True, nogil=True, inline="always")
def turn_size(track: float, other: float) -> float:
    turn = abs(track - other)
    return min(turn, 360 / _UNLIKE_DEG - turn)


@numba.njit(cache=True, nogil=True, inline="always")
def _age_cost(age_s: float) -> float:
    return _AGE_COST * min(age_s / _OLD_S, 1.0)


@numba.njit(cache=True, nogil=True, inline="always")
def _least_cost(boxes: Floats, node: int, query: Floats, ended_by_s: float, is_for_young: bool) -> float:
    """That any point in a box can have."""
    age_s = max(boxes[node, LOW, _ENDED] - query[_ENDED], query[_ENDED] - boxes[node, HIGH, _ENDED], 0.0)
    if boxes[node, LOW, _ENDED] >= ended_by_s or (is_for_young and age_s >= _OLD_S):
        return np.inf
    total = _age_cost(age_s) if is_for_young else _AGE_COST
    for axis in range(_ENDED):
        low, high = boxes[node, LOW, axis], boxes[node, HIGH, axis]
        gap = max(low - query[axis], query[axis] - high, 0.0)
        if axis == TRACK:
            gap = min(gap, turn_size(low, query[axis]), turn_size(high, query[axis]))
        total += gap * gap
    return total


@numba.njit(cache=True, nogil=True, inline="always")
def _cost(rows: Floats, at: int, query: Floats) -> float:
    total = _age_cost(abs(rows[at, _ENDED] - query[_ENDED]))
    for axis in range(_ENDED):
        gap = turn_size(rows[at, axis], query[axis]) if axis == TRACK else rows[at, axis] - query[axis]
        total += gap * gap
    return total


@numba.njit(cache=True, nogil=True, inline="always")
def _is_around(rows: Floats, at: int, query: Floats) -> bool:
    steps = 0
    for axis in (X, Y, Z):
        steps = max(steps, abs(_cell_along(rows[at, axis] / SCALES[X]) - _cell_along(query[axis] / SCALES[X])))
    return steps <= 1


@numba.njit(cache=True, nogil=True, inline="always")
def rank(cost: float, point: int, segment: int, costs: Floats, points: Ints, segments: Ints) -> None:
    """Each segment has one place in the sorted list. Of two points that cost alike the earlier wins, in any tree."""
    place = len(costs) - 1
    for other in range(len(costs)):
        if points[other] >= 0 and segments[other] == segment:
            place = other
    if cost < costs[place] or (cost == costs[place] and point < points[place]):
        while place and (cost < costs[place - 1] or (cost == costs[place - 1] and point < points[place - 1])):
            costs[place], points[place], segments[place] = costs[place - 1], points[place - 1], segments[place - 1]
            place -= 1
        costs[place], points[place], segments[place] = cost, point, segment


@numba.njit(cache=True, nogil=True)
def nearest_points(
    index: Index, numbers: Floats, flight: Ints, now_s: Floats, ended_by_s: Floats, count: int
) -> tuple[Ints, Ints, Floats]:
    """Exact. It opens the nearer of two boxes first, and none that cannot beat what it has found."""
    best_point, best_segment = np.full((len(numbers), count), -1), np.zeros((len(numbers), count), np.int64)
    best, query = np.full((len(numbers), count), MOST_UNLIKE**2), np.empty(AXES)
    waiting, least = np.empty(DEEPEST + 2, np.int64), np.empty(DEEPEST + 2)
    segments, flights, began_s = index.segments, index.flights, index.began_s
    for is_for_young in (True, False):
        rows, points, nodes, boxes = index.by_time_too if is_for_young else index.by_state
        for each in range(len(numbers) if count else 0):
            query[X], query[Y], query[Z] = unit_vector(numbers[each, State.LATITUDE], numbers[each, State.LONGITUDE])
            query[ALTITUDE], query[SPEED] = numbers[each, State.ALTITUDE], numbers[each, State.SPEED]
            query[TRACK], query[CLIMB] = numbers[each, State.TRACK] % 360, numbers[each, State.CLIMB]
            for axis in range(_ENDED):
                query[axis] *= SCALES[axis]
            query[_ENDED], by_s = now_s[each], ended_by_s[each]
            costs, its_points, its_segments = best[each], best_point[each], best_segment[each]
            waiting[0], least[0], depth = 0, _least_cost(boxes, 0, query, by_s, is_for_young), 1
            while depth:
                depth -= 1
                node = waiting[depth]
                if not least[depth] <= costs[count - 1]:
                    continue
                child = nodes[node, CHILD]
                if child:
                    first = _least_cost(boxes, child, query, by_s, is_for_young)
                    second = _least_cost(boxes, child + 1, query, by_s, is_for_young)
                    waiting[depth], waiting[depth + 1] = child + (first < second), child + (first >= second)
                    least[depth], least[depth + 1] = max(first, second), min(first, second)
                    depth += 2
                    continue
                for at in range(nodes[node, FIRST], nodes[node, END]):
                    cost = _cost(rows, at, query)
                    if cost > costs[count - 1] or rows[at, _ENDED] >= by_s:
                        continue
                    segment = segments[points[at]]
                    # Training also consults later flights, but like a prediction none that is still in the air.
                    is_in_the_air = began_s[segment] <= now_s[each] <= rows[at, _ENDED]
                    if flights[segment] != flight[each] and not is_in_the_air and _is_around(rows, at, query):
                        rank(cost, points[at], segment, costs, its_points, its_segments)
    return best_point, best_segment, np.sqrt(best)
