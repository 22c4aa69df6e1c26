"""Which flights train, validate and test the detector, and a bounded sample of their states."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from airside.conflict.pairs.states import PathSource, state_table
from airside.flights.selection import latest_flights, points_of
from airside.learning.splits import TEST, split_by_time
from airside.parallel.workers import mapped
from airside.storage.tables import ChunkedTable

_VALIDATION_SHARE = 0.2
_STATE = ["flight_id", "segment", "tick"]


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


def states_of(
    points: ChunkedTable, flights: pd.DataFrame, flight_ids: pd.Series, every_s: int, paths: PathSource
) -> Iterator[pd.DataFrame]:
    """The states of these flights with their paths, for each partition that has any."""
    wanted = flight_ids.unique()
    describe = partial(state_table, every_s=every_s, max_gap_s=flights["max_gap_s"].max(), path_model=paths)
    return mapped(describe, filter(len, (chunk[chunk["flight_id"].isin(wanted)] for chunk in points)))


def with_paths(sample: pd.DataFrame, states: ChunkedTable) -> pd.DataFrame:
    """The sample in its own order, with the predicted paths that the same states have in `states`."""
    paths = points_of(states, sample["flight_id"].drop_duplicates())
    paths = paths[[*_STATE, *paths.filter(like="ahead_")]].astype({"flight_id": object})
    return sample.astype({"flight_id": object}).merge(paths, on=_STATE, how="left", validate="one_to_one")


def learnt_from(sample: pd.DataFrame) -> dict[str, int]:
    """How many flights of each data set train or validate."""
    counts = sample[sample["split"] != TEST].groupby("dataset", observed=True)["flight_id"].nunique()
    return {str(dataset): int(count) for dataset, count in counts.items()}
