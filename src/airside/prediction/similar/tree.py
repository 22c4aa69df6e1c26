"""A k-d tree as arrays, for compiled code to search by a cost of its own."""

from typing import NamedTuple

import numba
import numpy as np

from airside.arrays import Floats, Ints

AXES = 8
LOW, HIGH = range(2)
# Columns of `Tree.nodes`. The second child follows the first, and a leaf's is 0.
FIRST, END, CHILD = range(3)
DEEPEST = 120
_POINTS_A_LEAF = 32


class Tree(NamedTuple):
    rows: Floats  # (point, axis), in the tree's order
    points: Ints  # where each row was at first
    nodes: Ints
    boxes: Floats  # (node, low or high, axis)


@numba.njit(cache=True, nogil=True)
def grown_tree(rows: Floats, weights: Floats) -> Tree:
    """Each box is halved along the axis in which it is widest, by these weights. `rows` are reordered in place."""
    points, count = np.arange(len(rows)), 1
    nodes, boxes = np.zeros((len(rows) // 4 + 3, 3), np.int64), np.empty((len(rows) // 4 + 3, 2, AXES))
    nodes[0, END] = len(rows)
    # Depth first, so that the rows of a branch stay in the cache.
    waiting = [(0, 0)]
    while waiting:
        node, depth = waiting.pop()
        first, end = nodes[node, FIRST], nodes[node, END]
        _enclose(rows, first, end, boxes, node)
        axis, widest = 0, 0.0
        for each in range(AXES):
            width = (boxes[node, HIGH, each] - boxes[node, LOW, each]) * weights[each]
            if width > widest:
                axis, widest = each, width
        if end - first <= _POINTS_A_LEAF or widest < 1e-6 or depth == DEEPEST or count + 2 > len(nodes):
            continue
        middle = _divide(rows, points, first, end, axis, (boxes[node, LOW, axis] + boxes[node, HIGH, axis]) / 2)
        nodes[node, CHILD] = count
        nodes[count, FIRST], nodes[count, END], nodes[count + 1, FIRST], nodes[count + 1, END] = (
            first,
            middle,
            middle,
            end,
        )
        waiting.append((count, depth + 1))
        waiting.append((count + 1, depth + 1))
        count += 2
    return Tree(rows, points, nodes[:count].copy(), boxes[:count].copy())


@numba.njit(cache=True, nogil=True, fastmath=True)
def _enclose(rows: Floats, first: int, end: int, boxes: Floats, node: int) -> None:
    low, high = np.full(AXES, 1e300), np.full(AXES, -1e300)
    for at in range(first, end):
        for axis in range(AXES):
            low[axis], high[axis] = min(low[axis], rows[at, axis]), max(high[axis], rows[at, axis])
    for axis in range(AXES):
        boxes[node, LOW, axis], boxes[node, HIGH, axis] = low[axis], high[axis]


@numba.njit(cache=True, nogil=True)
def _divide(rows: Floats, points: Ints, first: int, end: int, axis: int, limit: float) -> int:
    """Put the rows below the limit first, and say where the others begin."""
    while first < end:
        if rows[first, axis] < limit:
            first += 1
        elif not rows[end - 1, axis] < limit:
            end -= 1
        else:
            points[first], points[end - 1] = points[end - 1], points[first]
            for each in range(AXES):
                rows[first, each], rows[end - 1, each] = rows[end - 1, each], rows[first, each]
    return first
