"""Files in, cleaned flights out, in partitions of time, with only a partition's worth of points in memory.

Points are cleaned in groups of aircraft, so that no flight is cut at midnight or between files. The recordings then
wait on disk while those of one flight are matched, and come back by the UTC day on which their flight began.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.errors import AirsideError
from airside.flights.cleaning.recordings import ORDER, clean_recordings
from airside.flights.cleaning.steps import identify, recounted
from airside.flights.identity import aircraft_hashes
from airside.flights.identity.merging import merge_recordings
from airside.flights.listing import list_flights
from airside.flights.report import lost_notes
from airside.flights.settings import IngestSettings
from airside.parallel.threads import prefetched
from airside.parallel.workers import mapped
from airside.readers.flights.files import check_reads, flight_files, read_batch, reading_of
from airside.readers.flights.lists import by_flight_id, labelled, lacking_labels
from airside.readers.sources import InputFiles
from airside.storage.labels import in_order_of_labels
from airside.storage.regroup import Shelf, regroup


def ingest_flights(files: InputFiles, settings: IngestSettings) -> Iterator[dict[str, pd.DataFrame]]:
    """The `points` and the list of `flights` of each partition, whose name is a column of that list.

    Last come the `counts` of points by data set and fate, and the `files`.
    """
    read_log: list[dict[str, Any]] = []
    flight_lists: list[pd.DataFrame] = []
    simulated = files.simulated_datasets

    def tables() -> Iterator[pd.DataFrame]:
        for read in prefetched(
            read_batch(flight_files(files), reading_of(files, settings.layouts, settings.day_first))
        ):
            read_log.append(read.facts)
            if read.flight_list is not None:
                flight_lists.append(read.flight_list)
            if read.points is not None:
                yield read.points.assign(lacking=lacking_labels(read.points))
        check_reads(read_log, files.name)

    def with_labels(points: pd.DataFrame) -> pd.DataFrame:
        lacking = points.pop("lacking").to_numpy()
        return labelled(points, by_flight_id(flight_lists), lacking) if flight_lists else points

    groups = regroup(tables(), lambda points: aircraft_hashes(points).astype(np.uint16), settings.partition_points)
    clean = partial(clean_recordings, settings=settings.cleaning, simulated_datasets=simulated)
    lists, counted, lost, twice = [], [], [], []
    with TemporaryDirectory(prefix="airside-") as folder:
        shelf = Shelf(Path(folder))
        for number, group in enumerate(mapped(clean, (with_labels(part.rows) for part in groups))):
            keys = shelf.put(group.points, group.listed["points"].to_numpy())
            lists.append(group.listed.assign(key=keys, track=group.listed["track"] + number * 2**40))
            counted.append(group.counts)
            lost.append(group.lost)
        by_file, counts = _by_file(pd.DataFrame(read_log)), pd.concat(counted).groupby("dataset").sum()
        _check_some_kept(counts.sum(), files.name)
        listed = pd.concat(lists).sort_values(ORDER, ignore_index=True)
        keys = listed["key"].to_numpy()

        def points_of(chosen: Ints) -> pd.DataFrame:
            return shelf.get(keys[chosen])

        listed = identify(listed, points_of, settings.partition_points, mapped)
        for name, its in listed.groupby(_partition_names(listed, settings.partition_points)):
            points, repeated = merge_recordings(points_of(its.index.to_numpy()), its)
            twice.append(repeated)
            flights, gaps_s = list_flights(points, simulated), its.groupby("name")["max_gap_s"].max()
            flights = flights.assign(max_gap_s=flights["flight_id"].map(gaps_s), partition=name)
            yield {"points": in_order_of_labels(points), "flights": flights.astype({"partition": "string"})}
    counts = recounted(counts, pd.concat(twice))
    yield {
        "counts": counts.melt(var_name="fate", value_name="points", ignore_index=False).reset_index(),
        "files": lost_notes(by_file, pd.concat(lost)),
    }


def _by_file(read_log: pd.DataFrame) -> pd.DataFrame:
    return read_log.groupby(list(read_log.columns.drop("rows")), sort=False, as_index=False).sum()


def _partition_names(listed: pd.DataFrame, points_each: int) -> np.ndarray:
    """For each recording: the day on which its flight began, and which part of that day."""
    sizes = listed.groupby("leader")["points"].sum()
    days = listed["start"].loc[sizes.index].dt.floor("D")
    parts = (sizes.groupby(days).cumsum() - sizes) // points_each
    names = days.dt.strftime("%Y-%m-%d") + parts.map("_{:03d}".format)
    return names.loc[listed["leader"]].to_numpy()


def _check_some_kept(counts: pd.Series, name: str) -> None:
    if not counts["kept"]:
        reasons = ", ".join(f"{str(fate).replace('_', ' ')}: {count:,}" for fate, count in counts.items() if count)
        cure = " If its points are far apart in time, raise ingest.cleaning.max_gap_s." if counts["fragment"] else ""
        raise AirsideError(f"flights: no airborne flight is left in '{name}' after cleaning ({reasons}).{cure}")
