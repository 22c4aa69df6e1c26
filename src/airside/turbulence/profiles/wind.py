"""The wind at each height, from beams that look different ways: a PPI (the VAD method) or a DBS cycle."""

from dataclasses import dataclass

import numpy as np

from airside.arrays import Bools, Floats, ratio
from airside.readers.scans.rays import Rays
from airside.readers.scans.sweeps import MIN_RAYS
from airside.turbulence.scans.ground import beam_height_m

_LEAST_SIGNAL_SHARE = 1 / 3
_LEAST_BEAMS = 5
# How much the beams' directions may magnify an error. A full circle gives 1.4, and a quarter 2.4.
_MOST_DILUTION = 2.5
_MOST_DILUTION_WITH_UPDRAUGHT = 3.0
# Steeper beams see too much of the updraught for it to be ignored.
_STEEPEST_WITHOUT_UPDRAUGHT_DEG = 45.0
_MOST_ERROR_MPS = 2.0
_MOST_ERROR_SHARE = 0.25
_MOST_SCATTER_MPS = 3.0
_MOST_RAY_CORRELATION = 0.95


@dataclass(frozen=True)
class Wind:
    """By gate of the lowest ray. NaN where it is unknown."""

    height_m: Floats
    east_mps: Floats
    north_mps: Floats
    error_mps: Floats  # the standard error of the vector; NaN too where there is no beam to spare
    has_signal: Bools
    is_seen_around: Bools


def fit_wind(scan: Rays) -> Wind:
    """Least squares for a uniform wind at each height (Browning and Wexler 1968). Screened gates are NaN."""
    lowest_deg = float(np.median(scan.elevation_deg[scan.elevation_deg <= scan.elevation_deg.min() + 1]))
    height_m = beam_height_m(scan.range_m, lowest_deg)
    velocity = scan.velocity_mps.copy()
    is_steeper = scan.elevation_deg > lowest_deg + 1
    for ray in np.flatnonzero(is_steeper):
        own_m = beam_height_m(scan.range_m, scan.elevation_deg[ray])
        velocity[ray] = np.interp(height_m, own_m, velocity[ray], left=np.nan, right=np.nan)

    azimuth, elevation = np.radians(scan.azimuth_deg), np.radians(scan.elevation_deg)
    to_level = np.cos(np.radians(lowest_deg))
    # Round one cone, the third term is whatever all rays share: updraught, falling rain or divergence.
    upward = np.sin(elevation) if is_steeper.any() else np.ones(len(azimuth))
    beams = np.c_[np.c_[np.sin(azimuth), np.cos(azimuth)] * np.cos(elevation)[:, None] / to_level, upward]
    known = np.isfinite(velocity)
    counts = known.sum(axis=0)
    normal = (known.T @ (beams[:, :, None] * beams[:, None]).reshape(-1, 9)).reshape(-1, 3, 3) + 1e-9 * np.eye(3)
    with_updraught, without = np.linalg.inv(normal), np.zeros(normal.shape)
    without[:, :2, :2] = np.linalg.inv(normal[:, :2, :2])

    def dilution(inverse: Floats) -> Floats:
        east, north, both = inverse[:, 0, 0], inverse[:, 1, 1], inverse[:, 0, 1]
        greater_eigenvalue = (east + north) / 2 + np.hypot((east - north) / 2, both)
        return np.sqrt(greater_eigenvalue * counts.clip(1))

    has_updraught = dilution(with_updraught) <= _MOST_DILUTION_WITH_UPDRAUGHT
    inverse = np.where(has_updraught[:, None, None], with_updraught, without)
    is_seen_around = has_updraught | (
        (dilution(without) <= _MOST_DILUTION) & (lowest_deg <= _STEEPEST_WITHOUT_UPDRAUGHT_DEG)
    )
    fitted = np.einsum("gij,gj->gi", inverse, np.where(known, velocity, 0.0).T @ beams)

    residual = np.where(known, velocity - beams @ fitted.T, 0.0)
    squares = (residual**2).sum(axis=0)
    scatter = np.sqrt(ratio(squares, counts - 2.0 - has_updraught))
    # Close rays see the same eddies, so they count as fewer.
    alike = np.nan_to_num(ratio((residual[1:] * residual[:-1]).sum(axis=0), squares)).clip(0, _MOST_RAY_CORRELATION)
    error = scatter * np.sqrt((inverse[:, 0, 0] + inverse[:, 1, 1]) * (1 + alike) / (1 - alike)) / to_level
    speed = np.hypot(fitted[:, 0], fitted[:, 1]) / to_level
    # Noise averages to nothing, which would pass for calm.
    is_doubtful = scatter > np.maximum(_MOST_SCATTER_MPS, _MOST_ERROR_SHARE * speed * to_level)
    # The one spare beam of a DBS cycle says too little to reject a wind on.
    is_doubtful |= (error > np.maximum(_MOST_ERROR_MPS, _MOST_ERROR_SHARE * speed)) & (counts >= MIN_RAYS)
    # Where one beam of a DBS cycle fails, the others are weak too, and nothing is left to check them by.
    has_signal = counts >= max(_LEAST_SIGNAL_SHARE * len(beams), min(len(beams), _LEAST_BEAMS))
    east, north, error = (
        np.where(has_signal & is_seen_around & ~is_doubtful, each, np.nan)
        for each in (fitted[:, 0] / to_level, fitted[:, 1] / to_level, error)
    )
    return Wind(height_m, east, north, error, has_signal, is_seen_around)
