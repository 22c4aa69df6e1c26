"""Predict every horizon in one pass, with 90% bounds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.flights.cleaning.steps import clean_flights
from airside.flights.settings import Cleaning
from airside.flights.tracks import ALWAYS, Between, Tracks, in_flight_order
from airside.learning.intervals import bound_at
from airside.prediction.ensemble.averaging import ensemble
from airside.prediction.ensemble.features import Inputs, base_motion, network_inputs, usual_size
from airside.prediction.ensemble.intent import Aims
from airside.prediction.ensemble.levelling import levelled
from airside.prediction.features import columns
from airside.prediction.forks import MOST_PATHS, PLACES, USUAL_NEARNESS, Nearness, tempered
from airside.prediction.moments import Moments, issue_times, observe
from airside.prediction.motion import (
    ACROSS,
    ALONG,
    ALONG_TRACK,
    HEIGHT,
    HORIZONTAL,
    TURN,
    VERTICAL,
    State,
    above_ground,
    after_motion,
    dead_reckoning,
)
from airside.prediction.similar.consulting import similar
from airside.prediction.similar.leaders import Leaders
from airside.prediction.similar.library import Library
from airside.prediction.similar.neighbours import Future, Neighbour
from airside.readers import read_flights

_MOMENTS_A_BATCH = 8192
# Points this much further apart than any in training look unlike what the networks know.
_SPARSER_THAN_TRAINED = 2.5
# What the networks gain over so few seconds comes from the habits of one feed, so elsewhere it is lost.
_ONLY_AT_HOME_BELOW_S = 15.0
TERMINAL_BELOW_FT = 24_000.0
LEVEL_FPM = 300.0
LEAST_BOUNDS = (20.0, 15.0)  # m and ft: ADS-B itself is no finer
_WIDER_IF_UNFAMILIAR = 1.3


@dataclass(frozen=True)
class Forecast:
    """Arrays by (moment, horizon). `familiar` is by moment: whether a past flight showed the way."""

    motion: Floats
    bounds: Floats  # (…, 2): the radius in metres and the half-height in feet
    familiar: Bools
    # The rest are relative to the above, so they follow any correction of those.
    track_shares: Floats  # (…, 2): the bounds along and across the predicted track, as shares of the radius
    forks: Floats  # (moment, path, horizon, place): from `motion`, likeliest first
    chances: Floats  # (moment, path), 0 for a path that is not used

    @classmethod
    def single(cls, motion: Floats, bounds: Floats, familiar: Bools, paths: int = 1) -> Self:
        """With no fork, and bounds that favour no direction."""
        forks, chances = np.zeros((len(motion), paths, motion.shape[1], PLACES)), np.zeros((len(motion), paths))
        chances[:, 0] = 1
        return cls(motion, bounds, familiar, np.ones(bounds.shape), forks, chances)

    @property
    def track_bounds_m(self) -> Floats:
        return self.track_shares * self.bounds[..., HORIZONTAL, None]

    @property
    def paths(self) -> Floats:
        """As (moment, path, horizon, place)."""
        return self.motion[:, None, :, :PLACES] + self.forks

    def move_height(self, height_ft: Floats) -> None:
        """Of the best estimate. Paths that fork from it stay where they are."""
        moved_ft = (height_ft - self.motion[..., HEIGHT]) * (self.chances[:, 1:2] > 0)
        self.forks[..., HEIGHT] -= moved_ft[:, None]
        self.motion[..., HEIGHT] = height_ft

    def places(self, moments: Moments) -> Floats:
        """The paths as (moment, path, horizon, latitude or longitude or altitude)."""
        count, paths, horizons, _ = self.forks.shape
        places = after_motion(moments.start, self.paths.reshape(count, paths * horizons, PLACES))
        return np.moveaxis(places, 0, -1).reshape(self.forks.shape)


@dataclass(frozen=True)
class Calibration:
    """By (horizon, position or altitude), from flights that each network did not train on."""

    trust: Floats  # how far to go from dead reckoning towards the networks' answer
    knots: Floats  # also along and across the track, and with two more axes, as `bounds_by_spread` gives them
    unaided_bound: Floats  # what holds 90% of the fading turn's errors, in usual sizes
    fork_power: Floats  # one number, to which the paths' chances are raised


@dataclass(frozen=True)
class TrajectoryPredictor:
    horizons_s: Floats
    members: Sequence[dict[str, np.ndarray]]  # none, if there were too few flights to learn from
    library: Library
    similar_flights: int
    longest_step_s: float
    calibration: Calibration
    # By flight_id, the network that left it out; any other flight was seen by none.
    folds: Mapping[str, int] = field(default_factory=dict)
    recent_points: int = 0  # how much of the flights that end after training its library keeps
    needs_similar: bool = True  # whether its networks have never been without a similar flight
    has_forks: bool = True
    nearness: Nearness = USUAL_NEARNESS  # which a saved model does not keep
    follows_leaders: bool = False  # whether its networks have learnt from aircraft that were still in the air
    leaders: Leaders | None = None  # those to consult
    grown: Library | None = None  # `library` and the flights that have ended since, to consult in its place

    def forecast(self, flights: pd.DataFrame, moments: Moments, ended_by_s: Floats | None = None) -> Forecast:
        """Past flights are consulted if they had ended by the moment of issue, unless training says otherwise."""
        ended_by_s = moments.issued_s if ended_by_s is None else ended_by_s
        ahead_s = moments.ahead_s(self.horizons_s)
        size, motion = usual_size(ahead_s), base_motion(moments, self.horizons_s)
        bounds = np.maximum(unaided_bounds(moments, ahead_s, self.calibration.unaided_bound), LEAST_BOUNDS)
        forecast = Forecast.single(motion, bounds, np.zeros(len(moments), bool), MOST_PATHS)
        if self.members and len(moments):
            library, reckoned = self.grown or self.library, dead_reckoning(moments.start, ahead_s)
            last, aims = flights.iloc[moments.point], Aims.of(flights, moments)
            present, future = similar(
                library, moments, last, ended_by_s, self.horizons_s, self.similar_flights, self.leaders
            )
            theirs_ft = np.where(present[..., columns(Neighbour.FOUND)], future[..., Future.TO_ITS_ALTITUDE_FT], np.nan)
            inputs = network_inputs(moments, present, future, aims, self.horizons_s)
            is_home = self.library.covers(moments)
            # Networks that learnt only around an airport would make a cruising aircraft descend.
            is_usual = is_home | self.library.has_flown_like(moments)
            is_usual &= moments.step_s <= _SPARSER_THAN_TRAINED * self.longest_step_s
            forecast.familiar[:] = is_familiar(inputs) & is_usual
            answers = forecast.familiar if self.needs_similar else is_usual
            if answers.any():
                self._answer(forecast, answers, inputs.take(answers), size[answers], reckoned)
            cells = np.ix_(~is_home, self.horizons_s < _ONLY_AT_HOME_BELOW_S)
            motion[cells] = reckoned[cells]
            if np.isfinite(aims.altitude_ft).any():
                altitude, climb = moments.start[[State.ALTITUDE, State.CLIMB]]
                forecast.move_height(
                    levelled(motion[..., HEIGHT], theirs_ft, aims.altitude_ft, altitude, climb, self.horizons_s)
                )
        motion[..., HEIGHT] = above_ground(moments.start, motion[..., HEIGHT])
        return forecast

    def _answer(self, forecast: Forecast, rows: Bools, inputs: Inputs, size: Floats, reckoned: Floats) -> None:
        """Put the networks' answer in the place of these rows, at the horizons that could be learnt."""
        departure, spread, forks, chances = ensemble(self.members, inputs, size, self.horizons_s, self.nearness)
        learnt = np.isfinite(self.calibration.knots).all(axis=(1, 2, 3))
        answer = forecast.motion[rows] + departure
        best = blended(reckoned[rows], answer, self.calibration.trust)
        for index in np.ndindex(spread.shape[1:]):
            spread[:, *index] = bound_at(spread[:, *index], self.calibration.knots[index])
        sized = spread * size[..., [ALONG, HEIGHT, ALONG, ACROSS]]
        bounds = np.maximum(sized[..., :ALONG_TRACK], LEAST_BOUNDS)
        # Networks that know one airspace cannot tell how wild another is.
        bounds = np.where(forecast.familiar[rows, None, None], bounds, np.maximum(bounds, forecast.bounds[rows]))
        shares = (sized[..., ALONG_TRACK:] / sized[..., HORIZONTAL, None]).clip(max=1)

        cells = np.ix_(rows, learnt)
        for whole, part in ((forecast.motion, best), (forecast.bounds, bounds), (forecast.track_shares, shares)):
            whole[cells] = part[:, learnt]
        if not self.has_forks:
            return
        # A lone path is the best estimate itself.
        forks = np.where((chances[:, 1] > 0)[:, None, None, None], forks + (answer - best)[:, None, :, :PLACES], 0)
        forecast.forks[rows] = np.where(np.reshape(learnt, (-1, 1)), forks, 0)
        forecast.chances[rows] = tempered(chances, self.calibration.fork_power)


