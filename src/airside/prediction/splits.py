"""Which flights train and which test: in each data set, the last by start time are held out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from airside.storage.tables import ChunkedTable

TRAIN, TEST = "train", "test"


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
    by_dataset = flights.groupby("dataset")
    is_test = by_dataset.cumcount() >= np.floor(by_dataset["start"].transform("size") * (1 - test_share) + 1e-9)
    is_simulated = flights["dataset"].isin(simulated_datasets).to_numpy(bool)
    return flights.assign(split=np.where(is_test, TEST, TRAIN), simulated=is_simulated)


def main_flights(flights: pd.DataFrame) -> pd.DataFrame:
    """The real flights, if there are any. Simulated ones beside them are learnt from apart."""
    return flights if flights["simulated"].all() else flights[~flights["simulated"]]


def sample_points(points: ChunkedTable, flights: pd.DataFrame, most_points: int) -> pd.DataFrame:
    """The points of the latest of these flights that fit the budget, which the data sets share equally."""
    latest_first = flights[::-1]
    before = latest_first.groupby("dataset")["points"].cumsum() - latest_first["points"]
    chosen = latest_first["flight_id"][before < most_points / max(flights["dataset"].nunique(), 1)]
    sample = points.map(lambda chunk: chunk[chunk["flight_id"].isin(chosen)]).to_pandas()
    # In an order that does not depend on the partitions, so that neither does the model.
    return sample.take(
        np.argsort(pd.factorize(sample["flight_id"].astype(object), sort=True)[0], kind="stable")
    ).reset_index(drop=True)
