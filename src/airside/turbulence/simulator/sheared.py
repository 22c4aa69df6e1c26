"""Turbulence stretched by a steady shear (Mann 1994, J. Fluid Mech. 273), as a horizontal plane cuts it.

Small eddies die before the shear can stretch them, so EDR keeps its meaning. Large ones grow long in the direction
of the wind, and gain energy. Mann's Γ sets how much: 0 is isotropic, and IEC 61400-1 takes 3.9 for neutral air.
"""

from functools import lru_cache

import numpy as np
from scipy.special import hyp2f1

from airside.arrays import Floats, Ints
from airside.turbulence.measuring.spectrum import ALPHA

# Wavenumbers are in units of one over the outer scale.
_WAVENUMBERS = np.geomspace(0.01, 3000, 96)
_ANGLES_RAD = (np.arange(48) + 0.5) * np.pi / 48
_UPWARD_STEPS = np.linspace(-5, 5, 61)


def _lifetime(wavenumber: Floats) -> Floats:
    """How long an eddy lasts, in units of the shear's own time, for a Γ of 1: Mann's equation 3.6."""
    knots = np.geomspace(1e-3, 1e6, 200)
    lifetimes = knots ** (-2 / 3) / np.sqrt(hyp2f1(1 / 3, 17 / 6, 4 / 3, -(knots**-2)))
    return np.exp(np.interp(np.log(wavenumber), np.log(knots), np.log(lifetimes)))


def _tensor(k1: Floats, k2: Floats, k3: Floats, gamma: float) -> tuple[Floats, Floats, Floats]:
    """Φ11, Φ22 and Φ12 by rapid distortion, with the first axis down the wind and the third up."""
    flat_sq = k1**2 + k2**2
    total_sq = flat_sq + k3**2
    beta = gamma * _lifetime(np.sqrt(total_sq))
    born_k3 = k3 + beta * k1
    born_sq = flat_sq + born_k3**2
    c1 = beta * k1**2 * (born_sq - 2 * born_k3**2 + beta * k1 * born_k3) / (total_sq * flat_sq)
    c2 = k2 * born_sq / flat_sq**1.5 * np.arctan2(beta * k1 * np.sqrt(flat_sq), born_sq - born_k3 * k1 * beta)
    zeta1, zeta2 = c1 - k2 / k1 * c2, k2 / k1 * c1 + c2
    energy = ALPHA / (4 * np.pi) * (1 + born_sq) ** (-17 / 6)
    return (
        energy * (born_sq - k1**2 - 2 * k1 * born_k3 * zeta1 + flat_sq * zeta1**2),
        energy * (born_sq - k2**2 - 2 * k2 * born_k3 * zeta2 + flat_sq * zeta2**2),
        energy * (-k1 * k2 - k1 * born_k3 * zeta2 - k2 * born_k3 * zeta1 + flat_sq * zeta1 * zeta2),
    )


def _plane_covariance(gamma: float) -> Floats:
    """Of the velocity along the wave vector, that across it, and the two together, as (3, wavenumber, angle)."""
    flat, cos, sin = _WAVENUMBERS[:, None, None], np.cos(_ANGLES_RAD), np.sin(_ANGLES_RAD)
    upward, step = flat * np.sinh(_UPWARD_STEPS), flat * np.cosh(_UPWARD_STEPS)
    uu, vv, uv = (
        (part * step).sum(axis=-1) for part in _tensor(flat * cos[:, None], flat * sin[:, None], upward, gamma)
    )
    return np.stack(
        [
            uu * cos**2 + vv * sin**2 + 2 * uv * cos * sin,
            uu * sin**2 + vv * cos**2 - 2 * uv * cos * sin,
            (vv - uu) * cos * sin + uv * (cos**2 - sin**2),
        ]
    ) * (_UPWARD_STEPS[1] - _UPWARD_STEPS[0])


@lru_cache(maxsize=8)
def _amplitudes(gamma: float) -> Floats:
    """The covariance's Cholesky factor, less the inertial range's slope so that near rows are alike."""
    along, across, both = _plane_covariance(gamma) * (1 + _WAVENUMBERS[:, None] ** 2) ** (4 / 3)
    return np.stack([np.sqrt(along), both / np.sqrt(along), np.sqrt((across - both**2 / along).clip(0))])


def sheared_amplitudes(wavenumber: Floats, off_wind_rad: Floats, outer_scale_m: float, gamma: float) -> Floats:
    """For waves in a horizontal plane, at an EDR of 1, as (3, wave): the amplitude of the velocity along the wave
    vector, that of the velocity across it which moves in step with the first, and that of the rest.
    """
    row = np.log(wavenumber * outer_scale_m / _WAVENUMBERS[0]) / np.log(_WAVENUMBERS[1] / _WAVENUMBERS[0])
    rows: Ints = row.round().clip(0, len(_WAVENUMBERS) - 1).astype(int)
    columns: Ints = np.floor(off_wind_rad / np.pi * len(_ANGLES_RAD)).astype(int) % len(_ANGLES_RAD)
    return _amplitudes(gamma)[:, rows, columns] * (outer_scale_m**-2 + wavenumber**2) ** (-2 / 3)
