"""Train the ensemble, and calibrate it on the flights that each of its networks did not see."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.flights.settings import Cleaning
from airside.flights.tracks import Tracks, in_flight_order
from airside.learning.intervals import COVERAGE, FEWEST_TO_CALIBRATE, bounds_by_spread
from airside.learning.splits import deal_folds
from airside.prediction.ensemble.features import Inputs, base_motion, usual_size
from airside.prediction.moments import Moments, issue_times, observe, outcome
from airside.prediction.motion import ALONG, dead_reckoning
from airside.prediction.predictor import (
    Calibration,
    TrajectoryPredictor,
    blended,
    ensemble,
    inputs_for,
    is_familiar,
    misses,
)
from airside.prediction.settings import PredictorSettings, TrajectorySettings
from airside.prediction.similar.library import Library

logger = logging.getLogger(__name__)

MIN_FLIGHTS = 10
_MIN_MOMENTS = 200
_EVERY_S = 5.0
_MOMENTS_A_BATCH = 4096
_TRUSTS = np.linspace(0, 1, 5)
# More trust must cut the error by this much, since test flights come later than those it was chosen on.
_COST_OF_FULL_TRUST = 0.02
_EASIEST_BASELINE = 0.15


@dataclass(frozen=True)
class _Examples:
    """The training moments. Motions are (moment, horizon, `Motion`)."""

    moments: Moments
    dataset: Ints
    truth: Floats
    size: Floats  # the usual size of a departure from straight flight
    base: Floats  # what the networks' departures are added to
    reckoned: Floats

    @classmethod
    def draw(
        cls, flights: pd.DataFrame, horizons_s: Floats, most: int, max_gap_s: float, rng: np.random.Generator
    ) -> Self:
        """Data sets count equally, however many points each has."""
        tracks = Tracks.of(flights)
        segment, seconds = issue_times(tracks, _EVERY_S, max_gap_s)
        datasets = pd.factorize(flights["dataset"])[0] if "dataset" in flights else np.zeros(len(flights), int)
        dataset = datasets[tracks.bounds[segment]]
        lots = pd.Series(rng.random(len(segment))).groupby(dataset).rank().to_numpy()
        drawn = np.sort(np.argsort(lots, kind="stable")[:most])
        moments = observe(tracks, segment[drawn], seconds[drawn])
        ahead_s = moments.ahead_s(horizons_s)
        return cls(
            moments=moments,
            dataset=dataset[drawn],
            truth=outcome(tracks, moments, horizons_s),
            size=usual_size(ahead_s),
            base=base_motion(moments, horizons_s),
            reckoned=dead_reckoning(moments.start, ahead_s),
        )

    def errors(self, motion: Floats) -> Floats:
        """Horizontal and vertical, in usual sizes."""
        return misses(motion / self.size, self.truth / self.size)

    @cached_property
    def weight(self) -> Floats:
        """Of each error: against dead reckoning's in its data set, and 0 where the outcome is unknown."""
        errors = self.errors(self.reckoned)
        usual = pd.DataFrame(errors.reshape(len(errors), -1)).groupby(self.dataset).transform("mean").to_numpy()
        return np.nan_to_num(np.isfinite(errors) / usual.reshape(errors.shape).clip(_EASIEST_BASELINE))


