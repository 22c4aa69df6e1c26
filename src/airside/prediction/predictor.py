"""Predict every horizon in one pass, with 90% bounds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.flights.cleaning.steps import clean_flights
from airside.flights.frames import as_times
from airside.flights.settings import Cleaning
from airside.flights.tracks import Tracks, in_flight_order
from airside.learning.intervals import bound_at
from airside.parallel.threads import by_blocks
from airside.prediction.ensemble.features import MIRRORS, Inputs, base_motion, network_inputs, usual_size
from airside.prediction.ensemble.network import forward
from airside.prediction.moments import Moments, issue_times, observe
from airside.prediction.motion import (
    ACROSS,
    ALONG,
    HEIGHT,
    HORIZONTAL,
    MIRROR,
    TURN,
    VERTICAL,
    State,
    above_ground,
    after_motion,
    dead_reckoning,
)
from airside.prediction.similar.library import Library, callsign_codes, label_codes
from airside.prediction.similar.neighbours import Neighbour
from airside.readers import read_flights

_MOMENTS_A_BATCH = 8192
# Points this much further apart than any in training look unlike what the networks know.
_SPARSER_THAN_TRAINED = 2.5
_TERMINAL_BELOW_FT = 24_000.0
LEVEL_FPM = 300.0
_LOWEST_BOUND_FT = -1500.0
LEAST_BOUNDS = (20.0, 15.0)  # m and ft: ADS-B itself is no finer
_WIDER_IF_UNFAMILIAR = 1.3


@dataclass(frozen=True)
class Forecast:
    """Arrays by (moment, horizon). `familiar` is by moment: whether a past flight showed the way."""

    motion: Floats
    bounds: Floats  # (…, 2): the radius in metres and the half-height in feet
    familiar: Bools


@dataclass(frozen=True)
class Calibration:
    """By (horizon, position or altitude), from flights that each network did not train on."""

    trust: Floats  # how far to go from dead reckoning towards the networks' answer
    knots: Floats  # with two more axes, as `bounds_by_spread` gives them
    unaided_bound: Floats  # what holds 90% of the fading turn's errors, in usual sizes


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

    def predict(self, flights: Any, every_s: float = 60.0, cleaning: Cleaning = Cleaning()) -> pd.DataFrame:  # noqa: B008
        """Predictions at each multiple of `every_s`, from a DataFrame or a `Traffic`, cleaned here if not already."""
        flights = as_cleaned(flights, cleaning)
        tracks = Tracks.of(flights)
        return pd.concat(
            [
                prediction_rows(flights, moments, self.forecast(flights, moments), self.horizons_s)
                for moments in batches(tracks, every_s, cleaning)
            ],
            ignore_index=True,
        )

    def forecast(self, flights: pd.DataFrame, moments: Moments, ended_by_s: Floats | None = None) -> Forecast:
        """Past flights are consulted if they had ended by the moment of issue, unless training says otherwise."""
        ended_by_s = moments.issued_s if ended_by_s is None else ended_by_s
        ahead_s = moments.ahead_s(self.horizons_s)
        size, motion = usual_size(ahead_s), base_motion(moments, self.horizons_s)
        bounds = unaided_bounds(moments, ahead_s, self.calibration.unaided_bound)
        familiar = np.zeros(len(moments), bool)
        if self.members and len(moments):
            inputs = inputs_for(flights, moments, self.library, ended_by_s, self.horizons_s, self.similar_flights)
            familiar = is_familiar(inputs) & (moments.step_s <= _SPARSER_THAN_TRAINED * self.longest_step_s)
            departure, spread = ensemble(self.members, Inputs(*(each[familiar] for each in inputs)))
            learnt = np.isfinite(self.calibration.knots).all(axis=(1, 2, 3))
            reckoned = dead_reckoning(moments.start, ahead_s)[familiar]
            answer = blended(reckoned, motion[familiar] + departure * size[familiar], self.calibration.trust)
            motion[np.ix_(familiar, learnt)] = answer[:, learnt]
            for index in np.ndindex(spread.shape[1:]):
                spread[:, *index] = bound_at(spread[:, *index], self.calibration.knots[index])
            sized = spread * size[familiar][..., [ALONG, HEIGHT]]
            bounds[np.ix_(familiar, learnt)] = sized[:, learnt]
        motion[..., HEIGHT] = above_ground(moments.start, motion[..., HEIGHT])
        return Forecast(motion, np.maximum(bounds, LEAST_BOUNDS), familiar)


def as_cleaned(flights: Any, cleaning: Cleaning) -> pd.DataFrame:
    if not isinstance(flights, pd.DataFrame):
        flights = flights.data if hasattr(flights, "data") else read_flights(flights)
    return in_flight_order(flights) if "segment" in flights else clean_flights(flights, cleaning)


def batches(tracks: Tracks, every_s: float, cleaning: Cleaning, by_time: bool = False) -> Iterator[Moments]:
    """At least one batch, which may be empty. Taken `by_time`, they need each frame of weather only once."""
    segment, seconds = issue_times(tracks, every_s, cleaning.max_gap_s)
    if by_time:
        order = np.argsort(seconds, kind="stable")
        segment, seconds = segment[order], seconds[order]
    for first in range(0, max(len(segment), 1), _MOMENTS_A_BATCH):
        batch = slice(first, first + _MOMENTS_A_BATCH)
        yield observe(tracks, segment[batch], seconds[batch])


def inputs_for(
    flights: pd.DataFrame, moments: Moments, library: Library, ended_by_s: Floats, horizons_s: Floats, count: int
) -> Inputs:
    flight, callsign = (
        label_codes(flights["flight_id"].iloc[moments.point]),
        callsign_codes(flights["callsign"].iloc[moments.point]),
    )
    return network_inputs(
        moments, *library.similar(moments, flight, callsign, ended_by_s, horizons_s, count), horizons_s
    )


def is_familiar(inputs: Inputs) -> Bools:
    return inputs.present[..., Neighbour.FOUND].sum(axis=1) > 0


def ensemble(members: Sequence[dict[str, np.ndarray]], inputs: Inputs) -> tuple[Floats, Floats]:
    """The mean departure and spread. Every other network looks in a mirror, which evens out their quirks."""
    departure, spread = by_blocks(lambda *block: _mean_answer(members, Inputs(*block)), *inputs)
    return departure, spread


def _mean_answer(members: Sequence[dict[str, np.ndarray]], inputs: Inputs) -> tuple[Floats, Floats]:
    mirrored = Inputs(*(values * signs for values, signs in zip(inputs, MIRRORS, strict=True)))
    answers = [forward(weights, mirrored if number % 2 else inputs) for number, weights in enumerate(members)]
    departure = np.mean([motion * (MIRROR if number % 2 else 1) for number, (motion, _) in enumerate(answers)], axis=0)
    return departure, np.exp(np.mean([log_spread for _, log_spread in answers], axis=0).clip(-5, 5))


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
    is_low = moments.numbers[:, State.ALTITUDE, None] < _TERMINAL_BELOW_FT
    radius = np.where(is_low, 2.4 + ahead_s**0.5 / 3, 1.3 + ahead_s / 400)
    turned_deg = np.abs(np.nan_to_num(moments.past[..., TURN])).max(axis=1, initial=0)
    radius = radius + (2 * np.abs(moments.turn_rate_dps) + (turned_deg / 90) ** 2 + moments.step_s / 40)[:, None]
    height = np.where(is_low | (np.abs(moments.numbers[:, State.CLIMB, None]) > LEVEL_FPM), 1.0 + ahead_s**0.5 / 4, 0.6)
    floor = np.stack([radius, height], axis=-1)
    return np.fmax(floor, _WIDER_IF_UNFAMILIAR * trained) * usual_size(ahead_s)[..., [ALONG, HEIGHT]]


def prediction_rows(flights: pd.DataFrame, moments: Moments, forecast: Forecast, horizons_s: Floats) -> pd.DataFrame:
    """A row for each moment and horizon."""
    latitude, longitude, altitude, speed, track = after_motion(moments.start, forecast.motion).reshape(5, -1)
    radius_m, half_height_ft = forecast.bounds.reshape(-1, 2).T
    labels = [name for name in ("flight_id", "icao24", "callsign", "source") if name in flights]
    who = flights[labels].iloc[np.repeat(moments.point, len(horizons_s))].reset_index(drop=True).astype("string")
    rows = who.drop(columns="source", errors="ignore").assign(
        issued_at=as_times(np.repeat(moments.issued_s, len(horizons_s))),
        horizon_s=np.tile(horizons_s.astype(int), len(moments)),
        latitude=latitude.round(6),
        longitude=longitude.round(6),
        altitude=altitude.round(1),
        groundspeed=speed.round(1),
        track=track.round(2) % 360,
        radius_m=radius_m.round(1),
        altitude_low=np.maximum(altitude - half_height_ft, np.minimum(altitude, _LOWEST_BOUND_FT) - 1).round(1),
        altitude_high=(altitude + half_height_ft).round(1),
        familiar=np.repeat(forecast.familiar, len(horizons_s)),
    )
    return rows.join(who.filter(["source"]))
