"""EDR² of each sector from its own gates, given the sweep's spectrum and noise."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from airside.arrays import Floats
from airside.turbulence.measuring.bands import FINE, MIDDLE, NOISE_GAINS, expected_powers, power_covariance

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
    samples: Floats
    band_levels: Floats  # (azimuth, range, band): what each band says alone


def fit_sectors(
    observed: Floats, samples: Floats, noise_variance: Floats, spectra: Floats, noise_spectrum: Floats
) -> SectorFit:
    """Generalised least squares over the bands.

    The first three are (azimuth, range, band). `spectra` is (range, phase) for an EDR of 1, and `noise_spectrum` is
    for a variance of 1.
    """
    expected = np.broadcast_to(expected_powers(spectra), observed.shape)
    noise_power = noise_variance * expected_powers(noise_spectrum)
    noise_spectra = noise_variance[..., FINE, None] * noise_spectrum

    level = ((observed - noise_power) / expected)[..., FINE]
    for step in range(4):
        likely = level.clip(_SMALLEST_LEVEL)[..., None]
        covariance = power_covariance(likely * spectra + noise_spectra, samples)
        covariance += np.eye(len(NOISE_GAINS)) * (_MODEL_ERROR * (likely * expected + noise_power))[..., None] ** 2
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
            noise_power = noise_power + extra[..., None] * NOISE_GAINS
            noise_spectra = noise_spectra + extra[..., None]
    return SectorFit(
        level=level,
        level_sd=information**-0.5,
        noise_level=noise_power[..., MIDDLE] / expected[..., MIDDLE] + _SMALLEST_LEVEL,
        samples=samples[..., FINE],
        band_levels=np.where(samples > 0.5, (observed - noise_power) / expected, np.nan),
    )
