"""Storm cells on a plane: each drifts, grows and decays. Its top is a dome, highest over its centre."""

import numba
import numpy as np

from airside.arrays import Floats

# Columns of an array of cells. The place is that at birth; radius and top are those in its prime.
BORN_S, LIFE_S, X_M, Y_M, EAST_MPS, NORTH_MPS, RADIUS_M, TOP_FT = range(8)
_SHOWERS_A_DAY = 60


def draw_cells(
    from_s: float, to_s: float, systems_a_day: float, half_size_m: tuple[float, float], rng: np.random.Generator
) -> Floats:
    """Low showers, which trouble no one at cruising level, and clusters or lines of thunderstorms."""
    days = (to_s - from_s) / 86_400
    showers = [
        _system(at_s, 1, False, half_size_m, rng) for at_s in rng.uniform(from_s, to_s, int(_SHOWERS_A_DAY * days))
    ]
    # One in each equal span of time, so that any days held out have their share.
    count = max(round(systems_a_day * days), 1)
    starts_s = from_s + (np.arange(count) + rng.random(count)) * (to_s - from_s) / count
    return np.vstack([*showers, *(_system(at_s, int(rng.integers(2, 7)), True, half_size_m, rng) for at_s in starts_s)])


def _system(
    start_s: float, count: int, is_deep: bool, half_size_m: tuple[float, float], rng: np.random.Generator
) -> Floats:
    line, drift = rng.uniform(0, np.pi), np.radians(rng.normal(65, 35))
    along_m = (np.arange(count) - (count - 1) / 2) * rng.uniform(14_000, 28_000)
    centre_m = rng.uniform(-1, 1, 2) * half_size_m
    place_m = centre_m + np.outer(along_m, [np.sin(line), np.cos(line)]) + rng.normal(0, 6000, (count, 2))
    velocity_mps = rng.uniform(5, 18) * np.array([np.sin(drift), np.cos(drift)]) + rng.normal(0, 1.5, (count, 2))
    life_s, radius_m, top_ft = (
        rng.uniform(*limits, count)
        for limits in (
            [(3600, 7200), (12_000, 24_000), (40_000, 55_000)]
            if is_deep
            else [(1500, 3600), (4000, 10_000), (10_000, 24_000)]
        )
    )
    return np.column_stack([start_s + rng.uniform(0, 1200, count), life_s, place_m, velocity_mps, radius_m, top_ft])


def alive(cells: Floats, from_s: float, to_s: float) -> Floats:
    return cells[(cells[:, BORN_S] < to_s) & (cells[:, BORN_S] + cells[:, LIFE_S] > from_s)]


@numba.njit(cache=True, nogil=True)
def cell_at(cell: Floats, seconds: float) -> tuple[float, float, float, float]:
    """Its place, radius and top at that time."""
    age_s = seconds - cell[BORN_S]
    vigour = np.sqrt(np.sin(np.pi * age_s / cell[LIFE_S])) if 0 < age_s < cell[LIFE_S] else 0.0
    x, y = cell[X_M] + cell[EAST_MPS] * age_s, cell[Y_M] + cell[NORTH_MPS] * age_s
    return x, y, cell[RADIUS_M] * vigour, cell[TOP_FT] * np.sqrt(vigour)


@numba.njit(cache=True, nogil=True)
def radius_above(radius_m: float, top_ft: float, level_ft: float) -> float:
    """Of the part of a dome that is higher than this level; 0 if none is."""
    return radius_m * (1 - level_ft / top_ft) ** 0.25 if top_ft > level_ft else 0.0


def tops_at(cells: Floats, seconds: float, x_m: Floats, y_m: Floats) -> Floats:
    """The true echo tops in feet, as (y, x)."""
    tops_ft = np.zeros((len(y_m), len(x_m)))
    for cell in alive(cells, seconds, seconds):
        x, y, radius_m, top_ft = cell_at(cell, seconds)
        rows, columns = (
            slice(*np.searchsorted(axis, [at - radius_m, at + radius_m])) for axis, at in ((y_m, y), (x_m, x))
        )
        reach_sq = ((y_m[rows, None] - y) ** 2 + (x_m[columns] - x) ** 2) / radius_m**2
        tops_ft[rows, columns] = np.maximum(tops_ft[rows, columns], top_ft * (1 - reach_sq**2))
    return tops_ft
