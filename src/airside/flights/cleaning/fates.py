"""Count what became of the points, and find the aircraft that lost most of theirs."""

import numpy as np
import pandas as pd

from airside.arrays import Bools, Ints
from airside.flights.cleaning.screening import Point
from airside.flights.identity.aircraft import IDENTIFIERS

DERIVED = ("groundspeed", "track", "vertical_rate")
_VERDICTS = [fate.name.lower() for fate in Point]
FATES = [*_VERDICTS, *(f"derived_{name}" for name in DERIVED)]
_FAULTS = [
    Point.NO_TIME_OR_POSITION,
    Point.NO_PLAUSIBLE_ALTITUDE,
    Point.POSITION_SPIKE,
    Point.ALTITUDE_SPIKE,
    Point.FRAGMENT,
]
_REPEATS = [Point.STALE_POSITION, Point.FROZEN_POSITION]
# OpenSky repeats the last position of every aircraft that it loses, each second for five minutes.
_USUAL_REPEATS = 300
_FEWEST_LOST = 10


def count_fates(labels: pd.DataFrame, order: Ints, verdict: Ints, derived: Bools) -> pd.DataFrame:
    """A row for each data set and a column for each fate. The verdicts are of the labels in `order`."""
    datasets = labels["dataset"].cat if "dataset" in labels else None
    names = ["", *([] if datasets is None else datasets.categories)]
    dataset = np.zeros(len(order), np.intp) if datasets is None else datasets.codes.to_numpy(np.intp)[order] + 1
    counts = np.column_stack(
        [
            _by_group(dataset, verdict, len(names)),
            *(np.bincount(dataset[each], minlength=len(names)) for each in derived),
        ]
    )
    return pd.DataFrame(counts, pd.Index(names, name="dataset"), FATES)[counts.any(axis=1)]


def track_fates(labels: pd.DataFrame, order: Ints, track_of: Ints, verdict: Ints) -> pd.DataFrame:
    """A row for each track, with the labels of its first point and a column for each fate."""
    is_first = np.diff(track_of, prepend=-1) != 0
    counts = _by_group(np.cumsum(is_first) - 1, verdict, int(is_first.sum()))
    firsts = labels.take(order[is_first]).reset_index(drop=True).filter([*IDENTIFIERS, "dataset"])
    return pd.concat([firsts, pd.DataFrame(counts, columns=_VERDICTS)], axis=1)


def lost_aircraft(tracks: pd.DataFrame) -> pd.DataFrame:
    """Those with more faulty points than kept ones. Taxiing and being recorded twice are no faults.

    `tracks` are rows of `track_fates`, each with its `track` and `first_s`. A track may have several.
    """
    tracks = tracks.sort_values(["track", "first_s"], na_position="first")
    counts = tracks.groupby("track")[_VERDICTS].sum().to_numpy()
    faulty = counts[:, _FAULTS].sum(axis=1) + (counts[:, _REPEATS].sum(axis=1) - _USUAL_REPEATS).clip(0)
    kept = counts[:, Point.KEPT]
    only_taxied = (kept == 0) & (counts[:, Point.ON_THE_GROUND] > faulty)
    is_lost = (faulty > kept) & (faulty >= _FEWEST_LOST) & ~only_taxied
    firsts = tracks.drop_duplicates("track")[is_lost][[*IDENTIFIERS, "dataset"]].astype("string")
    faults = np.array([*_FAULTS, *_REPEATS])
    return firsts[["source", "dataset"]].assign(
        aircraft=firsts["icao24"].fillna(firsts["flight_id"]).fillna(firsts["callsign"]).fillna("one unnamed"),
        kept=kept[is_lost],
        rows=counts[is_lost].sum(axis=1),
        fate=[FATES[fate] for fate in faults[counts[is_lost][:, faults].argmax(axis=1)]],
    )


def _by_group(group: Ints, verdict: Ints, groups: int) -> Ints:
    return np.bincount(group * len(Point) + verdict, minlength=groups * len(Point)).reshape(groups, len(Point))
