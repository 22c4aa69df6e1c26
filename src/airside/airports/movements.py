"""Take-offs, landings and go-arounds as one table."""

import numpy as np
import pandas as pd

from airside.airports.inference import with_all_runways
from airside.airports.landings import LANDING, find_landings
from airside.airports.places import airports
from airside.airports.runways import runway_ends
from airside.airports.takeoffs import find_takeoffs
from airside.flights.frames import as_times
from airside.flights.point_arrays import Points
from airside.flights.tracks import in_flight_order


def find_movements(flights: pd.DataFrame, runways: pd.DataFrame | None = None) -> pd.DataFrame:
    """Each take-off, landing and go-around.

    Args:
        flights: The result of `clean_flights`.
        runways: The result of `runway_ends`. By default, the packaged runways.

    Returns:
        `flight_id`, `movement` (`takeoff`, `landing` or `go_around`), `airport`, `runway` and `runway_basis`; the
        `timestamp` of lift-off, of touchdown or of a go-around's lowest point; the `latitude`, `longitude` and `track`
        on the runway; and the lowest `height_ft` at which the aircraft was seen.

    Example:
        >>> movements = find_movements(clean_flights(read_flights("sample:quickstart")))
        >>> movements.value_counts(["airport", "movement", "runway"])
    """
    flights, runways = in_flight_order(flights), runway_ends() if runways is None else runways
    points = Points.of(flights)
    landings = find_landings(points, runways)
    after_landings = landings["last"][landings["movement"] == LANDING].to_numpy() + 1
    takeoffs = find_takeoffs(points, runways, np.union1d(points.bounds, after_landings)[:-1])
    found = pd.concat([landings, takeoffs]).sort_values("bottom", kind="stable", ignore_index=True)
    flight_id = flights["flight_id"].take(found["bottom"]).astype("string").array
    return with_all_runways(as_movements(found).assign(flight_id=flight_id), runways)


def as_movements(found: pd.DataFrame) -> pd.DataFrame:
    """Rows of `find_landings` or `find_takeoffs`, without what refers to the points."""
    return found.assign(
        airport=pd.array(airports().index[found["row"]], "string"),
        timestamp=as_times(found["seconds"].round().to_numpy()),
    )[["movement", "airport", "runway", "timestamp", "latitude", "longitude", "track", "height_ft"]]
