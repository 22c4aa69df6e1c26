"""The register of an hour around Paris, beside traffic's closest point of approach on the same cleaned flights."""

import time
from typing import Any

import pandas as pd

from airside.airports.movements import find_movements
from airside.airports.runways import runway_ends
from airside.conflict.losses.register import Register
from airside.conflict.losses.search import PAIR
from airside.conflict.minima import Minima
from airside.conflict.settings import LossSettings, Zone
from airside.flights import clean_flights
from airside.flights.listing import list_flights
from airside.flights.settings import Cleaning
from airside.flights.units import M_PER_NM
from airside.readers import read_flights
from airside.storage.tables import ChunkedTable
from benchmarks._timing import fastest

# traffic knows one pair of minima.
ZONE, LOST_FT = Zone(radius_nm=5, height_ft=1000), 800
# It also knows no ground, and looks only at the samples.
ALOFT_FT, SURELY_NM, SURELY_FT = 2000, 4.9, 775


def register(points: pd.DataFrame) -> pd.DataFrame:
    flights = list_flights(points).assign(max_gap_s=Cleaning().max_gap_s)
    losses = Register(Minima(ZONE), runway_ends(), LossSettings())
    return losses.of(ChunkedTable.of(points), flights, find_movements(points))


def run() -> dict[str, Any]:
    from pyproj import Proj
    from traffic.core import Traffic

    points = clean_flights(read_flights("sample:quickstart"))
    # traffic takes minutes over all three hours.
    points = points[points["timestamp"] < points["timestamp"].min() + pd.Timedelta(hours=1)]
    ours_s, losses = fastest(lambda: register(points))
    columns = ["flight_id", "icao24", "callsign", "timestamp", "latitude", "longitude", "altitude"]
    flights = Traffic(points[columns].astype(dict.fromkeys(columns[:3], object)))
    paris = Proj(proj="aeqd", lat_0=48.9, lon_0=2.45, ellps="WGS84")
    start = time.perf_counter()
    near = flights.closest_point_of_approach(5 * M_PER_NM, LOST_FT, projection=paris, max_workers=1).data
    peer_s = time.perf_counter() - start

    def pairs(rows: pd.DataFrame, names: list[str]) -> set[frozenset[str]]:
        return set(map(frozenset, rows[names].to_numpy().tolist()))

    theirs = near.query(f"lateral < {SURELY_NM} and vertical < {SURELY_FT} and altitude_x > {ALOFT_FT}")
    theirs, ours = pairs(theirs, ["flight_id_x", "flight_id_y"]), pairs(losses, PAIR)
    assert theirs, "traffic found no loss"
    assert theirs <= ours
    return {"pairs": len(ours), "peer_pairs": len(theirs), "ours_s": ours_s, "peer_s": peer_s, "ratio": peer_s / ours_s}
