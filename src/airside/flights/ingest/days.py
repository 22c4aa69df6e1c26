"""Match the recordings of one flight and merge them, by the UTC day on which they began."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.flights.identity.matching import Batch, candidates, find_links
from airside.flights.identity.merging import merge_recordings
from airside.flights.ingest.cleaning import Cleaned
from airside.flights.ingest.grouping import members, parts_within
from airside.flights.listing import list_flights
from airside.storage.labels import in_order_of_labels
from airside.storage.memo import Job, Memo, gathered, joined
from airside.storage.shelves import Shelved
from airside.storage.tables import ChunkedTable


@dataclass(frozen=True)
class _Pairs:
    pairs: Ints  # positions in `listed`
    listed: pd.DataFrame
    points: Shelved


@dataclass(frozen=True)
class _Partition:
    name: str
    listed: pd.DataFrame
    points: Shelved


def match_by_day(cleaned: Cleaned, points_each: int, memo: Memo) -> list[tuple[int, int]]:
    """The pairs of recordings that are one flight."""
    listed, days = cleaned.listed, _days(cleaned.listed)
    batches = members(days, parts_within(days, listed["points"].to_numpy(), points_each))
    chosen, jobs = [], []
    for recordings, pairs in candidates(listed, [batch[0] for batch in batches]):
        points = cleaned.points.take(recordings)
        chosen.append(recordings)
        jobs.append(Job((pairs, points), _Pairs(pairs, listed.take(recordings).reset_index(drop=True), points)))
    with memo.step("ingest.matched") as step:
        links = gathered(step.filled(_match, jobs, "Matching"), "links", number_as="batch")
    return [(chosen[batch][earlier], chosen[batch][later]) for earlier, later, batch in links.to_numpy()]


def _match(pairs: _Pairs, _: Path) -> dict[str, pd.DataFrame]:
    links = find_links(Batch(pairs.pairs, pairs.listed, pairs.points.load()))
    return {"links": pd.DataFrame(links, columns=["earlier", "later"], dtype=np.int64)}


def merge_by_day(
    listed: pd.DataFrame, cleaned: Cleaned, points_each: int, simulated: Sequence[str], memo: Memo
) -> tuple[ChunkedTable, pd.DataFrame, pd.Series]:
    """The points, the list of flights, and for each data set how many points were recorded twice."""
    leaders, flight = np.unique(listed["leader"], return_inverse=True)
    days, names = _days(listed)[leaders], listed["name"].to_numpy(object)
    parts = parts_within(days, np.bincount(flight, listed["points"]).astype(np.int64), points_each)
    jobs = []
    for its in members(days[flight], parts[flight]):
        name = f"{np.datetime64(int(days[flight[its[0]]]), 'D')}_{parts[flight[its[0]]]:03d}"
        partition = _Partition(name, listed.take(its), cleaned.points.take(its))
        # Positions in the whole list shift when an earlier day arrives, so they are no part of the key.
        key = (name, partition.points, np.searchsorted(its, leaders[flight[its]]), repr(names[its].tolist()))
        jobs.append(Job(key, partition))
    with memo.step("ingest.merged", simulated) as step:
        kept = step.filled(partial(_merge, simulated), jobs, "Partitions")
    twice = gathered(kept, "twice").set_index("dataset")["points"]
    return joined(kept, [job.item.name for job in jobs])["points"], gathered(kept, "flights"), twice


def _merge(simulated: Sequence[str], partition: _Partition, _: Path) -> dict[str, pd.DataFrame]:
    points, twice = merge_recordings(partition.points.load(), partition.listed)
    flights, gaps_s = list_flights(points, simulated), partition.listed.groupby("name")["max_gap_s"].max()
    flights = flights.assign(max_gap_s=flights["flight_id"].map(gaps_s), partition=partition.name)
    return {
        "points": in_order_of_labels(points),
        "flights": flights.astype({"partition": "string"}),
        "twice": pd.DataFrame({"dataset": twice.index.astype(object), "points": twice.to_numpy()}),
    }


def _days(listed: pd.DataFrame) -> Ints:
    return listed["start"].to_numpy("datetime64[ns]").astype("datetime64[D]").astype(np.int64)
