"""Where a watch takes over from its first run: the traffic at that run's end, and the rows that were under way."""

import pandas as pd

from airside.storage.growing.table import GrowingTable
from airside.storage.labels import concat_tables
from airside.watching.job import Job

# A flight that has been silent for longer is over.
_LONGEST_SILENCE = pd.Timedelta(hours=1)
_PAIR = ["flight_id_a", "flight_id_b"]
# Of the tables whose rows may be given again: the columns of their flights, their start and their end.
SPANS = {
    "conflict.events": (_PAIR, "first_alert", "last_alert"),
    "conflict.losses": (_PAIR, "start", "stop"),
    "holding.holdings": (["flight_id"], "start", "stop"),
    "holding.arrivals": (["flight_id"], "entered", "arrived"),
}


def supersede(table: GrowingTable, name: str, new: pd.DataFrame) -> None:
    """Add rows in place of any of the same flights at the same time. More data may have moved their start."""
    flights, start, stop = SPANS[name]

    def is_gone(old: pd.DataFrame) -> pd.Series:
        old, later = (rows[[*flights, start, stop]].astype(dict.fromkeys(flights, object)) for rows in (old, new))
        both = old.reset_index(names="row").merge(later, on=flights, suffixes=("", "_new"))
        begins, ends, new_begins, new_ends = (
            pd.to_datetime(both[column], utc=True) for column in (start, stop, f"{start}_new", f"{stop}_new")
        )
        are_apart = (begins != new_begins) & ((ends <= new_begins) | (new_ends <= begins))
        return old.index.to_series().isin(both.loc[~are_apart, "row"])

    if len(new):
        table.remove([*flights, start, stop], is_gone)
    table.add(new)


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
