"""What stays the same from sweep to sweep: an instrument's pulse, and how its gates share their noise.

A single sweep can trade these against the weather, and EDR would follow. So they are fitted to many sweeps at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import logsumexp

from airside.arrays import Floats
from airside.reporting.words import counted
from airside.turbulence.instrument import Instrument
from airside.turbulence.measuring.response import NOISE_CORRELATIONS, Response, pulses_near
from airside.turbulence.measuring.sweep_fit import Candidates, posterior

# No number of sweeps fixes these better: the pulse is not quite Gaussian, nor the air quite von Kármán's.
_LEAST_PULSE_SD = 0.025
# For the same reason the sweeps' errors are alike, by about this correlation.
_SHARED_ERROR = 0.15
_CORRELATION_SD = 0.06
# By chance, a sweep's best log likelihood lies this far above that at the two true constants, in the median.
_CHANCE_SHORTFALL = np.log(2)
# The log of the odds at which new scans overrule a saved fit.
_CONTRADICTION = np.log(20)
_SIGMAS = 3.0
_MISSTATED_RATIO, _MISSTATED_SIGMAS = 1.1, 2.0
# An instrument's modes have pulses a factor of two apart.
OTHER_MODE_RATIO = np.sqrt(2)

Mixture = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Calibration:
    """The constants of one LiDAR in one mode, whatever pattern it scans."""

    gate_spacing_m: float
    gate_length_m: float
    first_range_m: float
    stated_pulse_ns: float | None
    # For each of `NOISE_CORRELATIONS`: its probability, the pulse that goes with it, and the SD of that pulse's log.
    mixture: Mixture
    sweeps: int
    dispersion: float  # how many times more the sweeps disagree than chance allows
    is_saved: bool = False  # it comes from the model, and not from these scans
    overruled_pulse_ns: float | None = None  # the model's, where these scans contradict it

    @property
    def pulse_ns(self) -> float:
        shares, pulses_ns, _ = np.transpose(self.mixture)
        return float(np.exp(shares @ np.log(pulses_ns)))

    @property
    def pulse_sd(self) -> float:
        """Of its logarithm."""
        shares, pulses_ns, sds = np.transpose(self.mixture)
        return float(np.sqrt(shares @ (sds**2 + np.log(pulses_ns / self.pulse_ns) ** 2)))

    @property
    def noise_correlation(self) -> float:
        """Between neighbouring gates."""
        return float(np.transpose(self.mixture)[0] @ NOISE_CORRELATIONS[:, 0])

    def weights(self, response: Response) -> Floats:
        """Of each (pulse, noise) that the response holds."""
        return mixture_weights(self.mixture, response)

    def is_for(self, other: "Calibration") -> bool:
        """Whether the files give no reason to think that the other is of another LiDAR or mode."""
        ours, theirs = (
            [each.gate_spacing_m, each.gate_length_m, each.first_range_m, each.stated_pulse_ns or 0.0]
            for each in (self, other)
        )
        return bool(np.allclose(ours, theirs, rtol=0.05))

    def is_other_mode(self, other: "Calibration") -> bool:
        apart = abs(np.log(self.pulse_ns / other.pulse_ns))
        return bool(apart > max(np.log(OTHER_MODE_RATIO), _SIGMAS * np.hypot(self.pulse_sd, other.pulse_sd)))

    def notice(self) -> str | None:
        """A warning, where the scans contradict the pulse that was stated or the fit that was saved."""
        scans = f"The scans with {self.gate_spacing_m:.3g} m gates"
        if self.overruled_pulse_ns:
            return (
                f"{scans} do not match the instrument in the saved model, so their own pulse of {self.pulse_ns:.0f} ns "
                f"and their own noise were used, in place of its {self.overruled_pulse_ns:.0f} ns. "
                "If the LiDAR has changed, train again."
            )
        apart = abs(np.log(self.pulse_ns / (self.stated_pulse_ns or self.pulse_ns)))
        if self.stated_pulse_ns and apart > max(np.log(_MISSTATED_RATIO), _MISSTATED_SIGMAS * self.pulse_sd):
            return misstated_pulse(scans, self.pulse_ns, self.stated_pulse_ns)
        return None

    def summary(self) -> dict[str, Any]:
        names = ["gate_spacing_m", "stated_pulse_ns", "pulse_ns", "pulse_sd", "noise_correlation", "sweeps", "is_saved"]
        return {name: getattr(self, name) for name in names}

    def __str__(self) -> str:
        origin = "saved with the model from" if self.is_saved else "fitted to"
        return (
            f"{self.gate_spacing_m:.3g} m gates: pulse {self.pulse_ns:.0f} ± {self.pulse_ns * self.pulse_sd:.0f} ns, "
            f"and noise that correlates by {self.noise_correlation:.2f} between gates, "
            f"{origin} {counted(self.sweeps, 'sweep')}."
        )


def mixture_weights(mixture: Mixture, response: Response) -> Floats:
    return np.transpose([share * pulses_near(response.pulses_ns, pulse, sd) for share, pulse, sd in mixture])


def misstated_pulse(scans: str, fitted_ns: float, stated_ns: float) -> str:
    return (
        f"{scans} behave as if the pulse were {fitted_ns:.0f} ns, not the stated {stated_ns:g} ns, "
        f"so {fitted_ns:.0f} ns was used."
    )


def joint_evidence(evidence: Floats) -> Floats:
    """From the log likelihood of each sweep, as (sweep, pulse, noise), that of them all."""
    return evidence.sum(axis=0) / (1 + _SHARED_ERROR * (len(evidence) - 1))


def fit_constants(instrument: Instrument, sweeps: Sequence[Candidates]) -> Calibration:
    evidence, response = np.stack([sweep.evidence for sweep in sweeps]), sweeps[0].response
    prior = np.exp(np.log([sweep.prior for sweep in sweeps]).mean(axis=0))
    shortfalls = (evidence.max(axis=(1, 2), keepdims=True) - evidence).reshape(len(evidence), -1)
    dispersion = max(1.0, float(np.median(shortfalls[:, shortfalls.sum(axis=0).argmin()]) / _CHANCE_SHORTFALL))
    weights = posterior(joint_evidence(evidence) / dispersion, prior) + 1e-300
    shares, log_pulses = weights.sum(axis=0), np.log(response.pulses_ns)[:, None]
    means = (weights * log_pulses).sum(axis=0) / shares
    sds = np.sqrt((weights * (log_pulses - means) ** 2).sum(axis=0) / shares).clip(_LEAST_PULSE_SD)
    return Calibration(
        gate_spacing_m=instrument.gate_spacing_m,
        gate_length_m=instrument.gate_length_m,
        first_range_m=instrument.first_range_m,
        stated_pulse_ns=instrument.pulse_ns,
        mixture=tuple(zip(shares.tolist(), np.exp(means).tolist(), sds.tolist(), strict=True)),
        sweeps=len(evidence),
        dispersion=dispersion,
    )


def saved_or_own(own: Calibration, evidence: Floats, response: Response, saved: Sequence[Calibration]) -> Calibration:
    """The saved fit of the same instrument, so that today's EDR compares with yesterday's, unless the scans refute it.

    `evidence` is the scans' log likelihood, as (pulse, noise).
    """

    def log_odds(known: Calibration) -> float:
        tempered = evidence / max(known.dispersion, own.dispersion)
        apart_sq = ((NOISE_CORRELATIONS[:, None] - NOISE_CORRELATIONS) ** 2).sum(axis=-1)
        alike = np.exp(-apart_sq / (2 * _CORRELATION_SD**2))
        weights = known.weights(response) @ (alike / alike.sum(axis=1, keepdims=True))
        return float(logsumexp(tempered, b=weights) - logsumexp(tempered, b=response.prior))

    best = max((known for known in saved if known.is_for(own)), key=log_odds, default=None)
    if best is None or best == own:
        return own
    if log_odds(best) < -_CONTRADICTION:
        return replace(own, overruled_pulse_ns=best.pulse_ns)
    return replace(best, is_saved=True)
