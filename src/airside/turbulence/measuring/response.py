"""What one instrument would measure at an EDR of 1, for each outer scale, pulse and kind of noise that may be true."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from airside.arrays import Floats
from airside.turbulence.instrument import PULSE_TOLERANCE, Instrument
from airside.turbulence.measuring.bands import expected_powers
from airside.turbulence.measuring.sheared import swing_with_bearing
from airside.turbulence.measuring.spectrum import PHASES, gate_spectrum
from airside.turbulence.measuring.stretching import LARGE_LAG_M, SMALL_LAG_GATES

# The shapes of spectrum that are tried: isotropic, or sheared as IEC 61400-1 has it for neutral air. Shear steepens the
# spectrum, which would otherwise pass for a longer pulse and a higher EDR.
_ISOTROPIC_SCALES_M, _SHEARED_SCALES_M = np.geomspace(30, 2000, 16), np.geomspace(35, 1000, 10)
OUTER_SCALES_M = np.concatenate([_ISOTROPIC_SCALES_M, _SHEARED_SCALES_M])
_GAMMAS = np.repeat([0.0, 3.9], [len(_ISOTROPIC_SCALES_M), len(_SHEARED_SCALES_M)])
IS_SHEARED = _GAMMAS > 0
_SHEARED_SHARE = 0.25
SHAPE_PRIOR = np.where(IS_SHEARED, _SHEARED_SHARE / IS_SHEARED.sum(), (1 - _SHEARED_SHARE) / (~IS_SHEARED).sum())
_PULSES_NS = 200 * 1.05 ** np.arange(-73.0, 59)
_SWEPT_GATES = np.array([0, 0.15, 0.3, 0.5, 0.75, 1.1, 1.6, 2.4, 3.6, 5.5, 8, 13, 20, 40, 100])
# How the noise of a gate correlates with that of the next, and of the next but one. Gates that share some of their
# signal give the first kind, and a filter along the ray the second.
NOISE_CORRELATIONS = np.array([(0, 0), (0.15, 0.01), (0.3, 0), (0.3, 0.09), (0.45, 0), (0.45, 0.2)])
_NOISE_PRIOR = np.array([0.72, 0.08, 0.06, 0.06, 0.04, 0.04])
# Most stated pulses are right, some are a fifth out, and a few belong to another mode of the instrument.
_RIGHT, _OUT, _UNRELATED = 0.75, 0.23, 0.02
_OUT_SD = 0.22
FURTHEST_OUT = 1.7


def _noise_spectrum(next_gate: float, next_but_one: float) -> Floats:
    lags = np.arange(1, 20)
    correlations = next_gate * (next_but_one / next_gate if next_gate else 0.0) ** (lags - 1)
    return 1 + 2 * np.cos(np.outer(PHASES, lags)) @ correlations


NOISE_SPECTRA = np.stack([_noise_spectrum(*each) for each in NOISE_CORRELATIONS])  # (noise, phase), of variance 1
NOISE_POWERS = expected_powers(NOISE_SPECTRA)


@dataclass(frozen=True)
class Response:
    log_spectra: Floats  # (pulse, shape, swept distance, phase)
    band_powers: Floats  # (swept distance, band, pulse and shape)
    pulses_ns: Floats
    prior: Floats  # (pulse, noise)
    swept_m: Floats
    stretching: Floats  # the amplitude to expect of each shape
    nominal_pulse_ns: float  # as stated, or else the middle of its range

    def blend(self, swept_m: Floats) -> Floats:
        """Weights, as (distance, tabulated distance), that interpolate the table at these swept distances."""
        return _interpolating(swept_m, self.swept_m)

    @cached_property
    def nominal_spectra(self) -> Floats:
        """As (outer scale, swept distance, phase), for the nominal pulse in isotropic air."""
        (weights,) = _interpolating(np.array([self.nominal_pulse_ns]), self.pulses_ns)
        return np.tensordot(weights[weights > 0], np.exp(self.log_spectra[weights > 0]), 1)[~IS_SHEARED]


def instrument_response(instrument: Instrument, pulse_range_ns: tuple[float, float]) -> Response:
    """An unknown pulse may lie anywhere in the range. A stated one is believed until the scans say otherwise."""
    gates = instrument.gate_spacing_m, instrument.gate_length_m
    return _response(*gates, instrument.swept_share > 0, instrument.pulse_ns, tuple(pulse_range_ns))


@lru_cache(maxsize=32)
def _response(
    gate_spacing_m: float,
    gate_length_m: float,
    is_sweeping: bool,
    stated_ns: float | None,
    pulse_range_ns: tuple[float, float],
) -> Response:
    shortest_ns, longest_ns = 0.9 * pulse_range_ns[0], 1.1 * pulse_range_ns[1]
    nominal_ns = stated_ns or float(np.sqrt(shortest_ns * longest_ns))
    if stated_ns:
        shortest_ns, longest_ns = (
            min(shortest_ns, nominal_ns / FURTHEST_OUT),
            max(longest_ns, nominal_ns * FURTHEST_OUT),
        )
    first = min(int(np.searchsorted(_PULSES_NS, shortest_ns)), len(_PULSES_NS) - 2)
    tried = np.s_[first : max(int(np.searchsorted(_PULSES_NS, longest_ns)), first + 2)]
    pulses_ns = _PULSES_NS[tried]
    log_spectra, powers, swept_m = _tables(gate_spacing_m, gate_length_m, is_sweeping)
    return Response(
        log_spectra[tried],
        np.ascontiguousarray(np.moveaxis(powers[tried].reshape(-1, *powers.shape[2:]), 0, -1)),
        pulses_ns,
        np.outer(pulse_prior(pulses_ns, stated_ns), _NOISE_PRIOR),
        swept_m,
        _stretching(gate_spacing_m),
        nominal_ns,
    )


def pulse_prior(pulses_ns: Floats, stated_ns: float | None) -> Floats:
    """The chance of each pulse, before any scan is seen."""
    even = np.full(len(pulses_ns), 1 / len(pulses_ns))
    if not stated_ns:
        return even
    right, out = (pulses_near(pulses_ns, stated_ns, sd) for sd in (PULSE_TOLERANCE, _OUT_SD))
    return _RIGHT * right + _OUT * out + _UNRELATED * even


def pulses_near(pulses_ns: Floats, pulse_ns: float, log_sd: float) -> Floats:
    """The weight of each pulse under a lognormal law."""
    distance_sq = (np.log(pulses_ns / pulse_ns) / log_sd) ** 2
    weights = np.exp(-(distance_sq - distance_sq.min()) / 2)
    return weights / weights.sum()


@lru_cache(maxsize=8)
def _tables(gate_spacing_m: float, gate_length_m: float, is_sweeping: bool) -> tuple[Floats, Floats, Floats]:
    swept_m = gate_spacing_m * (_SWEPT_GATES if is_sweeping else _SWEPT_GATES[:1])
    spectra = np.stack(
        [
            gate_spectrum(gate_spacing_m, gate_length_m, scale, _PULSES_NS, tuple(swept_m), gamma)
            for scale, gamma in zip(OUTER_SCALES_M, _GAMMAS, strict=True)
        ],
        axis=1,
    )
    return np.log(spectra + 1e-30), expected_powers(spectra), swept_m


@lru_cache(maxsize=8)
def _stretching(gate_spacing_m: float) -> Floats:
    large, small = (
        np.array(
            [swing_with_bearing(lag_m, scale, gamma) for scale, gamma in zip(OUTER_SCALES_M, _GAMMAS, strict=True)]
        )
        for lag_m in (LARGE_LAG_M, SMALL_LAG_GATES * gate_spacing_m)
    )
    return large - small


def _interpolating(at: Floats, knots: Floats) -> Floats:
    numbers = np.arange(len(knots))
    return np.maximum(1 - np.abs(np.interp(at, knots, numbers)[:, None] - numbers), 0)
