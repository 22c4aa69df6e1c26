"""Files in, cleaned flights out, a partition at a time.

A partition is a set of aircraft, not a span of time, so a flight that crosses midnight or two files is never cut.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.flights.cleaning import clean_with_counts
from airside.flights.identity import aircraft_hashes
from airside.flights.settings import IngestSettings
from airside.readers.flights.files import read_files
from airside.readers.sources import InputFiles
from airside.storage.labels import compact
from airside.storage.regroup import regroup
from airside.threads import prefetched
from airside.workers import mapped


def ingest_flights(files: InputFiles, settings: IngestSettings) -> Iterator[dict[str, pd.DataFrame]]:
    """Chunks of the tables `points` (cleaned), `counts` (of points by fate) and `files`."""
    read_log = []

    def tables() -> Iterator[pd.DataFrame]:
        for read in prefetched(read_files(files, settings.layouts, settings.day_first)):
            facts = {name: value for name, value in vars(read).items() if name != "points"}
            read_log.append(facts | {"rows": 0 if read.points is None else len(read.points)})
            if read.points is not None:
                yield read.points

    totals = []
    parts = regroup(tables(), lambda points: aircraft_hashes(points).astype(np.uint16), settings.partition_points)
    for flights, counts in mapped(
        partial(clean_with_counts, settings=settings.cleaning), (part.rows for part in parts)
    ):
        totals.append(counts)
        yield {"points": compact(flights)}
    counts = pd.DataFrame(totals).sum()
    if not counts["kept"]:
        reasons = ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in counts.items() if count)
        cure = " If its points are far apart in time, raise ingest.cleaning.max_gap_s." if counts["fragment"] else ""
        raise AirsideError(f"flights: no airborne flight is left in '{files.name}' after cleaning ({reasons}).{cure}")
    by_file = (
        pd.DataFrame(read_log)
        .groupby([name for name in read_log[0] if name != "rows"], sort=False, as_index=False)
        .sum()
    )
    yield {"counts": counts.rename_axis("fate").reset_index(name="points"), "files": by_file}
