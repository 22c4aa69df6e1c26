"""Files in, cleaned flights out, a partition at a time.

A partition is a set of aircraft, not a span of time, so a flight that crosses midnight or two files is never cut.
Points wait on disk, sorted by a hash of their aircraft, until every file has been read.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.flights.cleaning import clean_with_counts
from airside.flights.identity import aircraft_hashes
from airside.flights.settings import IngestSettings
from airside.progress import track
from airside.readers.flights.files import read_files
from airside.readers.flights.points import concat_points
from airside.readers.sources import InputFiles

_HASHES = 2**16
_ROWS_A_GROUP = 2**15
_MOST_TABLES_HELD = 500


def ingest_flights(files: InputFiles, settings: IngestSettings) -> Iterator[dict[str, pd.DataFrame]]:
    """Chunks of the tables `points` (cleaned), `counts` (of points by fate) and `files`."""
    read_log = []

    def tables() -> Iterator[pd.DataFrame]:
        for read in read_files(files, settings.layouts, settings.day_first):
            facts = {name: value for name, value in vars(read).items() if name != "points"}
            read_log.append(facts | {"rows": 0 if read.points is None else len(read.points)})
            if read.points is not None:
                yield read.points

    totals = []
    for points in partitions(tables(), settings.partition_points):
        flights, counts = clean_with_counts(points, settings.cleaning)
        totals.append(counts)
        yield {"points": _compact(flights)}
    counts = pd.DataFrame(totals).sum()
    if not counts["kept"]:
        reasons = ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in counts.items() if count)
        cure = " If its points are far apart in time, raise ingest.cleaning.max_gap_s." if counts["fragment"] else ""
        raise AirsideError(f"flights: no airborne flight is left in '{files.name}' after cleaning ({reasons}).{cure}")
    yield {"counts": counts.rename_axis("fate").reset_index(name="points"), "files": pd.DataFrame(read_log)}


def partitions(tables: Iterable[pd.DataFrame], points_each: int) -> Iterator[pd.DataFrame]:
    """The same points, regrouped so that all those of one aircraft are together. Their order in the files is kept."""
    held: list[pd.DataFrame] = []
    with TemporaryDirectory(prefix="airside-") as folder:
        spools: list[Path] = []
        by_hash = np.zeros(_HASHES, np.int64)

        def spool() -> None:
            points = concat_points(held)
            hashes = (aircraft_hashes(points) % _HASHES).astype(np.uint16)
            by_hash[:] += np.bincount(hashes, minlength=_HASHES)
            spools.append(Path(folder, f"{len(spools)}.parquet"))
            points = points.assign(hash=hashes).take(np.argsort(hashes, kind="stable"))
            points.to_parquet(spools[-1], index=False, row_group_size=_ROWS_A_GROUP)
            held.clear()

        for table in tables:
            held.append(table)
            if sum(map(len, held)) > points_each:
                spool()
            elif len(held) > _MOST_TABLES_HELD:
                held[:] = [concat_points(held)]
        if not spools:
            yield concat_points(held)
            return
        if held:
            spool()
        edges = np.flatnonzero(np.diff(np.cumsum(by_hash) // points_each, prepend=0))
        ranges = list(zip([0, *edges], [*edges, _HASHES], strict=True))
        for low, high in track([each for each in ranges if by_hash[slice(*each)].any()], "Partitions"):
            chosen = [("hash", ">=", int(low)), ("hash", "<=", int(high) - 1)]
            parts = [pd.read_parquet(path, filters=chosen).drop(columns="hash") for path in spools]
            yield concat_points([part.astype(_label_types(part)) for part in parts])


def _label_types(points: pd.DataFrame) -> dict[str, str]:
    """Parquet gives back a column of labels that is all empty as plain objects."""
    return dict.fromkeys(points.select_dtypes(object), "category")


def _compact(flights: pd.DataFrame) -> pd.DataFrame:
    return flights.assign(
        **{name: flights[name].cat.remove_unused_categories() for name in flights.select_dtypes("category")}
    )
