"""A bounded sample of flights, for training on data that does not fit in memory."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airside.storage.tables import Chunk, ChunkedTable


@dataclass(frozen=True)
class ListedChunk:
    """A chunk of cleaned points, and the list of some of its flights."""

    chunk: Chunk
    flights: pd.DataFrame

    def load(self) -> pd.DataFrame:
        """The points of those flights."""
        points = self.chunk.load()
        is_listed = points["flight_id"].isin(self.flights["flight_id"])
        return points if is_listed.all() else points[is_listed]


def listed_chunks(chunks: Iterable[Chunk], flights: pd.DataFrame) -> list[ListedChunk]:
    """Each chunk with those of the listed flights that it holds, which may be none."""
    ids, listed = pd.Index(flights["flight_id"], object), []
    for chunk in chunks:
        rows = ids.get_indexer(pd.Index(chunk.load(["flight_id"])["flight_id"].unique(), object))
        listed.append(ListedChunk(chunk, flights.take(rows[rows >= 0])))
    return listed


def latest_flights(flights: pd.DataFrame, most_points: float) -> pd.Series:
    """The ids of the latest flights that fit the budget, which the data sets share equally."""
    latest_first = flights[::-1]
    before = latest_first.groupby("dataset")["points"].cumsum() - latest_first["points"]
    return latest_first["flight_id"][before < most_points / max(flights["dataset"].nunique(), 1)]


def points_of(points: ChunkedTable, flight_ids: pd.Series, columns: list[str] | None = None) -> pd.DataFrame:
    """In an order that does not depend on the partitions, so that neither does a model."""
    sample = points.having("flight_id", flight_ids, columns).to_pandas()
    order = np.argsort(pd.factorize(sample["flight_id"].astype(object), sort=True)[0], kind="stable")
    return sample.take(order).reset_index(drop=True)


def points_of_few(
    points: ChunkedTable, flights: pd.DataFrame, flight_ids: pd.Series, columns: list[str] | None = None
) -> pd.DataFrame:
    """As `points_of`, but it opens only the partitions in which `flights` lists them."""
    endings = tuple(f"-{name}.parquet" for name in flights["partition"][flights["flight_id"].isin(flight_ids)].unique())
    paths = [path for path in points.paths if path.name.endswith(endings)]
    theirs = ChunkedTable.from_parquet(paths) if paths and len(paths) == len(endings) else points
    return points_of(theirs, flight_ids, columns)
