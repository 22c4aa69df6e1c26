"""The path of one flight, and its turns."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.flights.aircraft.performance import usual_turn_rate_dps
from airside.flights.units import MPS_PER_KT
from airside.holding.detection.paths import GAP_S

TURNING_DPS = 0.45
# Smaller turns join or leave a holding, or correct for the wind.
LARGE_TURN_DEG = 56.0
JERK_S = 32.0
_PAUSE_S, _CORNER_TO_CORNER_S = 12.0, 55.0
_CORNER_DEG, _FEWEST_CORNERS = 25.0, 3
# A path is over a place if it passes within so many seconds' flying, and this share of the time between its samples.
_OVER_S, _OVER_STEP_SHARE = 18.0, 0.3


class Turns(NamedTuple):
    starts: Ints  # samples
    ends: Ints
    angles_deg: Floats  # positive to the right


@dataclass(frozen=True)
class Hold:
    first: int  # samples
    last: int
    start_s: float
    stop_s: float
    turned_deg: float
    kind: str


@dataclass(frozen=True)
class Path:
    """The samples of one flight."""

    seconds: Floats
    turned_deg: Floats
    place_m: Floats
    speed_kt: Floats
    altitude: Floats
    height_ft: Floats  # above an airport nearby, or else infinite
    is_flagged: Bools

    @cached_property
    def rate_dps(self) -> Floats:
        """From each sample to the next."""
        steps_s = np.diff(self.seconds)
        return np.where(steps_s > GAP_S, 0, np.diff(self.turned_deg) / steps_s)

    @cached_property
    def unbroken_turns(self) -> Turns:
        return self._runs(_PAUSE_S)

    @cached_property
    def is_polygon(self) -> bool:
        """A track that was interpolated between sparse points is one: it turns only in jerks, at its corners."""
        starts, ends, angles = self.unbroken_turns
        is_jerk = (self.seconds[ends] - self.seconds[starts] < JERK_S) & (np.abs(angles) > _CORNER_DEG)
        is_soon = self.seconds[starts[1:]] - self.seconds[ends[:-1]] < _CORNER_TO_CORNER_S
        return bool((is_jerk[:-1] & is_soon & (angles[1:] * angles[:-1] > 0)).sum() >= _FEWEST_CORNERS)

    @property
    def lag_s(self) -> float:
        """How late a turn may seem to start. A polygon shows it only at its first corner."""
        return JERK_S if self.is_polygon else 0.0

    @cached_property
    def large_turns(self) -> Turns:
        turns = self._runs(_CORNER_TO_CORNER_S) if self.is_polygon else self.unbroken_turns
        is_large = np.abs(turns.angles_deg) >= LARGE_TURN_DEG
        return Turns(turns.starts[is_large], turns.ends[is_large], turns.angles_deg[is_large])

    def turn_begins_s(self, sample: int) -> float:
        """A turn takes up only a part of its first step."""
        step_s = self.seconds[sample + 1] - self.seconds[sample]
        turning = min(abs(self.rate_dps[sample]) / usual_turn_rate_dps(self.speed_kt[sample]), 1.0)
        return self.seconds[sample] + (1 - turning) * step_s

    def places_m(self, times: Floats) -> Floats:
        return np.array([np.interp(times, self.seconds, axis) for axis in self.place_m.T]).T

    def passes_over(self, then_s: float, from_s: float, until_s: float) -> float | None:
        """When the path passes over the place where it is at `then_s`, if it does between these times."""
        times = np.append(then_s, np.arange(max(from_s, self.seconds[0]), until_s, 3.0))
        places_m = self.places_m(times)
        away_m = np.linalg.norm(places_m[1:] - places_m[0], axis=1)
        within_s = _OVER_S + _OVER_STEP_SHARE * np.ptp(self.seconds) / len(self.seconds)
        is_over = away_m.min(initial=np.inf) <= within_s * np.interp(then_s, self.seconds, self.speed_kt) * MPS_PER_KT
        return float(times[1 + away_m.argmin()]) if is_over else None

    def _runs(self, longest_pause_s: float) -> Turns:
        steps = np.flatnonzero(np.abs(self.rate_dps) > TURNING_DPS)
        pauses_s = self.seconds[steps[1:]] - self.seconds[steps[:-1] + 1]
        is_new = (np.diff(np.sign(self.rate_dps[steps])) != 0) | (pauses_s > longest_pause_s)
        begins = np.append(True, is_new)[: len(steps)]
        starts, ends = steps[begins], steps[np.roll(begins, -1)] + 1
        return Turns(starts, ends, self.turned_deg[ends] - self.turned_deg[starts])
