"""The sustained headwind along a line, and its worst ramp."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage
from scipy.constants import g

from airside.arrays import Bools, Floats, ratio
from airside.flights.units import MPS_PER_KT
from airside.turbulence.settings import Shear
from airside.turbulence.shear.corridors import STEP_M
from airside.turbulence.shear.headwind import ACROSS_M

NONE, WIND_SHEAR, MICROBURST = "none", "wind_shear", "microburst"
ALERTS = (NONE, WIND_SHEAR, MICROBURST)  # each is worse than the one before
# The standard deviation of the averaging: in calm air, for each m/s of gusts, and at most.
_LEAST_AVERAGING_M, _AVERAGING_M_PER_MPS, _MOST_AVERAGING_M = 50.0, 240.0, 240.0
# To size a ramp: shares of that averaging, and the share across the line for a gain.
_SHARP_SHARE, _FRONT_SHARE = 0.5, 2.0
_GUST_LAG_M = 200.0
_LEAST_WEIGHT = 0.5
# A ramp ends where the headwind changes at less than this share of the rate in its steepest part.
_FLAT_SHARE = 0.1
_F_FACTOR_M = 1000.0


@dataclass(frozen=True)
class Ramp:
    first: int  # the point at which an aircraft enters it
    last: int
    change_kt: float  # negative for a loss of headwind
    f_factor: float
    alert: str


@dataclass(frozen=True)
class Headwind:
    """The headwind at each point of the centre line, in knots, and NaN where it was not seen.

    In moderate turbulence, gusts alone often differ by 15 kt along a final. So the rougher the air, the more of it is
    averaged, along the line and to its sides. That decides whether a change is sustained, but it would understate a
    small microburst, so a loss is sized with less averaging. A gain is mostly a front, which is long as well as sharp,
    so it is sized with less along the line and more to its sides.
    """

    sustained_kt: Floats
    of_loss_kt: Floats
    of_gain_kt: Floats

    @classmethod
    def of(cls, strip_mps: Floats) -> Self:
        """From the headwind as (point, offset in `ACROSS_M`)."""
        averaging_m = np.clip(_AVERAGING_M_PER_MPS * _gusts_mps(strip_mps), _LEAST_AVERAGING_M, _MOST_AVERAGING_M)
        sharp_m = max(_SHARP_SHARE * averaging_m, _LEAST_AVERAGING_M)
        sustained_kt = _averaged_kt(strip_mps, averaging_m, averaging_m)
        sharp_kt = (_averaged_kt(strip_mps, sharp_m, across_m) for across_m in (sharp_m, _FRONT_SHARE * averaging_m))
        return cls(sustained_kt, *(np.where(np.isnan(each + sustained_kt), sustained_kt, each) for each in sharp_kt))

    def worst(self, is_searched: Bools, settings: Shear) -> tuple[Ramp | None, Floats]:
        """The worst ramp among these points, and the profile from which it was read."""
        sustained_kt = np.where(is_searched, self.sustained_kt, np.nan)
        ramp = worst_ramp(sustained_kt, settings)
        if ramp is None or ramp.alert == NONE:
            return ramp, sustained_kt
        is_loss = ramp.change_kt < 0
        sharp_kt = np.where(is_searched, self.of_loss_kt if is_loss else self.of_gain_kt, np.nan)
        is_near = np.abs(np.arange(len(sharp_kt)) - (ramp.first + ramp.last) / 2) <= (ramp.last - ramp.first) / 2 + 2
        sized = worst_ramp(np.where(is_near, sharp_kt, np.nan), settings)
        # Sizing never lifts an alert, and never makes a loss smaller.
        least_kt = ramp.change_kt if is_loss else settings.alert_kt
        if sized is None or sized.change_kt / least_kt < 1:
            return ramp, sustained_kt
        return sized, sharp_kt


def _gusts_mps(strip_mps: Floats) -> float:
    """From the median bend of the headwind, to which a ramp adds little."""
    lag = round(_GUST_LAG_M / STEP_M)
    bends_mps = np.abs(strip_mps[2 * lag :] - 2 * strip_mps[lag:-lag] + strip_mps[: -2 * lag])
    bends_mps = bends_mps[np.isfinite(bends_mps)]
    return 1.4826 * np.median(bends_mps) / np.sqrt(6) if len(bends_mps) else 0.0


def _averaged_kt(headwind_mps: Floats, along_m: float, across_m: float) -> Floats:
    across = np.exp(-((ACROSS_M / across_m) ** 2) / 2)
    has_value = np.isfinite(headwind_mps)
    total, weight = (
        ndimage.gaussian_filter1d(each @ across / across.sum(), along_m / STEP_M, mode="constant")
        for each in (np.nan_to_num(headwind_mps), has_value)
    )
    is_seen = has_value[:, len(ACROSS_M) // 2] & (weight >= _LEAST_WEIGHT)
    return ratio(total, np.where(is_seen, weight, 0)) / MPS_PER_KT


def worst_ramp(headwind_kt: Floats, settings: Shear) -> Ramp | None:
    """Of a profile that is NaN where it was not seen. None if too little of it was seen to hold a ramp.

    Ramps rank by their alert, and then by their change over the cube root of their length.
    Only one that alerts within `alert_within_m` is followed beyond that length.
    One may span a gap: the wind has changed between its ends, whatever it did on the way.
    """
    seen = np.flatnonzero(np.isfinite(headwind_kt))
    shortest, longest = (length_m / STEP_M for length_m in settings.ramp_length_m)
    within = min(max(settings.alert_within_m / STEP_M, shortest), longest)
    first, last = (seen[end] for end in np.triu_indices(len(seen), 1))
    fits = (last - first >= shortest) & (last - first <= within)
    if not fits.any():
        return None
    first, last = first[fits], last[fits]
    change_kt = headwind_kt[last] - headwind_kt[first]
    level = _level(change_kt, settings)
    worst = np.where(level == level.max(), np.abs(change_kt) / np.cbrt(last - first), -1).argmax()
    start, stop = _to_its_ends(headwind_kt, int(first[worst]), int(last[worst]), longest if level.any() else within)
    change = float(headwind_kt[stop] - headwind_kt[start])
    f_factor = _f_factor(np.interp(np.arange(start, stop + 1), seen, headwind_kt[seen]), settings.airspeed_kt)
    return Ramp(start, stop, change, f_factor, ALERTS[int(_level(np.array(change), settings))])


def _level(change_kt: Floats, settings: Shear) -> np.ndarray:
    return np.select([change_kt <= -settings.microburst_kt, np.abs(change_kt) >= settings.alert_kt], [2, 1])


def _to_its_ends(headwind_kt: Floats, first: int, last: int, longest: float) -> tuple[int, int]:
    """The ranking finds a ramp's steep middle. It runs on to where the headwind levels out or turns."""
    goes_on = np.diff(headwind_kt) * (last - first) / (headwind_kt[last] - headwind_kt[first] or np.inf) > _FLAT_SHARE
    while first > 0 and goes_on[first - 1] and last - first + 1 <= longest:
        first -= 1
    while last < len(goes_on) and goes_on[last] and last - first + 1 <= longest:
        last += 1
    return first, last


def _f_factor(ramp_kt: Floats, airspeed_kt: float) -> float:
    """The climb gradient that the change of headwind costs, over the ramp's steepest kilometre.

    It is positive for a loss. The downdraught's part is left out, since a low beam cannot see it.
    """
    steps = min(round(_F_FACTOR_M / STEP_M), len(ramp_kt) - 1)
    losses_kt = ramp_kt[:-steps] - ramp_kt[steps:]
    loss_kt = losses_kt.max() if ramp_kt[0] >= ramp_kt[-1] else losses_kt.min()
    return float(loss_kt * MPS_PER_KT / _F_FACTOR_M * airspeed_kt * MPS_PER_KT / g)
