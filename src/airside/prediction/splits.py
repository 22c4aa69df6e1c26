"""Which flights train and which test: in each data set, the last by start time are held out."""

from collections.abc import Sequence

import pandas as pd

from airside.flights.selection import latest_flights, points_of
from airside.learning.splits import TEST as TEST
from airside.learning.splits import TRAIN as TRAIN
from airside.learning.splits import split_by_time
from airside.storage.tables import ChunkedTable


def list_flights(points: ChunkedTable, test_share: float, simulated_datasets: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each flight, with its `split`."""
    summaries = [
        chunk.groupby("flight_id", observed=True)
        .agg(
            icao24=("icao24", "first"),
            callsign=("callsign", "last"),
            start=("timestamp", "min"),
            stop=("timestamp", "max"),
            points=("timestamp", "size"),
            dataset=("dataset", "first"),
            source=("source", "first"),
        )
        .reset_index()
        .astype(dict.fromkeys(["flight_id", "icao24", "callsign", "dataset", "source"], "string"))
        for chunk in points
    ]
    flights = pd.concat(summaries).sort_values(["start", "flight_id"], ignore_index=True).drop_duplicates("flight_id")
    split = split_by_time(flights["start"], test_share, within=flights["dataset"])
    is_simulated = flights["dataset"].isin(simulated_datasets).to_numpy(bool)
    return flights.assign(split=split, simulated=is_simulated)


def main_flights(flights: pd.DataFrame) -> pd.DataFrame:
    """The real flights, if there are any. Simulated ones beside them are learnt from apart."""
    return flights if flights["simulated"].all() else flights[~flights["simulated"]]


def sample_points(points: ChunkedTable, flights: pd.DataFrame, most_points: int) -> pd.DataFrame:
    """The points of the latest of these flights that fit the budget, which the data sets share equally."""
    return points_of(points, latest_flights(flights, most_points))
