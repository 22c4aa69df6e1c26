"""EDR² of each sector from its own gates, given the sweep's spectrum and noise."""

from dataclasses import dataclass

import numba
import numpy as np
from scipy.ndimage import uniform_filter1d

from airside.arrays import Floats
from airside.turbulence.measuring.bands import (
    FINE,
    LEAST_SAMPLES,
    MIDDLE,
    NOISE_GAINS,
    covariance_of_one,
    expected_powers,
)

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
    expected = expected_powers(spectra)
    noise_power = noise_variance * expected_powers(noise_spectrum)
    # A sector's spectrum is a sum of three: turbulence, the sweep's noise, and white noise of its own.
    shapes = np.stack(np.broadcast_arrays(spectra, noise_spectrum, 1.0), axis=1)
    products = covariance_of_one(shapes[:, :, None] * shapes[:, None])
    amounts = np.zeros((*observed.shape[:2], 3))
    amounts[..., 1] = noise_variance[..., FINE]

    level = ((observed - noise_power) / expected)[..., FINE]
    for step in range(4):
        amounts[..., 0] = level.clip(_SMALLEST_LEVEL)
        towards_level, towards_noise = _weigh_bands(amounts, products, expected, noise_power, samples, NOISE_GAINS)
        information = np.vecdot(towards_level, expected)
        level = np.vecdot(towards_level, observed - noise_power) / information
        if step == 1:
            # Noise that the signal strength does not explain, such as interference on a few rays.
            extra_information = towards_noise @ NOISE_GAINS - (towards_level @ NOISE_GAINS) ** 2 / information
            extra_information = extra_information.clip(1e-12)
            residual = observed - noise_power - level[..., None] * expected
            extra = np.vecdot(towards_noise, residual) / extra_information
            sigmas = extra * np.sqrt(extra_information)
            # It tends to last along the ray. Five overlapping sectors hold the gates of three.
            lasting = np.sqrt(3) * uniform_filter1d(sigmas.clip(-5, 5), 5, axis=1)
            extra = np.where(np.maximum(sigmas, lasting) > _EXTRA_NOISE_SIGMAS, extra.clip(0), 0.0)
            level -= extra * (towards_level @ NOISE_GAINS) / information
            noise_power = noise_power + extra[..., None] * NOISE_GAINS
            amounts[..., 2] = extra
    return SectorFit(
        level=level,
        level_sd=information**-0.5,
        noise_level=noise_power[..., MIDDLE] / expected[..., MIDDLE] + _SMALLEST_LEVEL,
        samples=samples[..., FINE],
        band_levels=np.where(samples > 0.5, (observed - noise_power) / expected, np.nan),
    )


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _weigh_bands(
    amounts: Floats, products: Floats, expected: Floats, noise_power: Floats, samples: Floats, noise_gains: Floats
) -> Floats:
    """The bands of turbulence, and those of white noise, each divided by the covariance of a sector's bands."""
    azimuths, ranges, bands = samples.shape
    solved, system = np.empty((2, azimuths, ranges, bands)), np.empty((bands, bands + 2))
    for azimuth in range(azimuths):
        for ring in range(ranges):
            amount, noise, count = amounts[azimuth, ring], noise_power[azimuth, ring], samples[azimuth, ring]
            for one in range(bands):
                for other in range(one + 1):
                    of_one = 0.0
                    for first in range(3):
                        for second in range(3):
                            of_one += amount[first] * amount[second] * products[ring, first, second, one, other]
                    chance = of_one / max(count[one], count[other], LEAST_SAMPLES)
                    system[one, other] = system[other, one] = chance + _NOISE_ERROR**2 * noise[one] * noise[other]
                system[one, one] += (_MODEL_ERROR * (amount[0] * expected[ring, one] + noise[one])) ** 2
                system[one, bands], system[one, bands + 1] = expected[ring, one], noise_gains[one]
            # Gauss-Jordan elimination. A covariance needs no pivoting.
            for pivot in range(bands):
                for row in range(bands):
                    share = system[row, pivot] / system[pivot, pivot] if row != pivot else 0.0
                    for column in range(pivot + 1, bands + 2):
                        system[row, column] -= share * system[pivot, column]
            for band in range(bands):
                for side in range(2):
                    solved[side, azimuth, ring, band] = system[band, bands + side] / system[band, band]
    return solved
