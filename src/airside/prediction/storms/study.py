"""Train by every method, keep the one that wins on validation, and score them all on the test flights."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.flights.settings import Cleaning
from airside.prediction.predictor import TrajectoryPredictor, misses
from airside.prediction.settings import TrajectorySettings
from airside.prediction.splits import TEST, TRAIN, sample_points
from airside.prediction.storms.cases import Cases
from airside.prediction.storms.predictor import StormPredictor
from airside.prediction.storms.scores import compared
from airside.prediction.storms.windows import FUTURE_S, Windows, WindowSource
from airside.progress import track
from airside.readers.echo_tops.frames import EchoTops
from airside.storage.tables import ChunkedTable
from airside.weather.settings import CubeSettings
from airside.weather.severity import NORMAL, SEVERE, severity_of_views

_SEVERE_FLIGHTS_A_BLOCK = 2
_STORMY_SHARE = 0.6
_MOST_TESTED = 40_000
# A detour begins before a storm is in view, and ends after it is passed.
_NEAR_STORM_S = 600.0


@dataclass(frozen=True)
class StormStudy:
    """With no predictor, `results` is empty if there were no echo tops, and otherwise says why it was `left_out`."""

    predictor: StormPredictor | None = None
    results: dict[str, Any] = field(default_factory=dict)


def window_sources(
    points: ChunkedTable, flights: pd.DataFrame, tops: EchoTops, settings: TrajectorySettings, cleaning: Cleaning
) -> dict[str, WindowSource]:
    """Of the surveyed flights that the radar covers, by split. A split with none is left out."""
    budget, cubes = settings.predictor.training_points, settings.weather.cubes
    return {
        split: WindowSource(sample_points(points, listed, budget), tops, cubes, cleaning)
        for split, listed in flights[flights["covered"]].groupby("split")
    }


def study_storms(
    sources: dict[str, WindowSource],
    flights: pd.DataFrame,
    base: TrajectoryPredictor,
    settings: TrajectorySettings,
    seed: int,
) -> StormStudy:
    """`base` was trained in this run, on these training flights."""
    plan, rng, horizons_s = settings.weather, np.random.default_rng(seed), base.horizons_s
    if TRAIN not in sources or not base.members:
        return StormStudy(results={"left_out": "too few training flights have echo tops"})
    stormy_ids, by_id = flights["flight_id"][flights["in_view"]], flights.set_index("flight_id")
    windows = sources[TRAIN].draw(horizons_s, plan.windows, stormy_ids, _STORMY_SHARE, rng)
    training = by_id[by_id["split"] == TRAIN]
    severe = (training["weather"] == SEVERE) & training.index.isin(windows.flight_id)
    if severe.sum() < (fewest := _SEVERE_FLIGHTS_A_BLOCK * plan.seeds):
        reason = f"{severe.sum()} of the training flights met severe weather, and it takes {fewest} to learn from"
        return StormStudy(results={"left_out": reason})

    from airside.prediction.storms.training import StormTraining

    # Spans of time with equal numbers of severe flights, so that a storm is seldom on both sides of a split.
    block_of = ((severe.cumsum() - 1).clip(lower=0) * plan.seeds // severe.sum()).astype(int)
    cases = Cases.of(sources[TRAIN], windows, base, block_of)
    ids = windows.flight_id
    is_severe = severe[ids].to_numpy() & _near_storms(windows, plan.cubes)
    windows = windows.take(np.flatnonzero(is_severe))
    trainer = StormTraining(cases, block_of[ids].to_numpy(), is_severe, windows, plan, seed)
    trained = {method: trainer.train(method) for method in track(dict.fromkeys(plan.methods), "Methods")}
    column = int(np.abs(horizons_s - FUTURE_S[-1]).argmin())
    validation = _scores(cases, {method: each.validated for method, each in trained.items()}, by_id, column)
    winner = min(trained, key=lambda method: sum(group[method]["change"] for group in validation.values()))
    predictors = {method: each.predictor for method, each in trained.items()}

    test = {}
    if TEST in sources:
        held_out = sources[TEST].draw(horizons_s, _MOST_TESTED, stormy_ids, _STORMY_SHARE, rng, settings.issue_every_s)
        if len(held_out):
            test = _tested(Cases.of(sources[TEST], held_out, base, None), predictors, by_id, column)
    results = {
        "method": winner,
        "dataset": training["dataset"][training["covered"]].iloc[0],
        "horizon_s": int(horizons_s[column]),
        "simulated": bool(flights["simulated"][flights["covered"]].all()),
        "seeds": plan.seeds,
        "severe_share": plan.severe_share,
        "training_flights": len(set(ids)),
        "severe_training_flights": int(severe.sum()),
        "validation": validation,
        "test": test,
        "synthetic": {method: each.synthetic for method, each in trained.items() if each.synthetic},
    }
    return StormStudy(predictors[winner], results)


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
            scores[weather][method]["rmse_m_by_seed"] = [group[at]["rmse_m"] for at in alone]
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
