"""What the sectors around each sector say, as features for the pooled estimate.

Levels are compared on the scale ½ log(EDR² + noise level). Where the signal is good that is log EDR,
and where it is weak the errors on it stay about as large, instead of growing without bound.
"""

import numpy as np

from airside.arrays import Bools, Floats, ratio
from airside.turbulence.measuring.sector_fit import SectorFit

# Sectors overlap by half, so a reach of two steps takes in the next whole sector and no more.
_POOL_REACH = 2
_SURVEY_REACH = 4
_ALIKE_SIGMAS = 2.5


def to_scale(level: Floats, noise_level: Floats) -> Floats:
    return np.log(np.maximum(level + noise_level, 0.2 * noise_level)) / 2


def to_edr(scaled: Floats, noise_level: Floats) -> Floats:
    return np.sqrt(np.maximum(np.exp(2 * scaled) - noise_level, 0))


def _around(values: Floats, reach: int, wraps: bool) -> Floats:
    """Each sector's surroundings, as (azimuth, range, azimuth step, range step), with NaN beyond the sweep."""
    padded = np.pad(values, ((0, 0), (reach, reach)), constant_values=np.nan)
    if wraps and len(values) > 2 * reach:
        padded = np.pad(padded, ((reach, reach), (0, 0)), mode="wrap")
    else:
        padded = np.pad(padded, ((reach, reach), (0, 0)), constant_values=np.nan)
    return np.lib.stride_tricks.sliding_window_view(padded, (2 * reach + 1, 2 * reach + 1))


def _mean(values: Floats, weights: Floats | float = 1.0) -> Floats:
    weighted = values * weights
    known = ~np.isnan(weighted)
    total, weight = (np.einsum("...ij->...", np.where(known, each, 0.0)) for each in (weighted, weights))
    return ratio(total, weight)


def neighbour_features(fit: SectorFit, has_signal: Bools, wraps: bool) -> dict[str, Floats]:
    """`pooled` is a first estimate on the scale above; the `x_` features are differences from it or have no unit.

    None of them tells how strong the turbulence is, so the model cannot lean towards the commonest class.
    """
    level = np.where(has_signal, fit.level, np.nan)
    floor = fit.noise_level[..., None, None]
    own = to_scale(level, fit.noise_level)
    own_sd = fit.level_sd / (2 * np.exp(2 * own))
    levels = _around(level, _POOL_REACH, wraps)
    scaled = to_scale(levels, floor)
    trust = (
        _around(fit.samples, _POOL_REACH, wraps)
        * (
            (level.clip(0) + fit.noise_level)[..., None, None]
            / (level.clip(0)[..., None, None] + _around(fit.noise_level, _POOL_REACH, wraps))
        )
        ** 2
    )
    steps = np.arange(-_POOL_REACH, _POOL_REACH + 1)
    closeness = np.exp(-(steps[:, None] ** 2 + steps**2) / 8)

    pooled = own
    for _ in range(2):
        unlike = (scaled - pooled[..., None, None]) / (_ALIKE_SIGMAS * own_sd[..., None, None])
        alike = np.exp(-(unlike**4) / 2)
        # A sector that overlaps ours has its other half in the next one out, where a change shows twice as well.
        alike[..., 1:-1, 1:-1] *= np.nan_to_num(alike[..., ::2, ::2], nan=1.0) ** 0.5
        weights = np.nan_to_num(trust * closeness * alike)
        weights[..., _POOL_REACH, _POOL_REACH] = fit.samples
        pooled = to_scale(_mean(levels, weights), fit.noise_level)

    apart = scaled - pooled[..., None, None]
    near = np.s_[..., 1:-1, 1:-1]
    features = {
        "x_own": own - pooled,
        "x_own_sd": own_sd,
        "x_pooled_sectors": weights.sum(axis=(-2, -1)) / np.maximum(fit.samples, 1e-9),
        "x_near": to_scale(_mean(levels[near], trust[near]), fit.noise_level) - pooled,
        "x_wide": to_scale(_mean(levels, trust), fit.noise_level) - pooled,
        "x_near_spread": np.sqrt(_mean(apart[near] ** 2)) / own_sd,
        "x_wide_spread": np.sqrt(_mean(apart**2)) / own_sd,
        "x_noise_share": fit.noise_level / np.exp(2 * pooled),
    }
    for name, line in (("azimuth", apart[..., _POOL_REACH]), ("range", apart[..., _POOL_REACH, :])):
        for step in (1, 2):
            before, after = line[..., _POOL_REACH - step], line[..., _POOL_REACH + step]
            features[f"x_{name}_{step}_low"] = np.fmin(before, after)
            features[f"x_{name}_{step}_high"] = np.fmax(before, after)
    for band in range(fit.band_levels.shape[-1]):
        features[f"x_band_{band}"] = to_scale(fit.band_levels[..., band], fit.noise_level) - pooled

    # How much sectors that share no gates differ, against what chance alone would give.
    unevenness = _mean(np.minimum(((scaled - own[..., None, None]) / own_sd[..., None, None])[..., ::2, ::2] ** 2, 25))
    features["x_uneven_nearby"] = _mean(_around(unevenness, _SURVEY_REACH, wraps))
    features["x_uneven_sweep"] = np.full(own.shape, _mean(unevenness))
    return {"pooled": pooled, "noise_level": fit.noise_level, **features}