def as_cleaned(flights: Any, cleaning: Cleaning) -> pd.DataFrame:
    if not isinstance(flights, pd.DataFrame):
        flights = flights.data if hasattr(flights, "data") else read_flights(flights)
    return in_flight_order(flights) if "segment" in flights else clean_flights(flights, cleaning)


def batches(
    tracks: Tracks,
    every_s: float,
    cleaning: Cleaning,
    by_time: bool = False,
    turns_s: Floats | tuple[()] = (),
    between: Between = ALWAYS,
) -> Iterator[Moments]:
    """At least one batch, which may be empty. Taken `by_time`, they need each frame of weather only once.

    No batch has moments from both sides of one of `turns_s`.
    """
    segment, seconds = issue_times(tracks, every_s, cleaning.max_gap_s, between)
    period = np.searchsorted(turns_s, seconds)
    order = np.argsort(seconds if by_time else period, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(period[order])) + 1):
        for first in range(0, max(len(rows), 1), _MOMENTS_A_BATCH):
            batch = rows[first : first + _MOMENTS_A_BATCH]
            yield observe(tracks, segment[batch], seconds[batch])


def is_familiar(inputs: Inputs) -> Bools:
    return inputs.present[..., Neighbour.FOUND].sum(axis=1) > 0


def blended(reckoned: Floats, answer: Floats, trust: Floats) -> Floats:
    share = np.ones(answer.shape[-2:])
    share[:, [ALONG, ACROSS]], share[:, HEIGHT] = trust[:, HORIZONTAL, None], trust[:, VERTICAL]
    return reckoned + share * (answer - reckoned)


