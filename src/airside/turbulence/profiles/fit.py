"""Fit turbulence and noise to the layers of one scan.

Each layer's turbulence and noise are fitted by generalised least squares. Its crossing speed and outer scale are
weighed on a grid, and so are what all layers share: the pulse, the noise's correlation, and a typical outer scale.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from airside.arrays import Bools, Floats
from airside.turbulence.measuring.bands import MIDDLE
from airside.turbulence.profiles.layers import SPEEDS_MPS, Layers
from airside.turbulence.profiles.response import (
    BAND_GAINS,
    GATE_PHASES,
    NOISE_SPECTRA,
    OUTER_SCALES_M,
    RAY_LAGS,
    RAY_WEIGHTS,
    RayResponse,
    ray_gains,
)

_RAY_FILTERS = 1 + len(RAY_LAGS)
_MIDDLE_BAND = MIDDLE * _RAY_FILTERS
_LEAST_SAMPLES = 8
# How far the model may miss a band. Coarse bands reach into other layers, and past the isotropic eddies.
_BAND_ERRORS = np.array([0.05, 0.05, 0.08, 0.25])
_RAY_FILTER_ERROR = 0.04
_DETECTION_SIGMAS = 4.0
_LEAST_SHARE_OF_NOISE = 0.3
_TINY = 1e-9
# Loose priors, as logarithms: of the crossing speed, of the scan's outer scale, and of a layer's given the scan's.
_SPEED_PRIOR = -(np.log(SPEEDS_MPS / 7) ** 2) / 2
_SCALE_PRIOR = -((np.log(OUTER_SCALES_M / 200) / 1.2) ** 2) / 2
_LAYER_SCALE_PRIOR = log_softmax(-((np.log(OUTER_SCALES_M[:, None] / OUTER_SCALES_M) / 0.5) ** 2) / 2, axis=1)


@dataclass(frozen=True)
class LayerFit:
    log_edrs: Floats  # for each pulse
    freedom: float  # the degrees of freedom of EDR², which are few where few eddies were seen
    model_variance: float  # of log EDR, from the doubt about all else but the pulse
    is_above_noise: bool


def has_samples(layers: Layers) -> Bools:
    """It takes two bands to tell the size of the eddies, and two rays to tell them from noise."""
    return (layers.samples[:, 1::_RAY_FILTERS] >= _LEAST_SAMPLES).sum(axis=1) >= 2


def fit_layers(
    layers: Layers, chosen: Bools, response: RayResponse, log_pulse_prior: Floats
) -> tuple[list[LayerFit], Floats]:
    """The chosen layers in order, and the scan's log evidence for each pulse."""
    fits = [_Fitter(layers, index, response) for index in np.flatnonzero(chosen).tolist()]
    for _ in range(3):
        evidence = [fit.weigh() for fit in fits]
        shared = _SCALE_PRIOR[:, None, None] + log_pulse_prior[:, None] + np.sum(evidence, axis=0)
        for fit, own in zip(fits, evidence, strict=True):
            fit.update(shared - own)
    by_pulse = logsumexp(shared, axis=(0, 2)) - log_pulse_prior
    return [fit.result() for fit in fits], by_pulse - by_pulse.max()


