"""Sums and extremes over the gates around each gate of a sweep."""

import numba
import numpy as np

from airside.arrays import Bools, Floats, ratio


def sum_nearby(values: Floats | Bools, size: tuple[int, int]) -> Floats:
    """Over so many rays and gates, both odd. Nothing lies beyond the sweep."""
    return window_sums(np.ascontiguousarray(values, float), *size)


def mean_nearby(values: Floats, size: tuple[int, int]) -> Floats:
    """Of those that are known."""
    known = np.isfinite(values)
    return ratio(sum_nearby(np.where(known, values, 0.0), size), sum_nearby(known, size))


@numba.njit(cache=True, nogil=True)
def window_sums(values: Floats, window_rays: int, window_gates: int) -> Floats:
    rays, gates = values.shape
    sums, across = np.zeros((rays, gates)), np.zeros(gates + window_gates - 1)
    inside = across[window_gates // 2 :]
    for ray in range(rays):
        across[:] = 0.0
        for other in range(max(ray - window_rays // 2, 0), min(ray + window_rays // 2 + 1, rays)):
            for gate in range(gates):
                inside[gate] += values[other, gate]
        for shift in range(window_gates):
            shifted = across[shift:]
            for gate in range(gates):
                sums[ray, gate] += shifted[gate]
    return sums


@numba.njit(cache=True, nogil=True)
def highest_ahead(values: Floats, window: int) -> Floats:
    """Of each run of so many gates along a ray. The result is shorter by one gate less than that."""
    rays, gates = values.shape
    highest = np.full((rays, gates - window + 1), -np.inf)
    for ray in range(rays):
        its = highest[ray]
        for shift in range(window):
            shifted = values[ray, shift:]
            for gate in range(len(its)):
                its[gate] = shifted[gate] if shifted[gate] > its[gate] else its[gate]
    return highest
