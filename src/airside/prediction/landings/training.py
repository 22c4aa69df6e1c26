"""A model of landings, from the earlier arrivals."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.flights.selection import latest_flights
from airside.learning.splits import TEST, TRAIN, each_fold
from airside.prediction.landings import experience
from airside.prediction.landings.memory import near_arrivals
from airside.prediction.landings.model import LandingModel
from airside.prediction.landings.routes import CUSHION_S
from airside.prediction.landings.sequence import in_sequence
from airside.prediction.landings.states import COLUMNS, observe
from airside.prediction.landings.stream import Watch
from airside.prediction.landings.trees import by_trees, fit_trees

_FEWEST_FOR_TREES, _FOLDS = 10, 4
# With so many training arrivals at an airport, the trees count for at most half there.
_HALF_TRUSTED = 4


def train_landings(
    points: Iterable[pd.DataFrame], flights: pd.DataFrame, runways: pd.DataFrame, most_points: int, seed: int
) -> LandingModel:
    """From the listed flights, which are in order of time and have a `split`."""
    model = LandingModel(simulated=bool(flights["simulated"].all()))
    watch = Watch(runways)
    blocks = list(watch.advance(_observed(points, _watched(flights, most_points), runways), np.inf))
    found = [arrivals for arrivals, _ in blocks if arrivals is not None]
    if not found or watch.memory is None:
        return model
    ended = pd.concat([ended for _, ended in blocks]).set_index(["flight_id", "issued_s"]).filter(regex="^ended_")
    arrivals = pd.concat(found, ignore_index=True).join(ended, on=ended.index.names).dropna(subset="ended_landing_s")
    arrivals = arrivals.join(flights.set_index("flight_id")["split"], on="flight_id")
    until_s = arrivals["dataset"].map(_training_ends_s(arrivals, flights)).astype(float)
    is_learnt = (arrivals["split"] == TRAIN) & (arrivals["ended_landing_s"] <= until_s)
    arrivals = arrivals.assign(until_s=until_s)[is_learnt].sort_values("issued_s", kind="stable", ignore_index=True)
    if arrivals.empty:
        return model

    by_airport = arrivals.assign(airport=arrivals["ended_airport"]).groupby("airport", as_index=False)
    trained = by_airport.agg(arrivals=("flight_id", "nunique"), since_s=("issued_s", "min"), until_s=("until_s", "max"))
    is_of_training = watch.memory["flight_id"].isin(flights["flight_id"][flights["split"] == TRAIN])
    memory = near_arrivals(watch.memory[is_of_training]).drop(columns="flight_id")
    model = replace(model, trained=trained.assign(trust=0.0), memory=memory)
    lessons = experience.with_outcomes(experience.lessons_of(arrivals), arrivals)
    missed, out_of_fold = lessons["missed"].to_numpy(), np.zeros(len(arrivals))
    as_it_went = experience.corrections(lessons, experience.joined(None, lessons))
    flight = pd.factorize(arrivals["flight_id"])[0]
    if flight.max() + 1 >= _FEWEST_FOR_TREES:
        # Folds are spans of time, since flights that queue together share their errors.
        for others, own in each_fold(flight * _FOLDS // (flight.max() + 1)):
            out_of_fold[own] = by_trees(fit_trees(arrivals.take(others), missed[others], seed), arrivals.take(own))
        trust = _trust(arrivals, missed - as_it_went, out_of_fold - as_it_went).reindex(
            trained["airport"], fill_value=0
        )
        model = replace(model, trees=fit_trees(arrivals, missed, seed), trained=trained.assign(trust=trust.to_numpy()))
    lessons["error"] = missed - in_sequence(arrivals, as_it_went + model.trust(arrivals) * (out_of_fold - as_it_went))
    return replace(model, lessons=experience.without_forgotten(experience.joined(None, lessons), np.inf))


def _observed(points: Iterable[pd.DataFrame], flights: pd.DataFrame, runways: pd.DataFrame) -> dict[str, pd.DataFrame]:
    chunks = (chunk.loc[chunk["flight_id"].isin(flights["flight_id"]), COLUMNS] for chunk in points)
    parts = [observe(chunk, runways) for chunk in chunks if len(chunk)]
    return {name: pd.concat([part[name] for part in parts]) for name in parts[0]} if parts else {}


def _trust(arrivals: pd.DataFrame, error: Floats, change: Floats) -> pd.Series:
    """By airport, the share of the trees' change that served best out of fold; less where the flights are few."""
    shares = np.linspace(0.25, 1, 4)
    misses_s = np.abs(error[:, None] - shares * change[:, None]) * (arrivals[["first_s"]].to_numpy() + CUSHION_S)
    # At first the other estimate had nothing to learn from, which would flatter the trees.
    is_later = (arrivals.groupby("airport")["issued_s"].rank(pct=True) > 0.3).to_numpy()
    best = pd.DataFrame(misses_s * is_later[:, None], columns=shares).groupby(arrivals["airport"]).sum().idxmin(axis=1)
    count = arrivals.groupby("airport")["flight_id"].nunique()
    return best * count / (count + _HALF_TRUSTED)


def _watched(flights: pd.DataFrame, most_points: int) -> pd.DataFrame:
    """The latest training flights, and the first held-out ones, which are in their queues."""
    training, held_out = flights[flights["split"] == TRAIN], flights[flights["split"] == TEST]
    share = len(held_out) / max(len(training), 1)
    chosen = [*latest_flights(training, most_points), *latest_flights(held_out[::-1], share * most_points)]
    return flights[flights["flight_id"].isin(chosen)]


def _training_ends_s(arrivals: pd.DataFrame, flights: pd.DataFrame) -> pd.Series:
    """By data set. Flights are split by their start, but nothing may be learnt from a landing in the held-out time."""
    landings_s = arrivals.drop_duplicates("flight_id").groupby("dataset")["ended_landing_s"]
    shares = (flights["split"] == TRAIN).groupby(flights["dataset"]).mean()
    return pd.Series({dataset: its.quantile(shares[dataset]) for dataset, its in landings_s}, dtype=float)
