"""Turbulence from DTU's hipersim, a generator that shares no code with ours."""

from functools import lru_cache
from threading import Lock

import numpy as np

from airside.turbulence.simulator.eddies import Tile

OUTER_SCALES_M = np.array([50.0, 100.0, 200.0, 450.0, 1000.0])
_one_at_a_time = Lock()


@lru_cache(maxsize=2 * len(OUTER_SCALES_M))
def planes(
    outer_scale_m: float, cells: int = 512, layers: int = 64, cell_m: float = 3.0, gamma: float = 0.0
) -> list[Tile]:
    """The horizontal layers of one box with an EDR of 1."""
    from hipersim import MannTurbulenceField

    u, v, _ = MannTurbulenceField.generate(
        alphaepsilon=1.52,
        L=outer_scale_m,
        Gamma=gamma,
        Nxyz=(cells, cells, layers),
        dxyz=(cell_m,) * 3,
        seed=round(outer_scale_m),
        HighFreqComp=1,
        double_xyz=(False, False, False),
        n_cpu=1,
    ).uvw
    return [Tile(np.ascontiguousarray(u[..., k] + 1j * v[..., k], np.complex64), cell_m) for k in range(layers)]


def hipersim_tiles(
    outer_scale_m: float, rng: np.random.Generator, gamma: float = 0.0, cell_m: float = 3.0
) -> list[Tile]:
    """A random layer, turned at random, of the box with the nearest outer scale.

    Cells of a tenth of a gate resolve the pulse, and make the box 51 gates long.
    """
    nearest_m = float(OUTER_SCALES_M[np.abs(np.log(OUTER_SCALES_M / outer_scale_m)).argmin()])
    with _one_at_a_time:
        layers = planes(nearest_m, cell_m=cell_m, gamma=gamma)
    layer = layers[rng.integers(len(layers))]
    return [Tile(layer.velocity, layer.cell_m, rng.uniform(0, 2 * np.pi))]
