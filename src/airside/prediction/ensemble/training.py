"""Train the ensemble, and calibrate it on the flights that each of its networks did not see."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.flights.settings import Cleaning
from airside.flights.tracks import in_flight_order
from airside.learning.intervals import COVERAGE, FEWEST_TO_CALIBRATE, bounds_by_spread
from airside.learning.splits import deal_folds
from airside.prediction.ensemble.averaging import Pooled, ensemble
from airside.prediction.ensemble.examples import Examples, Lessons
from airside.prediction.ensemble.features import Inputs
from airside.prediction.ensemble.network import Weights
from airside.prediction.forks import PLACES, USUAL_NEARNESS, Nearness, nearest_path, tempered
from airside.prediction.motion import ALONG, HORIZONTAL, TURN, track_misses
from airside.prediction.predictor import Calibration, TrajectoryPredictor, blended, is_familiar
from airside.prediction.settings import PredictorSettings, TrajectorySettings
from airside.prediction.similar.library import Library

logger = logging.getLogger(__name__)

MIN_FLIGHTS = 10
_MIN_MOMENTS = 200
_MOMENTS_A_BATCH = 4096
_MOST_TO_CALIBRATE = 40_000
_TRUSTS = np.linspace(0, 1, 5)
# More trust must cut the error by this much, since test flights come later than those it was chosen on.
_COST_OF_FULL_TRUST = 0.02
_POWERS = np.linspace(0.4, 1.6, 13)


def train_predictor(
    flights: pd.DataFrame,
    horizons_s: Sequence[int] = tuple(TrajectorySettings().horizons_s),
    settings: PredictorSettings = PredictorSettings(),  # noqa: B008 (frozen)
    cleaning: Cleaning = Cleaning(),  # noqa: B008
    seed: int = 0,
    *,
    memory_s: float = np.inf,
    carries_over: bool = True,
    follows_leaders: bool = True,
    nearness: Nearness = USUAL_NEARNESS,
) -> TrajectoryPredictor:
    """Learn from cleaned flights. With too few, the predictor answers by the fading turn alone.

    `Lessons` explains the last four.
    """
    rng, horizons, flights = np.random.default_rng(seed), np.array(horizons_s, float), in_flight_order(flights)
    library, count = Library.of(flights, cleaning.max_gap_s), settings.similar_flights
    follows_leaders = follows_leaders and settings.recent_points > 0
    lessons = Lessons(
        horizons,
        settings.training_moments,
        count,
        cleaning.max_gap_s,
        memory_s,
        carries_over,
        follows_leaders,
        nearness,
    )
    examples, inputs = lessons.draw(flights, library, rng)
    teaches = is_familiar(inputs) & (examples.chance > 0) & examples.is_as_given
    flight_ids = pd.Index(flights["flight_id"].astype(object).unique())
    flight, fewest = flight_ids.get_indexer(examples.flight_id), max(MIN_FLIGHTS, settings.networks)
    if len(np.unique(flight[teaches])) < fewest or teaches.sum() < _MIN_MOMENTS:
        logger.warning("  Fewer than %d training flights share an airspace, so no network is trained.", fewest)
        return TrajectoryPredictor(horizons, [], library, count, 0.0, _uncalibrated(examples))

    # Flights that teach and flights that do not are dealt out separately, so each network leaves out some of both.
    numbers = np.arange(len(flight_ids))
    fold_of_flight = deal_folds(numbers, settings.networks, seed, labels=np.isin(numbers, flight[teaches]))
    fold = fold_of_flight[flight]
    members = _fitted(examples, inputs, [fold != number for number in range(settings.networks)], lessons, settings, rng)
    return TrajectoryPredictor(
        horizons_s=horizons,
        members=members,
        library=library,
        similar_flights=count,
        longest_step_s=float(np.quantile(examples.step_s, 0.99)),
        calibration=_calibrated(*_out_of_fold(examples, inputs, members, fold, lessons, rng), lessons),
        folds=dict(zip(flight_ids, fold_of_flight.tolist(), strict=True)),
        recent_points=settings.recent_points,
        needs_similar=not carries_over,
        nearness=nearness,
        follows_leaders=follows_leaders,
    )


def _fitted(
    examples: Examples,
    inputs: Inputs,
    shown: list[Bools],
    lessons: Lessons,
    settings: PredictorSettings,
    rng: np.random.Generator,
) -> list[Weights]:
    from airside.prediction.ensemble.fitting import Targets, fit_members

    is_known = examples.weight[..., HORIZONTAL, None] > 0
    fork_scale = examples.size[..., :PLACES] * lessons.nearness.scale(lessons.horizons_s)
    # So that the paths' loss is as large as the best estimate's, in every group.
    usual = (examples.weight[..., HORIZONTAL].sum(axis=1) / is_known.sum(axis=(1, 2)).clip(1))[:, None, None]
    targets = (
        np.nan_to_num((examples.truth - examples.base) / examples.size),
        examples.weight,
        np.radians(np.stack([examples.base[..., TURN], examples.size[..., TURN]], axis=-1)),
        is_known * usual * fork_scale / fork_scale[..., ALONG].mean(axis=1)[:, None, None],
    )
    chances = [examples.chance * each for each in shown]
    return fit_members(inputs, Targets(*(each.astype(np.float32) for each in targets)), chances, settings.steps, rng)


def _out_of_fold(
    examples: Examples, inputs: Inputs, members: list[Weights], fold: Ints, lessons: Lessons, rng: np.random.Generator
) -> tuple[Examples, Pooled]:
    """Some of the examples, each with the answer of the network that left its flight out."""
    drawn = np.sort(rng.permutation(np.flatnonzero(examples.chance > 0))[:_MOST_TO_CALIBRATE])
    taken, answers = [], []
    for number, member in enumerate(members):
        unseen = drawn[fold[drawn] == number]
        for rows in filter(len, np.array_split(unseen, len(unseen) // _MOMENTS_A_BATCH + 1)):
            # Twice over, since every other member looks in a mirror.
            answers.append(
                ensemble([member, member], inputs.take(rows), examples.size[rows], lessons.horizons_s, lessons.nearness)
            )
            taken.append(rows)
    return examples.take(np.concatenate(taken)), Pooled(*map(np.concatenate, zip(*answers, strict=True)))


def _uncalibrated(examples: Examples) -> Calibration:
    """Only the bounds of the fading turn are known."""
    unaided_bound = _quantile(examples.errors(examples.base)[examples.is_as_given])
    knots = np.tile(bounds_by_spread(np.empty(0), np.empty(0)), (len(unaided_bound), 4, 1, 1))
    return Calibration(np.full(unaided_bound.shape, np.nan), knots, unaided_bound, np.array(1.0))


def _calibrated(examples: Examples, pooled: Pooled, lessons: Lessons) -> Calibration:
    blank, answer = _uncalibrated(examples), examples.base + pooled.departure
    blends = (blended(examples.reckoned, answer, np.full(blank.trust.shape, trust)) for trust in _TRUSTS)
    errors = np.stack([examples.errors(motion) for motion in blends])
    cost = np.nansum(errors * examples.weight * examples.chance[:, None, None], axis=1)
    trust = _TRUSTS[(cost / cost[0].clip(1e-12) + _COST_OF_FULL_TRUST * _TRUSTS[:, None, None]).argmin(axis=0)]

    best = blended(examples.reckoned, answer, trust)
    by_track = track_misses(best, examples.truth) / examples.size[..., ALONG, None]
    missed, knots = np.concatenate([examples.errors(best), by_track], axis=-1), blank.knots.copy()
    for index in np.ndindex(knots.shape[:2]):
        knots[index] = bounds_by_spread(missed[:, *index], pooled.spread[:, *index])

    paths = answer[:, None, :, :PLACES] + pooled.forks
    nearest = nearest_path(paths, pooled.chances, examples.truth, lessons.horizons_s, lessons.nearness)
    likelihoods = [np.log(tempered(pooled.chances, power)[np.arange(len(nearest)), nearest]).sum() for power in _POWERS]
    return Calibration(trust, knots, blank.unaided_bound, np.array(_POWERS[np.argmax(likelihoods)]))


def _quantile(errors: Floats) -> Floats:
    """What covers 90% at each horizon. NaN where too few outcomes are known."""
    table = pd.DataFrame(errors.reshape(len(errors), errors.shape[1] * 2))
    return table.quantile(COVERAGE).where(table.count() >= FEWEST_TO_CALIBRATE).to_numpy().reshape(-1, 2)
