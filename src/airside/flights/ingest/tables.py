"""The steps of ingest. Points stay on disk between them, and only lists of runs and recordings are handled whole."""

import pandas as pd

from airside.errors import AirsideError
from airside.flights.cleaning.fates import lost_aircraft
from airside.flights.cleaning.steps import identify, recounted
from airside.flights.ingest.cleaning import clean_stretches
from airside.flights.ingest.days import match_by_day, merge_by_day
from airside.flights.ingest.reading import read_input
from airside.flights.report import lost_notes
from airside.flights.settings import IngestSettings
from airside.readers.sources import InputFiles
from airside.storage.memo import Memo
from airside.storage.tables import ChunkedTable


def ingest_tables(files: InputFiles, settings: IngestSettings, memo: Memo | None = None) -> dict[str, ChunkedTable]:
    """The `points` by partition, the list of `flights`, the `counts` of points by data set and fate, and the `files`.

    With a `memo`, only the work that new or changed files touch is done. The tables are the same either way.
    """
    memo, simulated, points_each = memo or Memo(), files.simulated_datasets, settings.partition_points
    read = read_input(files, settings, memo)
    cleaned, by_file = clean_stretches(read, settings, simulated, memo), read.files
    del read  # which frees its temporary files
    _check_some_kept(cleaned.counts.sum(), files.name)
    listed = identify(cleaned.listed, match_by_day(cleaned, points_each, memo))
    points, flights, twice = merge_by_day(listed, cleaned, points_each, simulated, memo)
    counts = recounted(cleaned.counts, twice).melt(var_name="fate", value_name="points", ignore_index=False)
    return {
        "points": points,
        "flights": ChunkedTable.of(flights),
        "counts": ChunkedTable.of(counts.reset_index()),
        "files": ChunkedTable.of(lost_notes(by_file, lost_aircraft(cleaned.tracks))),
    }


def _check_some_kept(counts: pd.Series, name: str) -> None:
    if not counts["kept"]:
        reasons = ", ".join(f"{str(fate).replace('_', ' ')}: {count:,}" for fate, count in counts.items() if count)
        cure = " If its points are far apart in time, raise ingest.cleaning.max_gap_s." if counts["fragment"] else ""
        raise AirsideError(f"flights: no airborne flight is left in '{name}' after cleaning ({reasons}).{cure}")
