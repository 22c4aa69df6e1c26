"""From raw points to flights: each is one aircraft's one journey, however often it was recorded."""

import numpy as np
import pandas as pd

from airside.arrays import ranges
from airside.flights.cleaning.fates import FATES
from airside.flights.cleaning.recordings import clean_recordings
from airside.flights.cleaning.screening import MIN_SEGMENT_S as MIN_SEGMENT_S
from airside.flights.frames import like_its_input
from airside.flights.identity.matching import Batch, candidates, find_links, leaders
from airside.flights.identity.merging import flight_names, merge_recordings
from airside.flights.settings import Cleaning


@like_its_input
def clean_flights(points: pd.DataFrame, settings: Cleaning = Cleaning()) -> pd.DataFrame:  # noqa: B008 (frozen)
    """Airborne points without spikes, one flight after another in order of start.

    `flight_id` is unique to each flight, and `given_id` is the `flight_id` that came in. `segment` counts the gaps
    so far within a flight.
    """
    return clean_with_counts(points, settings)[0]


def clean_with_counts(
    points: pd.DataFrame,
    settings: Cleaning = Cleaning(),  # noqa: B008 (frozen)
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The flights, and how many points had each fate and how many velocities were derived."""
    recordings = clean_recordings(points, settings)
    listed, sizes = recordings.listed, recordings.listed["points"].to_numpy()
    links = []
    for chosen, pairs in candidates(listed):
        rows = ranges((np.cumsum(sizes) - sizes)[chosen], sizes[chosen])[1]
        links += find_links(Batch(pairs, listed.take(chosen), recordings.points.take(rows)))
    flights, twice = merge_recordings(recordings.points, identify(listed, links))
    totals = recounted(recordings.counts, twice).sum()
    return flights, {fate: int(totals[fate]) for fate in FATES}


def identify(listed: pd.DataFrame, links: list[tuple[int, int]]) -> pd.DataFrame:
    """Recordings in order of start, each with the `leader` and `name` of its flight and its `rank` in it."""
    leader, rank = leaders(listed, links)
    names = flight_names(listed[leader == listed.index])
    return listed.assign(leader=leader, rank=rank, name=names.loc[leader].to_numpy())


def recounted(counts: pd.DataFrame, twice: pd.Series) -> pd.DataFrame:
    """The counts of each data set, once it is known how many of its kept points were recorded twice."""
    twice = twice.groupby(level=0).sum().reindex(counts.index, fill_value=0)
    return counts.assign(kept=counts["kept"] - twice, recorded_twice=counts["recorded_twice"] + twice)
