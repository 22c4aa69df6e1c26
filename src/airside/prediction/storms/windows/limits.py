"""Whether an aircraft could fly a window: within what the real flights did, and what openap allows an airliner."""

from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, Self

import numpy as np

from airside.arrays import Bools, Floats, wrap_deg
from airside.flights.units import M_PER_FT, MPS_PER_KT
from airside.prediction.moments import LAGS_S
from airside.prediction.motion import ACROSS, ALONG, HEIGHT, State
from airside.prediction.storms.windows.drawing import FUTURE_S, Windows

# Types are seldom known, so the most that any of these can do is allowed.
_TYPES = ("a320", "b738", "b789", "e190")
# openap speaks of airspeed and gives no bank, so these two are ours.
_STRONGEST_WIND_MPS = 120 * MPS_PER_KT
_STEEPEST_BANK_DEG = 30.0
# Over shorter legs, the noise of ADS-B would pass for manoeuvres.
_LEG_ENDS_S = np.concatenate([-LAGS_S[LAGS_S >= 20][::-1], FUTURE_S])


class _Legs(NamedTuple):
    """Each as (window, leg)."""

    speed_mps: Floats
    turn_dps: Floats  # into the leg
    climb_mps: Floats
    altitude_m: Floats


@dataclass(frozen=True)
class Limits:
    """What the real flights kept within. With the defaults, only openap's limits hold."""

    least_speed_mps: float = -np.inf
    most_speed_mps: float = np.inf
    most_turn_dps: float = np.inf
    least_climb_mps: float = -np.inf
    most_climb_mps: float = np.inf

    @classmethod
    def of(cls, real: Windows, rows: Bools | slice = slice(None)) -> Self:
        legs = _Legs(*(values[rows] for values in _legs(real)))
        least, most = partial(np.fmin.reduce, axis=None), partial(np.fmax.reduce, axis=None)
        return cls(
            least_speed_mps=least(legs.speed_mps),
            most_speed_mps=most(legs.speed_mps),
            most_turn_dps=most(np.abs(legs.turn_dps)),
            least_climb_mps=least(legs.climb_mps),
            most_climb_mps=most(legs.climb_mps),
        )

    def allow(self, windows: Windows) -> Bools:
        from openap import aero

        speed_mps, turn_dps, climb_mps, altitude_m = _legs(windows)
        mach, cas_mps, ceiling_m, fastest_climb_mps, fastest_descent_mps = _airliners()
        airspeed_mps = np.minimum(aero.mach2tas(mach, altitude_m), aero.cas2tas(cas_mps, altitude_m))
        # A comparison with the NaN of an unknown leg is false, so each test is for a breach.
        breach: Bools = (speed_mps < self.least_speed_mps) | (speed_mps > self.most_speed_mps)
        breach |= (climb_mps < self.least_climb_mps) | (climb_mps > self.most_climb_mps)
        breach |= np.abs(turn_dps) > self.most_turn_dps
        breach |= (speed_mps > airspeed_mps + _STRONGEST_WIND_MPS) | (altitude_m > ceiling_m)
        breach |= np.radians(np.abs(turn_dps)) * speed_mps > aero.g0 * np.tan(np.radians(_STEEPEST_BANK_DEG))
        breach |= (climb_mps > fastest_climb_mps) | (-climb_mps > fastest_descent_mps)
        return np.asarray(~breach.any(axis=1))


def _legs(windows: Windows) -> _Legs:
    columns = np.searchsorted(windows.path_s, _LEG_ENDS_S)
    # Sparse tracks have no outcome at the shorter times.
    columns = columns[np.isfinite(windows.path[:, columns, ALONG]).any(axis=0)]
    now = np.searchsorted(windows.path_s[columns], 0)
    path, seconds = (np.insert(each[:, columns], now, 0, axis=1) for each in (windows.path, windows.elapsed_s))
    (along, across, height), leg_s = (np.diff(path[..., at]) for at in (ALONG, ACROSS, HEIGHT)), np.diff(seconds)
    turn_dps = wrap_deg(np.diff(np.degrees(np.arctan2(across, along)))) / ((leg_s[:, 1:] + leg_s[:, :-1]) / 2)
    return _Legs(
        speed_mps=np.hypot(along, across) / leg_s,
        turn_dps=np.pad(turn_dps, [(0, 0), (1, 0)]),
        climb_mps=height * M_PER_FT / leg_s,
        altitude_m=(windows.moments.numbers[:, State.ALTITUDE, None] + path[:, 1:, HEIGHT]) * M_PER_FT,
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
