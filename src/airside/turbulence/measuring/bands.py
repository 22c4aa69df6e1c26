"""Split the velocity along each ray into bands of eddy size.

Each band is a second or higher difference, so a wind that changes steadily along the ray adds nothing.
Turbulence fills the coarse bands more than the fine ones, and noise does the opposite.
"""

import numpy as np
from scipy.ndimage import correlate1d

from airside.arrays import Floats
from airside.turbulence.measuring.spectrum import PHASES


def _second_difference(lag: int) -> Floats:
    """Of velocities first averaged over the lag, which keeps noise out."""
    taps = np.zeros(2 * lag + 1)
    taps[::lag] = [1, -2, 1]
    return taps if lag == 1 else np.convolve(taps, np.convolve(np.ones(lag), [0.5, 0.5]) / lag)


FILTERS = (np.array([1.0, -4, 6, -4, 1]), _second_difference(1), _second_difference(2), _second_difference(4))
# Power gain of each band, as (phase, band).
GAINS = np.stack([np.abs(np.exp(1j * np.outer(PHASES, np.arange(len(f)))) @ f) ** 2 for f in FILTERS], axis=1)
NOISE_GAINS = GAINS.mean(axis=0)
FINE, MIDDLE = 1, 2
LEAST_SAMPLES = 1e-6
_GAIN_PAIRS = 2 * (GAINS[:, :, None] * GAINS[:, None, :]).reshape(len(PHASES), -1) / len(PHASES)


def band_powers(velocity_mps: Floats) -> Floats:
    """The square of each band, as (band, ray, gate). NaN where it would need a missing gate."""
    # Coarse bands hardly notice a lone missing gate, and would otherwise lose most of their samples to outliers.
    padded = np.pad(velocity_mps, ((0, 0), (1, 1)), constant_values=np.nan)
    between = (padded[:, :-2] + padded[:, 2:]) / 2
    bridged = np.where(np.isnan(velocity_mps), between, velocity_mps)
    return np.stack(
        [
            correlate1d(bridged if band >= MIDDLE else velocity_mps, taps, axis=1, mode="constant", cval=np.nan) ** 2
            for band, taps in enumerate(FILTERS)
        ]
    )


def expected_powers(spectrum: Floats) -> Floats:
    """Mean band powers, as (..., band), of gates with this spectrum."""
    return spectrum @ GAINS / len(PHASES)


def power_covariance(spectrum: Floats, samples: Floats) -> Floats:
    """Covariance, as (..., band, band), of the mean powers of so many Gaussian samples in each band."""
    samples = np.maximum(samples, LEAST_SAMPLES)
    return covariance_of_one(spectrum**2) / np.maximum(samples[..., :, None], samples[..., None, :])


def covariance_of_one(squared_spectrum: Floats) -> Floats:
    """The same for one sample. It is linear in the square of the spectrum."""
    return (squared_spectrum @ _GAIN_PAIRS).reshape(*squared_spectrum.shape[:-1], len(FILTERS), len(FILTERS))
