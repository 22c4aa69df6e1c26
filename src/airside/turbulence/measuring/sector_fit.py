"""EDR² of each sector from its own gates, given the sweep's spectrum and noise."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from airside.arrays import Floats
from airside.turbulence.measuring.bands import FINE, MIDDLE, NOISE_GAINS, expected_powers, power_covariance
from airside.turbulence.measuring.sectors import SectorGrid

_MODEL_ERROR = 0.08
_NOISE_ERROR = 0.15
_EXTRA_NOISE_SIGMAS = 4.0
_SMALLEST_LEVEL = 1e-6


@dataclass(frozen=True)
class SectorFit:
    """Arrays of (azimuth, range). Levels are EDR², and come out negative where noise alone was weaker than usual."""

    level: Floats
    level_sd: Floats
    noise_level: Floats  # the level at which turbulence and noise are equally strong
    noise_variance: Floats
    samples: Floats
    band_levels: Floats  # (azimuth, range, band): what each band says alone


def fit_sectors(powers: Floats, noise_variance: Floats, spectra: Floats, grid: SectorGrid) -> SectorFit:
    """Generalised least squares over the bands. `spectra` is (range, phase), for an EDR of 1."""
    counted = np.isfinite(powers)
    samples = np.moveaxis(grid.total(counted.astype(float)), 0, -1)
    observed = np.nan_to_num(np.moveaxis(grid.mean(powers), 0, -1))
    noise = np.nan_to_num(np.moveaxis(grid.mean(np.where(counted, noise_variance, np.nan)), 0, -1))
    expected = np.broadcast_to(expected_powers(spectra), observed.shape)

    level = ((observed - noise * NOISE_GAINS) / expected)[..., FINE]
    for step in range(4):
        noise_power, likely = noise * NOISE_GAINS, level.clip(_SMALLEST_LEVEL)[..., None]
        covariance = power_covariance(likely * spectra + noise[..., FINE, None], samples)
        covariance += np.eye(len(powers)) * (_MODEL_ERROR * (likely * expected + noise_power))[..., None] ** 2
        covariance += _NOISE_ERROR**2 * noise_power[..., None] * noise_power[..., None, :]
        towards_level, towards_noise = np.moveaxis(
            np.linalg.solve(covariance, np.stack(np.broadcast_arrays(expected, NOISE_GAINS), axis=-1)), -1, 0
        )
        information = (towards_level * expected).sum(axis=-1)
        level = (towards_level * (observed - noise_power)).sum(axis=-1) / information
        if step == 1:
            # Noise that the signal strength does not explain, such as interference on a few rays.
            extra_information = towards_noise @ NOISE_GAINS - (towards_level @ NOISE_GAINS) ** 2 / information
            extra_information = extra_information.clip(1e-12)
            residual = observed - noise_power - level[..., None] * expected
            extra = (towards_noise * residual).sum(axis=-1) / extra_information
            sigmas = extra * np.sqrt(extra_information)
            # It tends to last along the ray. Five overlapping sectors hold the gates of three.
            lasting = np.sqrt(3) * uniform_filter1d(sigmas.clip(-5, 5), 5, axis=1)
            extra = np.where(np.maximum(sigmas, lasting) > _EXTRA_NOISE_SIGMAS, extra.clip(0), 0.0)
            level -= extra * (towards_level @ NOISE_GAINS) / information
            noise = noise + extra[..., None]
    return SectorFit(
        level=level,
        level_sd=information**-0.5,
        noise_level=noise[..., FINE] * NOISE_GAINS[MIDDLE] / expected[..., MIDDLE] + _SMALLEST_LEVEL,
        noise_variance=noise[..., FINE],
        samples=samples[..., FINE],
        band_levels=np.where(samples > 0.5, (observed - noise * NOISE_GAINS) / expected, np.nan),
    )
