"""The velocity structure function of each sector, and the two classic fits of EDR to it."""

import numpy as np

from airside.arrays import Floats, ratio
from airside.turbulence.sectors import LAGS, SectorGrid
from airside.turbulence.spectrum import KOLMOGOROV_C


def squared_differences(velocity_mps: Floats, lag: int) -> Floats:
    """(v[i + lag] - v[i])² along the last axis. Its mean is the structure function at that lag."""
    return (velocity_mps[..., lag:] - velocity_mps[..., :-lag]) ** 2


def structure_functions(velocity_mps: Floats, grid: SectorGrid) -> Floats:
    """D at ten lags, as (azimuth, range, lag), over the pairs of gates inside each sector: the paper's equation 8."""
    lags = grid.lag_gates * np.arange(1, LAGS + 1)
    return np.stack([grid.mean(squared_differences(velocity_mps, lag), span=lag) for lag in lags], axis=-1)


def kolmogorov_edr(structure: Floats, lag_m: Floats) -> Floats:
    """Least-squares fit of D = C ε^⅔ s^⅔, the paper's equation 9, over the lags that are not NaN."""
    shape = KOLMOGOROV_C * lag_m ** (2 / 3)
    return np.sqrt(ratio(np.nan_to_num(structure) @ shape, np.isfinite(structure) @ shape**2).clip(0))


def von_karman_edr(structure: Floats, expected: Floats, lag_gates: Floats) -> Floats:
    """Fit of EDR and outer scale to a structure function, corrected for the pulse and the gate.

    `structure` is (azimuth, range, lag), and `expected` is (outer scale, range, lag) for an EDR of 1.
    Errors are relative, and short lags weigh most, since they have the most independent pairs
    (Frehlich et al. 1998; Banakh and Smalikho 1997).
    """
    weights = np.isfinite(structure) / lag_gates**2
    scaled = np.nan_to_num(structure) / expected[:, None]
    level = ratio((weights * scaled).sum(axis=-1), weights.sum(axis=-1))
    misfit = (weights * (scaled - level[..., None]) ** 2).sum(axis=-1) / np.maximum(level**2, 1e-20)
    best = np.nan_to_num(misfit).argmin(axis=0)
    return np.sqrt(np.take_along_axis(level, best[None], axis=0)[0].clip(0))
