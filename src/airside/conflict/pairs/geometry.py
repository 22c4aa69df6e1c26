"""Closest approach in units of the protected zone. Under one, separation is lost.

A place is (x, y, z, altitude): a point on the Earth's surface in metres from its centre, and feet. No map is involved,
so nothing changes across a continent, the antimeridian or a pole.
"""

import numba
import numpy as np

from airside.arrays import Floats

Place = tuple[float, float, float, float]
# Plain numbers, since compiled code cannot index a tuple by an enum.
X, Y, Z, UP = range(4)


@numba.njit(cache=True, nogil=True, inline="always")
def scaled_gap(one: Floats, other: Floats, radius_m: float, height_ft: float) -> Place:
    return (
        (one[X] - other[X]) / radius_m,
        (one[Y] - other[Y]) / radius_m,
        (one[Z] - other[Z]) / radius_m,
        (one[UP] - other[UP]) / height_ft,
    )


@numba.njit(cache=True, nogil=True, inline="always")
def level_dot(one: Place, other: Place) -> float:
    return one[X] * other[X] + one[Y] * other[Y] + one[Z] * other[Z]


@numba.njit(cache=True, nogil=True, inline="always")
def ahead(gap: Place, rate: Place, time: float) -> Place:
    return gap[X] + rate[X] * time, gap[Y] + rate[Y] * time, gap[Z] + rate[Z] * time, gap[UP] + rate[UP] * time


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
    up_a, up_b, up_c = rate[UP] * rate[UP], gap[UP] * rate[UP], gap[UP] * gap[UP]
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
    up_a, up_b, up_c = rate[UP] * rate[UP], gap[UP] * rate[UP], gap[UP] * gap[UP]
    if is_round:
        enters, leaves = roots(a + up_a, half_b + up_b, c + up_c - 1)
    else:
        enters_disc, leaves_disc = roots(a, half_b, c - 1)
        enters_layer, leaves_layer = roots(up_a, up_b, up_c - 1)
        enters, leaves = max(enters_disc, enters_layer), min(leaves_disc, leaves_layer)
    return max(enters, 0.0) if max(enters, 0.0) < leaves else np.inf
