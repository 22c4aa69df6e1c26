"""A sweep's velocities, cleaned for wind shear.

The screening for EDR drops whatever departs from its neighbours by a few times their scatter, and every bright echo.
That can be the rim of a microburst, or its rain. Here a gate goes only if no wind could explain it.
"""

import numpy as np
from scipy import ndimage

from airside.arrays import Bools, Floats, ratio
from airside.readers.scans.rays import Rays
from airside.turbulence.measuring.screening import Gate, screen_signal

_ALONG_RAY = (1, 7)  # rays, gates
_NEARBY = (3, 9)
_MOST_DEPARTURE_MPS = 6.0
# Pure noise spreads over the instrument's whole band, so about half of it falls near any one value.
_LEAST_AGREEING_SHARE = 0.7
_STILL_MPS, _JUMP_TO_STILL_MPS = 0.5, 3.0
# Wind LiDARs fold at 19 m/s or more. A sweep that stays well under that has not folded.
_LOWEST_FOLDING_MPS = 14.0
_FOLD_JUMP = 1.8  # times the fastest gate
_STEEPEST = 0.4  # the share of the band by which the wind may change from gate to gate


def air_velocity_mps(sweep: Rays) -> Floats:
    """Radial velocity as (ray, gate), unfolded, and NaN where the gate holds noise or a hard target."""
    verdict = screen_signal(sweep)
    is_echo = verdict == Gate.HARD_TARGET_OR_CLOUD
    velocity = np.where((verdict == Gate.USED) | is_echo, sweep.velocity_mps, np.nan)
    if np.isnan(velocity).all():
        return velocity
    velocity[_stands_still(velocity, is_echo)] = np.nan
    band_mps = 2 * max(np.nanmax(np.abs(velocity), initial=0), _LOWEST_FOLDING_MPS)
    velocity[~_agrees_with_neighbours(velocity, band_mps)] = np.nan
    return _unfolded(velocity)


def _stands_still(velocity: Floats, is_echo: Bools) -> Bools:
    """Buildings and terrain: runs of gates at rest that echo, or that the air before them does not slow into."""
    is_still = np.abs(velocity) < _STILL_MPS
    before = np.abs(np.pad(velocity[:, :-1], ((0, 0), (1, 0))))
    starts = is_still & (is_echo | (before > _JUMP_TO_STILL_MPS))
    return ndimage.binary_propagation(starts, np.ones((1, 3), bool), is_still)


def _agrees_with_neighbours(velocity: Floats, band_mps: float) -> Bools:
    """Differences are taken round the band, since the two sides of a fold are neighbours."""
    half = _ALONG_RAY[1] // 2
    padded = np.pad(velocity, ((0, 0), (half, half)), constant_values=np.nan)
    others = np.stack([padded[:, at : at + velocity.shape[1]] for at in range(2 * half + 1) if at != half])
    steps_mps = _wrapped(others - velocity, band_mps)
    close, known = (gates.sum(axis=0) for gates in (np.abs(steps_mps) <= _MOST_DEPARTURE_MPS, np.isfinite(others)))
    agrees = close >= np.maximum(known / 2, 2)
    # On a steep ramp a gate is unlike all its neighbours, but it lies between the next two.
    before_mps, after_mps = steps_mps[half - 1 : half + 1]
    steeper_mps = np.maximum(np.abs(before_mps), np.abs(after_mps))
    is_between = (before_mps * after_mps < 0) & (steeper_mps < _STEEPEST * band_mps)
    agrees |= is_between & ndimage.binary_closing(agrees, np.ones(_ALONG_RAY, bool))
    for size in (_ALONG_RAY, _NEARBY):
        agreeing, measured = (
            ndimage.uniform_filter(gates.astype(float), size) for gates in (agrees, np.isfinite(velocity))
        )
        agrees &= ratio(agreeing, measured) >= _LEAST_AGREEING_SHARE
    return agrees


def _unfolded(velocity: Floats) -> Floats:
    """Files do not state where they fold. If they do fold, the fastest gates show it, beside their opposites."""
    limit_mps = np.nanmax(np.abs(velocity), initial=0)
    jumps_mps = np.concatenate([np.abs(np.diff(velocity, axis=axis)).ravel() for axis in (0, 1)])
    if limit_mps < _LOWEST_FOLDING_MPS or not (jumps_mps > _FOLD_JUMP * limit_mps).any():
        return velocity
    band_mps, unfolded = 2 * limit_mps, velocity.copy()
    rays = np.flatnonzero(np.isfinite(velocity).any(axis=1))
    starts_mps = np.empty(len(rays))
    for number, ray in enumerate(rays):
        gates = np.flatnonzero(np.isfinite(velocity[ray]))
        unfolded[ray, gates] = np.unwrap(velocity[ray, gates], period=band_mps)
        starts_mps[number] = unfolded[ray, gates[0]]
    # In a gale even the first gates fold, but only on the rays that point along the wind.
    folds = np.round((np.unwrap(starts_mps, period=band_mps) - starts_mps) / band_mps)
    folds -= np.round(np.mean(starts_mps / band_mps + folds))
    unfolded[rays] += band_mps * folds[:, None]
    return unfolded


def _wrapped(difference_mps: Floats, band_mps: float) -> Floats:
    return difference_mps - band_mps * np.round(difference_mps / band_mps)
