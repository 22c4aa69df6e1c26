"""Train the ensemble, and calibrate it on the flights that each of its networks did not see."""

import logging

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.flights.settings import Cleaning
from airside.flights.tracks import Tracks, in_flight_order
from airside.learning.intervals import COVERAGE, FEWEST_TO_CALIBRATE, bounds_by_spread
from airside.prediction.ensemble.features import Inputs, base_motion, usual_size
from airside.prediction.moments import issue_times, observe, outcome
from airside.prediction.motion import dead_reckoning
from airside.prediction.predictor import (
    Calibration,
    TrajectoryPredictor,
    blended,
    ensemble,
    inputs_for,
    is_familiar,
    misses,
)
from airside.prediction.settings import TrajectorySettings
from airside.prediction.similar.library import Library

logger = logging.getLogger(__name__)

MIN_FLIGHTS = 10
_MIN_MOMENTS = 200
_EVERY_S = 5.0
_TRUSTS = np.linspace(0, 1, 5)
# More trust must cut the error by this much, since test flights come later than those it was chosen on.
_COST_OF_FULL_TRUST = 0.02
_EASIEST_BASELINE = 0.15


def train_predictor(
    flights: pd.DataFrame,
    settings: TrajectorySettings = TrajectorySettings(),  # noqa: B008 (frozen)
    cleaning: Cleaning = Cleaning(),  # noqa: B008
    seed: int = 0,
) -> TrajectoryPredictor:
    """Learn from cleaned flights. With too few, the predictor answers by the fading turn alone."""
    rng, plan, horizons_s = np.random.default_rng(seed), settings.predictor, np.array(settings.horizons_s, float)
    flights = in_flight_order(flights)
    tracks = Tracks.of(flights)
    segment, seconds = issue_times(tracks, _EVERY_S, cleaning.max_gap_s)
    datasets = pd.factorize(flights["dataset"])[0] if "dataset" in flights else np.zeros(len(flights), int)
    dataset = datasets[tracks.bounds[segment]]
    # Data sets count equally, however many points each has.
    lots = pd.Series(rng.random(len(segment))).groupby(dataset).rank().to_numpy()
    drawn = np.sort(np.argsort(lots, kind="stable")[: plan.training_moments])
    moments, dataset = observe(tracks, segment[drawn], seconds[drawn]), dataset[drawn]
    truth, ahead_s = outcome(tracks, moments, horizons_s), moments.ahead_s(horizons_s)
    size, base, reckoned = usual_size(ahead_s), base_motion(moments, horizons_s), dead_reckoning(moments.start, ahead_s)
    unaided = _quantile(misses(base / size, truth / size))
    unknown = np.full((len(horizons_s), 2), np.nan)
    knots = np.tile(bounds_by_spread(np.empty(0), np.empty(0)), (*unknown.shape, 1, 1))
    library = Library.of(flights)
    # Among training flights, any other may serve as a similar one. Only predictions must wait for it to end.
    inputs = inputs_for(flights, moments, library, np.full(len(moments), np.inf), horizons_s, plan.similar_flights)
    usable = is_familiar(inputs) & np.isfinite(truth[..., 0]).any(axis=1)
    flight_of_point, flight_ids = pd.factorize(flights["flight_id"])
    flight = flight_of_point[moments.point]
    if len(np.unique(flight[usable])) < max(MIN_FLIGHTS, plan.networks) or usable.sum() < _MIN_MOMENTS:
        logger.warning("  Fewer than %d training flights share an airspace, so no network is trained.", MIN_FLIGHTS)
        return TrajectoryPredictor(
            horizons_s, [], library, plan.similar_flights, 0.0, Calibration(unknown, knots, unaided)
        )

    from airside.prediction.ensemble.fitting import fit_members

    baseline = misses(reckoned / size, truth / size)
    by_dataset = pd.DataFrame(baseline.reshape(len(moments), -1)).groupby(dataset).transform("mean").to_numpy()
    weight = np.nan_to_num(np.isfinite(baseline) / by_dataset.reshape(baseline.shape).clip(_EASIEST_BASELINE))
    fold_of_flight = rng.permutation(flight.max() + 1) % plan.networks
    fold = fold_of_flight[flight]
    chance = usable / np.bincount(dataset)[dataset]
    target = np.nan_to_num((truth - base) / size).astype(np.float32)
    chances = [chance * (fold != number) for number in range(plan.networks)]
    members = fit_members(inputs, target, weight.astype(np.float32), chances, plan.steps, rng)

    answer, spread = np.full(truth.shape, np.nan), np.full(baseline.shape, np.nan)
    for number, member in enumerate(members):
        unseen = np.flatnonzero(usable & (fold == number))
        for rows in np.array_split(unseen, len(unseen) // 4096 + 1):
            answer[rows], spread[rows] = ensemble([member, member], Inputs(*(each[rows] for each in inputs)))
    errors = np.stack(
        [
            misses(blended(reckoned, base + answer * size, np.full(unknown.shape, trust)) / size, truth / size)
            for trust in _TRUSTS
        ]
    )
    cost = np.nansum(errors * weight * chance[:, None, None], axis=1)
    best = (cost / cost[0].clip(1e-12) + _COST_OF_FULL_TRUST * _TRUSTS[:, None, None]).argmin(axis=0)
    chosen = np.take_along_axis(errors, best[None, None], axis=0)[0]
    for index in np.ndindex(unknown.shape):
        knots[index] = bounds_by_spread(chosen[:, *index], spread[:, *index])
    calibration = Calibration(_TRUSTS[best], knots, unaided)
    longest_step_s = float(np.quantile(moments.step_s, 0.99))
    folds = dict(zip(flight_ids, fold_of_flight.tolist(), strict=False))
    return TrajectoryPredictor(horizons_s, members, library, plan.similar_flights, longest_step_s, calibration, folds)


def _quantile(errors: Floats) -> Floats:
    """What covers 90% at each horizon. NaN where too few outcomes are known."""
    table = pd.DataFrame(errors.reshape(len(errors), errors.shape[1] * 2))
    return table.quantile(COVERAGE).where(table.count() >= FEWEST_TO_CALIBRATE).to_numpy().reshape(-1, 2)
