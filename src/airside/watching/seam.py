"""Where a watch takes over from its first run: the traffic at that run's end."""

import pandas as pd

from airside.storage.labels import concat_tables
from airside.watching.job import Job

# A flight that has been silent for longer is over.
_LONGEST_SILENCE = pd.Timedelta(hours=1)


def flights_at_the_end(job: Job) -> pd.DataFrame:
    """Their cleaned points, from as few of the last partitions as have them."""
    flights = job.catalog.load("ingest.flights")
    wanted = set(flights.loc[flights["stop"] > flights["stop"].max() - _LONGEST_SILENCE, "flight_id"])
    found = []
    for path in reversed(job.catalog.load("ingest.points").paths):
        if wanted:
            found.append(pd.read_parquet(path, filters=[("flight_id", "in", wanted)]))
            wanted -= set(found[-1]["flight_id"].unique())
    return concat_tables(found[::-1])


def terminal_airports(job: Job) -> list[str]:
    if "conflict" not in job.pipelines:
        return []
    return job.catalog.load("conflict.movements")["airport"].dropna().unique().tolist()
