"""The network takes its long axes last, where they are quick to go along: the past flights, and then the moments."""

from math import prod

import numba
import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.prediction.ensemble.features import MIRRORS, Inputs

_FEW = 16
_HAS_FLIGHTS = Inputs(own=False, present=True, future=True, cleared=False)


def laid_out(inputs: Inputs, rows: Ints, is_mirrored: Bools) -> Inputs:
    """These rows, given as (batch, moment), with the batch as the first axis. `is_mirrored` is by moment."""
    parts = zip(inputs, MIRRORS, _HAS_FLIGHTS, strict=True)
    return Inputs(*(moments_last(values, signs, rows, is_mirrored, flights) for values, signs, flights in parts))


def moments_last(values: Floats, signs: Floats, rows: Ints, is_mirrored: Bools, has_flights: bool = False) -> Floats:
    flights, each = values.shape[1 : 1 + has_flights], values.shape[1 + has_flights :]
    flat = np.ascontiguousarray(values, np.float32).reshape(len(values), prod(flights), prod(each))
    taken = np.empty((len(rows), prod(each), prod(flights), rows.shape[1]), np.float32)
    _take(flat, np.broadcast_to(signs, each).astype(np.float32).ravel(), rows, is_mirrored, taken)
    return taken.reshape(len(rows), *each, *flights, rows.shape[1])


@numba.njit(cache=True, nogil=True)
def _take(values: Floats, signs: Floats, rows: Ints, is_mirrored: Bools, into: Floats) -> None:
    _, flights, columns = values.shape
    # A few moments are copied whole, and then turned while they are in the fastest cache.
    few = np.empty((_FEW, flights, columns), np.float32)
    for batch in range(len(rows)):
        for first in range(0, rows.shape[1], _FEW):
            count = min(_FEW, rows.shape[1] - first)
            for at in range(count):
                moment, flips = values[rows[batch, first + at]], is_mirrored[first + at]
                for flight in range(flights):
                    for column in range(columns):
                        value = moment[flight, column]
                        few[at, flight, column] = value * signs[column] if flips else value
            for column in range(columns):
                for flight in range(flights):
                    row = into[batch, column, flight, first:]
                    for at in range(count):
                        row[at] = few[at, flight, column]
