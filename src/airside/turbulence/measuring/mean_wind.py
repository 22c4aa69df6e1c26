"""Take the mean wind out of a sweep."""

import numpy as np
from scipy.ndimage import correlate1d

from airside.arrays import Floats

# The wind may change over this much height without counting as turbulence.
_LAYER_M = 10.0
_LONGEST_SMOOTHING_M = 300.0
_MOST_OF_A_CIRCLE_DEG = 270.0


def fluctuations(velocity_mps: Floats, azimuth_deg: Floats, gate_spacing_m: float, elevation_deg: float) -> Floats:
    """Radial velocity less that of a horizontal wind fitted at each height. NaN stays NaN.

    The fit is a sine of azimuth around each ring of gates, and a straight line through nearby rings.
    """
    sine = max(abs(np.sin(np.radians(elevation_deg))), _LAYER_M / _LONGEST_SMOOTHING_M)
    sigma = max(_LAYER_M / sine / gate_spacing_m, 0.3)
    offset = np.arange(-np.ceil(3 * sigma), np.ceil(3 * sigma) + 1) / sigma
    kernel = np.exp(-(offset**2) / 2)

    def nearby(rings: Floats, power: int) -> Floats:
        return correlate1d(rings, kernel * offset**power, axis=0, mode="constant")

    terms = [np.sin(np.radians(azimuth_deg)), np.cos(np.radians(azimuth_deg))]
    if np.ptp(azimuth_deg) >= _MOST_OF_A_CIRCLE_DEG:
        terms.append(np.ones(len(azimuth_deg)))  # mean updraught, divergence, or a bias of that gate
    basis, size = np.stack(terms, axis=1), len(terms)
    outer = (basis[:, :, None] * basis[:, None, :]).reshape(-1, size**2)
    normal = (np.isfinite(velocity_mps).T @ outer).reshape(-1, size, size)
    target = np.nan_to_num(velocity_mps).T @ basis
    left = np.block([[nearby(normal, 0), nearby(normal, 1)], [nearby(normal, 1), nearby(normal, 2)]])
    right = np.concatenate([nearby(target, 0), nearby(target, 1)], axis=1)
    wind = np.linalg.solve(left + 1e-6 * np.eye(2 * size), right[..., None])[:, :size, 0]
    return velocity_mps - basis @ wind.T
