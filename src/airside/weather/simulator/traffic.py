"""The real flights over Switzerland that the simulator replays, on the plane of its radar."""

import numpy as np
import pandas as pd
import pyproj

from airside.arrays import Floats
from airside.flights.cleaning.steps import clean_flights
from airside.readers.flights.files import read_flights

CENTRE = (46.85, 8.2)
PLANE = f"+proj=laea +lat_0={CENTRE[0]} +lon_0={CENTRE[1]} +ellps=WGS84"


def planned_traffic() -> pd.DataFrame:
    """The points that would be flown under a clear sky, in order of flight `number`.

    Each real flight comes twice in a row: as it was flown, and turned half round the centre. So none repeats another,
    and the last flights of the season come from the last real ones.
    """
    real = clean_flights(read_flights("sample:switzerland"))
    first = real.groupby("flight_id", observed=True)["timestamp"].transform("min")
    rank = real.groupby([first, real["flight_id"].astype(object)]).ngroup()
    x_m, y_m = pyproj.Proj(PLANE)(real["longitude"], real["latitude"])
    bearing = real["track"] - _convergence_deg(real["latitude"].to_numpy(), real["longitude"].to_numpy())
    kept = real[["altitude", "groundspeed", "vertical_rate"]].assign(
        elapsed_s=(real["timestamp"] - first).dt.total_seconds()
    )
    as_flown = kept.assign(number=2 * rank, x_m=x_m, y_m=y_m, bearing=bearing)
    turned = kept.assign(number=2 * rank + 1, x_m=-x_m, y_m=-y_m, bearing=bearing + 180)
    return pd.concat([as_flown, turned]).sort_values(["number", "elapsed_s"], ignore_index=True)


def on_the_globe(x_m: Floats, y_m: Floats, bearing: Floats) -> dict[str, Floats]:
    longitude, latitude = pyproj.Proj(PLANE)(x_m, y_m, inverse=True)
    track = (bearing + _convergence_deg(latitude, longitude)) % 360
    return {"latitude": latitude, "longitude": longitude, "track": track}


def _convergence_deg(latitude: Floats, longitude: Floats) -> Floats:
    """East of its centre, the plane's north is turned from true north."""
    return (longitude - CENTRE[1]) * np.sin(np.radians((latitude + CENTRE[0]) / 2))