def misses(motion: Floats, truth: Floats) -> Floats:
    """Horizontal and vertical distance, as (..., 2), in the units of the motions."""
    miss = motion - truth
    return np.stack([np.hypot(miss[..., ALONG], miss[..., ACROSS]), np.abs(miss[..., HEIGHT])], axis=-1)


def unaided_bounds(moments: Moments, ahead_s: Floats, trained: Floats) -> Floats:
    """Bounds where no past flight helps. The training airspace may be much calmer than this one, so they have a floor.

    The floor is in usual sizes, and grows where aircraft manoeuvre: low down, in a turn or a climb, or
    after much turning, as in a hold. It also grows with the time between points.
    """
    is_low = moments.numbers[:, State.ALTITUDE, None] < TERMINAL_BELOW_FT
    radius = np.where(is_low, 2.4 + ahead_s**0.5 / 3, 1.3 + ahead_s / 400)
    turned_deg = np.abs(np.nan_to_num(moments.past[..., TURN])).max(axis=1, initial=0)
    radius = radius + (2 * np.abs(moments.turn_rate_dps) + (turned_deg / 90) ** 2 + moments.step_s / 40)[:, None]
    height = np.where(is_low | (np.abs(moments.numbers[:, State.CLIMB, None]) > LEVEL_FPM), 1.0 + ahead_s**0.5 / 4, 0.6)
    floor = np.stack([radius, height], axis=-1)
    return np.fmax(floor, _WIDER_IF_UNFAMILIAR * trained) * usual_size(ahead_s)[..., [ALONG, HEIGHT]]
