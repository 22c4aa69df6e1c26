"""What the sectors around each sector say, as features for the pooled estimate.

Levels are compared on the scale ½ log(EDR² + noise level). Where the signal is good that is log EDR,
and where it is weak the errors on it stay about as large, instead of growing without bound.
"""

import numba
import numpy as np
from numba.extending import register_jitable

from airside.arrays import Bools, Floats
from airside.turbulence.measuring.sector_fit import SectorFit
from airside.turbulence.measuring.windows import mean_nearby

# Sectors overlap by half, so a reach of two steps takes in the next whole sector and no more.
_POOL_REACH = 2
_SURVEY_REACH = 4
_ALIKE_SIGMAS = 2.5
_WIDTH = 2 * _POOL_REACH + 1
_STEPS = np.arange(-_POOL_REACH, _POOL_REACH + 1)
_CLOSENESS = np.exp(-(_STEPS[:, None] ** 2 + _STEPS**2) / 8)
_MOST_UNEVEN = 25.0


@register_jitable
def to_scale(level: Floats | float, noise_level: Floats) -> Floats:
    return np.log(np.maximum(level + noise_level, 0.2 * noise_level)) / 2


def to_edr(scaled: Floats, noise_level: Floats) -> Floats:
    return np.sqrt(np.maximum(np.exp(2 * scaled) - noise_level, 0))


def _padded(values: Floats, reach: int, wraps: bool) -> Floats:
    """With NaN beyond the sweep."""
    padded = np.full((len(values) + 2 * reach, values.shape[1] + 2 * reach), np.nan)
    padded[reach:-reach, reach:-reach] = values
    if wraps and len(values) > 2 * reach:
        padded[:reach], padded[-reach:] = padded[-2 * reach : -reach], padded[reach : 2 * reach]
    return padded


