"""Predicted paths as lines, for GIS tools and for maps."""

from functools import partial

import numpy as np
import pandas as pd

from airside.prediction.report.lookup import Lookup
from airside.reporting.geojson import lines
from airside.storage.tables import ChunkedTable

_PATH = ["flight_id", "issued_at", "path"]


def path_lines(paths: ChunkedTable, flights: pd.DataFrame, most: int) -> ChunkedTable:
    """For the latest flights, and real ones before simulated ones."""
    drawn = flights.sort_values(["simulated", "start"], ascending=[True, False], kind="stable").head(most)
    columns = [*_PATH, "callsign", "probability", "horizon_s", "latitude", "longitude", "altitude"]
    rows = Lookup.of({"paths": paths}, drawn).rows("paths", drawn["flight_id"], columns)
    return rows.map(partial(_lines, flights=drawn))


def _lines(paths: pd.DataFrame, flights: pd.DataFrame) -> pd.DataFrame:
    """A row for each path, with the `altitude` that it reaches at the last `horizon_s`."""
    ends = paths.drop_duplicates(_PATH, keep="last")[[*_PATH, "callsign", "probability", "horizon_s", "altitude"]]
    return ends.merge(flights[["flight_id", "simulated"]]).merge(lines(paths, _PATH))


def as_one_line(paths: pd.DataFrame, count: int) -> pd.DataFrame:
    """So many paths of equal length, with a break after each."""
    places = paths[["latitude", "longitude", "altitude"]]
    broken = np.pad(places.to_numpy(float).reshape(count, -1, 3), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    return pd.DataFrame(broken.reshape(-1, 3), columns=places.columns)