def train_predictor(
    flights: pd.DataFrame,
    horizons_s: Sequence[int] = tuple(TrajectorySettings().horizons_s),
    settings: PredictorSettings = PredictorSettings(),  # noqa: B008 (frozen)
    cleaning: Cleaning = Cleaning(),  # noqa: B008
    seed: int = 0,
) -> TrajectoryPredictor:
    """Learn from cleaned flights. With too few, the predictor answers by the fading turn alone."""
    rng, horizons, flights = np.random.default_rng(seed), np.array(horizons_s, float), in_flight_order(flights)
    examples = _Examples.draw(flights, horizons, settings.training_moments, cleaning.max_gap_s, rng)
    moments, library = examples.moments, Library.of(flights)
    # Among training flights, any other may serve as a similar one. Only predictions must wait for it to end.
    inputs = inputs_for(flights, moments, library, np.full(len(moments), np.inf), horizons, settings.similar_flights)
    usable = is_familiar(inputs) & np.isfinite(examples.truth[..., ALONG]).any(axis=1)
    flight_of_point, flight_ids = pd.factorize(flights["flight_id"])
    flight, fewest = flight_of_point[moments.point], max(MIN_FLIGHTS, settings.networks)
    if len(np.unique(flight[usable])) < fewest or usable.sum() < _MIN_MOMENTS:
        logger.warning("  Fewer than %d training flights share an airspace, so no network is trained.", fewest)
        return TrajectoryPredictor(horizons, [], library, settings.similar_flights, 0.0, _uncalibrated(examples))

    from airside.prediction.ensemble.fitting import fit_members

    # Flights that teach and flights that do not are dealt out separately, so each network leaves out some of both.
    numbers = np.arange(len(flight_ids))
    fold_of_flight = deal_folds(numbers, settings.networks, seed, labels=np.isin(numbers, flight[usable]))
    fold, chance = fold_of_flight[flight], usable / np.bincount(examples.dataset)[examples.dataset]
    target = np.nan_to_num((examples.truth - examples.base) / examples.size).astype(np.float32)
    chances = [chance * (fold != number) for number in range(settings.networks)]
    members = fit_members(inputs, target, examples.weight.astype(np.float32), chances, settings.steps, rng)

    departure, spread = np.full(target.shape, np.nan), np.full(examples.weight.shape, np.nan)
    for number, member in enumerate(members):
        unseen = np.flatnonzero(usable & (fold == number))
        for rows in np.array_split(unseen, len(unseen) // _MOMENTS_A_BATCH + 1):
            # Twice over, since every other member looks in a mirror.
            departure[rows], spread[rows] = ensemble([member, member], Inputs(*(each[rows] for each in inputs)))
    return TrajectoryPredictor(
        horizons_s=horizons,
        members=members,
        library=library,
        similar_flights=settings.similar_flights,
        longest_step_s=float(np.quantile(moments.step_s, 0.99)),
        calibration=_calibrated(examples, examples.base + departure * examples.size, spread, chance),
        folds=dict(zip(flight_ids, fold_of_flight.tolist(), strict=True)),
    )


def _uncalibrated(examples: _Examples) -> Calibration:
    """Only the bounds of the fading turn are known."""
    unaided_bound = _quantile(examples.errors(examples.base))
    no_knots = bounds_by_spread(np.empty(0), np.empty(0))
    knots = np.tile(no_knots, (*unaided_bound.shape, 1, 1))
    return Calibration(np.full(unaided_bound.shape, np.nan), knots, unaided_bound)


def _calibrated(examples: _Examples, answer: Floats, spread: Floats, chance: Floats) -> Calibration:
    """From each moment's answer and spread, as given by the network that left its flight out."""
    blank = _uncalibrated(examples)
    blends = (blended(examples.reckoned, answer, np.full(blank.trust.shape, trust)) for trust in _TRUSTS)
    errors = np.stack([examples.errors(motion) for motion in blends])
    cost = np.nansum(errors * examples.weight * chance[:, None, None], axis=1)
    best = (cost / cost[0].clip(1e-12) + _COST_OF_FULL_TRUST * _TRUSTS[:, None, None]).argmin(axis=0)
    knots = blank.knots.copy()
    for index in np.ndindex(best.shape):
        knots[index] = bounds_by_spread(errors[best[index], :, *index], spread[:, *index])
    return Calibration(_TRUSTS[best], knots, blank.unaided_bound)


def _quantile(errors: Floats) -> Floats:
    """What covers 90% at each horizon. NaN where too few outcomes are known."""
    table = pd.DataFrame(errors.reshape(len(errors), errors.shape[1] * 2))
    return table.quantile(COVERAGE).where(table.count() >= FEWEST_TO_CALIBRATE).to_numpy().reshape(-1, 2)
