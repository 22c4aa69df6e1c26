"""Whether an aircraft could fly a window: within what the real flights did, and what openap allows an airliner."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from airside.arrays import Bools, Floats, wrap_deg
from airside.flights.units import M_PER_FT, MPS_PER_KT
from airside.prediction.moments import LAGS_S
from airside.prediction.motion import ACROSS, ALONG, HEIGHT
from airside.prediction.storms.windows.drawing import FUTURE_S, Windows

# Types are seldom known, so the most that any of these can do is allowed.
_TYPES = ("a320", "b738", "b789", "e190")
# openap speaks of airspeed and gives no bank, so these two are ours.
_STRONGEST_WIND_MPS = 120 * MPS_PER_KT
_STEEPEST_BANK_DEG = 30.0
# Over shorter legs, the noise of ADS-B would pass for manoeuvres.
_LEG_ENDS_S = np.concatenate([-LAGS_S[LAGS_S >= 20][::-1], FUTURE_S])


@dataclass(frozen=True)
class Limits:
    least: Floats  # of speed, turn rate and climb, in m/s and degrees a second
    most: Floats

    @classmethod
    def of(cls, real: Windows, rows: Bools | slice = slice(None)) -> Self:
        rates = _legs(real)[:3, rows]
        rates[1] = np.abs(rates[1])
        least, most = np.fmin.reduce(rates, axis=(1, 2)), np.fmax.reduce(rates, axis=(1, 2))
        return cls(np.array([least[0], -most[1], least[2]]), most)

    def allow(self, windows: Windows) -> Bools:
        from openap import aero

        legs = _legs(windows)
        speed_mps, turn_dps, climb_mps, altitude_m = legs
        mach, cas_mps, ceiling_m, fastest_climb_mps, fastest_descent_mps = _airliners()
        airspeed_mps = np.minimum(aero.mach2tas(mach, altitude_m), aero.cas2tas(cas_mps, altitude_m))
        # A comparison with the NaN of an unknown leg is false, so each test is for a breach.
        breach = ((legs[:3] < self.least[:, None, None]) | (legs[:3] > self.most[:, None, None])).any(axis=0)
        breach |= (speed_mps > airspeed_mps + _STRONGEST_WIND_MPS) | (altitude_m > ceiling_m)
        breach |= np.radians(np.abs(turn_dps)) * speed_mps > aero.g0 * np.tan(np.radians(_STEEPEST_BANK_DEG))
        breach |= (climb_mps > fastest_climb_mps) | (-climb_mps > fastest_descent_mps)
        return ~breach.any(axis=1)


def _legs(windows: Windows) -> Floats:
    """Speed, turn rate into the leg, climb and altitude, as (which, window, leg)."""
    columns = np.searchsorted(windows.path_s, _LEG_ENDS_S)
    # Sparse tracks have no outcome at the shorter times.
    columns = columns[np.isfinite(windows.path[:, columns, 0]).any(axis=0)]
    now = np.searchsorted(windows.path_s[columns], 0)
    path, seconds = (np.insert(each[:, columns], now, 0, axis=1) for each in (windows.path, windows.elapsed_s))
    (along, across, height), leg_s = (np.diff(path[..., at]) for at in (ALONG, ACROSS, HEIGHT)), np.diff(seconds)
    turn_dps = wrap_deg(np.diff(np.degrees(np.arctan2(across, along)))) / ((leg_s[:, 1:] + leg_s[:, :-1]) / 2)
    altitude_m = (windows.moments.numbers[:, 2:3] + path[:, 1:, HEIGHT]) * M_PER_FT
    return np.stack(
        [np.hypot(along, across) / leg_s, np.pad(turn_dps, [(0, 0), (1, 0)]), height * M_PER_FT / leg_s, altitude_m]
    )


@cache
def _airliners() -> Floats:
    """The greatest Mach number, calibrated airspeed, ceiling, climb and descent, in SI."""
    from openap import WRAP, prop

    rows = []
    for name in _TYPES:
        limits, seen = prop.aircraft(name)["limits"], WRAP(name)
        climb_mps, descent_mps = seen.initclimb_vs()["maximum"], -seen.descent_vs_concas()["minimum"]
        rows.append([limits["MMO"], limits["VMO"] * MPS_PER_KT, limits["ceiling"], climb_mps, descent_mps])
    return np.max(rows, axis=0)
