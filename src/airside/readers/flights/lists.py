"""Lists of flights, which give by `flight_id` the labels that a file of positions lacks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.readers.flights.layouts import LABELS


def by_flight_id(lists: Sequence[pd.DataFrame]) -> pd.DataFrame:
    flights = pd.concat([table.astype(object) for table in lists]).dropna(subset="flight_id")
    # One aircraft's recordings do not all name its type.
    flights["typecode"] = flights["typecode"].mask(
        flights["typecode"].isna(), flights.groupby("icao24")["typecode"].transform("first")
    )
    # An id that comes back on another day may be another aircraft, and the id alone cannot tell which.
    by_id = flights.groupby("flight_id")
    return by_id.first().where(by_id.nunique() == 1)


def lacking_labels(points: pd.DataFrame) -> Ints:
    """For each point, a bit for each of LABELS that no point of its file has."""
    source = points["source"].cat.codes.to_numpy()
    lacking = np.zeros(len(points["source"].cat.categories), np.uint8)
    for bit, name in enumerate(LABELS):
        is_lacking = np.ones(len(lacking), bool)
        is_lacking[source[points[name].notna().to_numpy()]] = False
        lacking[is_lacking] |= 1 << bit
    return lacking[source]


def labelled(points: pd.DataFrame, by_id: pd.DataFrame, lacking: Ints) -> pd.DataFrame:
    """With the listed labels wherever they are `lacking`."""
    ids = points["flight_id"].astype("category").cat
    filled = {}
    for bit, name in enumerate(LABELS):
        if name in by_id and name in points and (is_lacking := (lacking >> bit & 1).astype(bool)).any():
            own, listed = pd.Categorical(points[name]), by_id[name].reindex(ids.categories)
            codes, labels = pd.factorize(np.concatenate([own.categories.to_numpy(object), listed.to_numpy(object)]))
            own_codes, listed_codes = (np.append(each, -1) for each in np.split(codes, [len(own.categories)]))
            chosen = np.where(is_lacking, listed_codes[ids.codes], own_codes[own.codes])
            filled[name] = pd.Categorical.from_codes(chosen, pd.Index(labels, dtype=object))
    return points.assign(**filled)
