"""What a row of rays would measure at an EDR of 1, along the beam and from one ray to the next.

Successive rays cut the turbulence a little way apart, because the wind has carried it on or the beam has moved.
So they share their eddies, and do not share their noise.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from airside.arrays import Floats
from airside.turbulence.measuring.bands import GAINS
from airside.turbulence.measuring.spectrum import PHASES, gate_spectrum, plane_spectra

OUTER_SCALES_M = np.geomspace(30, 2000, 7)
SPACINGS_M = np.geomspace(0.2, 1000, 22)  # between successive rays, in the moving air
NOISE_CORRELATIONS = np.linspace(0, 0.6, 7)  # between neighbouring gates
RAY_LAGS = (1, 3)

_COARSER = np.s_[1::3]
GATE_PHASES, BAND_GAINS = PHASES[_COARSER], GAINS[_COARSER]
# Phase advance from ray to ray. Bins are narrow near zero, where a slow wind puts all the turbulence.
_RAY_EDGES = np.pi * np.linspace(0, 1, 33) ** 2.5
RAY_PHASES, RAY_WEIGHTS = (_RAY_EDGES[1:] + _RAY_EDGES[:-1]) / 2, np.diff(_RAY_EDGES) / np.pi
_ALIASES = 2 * np.pi * np.arange(-2, 3)
_BEYOND_ALIASES = 5 * np.pi * np.geomspace(1, 3000, 40)

_GATE_LAGS = np.arange(1, 4)
# As (correlation, phase), for a variance of 1. The correlation falls off as a Gaussian pulse does.
NOISE_SPECTRA = 1 + 2 * NOISE_CORRELATIONS[:, None] ** (_GATE_LAGS**2) @ np.cos(np.outer(_GATE_LAGS, GATE_PHASES))


@dataclass(frozen=True)
class RayResponse:
    along: Floats  # (outer scale, pulse, spacing, gate phase): the spectrum of one ray's gates
    across: Floats  # (outer scale, spacing, gate phase, ray phase): how that is shared out, with a mean of 1

    def powers(self, ray_gains: Floats) -> Floats:
        """Mean squares, as (outer scale, pulse, spacing, band and ray filter)."""
        shares = np.einsum("lsgr,grf->lsgf", self.across, ray_gains * RAY_WEIGHTS[:, None], optimize=True)
        gains = shares[..., None, :] * BAND_GAINS[..., None] / len(GATE_PHASES)
        return (self.along.swapaxes(1, 2) @ gains.reshape(*gains.shape[:3], -1)).swapaxes(1, 2)


def ray_gains(rays_in_mean: int | None, drift_gates: float = 0.0) -> Floats:
    """Power gains, as (gate phase, ray phase, filter), of a ray less the mean of so many, and of its later change.

    A wind along the beam moves the eddies by `drift_gates` from one ray to the next, which changes the smallest most.
    """
    drift = drift_gates * GATE_PHASES[:, None]
    turns = np.hypot(RAY_PHASES, drift).clip(max=np.pi) / (2 * np.pi)
    alone = 1 - (np.sinc(rays_in_mean * turns) / np.sinc(turns)) ** 2 if rays_in_mean else np.ones(turns.shape)
    return np.stack([alone, *(2 - 2 * np.cos(lag * RAY_PHASES) * np.cos(lag * drift) for lag in RAY_LAGS)], axis=-1)


@lru_cache(maxsize=16)
def ray_response(
    gate_spacing_m: float, gate_length_m: float, pulses_ns: tuple[float, ...], swept_share: float
) -> RayResponse:
    """`swept_share` is the share of the way to the next ray that one ray averages over."""
    swept_m = tuple(swept_share * SPACINGS_M)
    along = [
        gate_spectrum(gate_spacing_m, gate_length_m, scale_m, np.array(pulses_ns), swept_m)[..., _COARSER]
        for scale_m in OUTER_SCALES_M
    ]
    across = [_shares_across(gate_spacing_m, scale_m, swept_share) for scale_m in OUTER_SCALES_M]
    return RayResponse(np.stack(along), np.stack(across))


def _shares_across(gate_spacing_m: float, outer_scale_m: float, swept_share: float) -> Floats:
    along_beam = GATE_PHASES[:, None] / gate_spacing_m

    def energy(phases: Floats) -> Floats:
        """As (spacing, gate phase, phase)."""
        sideways = phases / SPACINGS_M[:, None, None]
        magnitude_sq = along_beam**2 + sideways**2
        along, across = plane_spectra(np.sqrt(magnitude_sq), outer_scale_m)
        kept = np.sinc(swept_share * phases / (2 * np.pi)) ** 2
        return (along * along_beam**2 + across * sideways**2) / magnitude_sq * kept

    shares = sum(energy(RAY_PHASES + alias) for alias in _ALIASES)
    # Eddies much smaller than the spacing are spread evenly.
    shares = shares + np.expand_dims(np.trapezoid(energy(_BEYOND_ALIASES), _BEYOND_ALIASES), -1) / np.pi
    return shares / (shares @ RAY_WEIGHTS)[..., None]