class _Fitter:
    """Grids are (outer scale, pulse, speed, noise correlation). A level is EDR²."""

    def __init__(self, layers: Layers, index: int, response: RayResponse) -> None:
        seen = np.flatnonzero(layers.samples[index] >= _LEAST_SAMPLES)
        self.response, self.spacing_weights = response, layers.spacing_weights[index]
        self.observed, self.samples = layers.powers[index, seen] + _TINY, layers.samples[index, seen]
        self.band, ray_filter = np.divmod(seen, _RAY_FILTERS)
        self.band_gains, self.ray_gains = BAND_GAINS[:, self.band], ray_gains(layers.rays_in_mean)[0][:, ray_filter]
        powers = response.powers(ray_gains(layers.rays_in_mean, layers.drift_gates[index]))
        self.turbulence = self.spacing_weights @ powers[..., seen]
        self.noise = (NOISE_SPECTRA @ self.band_gains / len(GATE_PHASES)) * (RAY_WEIGHTS @ self.ray_gains)
        self.middle = int(np.abs(seen - _MIDDLE_BAND).argmin())
        self.covariance = np.diag(self.observed**2 * 20 / self.samples) + self._model_error(self.observed)

    def _model_error(self, powers: Floats) -> Floats:
        by_band = _BAND_ERRORS[self.band] * powers
        return np.outer(by_band, by_band) * (self.band[:, None] == self.band) + np.diag(_RAY_FILTER_ERROR * powers) ** 2

    def _sampling_error(self, spectrum: Floats) -> Floats:
        """Covariance of the mean squares of a Gaussian field with this spectrum, as (gate phase, ray phase)."""
        by_ray = (spectrum**2 * RAY_WEIGHTS) @ (self.ray_gains[:, :, None] * self.ray_gains[:, None]).reshape(
            len(RAY_WEIGHTS), -1
        )
        by_gate = self.band_gains[:, :, None] * self.band_gains[:, None]
        of_one = 2 * (by_gate * by_ray.reshape(by_gate.shape)).mean(axis=0)
        return of_one / np.maximum.outer(self.samples, self.samples)

    def weigh(self) -> Floats:
        """Fit every point of the grid, and give the log evidence for each outer scale of the scan, pulse and noise."""
        whiten = np.linalg.inv(np.linalg.cholesky(self.covariance)).T
        turbulence, noise, observed = self.turbulence @ whiten, self.noise @ whiten, self.observed @ whiten
        turbulence_sq, noise_sq = (turbulence**2).sum(axis=-1, keepdims=True), (noise**2).sum(axis=-1)
        overlap, to_turbulence, to_noise = turbulence @ noise.T, (turbulence @ observed)[..., None], noise @ observed
        determinant = (turbulence_sq * noise_sq - overlap**2).clip(_TINY * turbulence_sq * noise_sq)
        variance = ((turbulence_sq * to_noise - overlap * to_turbulence) / determinant).clip(0)
        self.level = ((to_turbulence - variance * overlap) / turbulence_sq).clip(0)
        self.variance = np.where(self.level > 0, variance, (to_noise / noise_sq).clip(0))
        self.log_weight = _SPEED_PRIOR[:, None] + (self.level * to_turbulence + self.variance * to_noise) / 2
        return logsumexp(_LAYER_SCALE_PRIOR[..., None, None] + logsumexp(self.log_weight, axis=2), axis=1)

    def update(self, log_shared: Floats) -> None:
        """Take in what the other layers say, and work out the errors of the powers afresh."""
        log_prior = logsumexp(_LAYER_SCALE_PRIOR[..., None, None] + log_shared[:, None], axis=0)
        self.log_posterior = self.log_weight + log_prior[:, :, None]
        weight = softmax(self.log_posterior)
        levels = (weight * self.level).sum(axis=-1)
        variances = (weight * self.variance).sum(axis=(0, 1, 2))
        along = np.einsum("lps,lpsg->lsg", levels @ self.spacing_weights, self.response.along)
        noise_spectrum = (variances @ NOISE_SPECTRA)[:, None] + _TINY
        spectrum = np.einsum("lsg,lsgr->gr", along, self.response.across) + noise_spectrum
        self.turbulence_powers = np.tensordot(levels, self.turbulence, 3)
        self.noise_powers = variances @ self.noise + _TINY
        self.noise_covariance = self._sampling_error(noise_spectrum) + self._model_error(self.noise_powers)
        self.covariance = self._sampling_error(spectrum) + self._model_error(self.turbulence_powers + self.noise_powers)

    def _relative_variance(self, covariance: Floats) -> float:
        """Of the level, with the noise free."""
        design = np.c_[self.turbulence_powers + _TINY, self.noise_powers]
        return float(np.linalg.pinv(design.T @ np.linalg.solve(covariance, design), rcond=1e-14)[0, 0])

    def result(self) -> LayerFit:
        given_pulse = softmax(self.log_posterior, axis=(0, 2, 3))
        level = (given_pulse * self.level).sum(axis=(0, 2, 3)) + _TINY
        log_edr = np.log(self.level.clip(level[:, None, None] / 100)) / 2
        spread = log_edr - (given_pulse * log_edr).sum(axis=(0, 2, 3), keepdims=True)
        return LayerFit(
            log_edrs=np.log(level) / 2,
            freedom=1 + 2 / max(self._relative_variance(self.covariance), _TINY),
            model_variance=float((softmax(self.log_posterior) * spread**2).sum()),
            is_above_noise=self._relative_variance(self.noise_covariance) < _DETECTION_SIGMAS**-2
            and self.turbulence_powers[self.middle] > _LEAST_SHARE_OF_NOISE * self.noise_powers[self.middle],
        )
