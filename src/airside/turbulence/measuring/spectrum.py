"""Von Kármán turbulence, and what a LiDAR sees of it. Everything is for an EDR of 1.

The energy spectrum is E(k) = α k⁴ / (1/L² + k²)^(17/6), with L the outer scale as Mann (1994) defines it.
The integral scale along the wind is then 0.747 L. Wavenumbers are in rad/m.
"""

from functools import lru_cache

import numpy as np
from scipy.special import beta, kv
from scipy.special import gamma as gamma_function

from airside.arrays import Floats
from airside.turbulence.instrument import pulse_sigma_m
from airside.turbulence.measuring.sheared import shear_gains

# D(r) = C ε^⅔ r^⅔. The paper takes C = 2, which makes α 1.52.
KOLMOGOROV_C = 2.0
ALPHA = KOLMOGOROV_C * 55 / (27 * gamma_function(1 / 3))

# Phase advance from one gate to the next, at the middles of equal bins up to the Nyquist limit.
PHASES = (np.arange(96) + 0.5) * np.pi / 96
_ALIASES = 2 * np.pi * np.arange(-2, 3)
_ACROSS = np.geomspace(1e-5, 30, 120)


def line_spectrum(wavenumber: Floats, outer_scale_m: float) -> Floats:
    """Two-sided spectrum of the velocity along a line."""
    return 9 / 55 * ALPHA * (outer_scale_m**-2 + wavenumber**2) ** (-5 / 6)


def point_structure_function(lag_m: Floats, outer_scale_m: float) -> Floats:
    """Longitudinal structure function with no averaging, in closed form."""
    variance = 9 / 55 * ALPHA * outer_scale_m ** (2 / 3) * beta(1 / 2, 1 / 3)
    scaled = lag_m / outer_scale_m
    return 2 * variance * (1 - 2 ** (2 / 3) / gamma_function(1 / 3) * scaled ** (1 / 3) * kv(1 / 3, scaled))


def plane_spectra(wavenumber: Floats, outer_scale_m: float) -> tuple[Floats, Floats]:
    """Spectra in a plane through the turbulence, of the velocity along and across the plane's wave vector.

    These are the spectral tensor's components, integrated over the third wavenumber.
    """
    total_sq = outer_scale_m**-2 + wavenumber**2
    along = ALPHA / (4 * np.pi) * beta(3 / 2, 4 / 3) * total_sq ** (-4 / 3)
    return along, along * (1 + beta(1 / 2, 7 / 3) / beta(3 / 2, 4 / 3) * wavenumber**2 / total_sq)


@lru_cache(maxsize=256)
def _swept_spectrum(gate_spacing_m: float, outer_scale_m: float, swept_m: tuple[float, ...], gamma: float) -> Floats:
    """Line spectrum after averaging across the beam, as (swept distance, alias, phase)."""
    along_beam = (PHASES + _ALIASES[:, None]) / gate_spacing_m
    still = line_spectrum(along_beam, outer_scale_m)
    if not any(swept_m) and not gamma:
        return np.broadcast_to(still, (len(swept_m), *still.shape))
    magnitude_sq = along_beam[..., None] ** 2 + _ACROSS**2
    along, across = plane_spectra(np.sqrt(magnitude_sq), outer_scale_m)
    along, across = along * along_beam[..., None] ** 2 / magnitude_sq * _ACROSS, across * _ACROSS**3 / magnitude_sq
    along_gain, across_gain = shear_gains(np.sqrt(magnitude_sq), outer_scale_m, gamma) if gamma else (1.0, 1.0)
    energy = along * along_gain + across * across_gain
    kept = np.sinc(np.outer(_ACROSS, swept_m) / (2 * np.pi)) ** 2
    return np.moveaxis(energy @ kept / (along + across).sum(axis=-1, keepdims=True), -1, 0) * still


def gate_spectrum(
    gate_spacing_m: float,
    gate_length_m: float,
    outer_scale_m: float,
    pulses_ns: Floats,
    swept_m: tuple[float, ...] = (0.0,),
    gamma: float = 0.0,
) -> Floats:
    """Spectrum of a ray's gates, as (pulse, swept distance, phase). Its mean over the phases is their variance.

    A gate is the true velocity averaged over a Gaussian pulse and a square gate (Frehlich et al. 1998),
    and over the distance that the beam moves sideways while it gathers the ray. With Mann's `gamma` above 0
    the turbulence is sheared, and the spectrum is the mean over all bearings.
    """
    along_beam = (PHASES + _ALIASES[:, None]) / gate_spacing_m
    sigma_m = np.array([pulse_sigma_m(pulse) for pulse in pulses_ns])[:, None, None]
    kept = np.exp(-((along_beam * sigma_m) ** 2)) * np.sinc(along_beam * gate_length_m / (2 * np.pi)) ** 2
    swept = _swept_spectrum(gate_spacing_m, outer_scale_m, swept_m, gamma)
    return 2 * np.pi / gate_spacing_m * np.einsum("pak,sak->psk", kept, swept)


def structure_response(lags: Floats) -> Floats:
    """Weights, as (phase, lag in gates), that turn a gate spectrum into its structure function."""
    return 2 * (1 - np.cos(np.outer(PHASES, lags))) / len(PHASES)
