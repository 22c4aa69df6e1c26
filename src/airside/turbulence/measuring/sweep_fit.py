"""Fit what a whole sweep shares: its outer scale, its pulse, and its noise as a function of signal strength.

One sector has too few gates to tell these from EDR, but a sweep has thousands. Each group of like signal strength has
its own levels of turbulence and noise, and all share the shapes of the two spectra.
"""

from dataclasses import dataclass

import numba
import numpy as np

from airside.arrays import Floats
from airside.turbulence.measuring.bands import FILTERS, FINE, expected_powers, power_covariance
from airside.turbulence.measuring.response import (
    IS_SHEARED,
    NOISE_POWERS,
    NOISE_SPECTRA,
    OUTER_SCALES_M,
    SHAPE_PRIOR,
    Response,
)
from airside.turbulence.measuring.signal_groups import TINY, SignalGroups

_MIN_SAMPLES_A_BAND = 10
_MODEL_ERROR = 0.01
_SMALL_NOISE_SHARE = 0.05  # of the fine band
_NOISE_RARITY = 2.5  # the power by which the prior falls beyond that share
_NOISE_FROM_TURBULENCE = 0.01


@dataclass(frozen=True)
class SweepFit:
    """Means over all the candidates, each weighted by how likely it is."""

    groups: SignalGroups
    spectra: Floats  # (swept distance, phase), for an EDR of 1
    noise_spectrum: Floats  # (phase,), for a variance of 1
    levels: Floats  # EDR² of each group
    noise_variances: Floats  # of each group
    outer_scale_m: float
    pulse_ns: float
    sheared: float  # the probability
    log_edr: float  # of the sweep as a whole, less a constant
    log_edr_sd: float  # the doubt that the candidates leave in every sector's EDR

    def noise_variance(self, weakness: Floats) -> Floats:
        """Beyond the weakest group it goes on rising, or the last gates with signal would pass for turbulence."""
        knots, variances = self.groups.weakness, self.noise_variances
        slope = max(variances[-1] - variances[0], 0.0) / max(knots[-1] - knots[0], knots[-1] / 2)
        return np.interp(weakness, knots, variances) + slope * (weakness - knots[-1]).clip(0)

    def noise_mps(self, weakness: float) -> float:
        """Less what strong turbulence could pass off as noise."""
        turbulence_power = self.levels * expected_powers(self.groups.blend @ self.spectra)[:, FINE]
        sure = (self.noise_variances - _NOISE_FROM_TURBULENCE * turbulence_power).clip(0)
        return float(np.sqrt(np.interp(weakness, self.groups.weakness, sure)))


@dataclass(frozen=True)
class Candidates:
    """How each (pulse, kind of noise, outer scale) would explain a sweep."""

    groups: SignalGroups
    response: Response
    levels: Floats  # (group, noise, pulse, outer scale)
    noise_variances: Floats  # the same
    evidence: Floats  # (pulse, noise): the log of the likelihood, over all outer scales
    prior: Floats  # (pulse, noise)
    scale_weights: Floats  # (noise, pulse, outer scale): they sum to 1 for each pulse and noise

    def fit(self, constants: Floats | None = None) -> SweepFit:
        """`constants` weighs each (pulse, noise), where the instrument's are known. Else this sweep alone does."""
        if constants is None:
            constants = posterior(self.evidence, self.prior)
        weights, groups = constants.T[..., None] * self.scale_weights, self.groups
        seen = np.log(np.tensordot(groups.samples[:, FINE] / groups.powers[:, FINE], self.levels, 1) + TINY) / 2
        log_edr = float((weights * seen).sum())
        return SweepFit(
            groups=groups,
            spectra=np.exp(np.tensordot(weights.sum(axis=0), self.response.log_spectra, 2)),
            noise_spectrum=constants.sum(axis=0) @ NOISE_SPECTRA,
            levels=np.tensordot(self.levels, weights, 3),
            noise_variances=np.tensordot(self.noise_variances, weights, 3),
            outer_scale_m=float(np.exp(weights.sum(axis=(0, 1)) @ np.log(OUTER_SCALES_M))),
            pulse_ns=float(np.exp(constants.sum(axis=1) @ np.log(self.response.pulses_ns))),
            sheared=float(weights[..., IS_SHEARED].sum()),
            log_edr=log_edr,
            log_edr_sd=float(np.sqrt((weights * (seen - log_edr) ** 2).sum())),
        )


def posterior(evidence: Floats, prior: Floats) -> Floats:
    weights = np.exp(evidence - evidence.max()) * prior
    return weights / weights.sum()


