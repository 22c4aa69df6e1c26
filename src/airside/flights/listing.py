"""A row for each flight."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.flights.frames import as_times, unix_seconds

_LABELS = ["flight_id", "given_id", "icao24", "callsign", "typecode", "origin", "destination"]
_COLUMNS = [*_LABELS, "start", "stop", "points", "dataset", "source"]


def list_flights(points: pd.DataFrame, simulated_datasets: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each flight that `clean_flights` gave, with the labels that most of its points have."""
    firsts = np.flatnonzero(np.diff(pd.factorize(points["flight_id"])[0], prepend=-1))
    listed = summarise(points, unix_seconds(points["timestamp"]), firsts)
    return listed.assign(simulated=listed["dataset"].isin(simulated_datasets).to_numpy(bool))


def summarise(labels: pd.DataFrame, seconds: Floats, firsts: Ints) -> pd.DataFrame:
    """A row for each run of points that begins at one of `firsts`."""
    sizes = np.diff(firsts, append=len(seconds))
    columns = {"start": as_times(seconds[firsts]), "stop": as_times(seconds[firsts + sizes - 1]), "points": sizes}
    for name in [*_LABELS, "dataset", "source"]:
        label = pd.Categorical(labels.get(name, []))
        codes = np.full(len(firsts), -1)
        if len(label.categories):
            codes = label.codes[firsts] if name in {"dataset", "source"} else _commonest(label.codes, firsts)
        columns[name] = pd.array(label.categories.astype(str), "string").take(codes, allow_fill=True)
    return pd.DataFrame(columns)[_COLUMNS]


def _commonest(codes: Ints, firsts: Ints) -> Ints:
    """So that a garbled callsign names no flight."""
    changes = np.union1d(firsts, np.flatnonzero(codes[1:] != codes[:-1]) + 1)
    if len(changes) == len(firsts):
        return codes[firsts]
    runs = pd.DataFrame(
        {
            "flight": np.searchsorted(firsts, changes, side="right") - 1,
            "code": codes[changes],
            "points": np.diff(changes, append=len(codes)) * (codes[changes] >= 0),
        }
    )
    totals = runs.groupby(["flight", "code"], sort=False, as_index=False).sum()
    return totals["code"].to_numpy()[totals.groupby("flight")["points"].idxmax()]
