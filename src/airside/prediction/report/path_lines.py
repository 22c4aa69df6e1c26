"""Predicted paths as lines, for GIS tools and for maps."""

import numpy as np
import pandas as pd

from airside.reporting.geojson import lines

_PATH = ["flight_id", "issued_at", "path"]


def flights_to_draw(flights: pd.DataFrame, most: int) -> pd.DataFrame:
    """The latest, and real ones before simulated ones."""
    return flights.sort_values(["simulated", "start"], ascending=[True, False], kind="stable").head(most)


def path_lines(paths: pd.DataFrame, flights: pd.DataFrame) -> pd.DataFrame:
    """A row for each path of these flights, with the `altitude` that it reaches at the last `horizon_s`."""
    paths = paths[paths["flight_id"].isin(flights["flight_id"])]
    ends = paths.drop_duplicates(_PATH, keep="last")[[*_PATH, "callsign", "probability", "horizon_s", "altitude"]]
    return ends.merge(flights[["flight_id", "simulated"]]).merge(lines(paths, _PATH))


def as_one_line(paths: pd.DataFrame, count: int) -> pd.DataFrame:
    """So many paths of equal length, with a break after each."""
    places = paths[["latitude", "longitude", "altitude"]]
    broken = np.pad(places.to_numpy(float).reshape(count, -1, 3), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    return pd.DataFrame(broken.reshape(-1, 3), columns=places.columns)
