"""Read each new batch of files, and shelve its points by day and track."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from airside.flights.ingest.grouping import members, stable_groups
from airside.flights.ingest.stretches import in_runs
from airside.flights.settings import IngestSettings
from airside.parallel.threads import prefetched
from airside.readers.files.copies import checksums
from airside.readers.files.input_files import A_COPY
from airside.readers.flights.files import (
    FileRead,
    FlightFile,
    Reading,
    check_reads,
    flight_files,
    read_batch,
    reading_of,
    remote_copies,
)
from airside.readers.flights.lists import by_flight_id, lacking_labels
from airside.readers.sources import InputFiles
from airside.reporting.words import counted
from airside.storage.fingerprints import fingerprint
from airside.storage.labels import concat_tables, joined_up
from airside.storage.marks import file_mark
from airside.storage.memo import Job, Kept, Memo, gathered
from airside.storage.shelves import Shelved, shelve

logger = logging.getLogger(__name__)

# To keep a small file by itself would cost more than to read it again with its neighbours.
_ALONE_BYTES, _BYTES_A_BATCH = 2**21, 2**23
_OPENING_BYTES = 2**16  # to open a file takes as long as to read this much
_ROWS_A_SHELF = 500_000


@dataclass(frozen=True)
class Read:
    files: pd.DataFrame
    runs: pd.DataFrame  # as `in_runs` lists them, in order of file and row
    points: Shelved  # of those runs
    listed_labels: pd.DataFrame | None  # by flight_id, if the input has lists of flights
    kept: list[Kept]


def read_input(files: InputFiles, settings: IngestSettings, memo: Memo) -> Read:
    found, reading = flight_files(files), reading_of(files, settings.layouts, settings.day_first)
    marks = {file.path: file_mark(file.path) for file in found if not file.remote}
    jobs = _batches(found, files, marks, memo)
    with memo.step("ingest.read", reading.layouts, reading.clock, reading.skip_damaged) as step:
        known = sum(len(job.item) for job in jobs if step.recall(fingerprint(job.key)))
        if known:
            logger.info("  Already read by an earlier run: %s of %s.", f"{known:,}", counted(len(found), "file"))
        kept = step.filled(partial(_read, reading), jobs, "Flight files")
        for job in jobs:
            if any(file_mark(path) != marks[path] for path in job.needs):  # so what was read may not be what was summed
                step.forget(fingerprint(job.key))
    ranks = {file.source: rank for rank, file in enumerate(found)}

    def in_order_of_files(table: pd.DataFrame) -> pd.DataFrame:
        # A sheet that was left out follows its workbook.
        rank = table["source"].map(ranks).astype(float).ffill()
        return table.take(np.argsort(rank.to_numpy(), kind="stable")).reset_index(drop=True)

    facts = in_order_of_files(gathered(kept, "files"))
    check_reads(facts.to_dict("records"), files.name)
    runs, lists = in_order_of_files(gathered(kept, "runs", number_as="batch")), gathered(kept, "lists")
    copies = remote_copies(files, dict(zip(facts["source"], facts["sha256"], strict=True)))
    facts.loc[facts["source"].isin(copies), ["layout", "caveat", "skipped", "rows"]] = ["", "", A_COPY, 0]
    runs = runs[~runs["source"].isin(copies)]
    file, shelves = pd.MultiIndex.from_frame(runs[["batch", "shelf"]]).factorize()
    paths = [kept[batch].paths[f"points-{shelf}"] for batch, shelf in shelves]
    return Read(
        files=facts.groupby(list(facts.columns.drop("rows")), sort=False, as_index=False).sum(),
        runs=runs,
        points=Shelved(paths, file, runs["first_row"].to_numpy(), runs["rows"].to_numpy()),
        listed_labels=by_flight_id([in_order_of_files(lists).drop(columns="source")]) if len(lists) else None,
        kept=kept,
    )


def _batches(
    found: Sequence[FlightFile], files: InputFiles, marks: Mapping[Path, list[int]], memo: Memo
) -> list[Job[list[FlightFile]]]:
    """In order of time, so that new files fall at the end however they are named."""
    # The run's record needs these checksums in any case.
    sums = dict(zip(marks, checksums(list(marks), "flights", memo.folder), strict=True)) if memo.folder else {}
    contents = [file.remote.mark if file.remote else sums.get(file.path) for file in found]
    size = np.array([int((file.remote.mark if file.remote else marks[file.path] or [0])[0]) for file in found])
    # A temporary copy is as new as this run.
    changed = [marks[file.path][1] if marks.get(file.path) and file.path not in files.origins else 0 for file in found]
    order = np.argsort(changed, kind="stable")
    shares = np.where(size >= _ALONE_BYTES, 1.0, (size + _OPENING_BYTES) / _BYTES_A_BATCH)
    jobs = []
    for group in members(stable_groups([found[at].source for at in order], shares[order])):
        chosen = np.sort(order[group])
        key = repr([(found[at].source, found[at].dataset, found[at].origin, contents[at]) for at in chosen])
        batch = [found[at] for at in chosen]
        jobs.append(Job(key, batch, [file.path for file in batch if marks.get(file.path)]))
    return jobs


def _read(reading: Reading, batch: list[FlightFile], folder: Path) -> dict[str, pd.DataFrame]:
    facts, lists, runs = [], [], []

    def noted(reads: Iterator[FileRead]) -> Iterator[pd.DataFrame]:
        for read in reads:
            facts.append(read.facts)
            if read.flight_list is not None:
                lists.append(read.flight_list.assign(source=read.source))
            if read.points is not None and len(read.points):
                read.points["lacking"] = lacking_labels(read.points)
                yield read.points

    for shelf, points in enumerate(prefetched(joined_up(noted(read_batch(batch, reading)), _ROWS_A_SHELF))):
        points, its_runs = in_runs(points)
        shelve(points, folder / f"points-{shelf}.arrow")
        runs.append(its_runs.assign(shelf=shelf))
    tables = {name: concat_tables(its) for name, its in {"lists": lists, "runs": runs}.items() if its}
    return tables | {"files": pd.DataFrame(facts)}
