"""The moments at which predictions are issued, what was known at each, and what happened next."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.flights.cleaning.steps import MIN_SEGMENT_S
from airside.flights.tracks import ALWAYS, Between, Tracks
from airside.prediction.motion import TURN, State, motion_between

LAGS_S = np.array([4.0, 10, 20, 30, 45, 60, 90, 120, 180, 300])
# The rate of turn is measured over the longer of these, and is steady if both agree.
_SHORT_LAG_S, _LONG_LAG_S = 4.0, 10.0
_SPARSEST_FOR_TURNS_S = 20.0
_FASTEST_TURN_DPS = 6.0


@dataclass(frozen=True)
class Moments:
    """Arrays with one row for each aircraft at each moment. Nothing in them comes from after that moment."""

    segment: Ints
    point: Ints  # the last one known
    issued_s: Floats
    age_s: Floats  # of that point
    step_s: Floats  # the usual time between recent points
    numbers: Floats  # (moment, `State`) at that point
    past: Floats  # (moment, lag, `Motion`): the motion backwards, NaN before the segment began

    def __len__(self) -> int:
        return len(self.point)

    def take(self, rows: Ints | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def within(self, memory_s: float) -> Self:
        """As if no more than so many seconds of each track had been seen."""
        return replace(self, past=np.where(LAGS_S[:, None] <= memory_s, self.past, np.nan))

    @property
    def start(self) -> Floats:
        return self.numbers.T

    def motion_back(self, lag_s: float) -> Floats:
        """To one of `LAGS_S` before the last point, and 0 where the segment had not begun."""
        return np.nan_to_num(self.past[:, LAGS_S.tolist().index(lag_s)])

    @property
    def turn_rate_dps(self) -> Floats:
        rate = -self.motion_back(_LONG_LAG_S)[:, TURN] / _LONG_LAG_S
        return rate.clip(-_FASTEST_TURN_DPS, _FASTEST_TURN_DPS)

    @property
    def steady_turn_rate_dps(self) -> Floats:
        """The slower of the last two rates of turn, if they agree and the points are close enough to tell."""
        short_deg, long_deg = (-self.motion_back(lag_s)[:, TURN] for lag_s in (_SHORT_LAG_S, _LONG_LAG_S))
        newer, older = short_deg / _SHORT_LAG_S, (long_deg - short_deg) / (_LONG_LAG_S - _SHORT_LAG_S)
        slower = np.sign(newer) * np.minimum(np.minimum(np.abs(newer), np.abs(older)), _FASTEST_TURN_DPS)
        return np.where((newer * older > 0) & (self.step_s <= _SPARSEST_FOR_TURNS_S), slower, 0.0)

    def ahead_s(self, horizons_s: Floats) -> Floats:
        """From the last point to each horizon, as (moment, horizon)."""
        return self.age_s[:, None] + horizons_s


def issue_times(tracks: Tracks, every_s: float, max_gap_s: float, between: Between = ALWAYS) -> tuple[Ints, Floats]:
    """Each multiple of `every_s` at which a segment has some history and a fresh last point."""
    segment, seconds = tracks.ticks(every_s, after_s=MIN_SEGMENT_S, beyond_s=max_gap_s, between=between)
    usable = tracks.is_known(segment, seconds)
    return segment[usable], seconds[usable]


def observe(tracks: Tracks, segment: Ints, seconds: Floats) -> Moments:
    point = tracks.last_point(segment, seconds)
    known_s = tracks.seconds[point]
    start = tracks.at(segment, known_s)
    return Moments(
        segment=segment,
        point=point,
        issued_s=seconds,
        age_s=seconds - known_s,
        step_s=tracks.step_s(segment, point),
        numbers=start.T,
        past=history(tracks, segment, known_s, start, LAGS_S),
    )


def history(tracks: Tracks, segment: Ints, known_s: Floats, start: Floats, lags_s: Floats) -> Floats:
    """The motion back to these times before the last known point."""
    return motion_between(start, _states(tracks, segment, known_s[:, None] - lags_s))


def outcome(tracks: Tracks, moments: Moments, horizons_s: Floats) -> Floats:
    """The motion that followed. NaN past the segment's end, and for a horizon shorter than the sampling step."""
    motion = motion_between(moments.start, _states(tracks, moments.segment, moments.issued_s[:, None] + horizons_s))
    typical_step_s = (tracks.stop_s - tracks.start_s) / np.maximum(np.diff(tracks.bounds) - 1, 1)
    step_s = np.minimum(typical_step_s[moments.segment], moments.step_s.clip(1) * 2)
    motion[~can_be_checked(horizons_s, step_s)] = np.nan
    return motion


def can_be_checked(horizons_s: Floats, step_s: Floats) -> Bools:
    """As (moment, horizon). A fifth of slack lets 60 s count for data that mostly comes every 60 s."""
    return horizons_s >= 0.8 * step_s[:, None]


def _states(tracks: Tracks, segment: Ints, seconds: Floats) -> Floats:
    return tracks.at(np.repeat(segment, seconds.shape[1]), seconds.ravel()).reshape(len(State), *seconds.shape)
