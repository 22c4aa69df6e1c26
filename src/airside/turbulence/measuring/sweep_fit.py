"""Fit what a whole sweep shares: its outer scale, its pulse, and its noise as a function of signal strength.

One sector has too few gates to tell these from EDR, but a sweep has thousands. Gates are grouped by
signal strength. Each group has its own turbulence and noise levels, and all share the spectrum's shape.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter

from airside.arrays import Bools, Floats, ratio
from airside.turbulence.measuring.bands import FINE, MIDDLE, NOISE_GAINS, expected_powers, power_covariance
from airside.turbulence.measuring.response import OUTER_SCALES_M, Response

# Groups are narrow where the signal is weak, since noise rises fast there.
_GROUP_QUANTILES = np.array([0, 0.04, 0.1, 0.18, 0.3, 0.45, 0.7, 1])
_MIN_GATES_A_GROUP = 200
_MIN_SAMPLES_A_BAND = 10
_NEARBY = (5, 15)  # rays, gates
_MODEL_ERROR = 0.01
_NOISE_FROM_TURBULENCE = 0.01
_TINY = 1e-8


@dataclass(frozen=True)
class SweepFit:
    """Means over all outer scales and pulses, each weighted by how well it explains the sweep."""

    spectra: Floats  # (swept distance, phase), for an EDR of 1
    noise_variance: Floats  # (ray, gate)
    noise_mps: float  # the median, less what strong turbulence could pass off as noise
    outer_scale_m: float
    pulse_ns: float
    log_edr_sd: float  # the doubt that the outer scale and the pulse leave in every sector's EDR


def fit_sweep(powers: Floats, strength: Floats, response: Response, blend: Floats, rays_an_eddy: Floats) -> SweepFit:
    """`powers` is (band, ray, gate); `strength` rises with the signal; `blend` and `rays_an_eddy` are by gate."""
    # The fine band alone cannot tell noise from turbulence, and it is all that the ends of a ray have.
    usable = np.isfinite(powers[FINE] + powers[MIDDLE])
    usable = usable if usable.any() else np.isfinite(powers[FINE])
    members = _groups(strength, usable)
    # Dividing by the local level stops one strong patch from speaking for the whole sweep.
    weight = 1 / (_local_mean(powers[FINE]) + np.nan_to_num(_local_mean(powers[MIDDLE])) / 2 + _TINY)
    weights = members * np.where(usable, weight, 0.0)
    counted = np.isfinite(powers).reshape(len(powers), -1).T.astype(float)
    flat = weights.reshape(len(members), -1)
    observed = np.nan_to_num(ratio(flat @ np.nan_to_num(powers).reshape(len(powers), -1).T, flat @ counted)) + _TINY
    samples = (members / rays_an_eddy).reshape(len(members), -1) @ counted

    by_gate = weights.sum(axis=1)
    group_blend = by_gate @ blend / by_gate.sum(axis=1, keepdims=True)
    expected = np.einsum("gs,lpsb->lpgb", group_blend, response.band_powers)

    covariance = observed[:, :, None] ** 2 * np.eye(len(powers)) * 4 / np.maximum(samples, 1e-6)[:, :, None]
    for _ in range(2):
        level, noise, misfit = _fit_levels(observed, expected, _precision(covariance, samples))
        posterior = _posterior(misfit, response.pulse_prior, degrees_of_freedom=2 * len(members))
        spectra = np.einsum("lp,lpsk->sk", posterior, response.spectra)
        mean_level, mean_noise = (np.einsum("lp,lpg->g", posterior, each) for each in (level, noise))
        covariance = power_covariance(mean_level[:, None] * (group_blend @ spectra) + mean_noise[:, None], samples)
        covariance += np.eye(len(powers)) * (_MODEL_ERROR * observed[:, :, None]) ** 2

    seen = np.log((level * samples[:, FINE] / observed[:, FINE]).sum(axis=-1) + _TINY) / 2
    centres = (members * np.where(usable, strength, 0.0)).sum(axis=(1, 2)) / members.sum(axis=(1, 2))
    turbulence_power = mean_level * expected_powers(group_blend @ spectra)[:, FINE]
    sure_noise = np.clip(mean_noise - _NOISE_FROM_TURBULENCE * turbulence_power, 0, None)
    return SweepFit(
        spectra=spectra,
        noise_variance=np.interp(strength, centres, mean_noise),
        noise_mps=float(np.sqrt(np.median(np.interp(strength[usable], centres, sure_noise)))),
        outer_scale_m=float(np.exp(posterior.sum(axis=1) @ np.log(OUTER_SCALES_M))),
        pulse_ns=float(np.exp(posterior.sum(axis=0) @ np.log(response.pulses_ns))),
        log_edr_sd=float(np.sqrt((posterior * (seen - (posterior * seen).sum()) ** 2).sum())),
    )


def _local_mean(values: Floats) -> Floats:
    known = np.isfinite(values)
    total = uniform_filter(np.where(known, values, 0.0), _NEARBY, mode="constant").clip(0)
    return ratio(total, uniform_filter(known.astype(float), _NEARBY, mode="constant") - 1e-9)


def _groups(strength: Floats, usable: Bools) -> Bools:
    """Membership, as (group, ray, gate), from the weakest signal to the strongest."""
    values = strength[usable]
    quantiles = [0.0]
    for quantile in _GROUP_QUANTILES[1:-1]:
        if min(quantile - quantiles[-1], 1 - quantile) * len(values) >= _MIN_GATES_A_GROUP:
            quantiles.append(quantile)
    group = np.digitize(strength, np.quantile(values, quantiles[1:]))
    return np.stack([usable & (group == each) for each in np.unique(group[usable])])


def _precision(covariance: Floats, samples: Floats) -> Floats:
    """The inverse covariance, in which a band that a group hardly has counts for nothing."""
    is_seen = samples >= np.minimum(_MIN_SAMPLES_A_BAND, samples[:, FINE, None])
    both = is_seen[:, :, None] & is_seen[:, None, :]
    return np.linalg.inv(np.where(both, covariance, np.eye(len(NOISE_GAINS)))) * both


def _fit_levels(observed: Floats, expected: Floats, precision: Floats) -> tuple[Floats, Floats, Floats]:
    """Generalised least squares for EDR² and noise variance, neither negative, for every candidate and group."""
    weighted = np.einsum("lpgb,gbc->lpgc", expected, precision)
    tt, tn, ty = (weighted * expected).sum(-1), weighted @ NOISE_GAINS, (weighted * observed).sum(-1)
    nn, ny = NOISE_GAINS @ precision @ NOISE_GAINS, (NOISE_GAINS @ precision * observed).sum(-1)
    noise = np.clip((tt * ny - tn * ty) / np.maximum(tt * nn - tn**2, 1e-9 * tt * nn), 0, None)
    level = np.clip((ty - tn * noise) / tt, 0, None)
    noise = np.where(level > 0, noise, np.clip(ny / nn, 0, None))
    residual = observed - level[..., None] * expected - noise[..., None] * NOISE_GAINS
    return level, noise, np.einsum("lpgb,gbc,lpgc->lp", residual, precision, residual, optimize=True)


def _posterior(misfit: Floats, pulse_prior: Floats, degrees_of_freedom: int) -> Floats:
    # Real air departs from the model. The worse the best candidate fits, the less the fit is trusted.
    temperature = max(1.0, float(misfit.min()) / degrees_of_freedom)
    posterior = np.exp(-(misfit - misfit.min()) / (2 * temperature)) * pulse_prior
    return posterior / posterior.sum()
