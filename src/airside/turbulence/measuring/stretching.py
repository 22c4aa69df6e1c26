"""Whether a sweep's large eddies are stretched along one bearing, which tells sheared turbulence from isotropic."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter

from airside.arrays import Floats, ratio

# Eddies of about twice this size show the stretching, and a sweep still holds hundreds of them.
LARGE_LAG_M = 600.0
SMALL_LAG_GATES = 2
_LEAST_SPAN_DEG = 300.0
_HARMONICS = np.array([2, 1, 3, 5, 6, 7])  # stretching gives the first of these, and chance the rest
_LEAST_RAYS = 30


@dataclass(frozen=True)
class Stretching:
    """The swing with twice the azimuth in the strength of large eddies, over that of small ones, as a share of it."""

    amplitude: float = 0.0
    chance_sd: float = np.inf  # of each of its two components

    def likelihood(self, expected: Floats) -> Floats:
        """For each expected amplitude, up to a factor. The wind's direction and the shear's strength are unknown."""
        variance = 1 + (expected / self.chance_sd) ** 2 / 2
        log_likelihood = -((self.amplitude / self.chance_sd) ** 2) / (2 * variance) - np.log(variance)
        return np.exp(np.maximum(log_likelihood - log_likelihood.max(), -20))


def measure_stretching(velocity_mps: Floats, azimuth_deg: Floats, range_m: Floats) -> Stretching:
    """Only a sweep that goes most of the way round can tell."""
    lag = max(round(LARGE_LAG_M / (range_m[1] - range_m[0])), 2 * SMALL_LAG_GATES)
    small, large = (_bends(velocity_mps, each) for each in (SMALL_LAG_GATES, lag))
    # Dividing by the small eddies takes out patches of stronger turbulence.
    known, nearby = np.isfinite(small), (3, 2 * lag + 1)
    local = ratio(uniform_filter(np.where(known, small, 0.0), nearby), uniform_filter(known * 1.0, nearby) - 1e-6)
    relative = ratio(large, local - 1e-6)
    # Near the LiDAR, many rays see the same large eddy.
    weights = np.isfinite(relative) * np.minimum(range_m / (2.5 * LARGE_LAG_M), 1.0)
    by_ray = weights.sum(axis=1)
    seen = by_ray > 0
    total = np.nansum(relative * weights, axis=1)[seen]
    if seen.sum() < _LEAST_RAYS or np.ptp(azimuth_deg[seen]) < _LEAST_SPAN_DEG or total.sum() <= 0:
        return Stretching()
    departures = total / total.sum() - by_ray[seen] / by_ray.sum()
    amplitude, *by_chance = 2 * np.abs(np.exp(1j * np.outer(_HARMONICS, np.radians(azimuth_deg[seen]))) @ departures)
    return Stretching(float(amplitude), float(np.sqrt(np.mean(np.square(by_chance)) / 2) + 0.005))


def _bends(velocity_mps: Floats, lag: int) -> Floats:
    """The size of the second difference along each ray."""
    padded = np.pad(velocity_mps, ((0, 0), (lag, lag)), constant_values=np.nan)
    return np.abs(padded[:, 2 * lag :] - 2 * velocity_mps + padded[:, : -2 * lag])
