"""What one instrument would measure at an EDR of 1, for each outer scale and pulse that might be true."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from airside.arrays import Floats
from airside.turbulence.instrument import PULSE_TOLERANCE
from airside.turbulence.measuring.bands import expected_powers
from airside.turbulence.measuring.spectrum import gate_spectrum

OUTER_SCALES_M = np.geomspace(30, 2000, 22)
_SWEPT_GATES = np.array([0, 0.15, 0.3, 0.5, 0.75, 1.1, 1.6, 2.4, 3.6, 5.5, 8, 13, 20, 40, 100])


@dataclass(frozen=True)
class Response:
    spectra: Floats  # (outer scale, pulse, swept distance, phase)
    pulses_ns: Floats
    pulse_prior: Floats
    swept_m: Floats

    @cached_property
    def band_powers(self) -> Floats:
        return expected_powers(self.spectra)

    def blend(self, swept_m: Floats) -> Floats:
        """Weights, as (distance, tabulated distance), that interpolate the table at these swept distances."""
        return np.stack([np.interp(swept_m, self.swept_m, column) for column in np.eye(len(self.swept_m))], axis=1)


@lru_cache(maxsize=16)
def instrument_response(
    gate_spacing_m: float,
    gate_length_m: float,
    pulse_ns: float | None,
    pulse_range_ns: tuple[float, float],
    is_sweeping: bool,
) -> Response:
    """A stated pulse is trusted to a few per cent. An unknown one may lie anywhere in the range."""
    if pulse_ns is None:
        pulses_ns = np.geomspace(pulse_range_ns[0] * 0.9, pulse_range_ns[1] * 1.1, 35)
        prior = np.ones(len(pulses_ns))
    else:
        sigmas = np.linspace(-2.5, 2.5, 9)
        pulses_ns, prior = pulse_ns * np.exp(PULSE_TOLERANCE * sigmas), np.exp(-(sigmas**2) / 2)
    swept_m = gate_spacing_m * (_SWEPT_GATES if is_sweeping else _SWEPT_GATES[:1])
    spectra = [
        gate_spectrum(gate_spacing_m, gate_length_m, scale, pulses_ns, tuple(swept_m)) for scale in OUTER_SCALES_M
    ]
    return Response(np.stack(spectra), pulses_ns, prior / prior.sum(), swept_m)
