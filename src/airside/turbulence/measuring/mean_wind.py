"""Take the mean wind out of a sweep."""

import numpy as np
from scipy.ndimage import correlate1d

from airside.arrays import Floats
from airside.turbulence.instrument import Instrument
from airside.turbulence.measuring.bands import FINE, GAINS
from airside.turbulence.measuring.spectrum import PHASES

# The wind may change over this much height without counting as turbulence.
_LAYER_M = 10.0
_LONGEST_SMOOTHING_M = 300.0
_MOST_OF_A_CIRCLE_DEG = 270.0
# Turbulence stays alike across the beam for about this share of its wavelength along it.
_WIDTH_PER_WAVELENGTH = 0.27
_MOST_TAKEN = 0.6


def fluctuations(velocity_mps: Floats, azimuth_deg: Floats, gate_spacing_m: float, elevation_deg: float) -> Floats:
    """Radial velocity less that of a horizontal wind fitted at each height. NaN stays NaN.

    The fit is a sine of azimuth around each ring of gates, and a straight line through nearby rings. It is made to the
    steps from gate to gate. A fit to the velocities would jump wherever some rays lose their signal, and put that
    jump into the rays that go on.
    """
    steps = np.diff(velocity_mps, axis=1, prepend=np.nan)
    sigma = _smoothing_gates(gate_spacing_m, elevation_deg)
    offset = np.arange(-np.ceil(3 * sigma), np.ceil(3 * sigma) + 1) / sigma
    kernel = np.exp(-(offset**2) / 2)

    def nearby(rings: Floats, power: int) -> Floats:
        return correlate1d(rings, kernel * offset**power, axis=0, mode="constant")

    terms = [np.sin(np.radians(azimuth_deg)), np.cos(np.radians(azimuth_deg))]
    if np.ptp(azimuth_deg) >= _MOST_OF_A_CIRCLE_DEG:
        terms.append(np.ones(len(azimuth_deg)))  # mean updraught, divergence, or a bias of that gate
    basis, size = np.stack(terms, axis=1), len(terms)
    outer = (basis[:, :, None] * basis[:, None, :]).reshape(-1, size**2)
    known = np.isfinite(steps)
    normal = (known.T @ outer).reshape(-1, size, size)
    target = np.where(known, steps, 0.0).T @ basis
    level, slope, bend = (nearby(normal, power) for power in range(3))
    left = np.block([[level, slope], [slope, bend]])
    right = np.concatenate([nearby(target, 0), nearby(target, 1)], axis=1)
    wind = np.linalg.solve(left + 1e-6 * np.eye(2 * size), right[..., None])[:, :size, 0]
    residual = velocity_mps - basis @ wind.cumsum(axis=0).T
    # The steps leave open the wind at the first ring.
    first_wind, *_ = np.linalg.lstsq(basis, np.nansum(residual, axis=1) / np.isfinite(residual).sum(axis=1).clip(1))
    return residual - (basis @ first_wind)[:, None]


def share_left(rays: Floats, range_m: Floats, instrument: Instrument) -> Floats:
    """How much of each band's power `fluctuations` leaves, as (band, gate), where a whole ring's fine band counts as 1.

    Where a ring has few independent `rays`, its mean wind takes large eddies with it. Left so, the outer scale would
    read short, and far sectors, where a sweeping beam sees only large eddies, would read high.
    """
    inertial = GAINS * PHASES[:, None] ** (-5 / 3)
    inertial /= inertial.sum(axis=0)
    sigma = _smoothing_gates(instrument.gate_spacing_m, instrument.elevation_deg)
    exposed = (1 - (1 - np.exp(-((sigma * PHASES) ** 2) / 2)) ** 2) @ inertial
    width_m = _WIDTH_PER_WAVELENGTH * 2 * np.pi * instrument.gate_spacing_m / (PHASES @ inertial)
    rays_an_eddy = np.hypot(1, width_m[:, None] / instrument.ray_gap_m(range_m.clip(1)))
    terms = 3 if instrument.span_deg >= _MOST_OF_A_CIRCLE_DEG else 2
    left, of_whole_ring = (
        1 - exposed[:, None] * np.minimum(terms * rays_an_eddy / count, _MOST_TAKEN)
        for count in (np.maximum(rays, 1), instrument.span_deg / instrument.ray_spacing_deg)
    )
    return left / of_whole_ring[FINE]


def _smoothing_gates(gate_spacing_m: float, elevation_deg: float) -> float:
    sine = max(abs(np.sin(np.radians(elevation_deg))), _LAYER_M / _LONGEST_SMOOTHING_M)
    return max(_LAYER_M / sine / gate_spacing_m, 0.3)
