"""Random von Kármán velocity in a plane, with an EDR of 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from airside.arrays import Floats, Ints
from airside.turbulence.measuring.sheared import shear_factors
from airside.turbulence.measuring.spectrum import plane_spectra

_CELLS = 256
# Each tile holds one band of wavelengths, the shortest of which spans four cells. The smallest eddies
# matter even to long gates: the beam is thin, so nothing averages them out across it.
_CELL_SIZES_M = (54.0, 9.0, 1.5)


@dataclass(frozen=True)
class Tile:
    """A periodic square of velocity, as u + iv, with a side that is a power of two."""

    velocity: NDArray[np.complex64]
    cell_m: float
    turned_rad: float = 0.0


class _Band(NamedTuple):
    """The waves of one tile."""

    cells: Ints  # of its flattened transform
    opposite_cells: Ints  # of the waves that run the other way
    wavenumber: Floats
    direction_rad: Floats
    direction: np.ndarray  # the same, as a complex number of size 1
    gain: Floats


@lru_cache(maxsize=1)
def _bands() -> list[_Band]:
    """For each tile."""
    edges = [0.0, *(np.pi / (2 * cell_m) for cell_m in _CELL_SIZES_M)]
    cycles = fft.fftfreq(_CELLS)
    # Reading between cells by straight lines damps short waves by this much, so they start stronger.
    damping = np.outer(np.sinc(cycles), np.sinc(cycles)) ** 2
    bands = []
    for cell_m, (lowest, highest) in zip(_CELL_SIZES_M, pairwise(edges), strict=True):
        vector = 2 * np.pi / cell_m * (cycles[:, None] + 1j * cycles)
        band = (np.abs(vector) > lowest) & (np.abs(vector) <= highest)
        gain = 2 * np.pi / (_CELLS * cell_m) / damping[band]
        (rows, columns), its = np.nonzero(band), vector[band]
        opposite = (-rows % _CELLS) * _CELLS + -columns % _CELLS
        bands.append(_Band(rows * _CELLS + columns, opposite, np.abs(its), np.angle(its), its / np.abs(its), gain))
    return bands


def von_karman_tiles(outer_scale_m: float, rng: np.random.Generator, gamma: float = 0.0) -> list[Tile]:
    """Tiles whose sum has the von Kármán spectrum for wavelengths of 6 m to 14 km.

    With Mann's `gamma` above 0, a wind from a random direction shears it.
    """
    wind_rad = rng.uniform(0, np.pi) if gamma else 0.0
    tiles = []
    for cell_m, (cells, opposite, wavenumber, direction_rad, direction, gain) in zip(
        _CELL_SIZES_M, _bands(), strict=True
    ):
        draws = rng.standard_normal((2, len(gain), 2)).view(complex)[..., 0] * gain
        turned_rad = rng.uniform(0, 2 * np.pi)
        if gamma:
            along, in_step, free = shear_factors(
                wavenumber, direction_rad + turned_rad - wind_rad, outer_scale_m, gamma
            )
            draws = np.stack([along * draws[0], in_step * draws[0] + free * draws[1]])
        along, across = np.sqrt(plane_spectra(wavenumber, outer_scale_m)) * draws
        # Only the real part of each wave counts, which is half of it and half of its mirror image. So u + iv takes
        # one transform.
        waves = np.zeros(_CELLS**2, np.complex64)
        waves[cells] = direction * (along + 1j * across) / 2
        waves[opposite] += direction * (along.conj() + 1j * across.conj()) / 2
        velocity = fft.ifft2(waves.reshape(_CELLS, _CELLS), norm="forward", overwrite_x=True)
        tiles.append(Tile(velocity, cell_m, turned_rad))
    return tiles


def along_beams(tiles: Sequence[Tile], angles_rad: Floats, distance_m: Floats) -> Floats:
    """Velocity away from the origin, as (ray, distance), averaged over each ray's row of `angles_rad`."""
    total = np.zeros((len(angles_rad), len(distance_m)))
    for tile in tiles:
        _add_tile(total, tile.velocity, angles_rad - tile.turned_rad, distance_m / tile.cell_m)
    return total / angles_rad.shape[1]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _add_tile(total: Floats, velocity: NDArray[np.complex64], angles_rad: Floats, cells: Floats) -> None:
    wrap = len(velocity) - 1
    for ray in range(len(angles_rad)):
        for angle in angles_rad[ray]:
            cos, sin = np.cos(angle), np.sin(angle)
            for step in range(len(cells)):
                x, y = cells[step] * cos, cells[step] * sin
                i, j = int(np.floor(x)), int(np.floor(y))
                dx, dy = x - i, y - j
                left = velocity[i & wrap, j & wrap] * (1 - dy) + velocity[i & wrap, (j + 1) & wrap] * dy
                right = velocity[(i + 1) & wrap, j & wrap] * (1 - dy) + velocity[(i + 1) & wrap, (j + 1) & wrap] * dy
                here = left * (1 - dx) + right * dx
                total[ray, step] += here.real * cos + here.imag * sin