def neighbour_features(fit: SectorFit, has_signal: Bools, wraps: bool) -> dict[str, Floats]:
    """`pooled` is a first estimate on the scale above; the `x_` features are differences from it or have no unit.

    None of them tells how strong the turbulence is, so the model cannot lean towards the commonest class.
    """
    level = np.where(has_signal, fit.level, np.nan)
    own = to_scale(level, fit.noise_level)
    own_sd = fit.level_sd / (2 * np.exp(2 * own))
    levels, floors, counts = (_padded(each, _POOL_REACH, wraps) for each in (level, fit.noise_level, fit.samples))
    (pooled, samples, near, wide, near_spread, wide_spread, unevenness), apart = _pool(levels, floors, counts, own_sd)
    features = {
        "x_own": own - pooled,
        "x_own_sd": own_sd,
        "x_pooled_sectors": samples / np.maximum(fit.samples, 1e-9),
        "x_near": near - pooled,
        "x_wide": wide - pooled,
        "x_near_spread": near_spread / own_sd,
        "x_wide_spread": wide_spread / own_sd,
        "x_noise_share": fit.noise_level / np.exp(2 * pooled),
    }
    for name, line in (("azimuth", apart[..., _POOL_REACH]), ("range", apart[..., _POOL_REACH, :])):
        for step in (1, 2):
            before, after = line[..., _POOL_REACH - step], line[..., _POOL_REACH + step]
            features[f"x_{name}_{step}_low"] = np.fmin(before, after)
            features[f"x_{name}_{step}_high"] = np.fmax(before, after)
    for band in range(fit.band_levels.shape[-1]):
        features[f"x_band_{band}"] = to_scale(fit.band_levels[..., band], fit.noise_level) - pooled

    nearby = mean_nearby(_padded(unevenness, _SURVEY_REACH, wraps), (2 * _SURVEY_REACH + 1, 2 * _SURVEY_REACH + 1))
    features["x_uneven_nearby"] = nearby[_SURVEY_REACH:-_SURVEY_REACH, _SURVEY_REACH:-_SURVEY_REACH]
    known = unevenness[np.isfinite(unevenness)]
    features["x_uneven_sweep"] = np.full(own.shape, known.mean() if len(known) else np.nan)
    return {"pooled": pooled, "noise_level": fit.noise_level, **features}


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _pool(level: Floats, noise_level: Floats, samples: Floats, own_sd: Floats) -> tuple[Floats, Floats]:
    """From padded arrays: seven results for each sector, and how far each neighbour is from its pooled level."""
    azimuths, ranges = own_sd.shape
    results, apart = np.full((7, azimuths, ranges), np.nan), np.full((azimuths, ranges, _WIDTH, _WIDTH), np.nan)
    levels, scaled, trust, alike, weights, squares, uneven, even = np.ones((8, _WIDTH, _WIDTH))
    middle = _POOL_REACH
    for azimuth in range(azimuths):
        for ring in range(ranges):
            own_level, floor = level[azimuth + middle, ring + middle], noise_level[azimuth + middle, ring + middle]
            if np.isnan(own_level):
                continue
            sd, strength = own_sd[azimuth, ring], max(own_level, 0.0)
            for i in range(_WIDTH):
                for j in range(_WIDTH):
                    at = azimuth + i, ring + j
                    levels[i, j], scaled[i, j] = level[at], to_scale(level[at], floor)
                    trust[i, j] = samples[at] * ((strength + floor) / (strength + noise_level[at])) ** 2
            pooled = own = scaled[middle, middle]
            for _ in range(2):
                total = _weigh(scaled, trust, pooled, sd, alike, weights)
                pooled = to_scale(_mean(levels, weights, middle), floor)
            for i in range(_WIDTH):
                for j in range(_WIDTH):
                    apart[azimuth, ring, i, j] = scaled[i, j] - pooled
                    squares[i, j] = (scaled[i, j] - pooled) ** 2
                    # How much sectors that share no gates differ, against what chance alone would give.
                    chance_sq = np.minimum(((scaled[i, j] - own) / sd) ** 2, _MOST_UNEVEN)
                    uneven[i, j] = np.nan if i % 2 or j % 2 else chance_sq
            near, wide = to_scale(_mean(levels, trust, 1), floor), to_scale(_mean(levels, trust, middle), floor)
            spreads = np.sqrt(_mean(squares, even, 1)), np.sqrt(_mean(squares, even, middle))
            for number, value in enumerate((pooled, total, near, wide, *spreads, _mean(uneven, even, middle))):
                results[number, azimuth, ring] = value
    return results, apart


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _weigh(scaled: Floats, trust: Floats, pooled: float, sd: float, alike: Floats, weights: Floats) -> float:
    """Fill the `weights` of a sector's neighbours by how well they agree with it, and give their sum."""
    for i in range(_WIDTH):
        for j in range(_WIDTH):
            alike[i, j] = np.exp(-(((scaled[i, j] - pooled) / (_ALIKE_SIGMAS * sd)) ** 4) / 2)
    total = 0.0
    for i in range(_WIDTH):
        for j in range(_WIDTH):
            weight = trust[i, j] * _CLOSENESS[i, j] * alike[i, j]
            if i == j == _POOL_REACH:
                weight = trust[i, j]
            elif 0 < i < _WIDTH - 1 and 0 < j < _WIDTH - 1 and not np.isnan(alike[2 * i - 2, 2 * j - 2]):
                # One that overlaps ours has its other half in the next one out, where a change shows twice as well.
                weight *= np.sqrt(alike[2 * i - 2, 2 * j - 2])
            weights[i, j] = 0.0 if np.isnan(weight) else weight
            total += weights[i, j]
    return total


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _mean(values: Floats, weights: Floats, reach: int) -> float:
    """Of the known values within so many steps of the middle."""
    total = weight = 0.0
    for i in range(_POOL_REACH - reach, _POOL_REACH + reach + 1):
        for j in range(_POOL_REACH - reach, _POOL_REACH + reach + 1):
            if not np.isnan(values[i, j] * weights[i, j]):
                total, weight = total + values[i, j] * weights[i, j], weight + weights[i, j]
    return total / weight
