"""Files in, cleaned flights out, a partition at a time.

A partition is a set of aircraft, not a span of time, so a flight that crosses midnight or two files is never cut.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.flights.cleaning import clean_with_counts
from airside.flights.identity import aircraft_hashes
from airside.flights.settings import IngestSettings
from airside.readers.flights.files import read_files
from airside.readers.sources import InputFiles
from airside.storage.regroup import compact, regroup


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
    for part in regroup(tables(), lambda points: aircraft_hashes(points).astype(np.uint16), settings.partition_points):
        flights, counts = clean_with_counts(part.rows, settings.cleaning)
        totals.append(counts)
        yield {"points": compact(flights)}
    counts = pd.DataFrame(totals).sum()
    if not counts["kept"]:
        reasons = ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in counts.items() if count)
        cure = " If its points are far apart in time, raise ingest.cleaning.max_gap_s." if counts["fragment"] else ""
        raise AirsideError(f"flights: no airborne flight is left in '{files.name}' after cleaning ({reasons}).{cure}")
    yield {"counts": counts.rename_axis("fate").reset_index(name="points"), "files": pd.DataFrame(read_log)}
