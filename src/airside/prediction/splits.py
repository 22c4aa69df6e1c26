"""Which flights train and which test: in each data set, the last by start time are held out."""

import numpy as np
import pandas as pd

from airside.flights.selection import latest_flights, points_of
from airside.flights.settings import Cleaning
from airside.learning.splits import TEST, TRAIN, split_by_time
from airside.prediction.similar.library import Library
from airside.storage.tables import ChunkedTable


def split_flights(flights: pd.DataFrame, test_share: float) -> pd.DataFrame:
    """The list of flights in order of time, with each one's `split`."""
    flights = flights.sort_values(["start", "flight_id"], ignore_index=True)
    return flights.assign(split=split_by_time(flights["start"], test_share, within=flights["dataset"]))


def split_as_learnt(flights: pd.DataFrame, library: Library) -> np.ndarray:
    """`train` for the flights that a saved predictor learnt from, whatever the input that they now come in.

    So are those of the same data set that came before all of these, which a bounded sample passed over.
    """
    is_learnt = library.holds(flights)
    first_learnt = flights["start"].where(is_learnt).groupby(flights["dataset"]).transform("min")
    return np.where(is_learnt | (flights["start"] < first_learnt), TRAIN, TEST)


def main_flights(flights: pd.DataFrame) -> pd.DataFrame:
    """The real flights, if there are any. Simulated ones beside them have predictors of their own."""
    return flights if flights["simulated"].all() else flights[~flights["simulated"]]


def cleaning_of(flights: pd.DataFrame) -> Cleaning:
    """With the longest gap that these listed flights may have, which is how long a last point can stay in use."""
    return Cleaning(max_gap_s=float(flights["max_gap_s"].max()))


def sample_points(points: ChunkedTable, flights: pd.DataFrame, most_points: int) -> pd.DataFrame:
    """The points of the latest of these flights that fit the budget, which the data sets share equally."""
    return points_of(points, latest_flights(flights, most_points))
