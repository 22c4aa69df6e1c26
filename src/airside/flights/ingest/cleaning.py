"""Clean the stretches that began on each day, and shelve their recordings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.flights.cleaning.recordings import ORDER, clean_recordings
from airside.flights.identity.aircraft import track_hashes
from airside.flights.ingest.grouping import members, parts_within, stable_groups
from airside.flights.ingest.reading import Read
from airside.flights.ingest.stretches import stretch_days
from airside.flights.settings import Cleaning, IngestSettings
from airside.readers.flights.lists import labelled
from airside.storage.memo import Job, Kept, Memo, gathered
from airside.storage.shelves import Shelved, shelve

# Days are cleaned together until they outweigh what it costs to begin, and to open each shelf.
_FEWEST_ROWS, _ROWS_AN_OPENING = 100_000, 4000
_GROUPS_AT_ONCE = 4


@dataclass(frozen=True)
class Cleaned:
    listed: pd.DataFrame  # the recordings, in order of start
    points: Shelved  # of those
    counts: pd.DataFrame
    tracks: pd.DataFrame
    kept: list[Kept]


@dataclass(frozen=True)
class _Stretches:
    points: Shelved
    days: Ints  # on which the stretch of each run began
    listed_labels: pd.DataFrame | None


def clean_stretches(read: Read, settings: IngestSettings, simulated: Sequence[str], memo: Memo) -> Cleaned:
    runs, labels = read.runs, read.listed_labels
    tracks = track_hashes(runs if labels is None else labelled(runs, labels, runs["lacking"].to_numpy()), simulated)
    days = stretch_days(runs, tracks, settings.cleaning.new_flight_after_s)
    jobs = []
    for group in _groups(read.points, tracks, days, settings.partition_points / _GROUPS_AT_ONCE):
        its_labels = (
            None if labels is None else labels.reindex(runs["flight_id"].take(group).dropna().unique().tolist())
        )
        stretches = _Stretches(read.points.take(group), days[group], its_labels)
        jobs.append(Job((stretches.points, stretches.days, its_labels), stretches))
    with memo.step("ingest.cleaned", settings.cleaning, simulated) as step:
        kept = step.filled(partial(_clean, settings.cleaning, simulated), jobs, "Cleaning")

    listed = gathered(kept, "listed", number_as="group").sort_values(ORDER, ignore_index=True)
    places = (listed.pop("group").to_numpy(), listed.pop("first_row").to_numpy(), listed["points"].to_numpy())
    return Cleaned(
        listed=listed,
        points=Shelved([each.paths["points"] for each in kept], *places),
        counts=gathered(kept, "counts").groupby("dataset").sum(),
        tracks=gathered(kept, "tracks"),
        kept=kept,
    )


def _groups(points: Shelved, tracks: Ints, days: Ints, rows_each: float) -> list[Ints]:
    """The runs to clean together: a day's, those of several quiet days, or some tracks of a busy one."""
    runs = pd.DataFrame({"day": days, "track": tracks, "rows": points.rows, "file": points.file})
    by_day = runs.groupby("day").agg(rows=("rows", "sum"), files=("file", "nunique"))
    shares = by_day["rows"] / np.maximum(_FEWEST_ROWS, _ROWS_AN_OPENING * by_day["files"])
    runs["group"] = stable_groups(by_day.index, shares.to_numpy())[np.searchsorted(by_day.index, days)]
    by_track = runs.groupby(["group", "track"])
    sizes = by_track["rows"].sum()
    parts = parts_within(sizes.index.get_level_values("group").to_numpy(), sizes.to_numpy(), rows_each)
    return members(runs["group"].to_numpy(), parts[by_track.ngroup().to_numpy()])


def _clean(
    settings: Cleaning, simulated: Sequence[str], stretches: _Stretches, folder: Path
) -> dict[str, pd.DataFrame]:
    points = stretches.points.load()
    lacking = points.pop("lacking").to_numpy()
    if stretches.listed_labels is not None:
        points = labelled(points, stretches.listed_labels, lacking)
    found = clean_recordings(points, settings, simulated, np.repeat(stretches.days, stretches.points.rows))
    shelve(found.points, folder / "points.arrow")
    listed = found.listed.assign(first_row=found.listed["points"].cumsum() - found.listed["points"])
    return {"listed": listed, "counts": found.counts.reset_index(), "tracks": found.tracks}
