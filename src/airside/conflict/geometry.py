"""Closest approach in units of the protected zone. Under one, separation is lost.

A place is (x, y, z, altitude): a point on the Earth's surface in metres from its centre, and feet. No map is involved,
so nothing changes across a continent, the antimeridian or a pole.
"""

from typing import NamedTuple, Self

import numba
import numpy as np

from airside.arrays import Floats
from airside.conflict.settings import Zone
from airside.flights.units import M_PER_FT, M_PER_NM

Place = tuple[float, float, float, float]


class Minima(NamedTuple):
    """A zone as compiled code reads it. Each row of `bands` is its top in feet, its radius and its half-height."""

    bands: Floats
    is_round: bool

    @classmethod
    def of(cls, zone: Zone) -> Self:
        if zone.shape == "ellipsoid":
            return cls(np.array([[np.inf, zone.ellipsoid.radius_m, zone.ellipsoid.half_height_m / M_PER_FT]]), True)
        bands = [(each.below_ft, each.radius_nm, each.height_ft or zone.height_ft) for each in zone.lower]
        bands = [*sorted(bands), (np.inf, zone.radius_nm, zone.height_ft)]
        return cls(np.array(bands) * [1, M_PER_NM, 1] - [0, 0, zone.tolerance_ft], False)


@numba.njit(cache=True, nogil=True, inline="always")
def size_at(bands: Floats, upper_ft: float) -> tuple[float, float]:
    """The radius in metres and the half-height in feet, by the upper aircraft's altitude."""
    band = 0
    while upper_ft >= bands[band, 0]:
        band += 1
    return bands[band, 1], bands[band, 2]


@numba.njit(cache=True, nogil=True, inline="always")
def scaled_gap(one: Floats, other: Floats, radius_m: float, height_ft: float) -> Place:
    return (
        (one[0] - other[0]) / radius_m,
        (one[1] - other[1]) / radius_m,
        (one[2] - other[2]) / radius_m,
        (one[3] - other[3]) / height_ft,
    )


@numba.njit(cache=True, nogil=True, inline="always")
def level_dot(one: Place, other: Place) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]


@numba.njit(cache=True, nogil=True, inline="always")
def ahead(gap: Place, rate: Place, time: float) -> Place:
    return gap[0] + rate[0] * time, gap[1] + rate[1] * time, gap[2] + rate[2] * time, gap[3] + rate[3] * time


@numba.njit(cache=True, nogil=True, inline="always")
def roots(a: float, half_b: float, c: float) -> tuple[float, float]:
    """Between which a·t² + 2·half_b·t + c is negative, for a ≥ 0. They are in the wrong order if it never is."""
    if abs(a) < 1e-18:
        return (-np.inf, np.inf) if c < 0 else (np.inf, -np.inf)
    square = half_b * half_b - a * c
    if square <= 0:
        return np.inf, -np.inf
    return (-half_b - np.sqrt(square)) / a, (-half_b + np.sqrt(square)) / a


@numba.njit(cache=True, nogil=True)
def closest(gap: Place, rate: Place, span: float, is_round: bool) -> tuple[float, float]:
    """The least distance in zones within the span, at a steady rate, and its time."""
    a, half_b, c = level_dot(rate, rate), level_dot(gap, rate), level_dot(gap, gap)
    up_a, up_b, up_c = rate[3] * rate[3], gap[3] * rate[3], gap[3] * gap[3]
    if is_round:
        time = min(max(-(half_b + up_b) / max(a + up_a, 1e-18), 0.0), span)
        return np.sqrt(max(c + up_c + time * (2 * (half_b + up_b) + time * (a + up_a)), 0.0)), time
    # A cylinder's distance is the greater of two convex curves: least where one of them is, or where they cross.
    first, second = roots(a - up_a, half_b - up_b, c - up_c)
    least, when = max(c, up_c), 0.0
    for each in (-half_b / max(a, 1e-18), -up_b / max(up_a, 1e-18), first, second):
        time = min(max(each, 0.0), span)
        square = max(c + time * (2 * half_b + time * a), up_c + time * (2 * up_b + time * up_a))
        if square < least:
            least, when = square, time
    return np.sqrt(max(least, 0.0)), when


@numba.njit(cache=True, nogil=True)
def entry_time(gap: Place, rate: Place, is_round: bool) -> float:
    """When the zone is first entered from now on, at a steady rate. Infinite if never."""
    a, half_b, c = level_dot(rate, rate), level_dot(gap, rate), level_dot(gap, gap)
    up_a, up_b, up_c = rate[3] * rate[3], gap[3] * rate[3], gap[3] * gap[3]
    if is_round:
        enters, leaves = roots(a + up_a, half_b + up_b, c + up_c - 1)
    else:
        level, upright = roots(a, half_b, c - 1), roots(up_a, up_b, up_c - 1)
        enters, leaves = max(level[0], upright[0]), min(level[1], upright[1])
    return max(enters, 0.0) if max(enters, 0.0) < leaves else np.inf
