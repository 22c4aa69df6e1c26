"""Train by every method, keep the one that wins on validation, and score them all on the test flights."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.learning.splits import TEST, TRAIN
from airside.parallel.progress import track
from airside.parallel.threads import threaded
from airside.prediction.predictor import TrajectoryPredictor, misses
from airside.prediction.splits import cleaning_of, sample_points
from airside.prediction.storms.correction import StormCorrection
from airside.prediction.storms.predictor import StormPredictor
from airside.prediction.storms.settings import StormTrainingSettings
from airside.prediction.storms.training.cases import Cases
from airside.prediction.storms.training.scores import STATISTICS, compared
from airside.prediction.storms.windows.drawing import FUTURE_S, Windows, WindowSource
from airside.readers.echo_tops.frames import EchoTops
from airside.storage.tables import ChunkedTable
from airside.weather.settings import CubeSettings
from airside.weather.severity import NORMAL, SEVERE, severity_of_views

_SEVERE_FLIGHTS_A_BLOCK = 2
_STORMY_SHARE = 0.6
_MOST_TESTED = 40_000
_TESTED_EVERY_S = 60.0
# A detour begins before a storm is in view, and ends after it is passed.
_NEAR_STORM_S = 600.0


def window_sources(
    points: ChunkedTable,
    flights: pd.DataFrame,
    tops: EchoTops,
    cubes: CubeSettings,
    most_points: int,
) -> dict[str, WindowSource]:
    """Of the surveyed flights that the radar covers, by split. A split with none is left out."""
    return {
        split: WindowSource(sample_points(points, listed, most_points), tops, cubes, cleaning_of(listed))
        for split, listed in flights[flights["covered"]].groupby("split")
    }


def study_storms(
    sources: dict[str, WindowSource],
    flights: pd.DataFrame,
    base: TrajectoryPredictor,
    plan: StormTrainingSettings,
    seed: int,
) -> tuple[StormCorrection, dict[str, Any]]:
    """The correction by the best method, and the scores of all. `base` was trained on these training flights."""
    rng, horizons_s = np.random.default_rng(seed), base.horizons_s
    if TRAIN not in sources or not base.members:
        return _left_out("too few training flights have echo tops")
    stormy_ids, by_id = flights["flight_id"][flights["in_view"]], flights.set_index("flight_id")
    windows = sources[TRAIN].draw(horizons_s, plan.windows, stormy_ids, _STORMY_SHARE, rng)
    training, flight_id = by_id[by_id["split"] == TRAIN], windows.flight_id
    severe = (training["weather"] == SEVERE) & training.index.isin(flight_id)
    if severe.sum() < (fewest := _SEVERE_FLIGHTS_A_BLOCK * plan.seeds):
        return _left_out(
            f"{severe.sum()} of the training flights met severe weather, and it takes {fewest} to learn from"
        )

    from airside.prediction.storms.training.methods import StormTraining

    # Spans of time with equal numbers of severe flights, so that a storm is seldom on both sides of a split.
    block_of = ((severe.cumsum() - 1).clip(lower=0) * plan.seeds // severe.sum()).astype(int)
    cases = Cases.of(sources[TRAIN], windows, base, block_of)
    is_severe = severe[flight_id].to_numpy() & _near_storms(windows, cases.cubes)
    windows = windows.take(np.flatnonzero(is_severe))
    trainer = StormTraining(cases, block_of[flight_id].to_numpy(), is_severe, windows, plan, seed)
    methods = list(dict.fromkeys(plan.methods))
    trained = dict(zip(track(methods, "Methods"), threaded(trainer.train, methods), strict=True))
    column = int(np.abs(horizons_s - FUTURE_S[-1]).argmin())
    validation = _scores(cases, {method: each.validated for method, each in trained.items()}, by_id, column)
    winner = min(trained, key=lambda method: _summed_changes(validation, method))
    predictors = {method: each.predictor for method, each in trained.items()}

    test = {}
    if TEST in sources:
        held_out = sources[TEST].draw(horizons_s, _MOST_TESTED, stormy_ids, _STORMY_SHARE, rng, _TESTED_EVERY_S)
        if len(held_out):
            test = _tested(Cases.of(sources[TEST], held_out, base, None), predictors, by_id, column)
    correction = StormCorrection(
        predictor=predictors[winner],
        left_out="",
        dataset=training["dataset"][training["covered"]].iloc[0],
        simulated=bool(flights["simulated"][flights["covered"]].all()),
        training_flights=len(set(flight_id)),
        severe_training_flights=int(severe.sum()),
    )
    return correction, {
        "method": winner,
        "horizon_s": int(horizons_s[column]),
        "simulated": correction.simulated,
        "seeds": plan.seeds,
        "severe_share": plan.severe_share,
        "validation": validation,
        "test": test,
        "synthetic": {method: each.synthetic for method, each in trained.items() if each.synthetic},
    }


def _left_out(reason: str) -> tuple[StormCorrection, dict[str, Any]]:
    return StormCorrection(left_out=reason), {"left_out": reason}


def _summed_changes(scores: dict[str, Any], method: str) -> float:
    """Mean, median and RMSE count alike, as do severe and normal flights."""
    changes = [group[method]["against"]["unaided"] for group in scores.values()]
    return sum(change or 0.0 for by_statistic in changes for change, _, _ in by_statistic.values())


def _near_storms(windows: Windows, cubes: CubeSettings) -> Bools:
    """The windows that count as severe in training, since most of a long severe flight is in clear sky."""
    seconds = pd.Series(windows.moments.issued_s)
    severe_s = seconds.where(severity_of_views(windows.views_ft, cubes) == SEVERE).groupby(windows.flight_id)
    return (np.fmin(seconds - severe_s.ffill(), severe_s.bfill() - seconds) <= _NEAR_STORM_S).to_numpy()


def _tested(cases: Cases, predictors: dict[Any, StormPredictor], by_id: pd.DataFrame, column: int) -> dict[str, Any]:
    """Each method's ensemble, and beside it the errors of its single networks."""

    def motion(predictor: StormPredictor) -> Floats:
        everywhere = np.ones(len(cases.windows), bool)
        return predictor.corrected(
            cases.windows.moments, cases.unaided, cases.inputs, everywhere, cases.horizons_s
        ).motion

    scores = _scores(cases, {method: motion(each) for method, each in predictors.items()}, by_id, column)
    for method, predictor in predictors.items():
        alone = {str(at): motion(replace(predictor, members=[each])) for at, each in enumerate(predictor.members)}
        for weather, group in _scores(cases, alone, by_id, column).items():
            for statistic in STATISTICS:
                scores[weather][method][f"{statistic}_m_by_seed"] = [group[at][f"{statistic}_m"] for at in alone]
    return scores


def _scores(cases: Cases, motions: dict[Any, Floats], by_id: pd.DataFrame, column: int) -> dict[str, Any]:
    """By the flights' weather, then by method."""
    windows = cases.windows
    truth = windows.at(cases.horizons_s)[:, column]
    errors_m = pd.DataFrame(
        {
            name: misses(each[:, column], truth)[:, 0]
            for name, each in ({"unaided": cases.unaided.motion} | motions).items()
        }
    ).dropna()
    flight_id, weight = (pd.Series(each)[errors_m.index] for each in (windows.flight_id, windows.stands_for))
    weather = flight_id.map(by_id["weather"])
    return {
        kind: compared(errors_m[weather == kind], flight_id, weight)
        for kind in (SEVERE, NORMAL)
        if (weather == kind).any()
    }
