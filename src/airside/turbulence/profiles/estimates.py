"""From the fits of a scan's layers to its EDR and intervals, once the instrument's pulse is known."""

import numpy as np
import pandas as pd
from scipy.special import chdtri, ndtri, softmax

from airside.arrays import Floats
from airside.storage.tables import Chunk, ChunkedTable
from airside.turbulence.instrument import PULSE_TOLERANCE
from airside.turbulence.measuring.response import FURTHEST_OUT, pulse_prior

VAGUE = "too few eddies were seen"
PULSES = 15
# For each pulse that might be true: a layer's log EDR, and the log evidence of its whole scan.
LOG_EDRS = [f"log_edr_{number}" for number in range(PULSES)]
EVIDENCE = [f"evidence_{number}" for number in range(PULSES)]
FIT_COLUMNS = ["instrument", "gate_m", "freedom", "model_variance", *LOG_EDRS, *EVIDENCE]

_EVIDENCE_COLUMNS = ["scan_id", "instrument", "stated_pulse_ns", "freedom", *EVIDENCE]
_CHANCE_DECIMALS = 4
_TAIL = 0.05
_VAGUEST_RATIO = 4.0
# What the model misses, as a standard deviation of log EDR. Long gates see less of the inertial range.
_UNEXPLAINED_SD, _UNEXPLAINED_SD_PER_M = 0.05, 0.0006
# How much log EDR may change from one layer to the next. The scan's own layers choose among these.
_STEPS = np.geomspace(0.08, 1.0, 7)
_NEIGHBOURS_CORRELATION = 0.3  # of their errors, since a band reaches into the next layer


def pulse_grid(stated_ns: float | None, range_ns: tuple[float, float]) -> tuple[Floats, Floats]:
    """The pulses that might be true, and the logarithm of their prior."""
    if stated_ns:
        pulses_ns = np.geomspace(stated_ns / FURTHEST_OUT, stated_ns * FURTHEST_OUT, PULSES)
    else:
        pulses_ns = np.geomspace(0.9 * range_ns[0], 1.1 * range_ns[1], PULSES)
    return pulses_ns, np.log(pulse_prior(pulses_ns, stated_ns))


def pulse_evidence(layers: Chunk) -> pd.DataFrame:
    """One of the layers of each stare and RHI, with what its scan says of the pulse."""
    if "freedom" not in layers.columns():
        return pd.DataFrame(columns=_EVIDENCE_COLUMNS)
    return layers.load(_EVIDENCE_COLUMNS).dropna(subset="freedom").drop_duplicates("scan_id")


def pulse_weights(layers: ChunkedTable, range_ns: tuple[float, float]) -> dict[str, pd.Series]:
    """For each instrument, the chance of each pulse (the index, in ns), from all its stares and RHIs."""
    evidence: dict[tuple[str, float], Floats] = {}
    for chunk in layers.chunks():
        for name, its in pulse_evidence(chunk).groupby("instrument"):
            key = (str(name), its["stated_pulse_ns"].fillna(0).iloc[0])
            evidence[key] = evidence.get(key, 0) + its[EVIDENCE].to_numpy().sum(axis=0)
    weights = {}
    for (name, stated_ns), total in evidence.items():
        pulses_ns, log_prior = pulse_grid(stated_ns or None, range_ns)
        # However many scans agree, a real pulse is not quite the Gaussian that was fitted.
        blur = softmax(-((np.log(pulses_ns[:, None] / pulses_ns) / PULSE_TOLERANCE) ** 2) / 2, axis=1)
        # Rounded, so that it stops changing once many scans agree, and their EDR need not be worked out again.
        chances = softmax(total + log_prior).round(_CHANCE_DECIMALS)
        weights[name] = pd.Series(chances / chances.sum() @ blur, pulses_ns)
    return weights


def estimate_layers(fits: pd.DataFrame, pulses: pd.Series) -> pd.DataFrame:
    """EDR, its interval, the pulse and a note, for the layers of one scan whose turbulence stands above the noise."""
    by_pulse, freedom = fits[LOG_EDRS].to_numpy(), fits["freedom"].to_numpy()[:, None]
    pulse_weight = pulses.to_numpy()
    log_edr = by_pulse @ pulse_weight
    unexplained = _UNEXPLAINED_SD + _UNEXPLAINED_SD_PER_M * fits["gate_m"].to_numpy()
    shared_variance = (by_pulse - log_edr[:, None]) ** 2 @ pulse_weight + fits["model_variance"].to_numpy()
    shared = ndtri(1 - _TAIL) * np.sqrt(shared_variance + unexplained**2)
    # The mean square of a few eddies is skewed, as chi-square is.
    low, middle, high = log_edr + np.log(freedom / chdtri(freedom, [_TAIL, 0.5, 1 - _TAIL])).T / 2
    is_vague = np.hypot(middle - low, shared) + np.hypot(high - middle, shared) > np.log(_VAGUEST_RATIO)
    own_sd = (high - low) / (2 * ndtri(1 - _TAIL))
    pooled, pooled_sd = _pooled(fits.index.to_numpy(), middle, own_sd)
    below, above = (np.hypot(side * pooled_sd / own_sd, shared) for side in (middle - low, high - middle))
    estimates = np.where(is_vague, np.nan, np.exp([pooled, pooled - below, pooled + above]))
    table = pd.DataFrame(estimates.T, fits.index, ["edr", "edr_low", "edr_high"])
    table["pulse_ns"] = np.exp(np.log(pulses.index.to_numpy()) @ pulse_weight).round()
    return table.assign(note=pd.array([VAGUE if each else None for each in is_vague], "string"))


def _pooled(place: np.ndarray, values: Floats, sd: Floats) -> tuple[Floats, Floats]:
    """Each layer with what its neighbours say, as far as they agree: a random walk seen through errors."""
    apart = np.abs(place[:, None] - place)
    errors = np.outer(sd, sd) * _NEIGHBOURS_CORRELATION**apart
    walk = _STEPS[:, None, None] ** 2 * np.minimum.outer(place - place[0], place - place[0]) + 100.0
    inverse = np.linalg.inv(walk + errors)
    pulled = inverse @ values
    chance = softmax((np.linalg.slogdet(inverse)[1] - pulled @ values) / 2)
    means = values - pulled @ errors
    variances = sd**2 - np.einsum("sij,ji->si", errors @ inverse, errors)
    mean = chance @ means
    return mean, np.sqrt(chance @ (variances + (means - mean) ** 2))