def try_candidates(groups: SignalGroups, response: Response) -> Candidates:
    observed, samples, bands = groups.powers, groups.samples, np.eye(len(FILTERS))
    expected = np.tensordot(groups.blend, response.band_powers, 1)
    rough = observed[:, :, None] ** 2 * bands * 4 / np.maximum(samples, 1e-6)[:, :, None]
    first = _candidates(groups, response, expected, rough).fit()
    spectra = first.levels[:, None] * (groups.blend @ first.spectra) + np.outer(
        first.noise_variances, first.noise_spectrum
    )
    covariance = power_covariance(spectra, samples) + bands * (_MODEL_ERROR * observed[:, :, None]) ** 2
    return _candidates(groups, response, expected, covariance)


def _candidates(groups: SignalGroups, response: Response, expected: Floats, covariance: Floats) -> Candidates:
    fitted = _fit_levels(groups.powers, expected, _precision(covariance, groups.samples), NOISE_POWERS)
    levels, noise, misfit = (each.reshape(*each.shape[:-1], len(response.pulses_ns), -1) for each in fitted)
    # Real air departs from the model. The worse the best candidate fits, the less the fit is trusted.
    misfit /= max(1.0, float(misfit.min()) / (2 * len(groups.powers)))
    least = misfit.min(axis=-1, keepdims=True)
    likelihood = np.exp((least - misfit) / 2) * (SHAPE_PRIOR * groups.stretching.likelihood(response.stretching))
    total = likelihood.sum(axis=-1, keepdims=True)
    scale_weights = likelihood / total
    # Of two explanations that fit alike, take the one with less noise. Otherwise strong turbulence seen through long
    # gates would pass in part for noise behind a long pulse, and EDR would read low.
    shares = groups.samples[:, FINE] / groups.samples[:, FINE].sum()
    noise_share = (
        np.vecdot(np.tensordot(shares / groups.powers[:, FINE], noise, 1), scale_weights).T * NOISE_POWERS[:, FINE]
    )
    prior = response.prior * (noise_share + _SMALL_NOISE_SHARE) ** -_NOISE_RARITY
    return Candidates(
        groups, response, levels, noise, (np.log(total) - least / 2)[..., 0].T, prior / prior.sum(), scale_weights
    )


def _precision(covariance: Floats, samples: Floats) -> Floats:
    """The inverse covariance, in which a band that a group hardly has counts for nothing."""
    is_seen = samples >= np.minimum(_MIN_SAMPLES_A_BAND, samples[:, FINE, None])
    both = is_seen[:, :, None] & is_seen[:, None, :]
    return np.linalg.inv(np.where(both, covariance, np.eye(len(FILTERS)))) * both


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _fit_levels(
    observed: Floats, expected: Floats, precision: Floats, noise_powers: Floats
) -> tuple[Floats, Floats, Floats]:
    """Generalised least squares for EDR² and noise variance, neither negative, for every candidate and group.

    `tn` is the weighted product of the bands of turbulence and of noise, and so on; y is what was observed.
    The results are as (group, noise, pulse and outer scale), and the misfit has no group.
    """
    groups, bands, shapes = expected.shape
    levels, noises = np.empty((2, groups, len(noise_powers), shapes))
    misfit = np.zeros((len(noise_powers), shapes))
    for group in range(groups):
        tt, ty, yy, tn = np.zeros(shapes), np.zeros(shapes), 0.0, np.zeros((len(noise_powers), shapes))
        nn, ny = np.zeros((2, len(noise_powers)))
        t, y = expected[group], observed[group]
        for one in range(bands):
            for other in range(bands):
                weight = precision[group, one, other]
                yy += y[one] * weight * y[other]
                for at in range(shapes):
                    tt[at] += t[one, at] * weight * t[other, at]
                    ty[at] += t[one, at] * weight * y[other]
            for kind, n in enumerate(noise_powers):
                weighted = 0.0
                for other in range(bands):
                    weighted += precision[group, one, other] * n[other]
                nn[kind] += weighted * n[one]
                ny[kind] += weighted * y[one]
                for at in range(shapes):
                    tn[kind, at] += weighted * t[one, at]
        for kind in range(len(noise_powers)):
            its_nn, its_ny, its_tn = nn[kind], ny[kind], tn[kind]
            for at in range(shapes):
                apart = max(tt[at] * its_nn - its_tn[at] ** 2, 1e-9 * tt[at] * its_nn)
                noise = max((tt[at] * its_ny - its_tn[at] * ty[at]) / apart, 0.0)
                level = max((ty[at] - its_tn[at] * noise) / tt[at], 0.0)
                noise = noise if level > 0 else max(its_ny / its_nn, 0.0)
                levels[group, kind, at], noises[group, kind, at] = level, noise
                misfit[kind, at] += yy - level * ty[at] - noise * its_ny
    return levels, noises, misfit
