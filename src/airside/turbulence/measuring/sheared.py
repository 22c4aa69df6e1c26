"""Turbulence stretched by a steady shear (Mann 1994, J. Fluid Mech. 273), as a horizontal plane cuts it.

Small eddies die before the shear can stretch them, so EDR keeps its meaning. Large ones grow long in the direction
of the wind, and gain energy. Mann's Γ sets how much: 0 is isotropic, and IEC 61400-1 takes 3.9 for neutral air.
"""

from functools import lru_cache

import numpy as np
from scipy.special import hyp2f1

from airside.arrays import Floats, Ints

# Wavenumbers are in units of one over the outer scale.
_WAVENUMBERS = np.geomspace(0.03, 3000, 96)
_ANGLES_RAD = (np.arange(48) + 0.5) * np.pi / 48
_UPWARD_STEPS = np.linspace(-6.5, 6.5, 79)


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
    energy = (1 + born_sq) ** (-17 / 6)
    return (
        energy * (born_sq - k1**2 - 2 * k1 * born_k3 * zeta1 + flat_sq * zeta1**2),
        energy * (born_sq - k2**2 - 2 * k2 * born_k3 * zeta2 + flat_sq * zeta2**2),
        energy * (-k1 * k2 - k1 * born_k3 * zeta2 - k2 * born_k3 * zeta1 + flat_sq * zeta1 * zeta2),
    )


@lru_cache(maxsize=8)
def _plane_covariance(gamma: float) -> Floats:
    """Of the velocity along the wave vector, that across it, and the two together, as (3, wavenumber, angle).

    Only its ratio to that for a Γ of 0 is used, so it has no scale.
    """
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
    )


def shear_gains(wavenumber: Floats, outer_scale_m: float, gamma: float) -> tuple[Floats, Floats]:
    """By how much shear multiplies the two `plane_spectra`, in the mean over all directions."""
    gains = _plane_covariance(gamma)[:2].mean(axis=-1) / _plane_covariance(0.0)[:2].mean(axis=-1)
    along, across = (np.interp(np.log(wavenumber * outer_scale_m), np.log(_WAVENUMBERS), each) for each in gains)
    return along, across


@lru_cache(maxsize=8)
def _factors(gamma: float) -> Floats:
    along, across, both = _plane_covariance(gamma)
    still_along, still_across, _ = _plane_covariance(0.0)
    squares = [along / still_along, both**2 / along / still_across, (across - both**2 / along).clip(0) / still_across]
    return np.sqrt(squares) * np.stack([np.ones_like(both), np.sign(both), np.ones_like(both)])


def shear_factors(wavenumber: Floats, off_wind_rad: Floats, outer_scale_m: float, gamma: float) -> Floats:
    """By how much shear multiplies the amplitudes of single waves, as (3, wave).

    The first is for the velocity along the wave vector. The velocity across it has a part that moves in step with
    that, and a free part.
    """
    row = np.log(wavenumber * outer_scale_m / _WAVENUMBERS[0]) / np.log(_WAVENUMBERS[1] / _WAVENUMBERS[0])
    rows: Ints = row.round().clip(0, len(_WAVENUMBERS) - 1).astype(int)
    columns: Ints = np.floor(off_wind_rad / np.pi * len(_ANGLES_RAD)).astype(int) % len(_ANGLES_RAD)
    return _factors(gamma)[:, rows, columns]


def swing_with_bearing(lag_m: float, outer_scale_m: float, gamma: float) -> float:
    """By what share the second difference at this lag is greater along the wind than in the mean of two bearings."""
    along, across, both = _plane_covariance(gamma)
    sizes = []
    for bearing_rad in (0, np.pi / 2):
        cos, sin = np.cos(_ANGLES_RAD - bearing_rad), np.sin(_ANGLES_RAD - bearing_rad)
        energy = (along * cos**2 + across * sin**2 - 2 * both * cos * sin) * _WAVENUMBERS[:, None] ** 2
        gain = np.sin(np.outer(_WAVENUMBERS, cos) * lag_m / outer_scale_m / 2) ** 4
        sizes.append(np.sqrt((energy * gain).sum()))
    return float((sizes[0] - sizes[1]) / (sizes[0] + sizes[1]))
