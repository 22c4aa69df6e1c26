"""The size of each pair's protected zone, from the minima where the two aircraft are going, or where they went."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.conflict.minima import Minima, pair_minimum_ft
from airside.conflict.pairs.geometry import UP, level_dot, roots, scaled_gap
from airside.conflict.pairs.states import States
from airside.flights.geodesy import surface_degrees
from airside.flights.units import M_PER_NM

# The minima are looked up at so many even times along each aircraft's straight path.
_TIMES = 5
# An aircraft's minima are a row of these two.
RADIUS_M, MINIMUM_FT = range(2)


class Sizes(NamedTuple):
    """By pair: the units of its features. The half-height is the vertical minimum less the tolerance."""

    radius_m: Floats
    height_ft: Floats
    is_round: bool


@dataclass(frozen=True)
class Zones:
    states: States
    minima: Minima
    look_ahead_s: float

    @property
    def largest(self) -> tuple[float, float]:
        """No pair has a greater radius in metres, or half-height in feet."""
        nm, ft = self.minima.largest
        return float(nm * M_PER_NM), float(ft - self.minima.tolerance_ft)

    def of(self, pairs: Ints) -> Sizes:
        """The largest zone that applies while a pair, flying straight, is near enough for it to matter."""
        states, (widest_m, _) = self.states, self.largest
        radius_m, minimum_ft = _sizes(states.place, states.rate, self._ahead, pairs, widest_m, float(self.look_ahead_s))
        return Sizes(radius_m, minimum_ft - self.minima.tolerance_ft, self.minima.is_round)

    @cached_property
    def flown(self) -> Floats:
        """The minima at each of the places in `States.flown`."""
        return self._at(self.states.flown[0])

    @cached_property
    def _ahead(self) -> Floats:
        """As (state, time, minimum)."""
        times_s = np.linspace(0, self.look_ahead_s, _TIMES)
        return np.stack([self._at(self.states.place + self.states.rate * each) for each in times_s], axis=1)

    def _at(self, places: Floats) -> Floats:
        nm, ft = self.minima.at(*surface_degrees(places[:, :UP]), places[:, UP])
        return np.column_stack([nm * M_PER_NM, ft]).astype(np.float32)


@numba.njit(cache=True, nogil=True)
def _sizes(
    place: Floats, rate: Floats, ahead: Floats, pairs: Ints, widest_m: float, span_s: float
) -> tuple[Floats, Floats]:
    radius_m, minimum_ft, step_s = np.zeros(len(pairs)), np.zeros(len(pairs)), span_s / (_TIMES - 1)
    for at in range(len(pairs)):
        a, b = pairs[at]
        gap, change = scaled_gap(place[a], place[b], widest_m, 1.0), scaled_gap(rate[a], rate[b], widest_m, 1.0)
        speed_sq, half_b = level_dot(change, change), level_dot(gap, change)
        from_s, until_s = roots(speed_sq, half_b, level_dot(gap, gap) - 1)
        if from_s > until_s:
            from_s = until_s = -half_b / max(speed_sq, 1e-18)
        first, last = round(min(max(from_s, 0.0), span_s) / step_s), round(min(max(until_s, 0.0), span_s) / step_s)
        for time in range(first, last + 1):
            one, other = ahead[a, time], ahead[b, time]
            one_ft, other_ft = place[a, UP] + rate[a, UP] * time * step_s, place[b, UP] + rate[b, UP] * time * step_s
            radius_m[at] = max(radius_m[at], one[RADIUS_M], other[RADIUS_M])
            minimum_ft[at] = max(minimum_ft[at], pair_minimum_ft(one_ft, one[MINIMUM_FT], other_ft, other[MINIMUM_FT]))
    return radius_m, minimum_ft
