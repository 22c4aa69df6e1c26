"""Which flights train, validate and test the detector, and a bounded sample of their states."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from airside.conflict.features.table import NEAR
from airside.conflict.pairs.states import PathSource, Ticks, state_table
from airside.flights.selection import latest_flights, points_of
from airside.learning.splits import TEST, split_by_time
from airside.parallel.workers import mapped
from airside.storage.tables import ChunkedTable

_VALIDATION_SHARE = 0.2


def split_flights(flights: pd.DataFrame, test_share: float, predictor_test_share: float) -> pd.DataFrame:
    """In each data set the latest flights test, but no more than the predictor holds out. Those before validate."""
    flights = flights.sort_values(["start", "flight_id"], ignore_index=True)
    share = min(test_share, predictor_test_share)
    return flights.assign(split=split_by_time(flights["start"], share, _VALIDATION_SHARE, flights["dataset"]))


def sample_states(points: ChunkedTable, flights: pd.DataFrame, most_states: int, every_s: int) -> pd.DataFrame:
    """The states, with their `split` and without paths, of the latest flights of each split that fit the budget."""
    sized = flights.assign(points=(flights["stop"] - flights["start"]).dt.total_seconds() / every_s)
    shares = flights["split"].value_counts(normalize=True)
    chosen = pd.concat([latest_flights(its, most_states * shares[split]) for split, its in sized.groupby("split")])
    states = state_table(points_of(points, chosen), every_s, flights["max_gap_s"].max())
    return states.assign(split=states["flight_id"].astype(object).map(flights.set_index("flight_id")["split"]))


def needing_paths(sample: pd.DataFrame, encounters: pd.DataFrame) -> pd.DataFrame:
    """The states of near encounters, and all that test, since which of those are near depends on the minima."""
    in_near_pairs = encounters.loc[encounters["steady"] < NEAR, ["state_a", "state_b"]].to_numpy().ravel()
    return sample[sample.index.isin(in_near_pairs) | (sample["split"] == TEST)]


def predict_paths(
    points: ChunkedTable, wanted: pd.DataFrame, every_s: int, max_gap_s: float, paths: PathSource
) -> Iterator[pd.DataFrame]:
    """The `ahead_` columns of the `wanted` rows of a sample, with the row's number as `state`, by partition."""
    wanted = wanted.loc[wanted["is_known"], ["flight_id", "tick"]]
    if wanted.empty:
        return iter([pd.DataFrame({"state": wanted.index})])
    flight_ids = wanted["flight_id"].unique()
    chunks = filter(len, (chunk[chunk["flight_id"].isin(flight_ids)] for chunk in points))
    return mapped(partial(_paths_of, wanted=wanted, every_s=every_s, max_gap_s=max_gap_s, paths=paths), chunks)


def _paths_of(
    flights: pd.DataFrame, wanted: pd.DataFrame, every_s: int, max_gap_s: float, paths: PathSource
) -> pd.DataFrame:
    ticks, here = Ticks.of(flights, every_s, max_gap_s), wanted[wanted["flight_id"].isin(flights["flight_id"].unique())]
    rows = ticks.rows_of(here["flight_id"].to_numpy(object), here["tick"].to_numpy(float) * every_s)
    return ticks.take(rows).predicted(paths).assign(state=here.index)


def with_paths(sample: pd.DataFrame, predicted: ChunkedTable) -> pd.DataFrame:
    """These rows of a sample, with the paths that `predict_paths` gave them."""
    return sample.join(predicted.to_pandas().set_index("state"))


def learnt_from(sample: pd.DataFrame) -> dict[str, int]:
    """How many flights of each data set the detector learns from."""
    counts = sample[sample["split"] != TEST].groupby("dataset", observed=True)["flight_id"].nunique()
    return {str(dataset): int(count) for dataset, count in counts.items()}
