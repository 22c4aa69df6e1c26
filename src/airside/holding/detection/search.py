"""Find the holdings of flights."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from airside.airports.places import airports, nearest_airports
from airside.arrays import Bools, Floats, Ints
from airside.flights.aircraft.performance import usual_turn_rate_dps
from airside.flights.cleaning.steps import clean_flights
from airside.flights.frames import as_times
from airside.flights.geodesy import EARTH_RADIUS_M, unit_vectors
from airside.flights.point_arrays import Points
from airside.flights.tracks import in_flight_order
from airside.flights.units import MPS_PER_KT
from airside.holding.detection.laps import LEAST_TURN_DEG, close_laps
from airside.holding.detection.network import joined, judge_windows
from airside.holding.detection.paths import Paths
from airside.holding.detection.spans import holds_of
from airside.holding.detection.turns import Path

Detector = Literal["combined", "network"]
_LABELS = ("flight_id", "icao24", "callsign")
_NEAR_AIRPORT_M = 12_000.0
_LOWEST_HOLD_FT = 700.0
_HIGHEST_AIRPORT_FT = 18_000.0


def detect_holdings(flights: Any, detector: Detector = "combined") -> pd.DataFrame:
    """A row for each holding in a DataFrame, `Flight` or `Traffic`. Flights that are not yet clean are cleaned."""
    table = flights if isinstance(flights, pd.DataFrame) else flights.data
    table = in_flight_order(table) if "segment" in table else clean_flights(table)
    points = Points.of(table)
    found = find_holdings(points, detector)
    return labelled(found, table).drop(columns=["first", "last", "flight"])


def labelled(found: pd.DataFrame, flights: pd.DataFrame, names: tuple[str, ...] = _LABELS) -> pd.DataFrame:
    """With the labels that the flights have at each row's `last` point."""
    labels = {name: flights[name].take(found["last"]).to_numpy(object) for name in names}
    return pd.DataFrame(labels, found.index, dtype="string").join(found)


def find_holdings(points: Points, detector: Detector) -> pd.DataFrame:
    """Each holding's `flight`, `first` and `last` point, `start`, `stop`, `kind`, `laps`, and the network's verdict."""
    first, last, holds = judge_windows(points.seconds, points.track, points.bounds)
    first, last = joined(first[holds], last[holds])
    if detector == "network":
        rows = [
            (begin, end, points.seconds[begin], points.seconds[end], "pattern", np.nan, True)
            for begin, end in zip(first, last, strict=True)
        ]
    else:
        rows = _from_geometry(points, first, last)
    types = {"first": int, "last": int, "start": float, "stop": float, "kind": "string", "laps": float}
    found = pd.DataFrame(rows, columns=[*types, "network_agrees"]).astype(types | {"network_agrees": bool})
    return found.assign(
        flight=points.flight_of(found["first"].to_numpy()),
        start=as_times(found["start"].round().to_numpy()),
        stop=as_times(found["stop"].round().to_numpy()),
    )


def _from_geometry(points: Points, flagged_first: Ints, flagged_last: Ints) -> list[tuple]:
    paths = _turning_flights(Paths.of(points))
    latitude, longitude = points.latitude[paths.before], points.longitude[paths.before]
    ends = unit_vectors(latitude, longitude), unit_vectors(points.latitude[paths.after], points.longitude[paths.after])
    place_m = EARTH_RADIUS_M * (ends[0] + ends[1]) / 2
    speed_kt, altitude = paths.mean(points.groundspeed), paths.mean(points.altitude)
    flown_m = np.cumsum(speed_kt * MPS_PER_KT * np.diff(paths.seconds, prepend=paths.seconds[:1]).clip(0, 600))
    height_ft = _height_above_airport_ft(latitude, longitude, altitude)
    is_flagged = _within(paths.before, flagged_first, flagged_last)
    is_low = height_ft < _LOWEST_HOLD_FT
    usual_dps = usual_turn_rate_dps(speed_kt.clip(1))
    closing = close_laps(
        paths.flight, paths.seconds, paths.turned_deg, place_m, flown_m, usual_dps, altitude, is_low, is_flagged
    )
    hand = np.sign(paths.turned_deg[closing] - paths.turned_deg) * (closing >= 0)
    laps = np.hstack([joined(np.flatnonzero(hand == each), closing[hand == each]) for each in (1, -1)])
    first, last = laps[:, np.argsort(laps[0])]

    rows = []
    columns: tuple[Any, ...] = (paths.seconds, paths.turned_deg, place_m, speed_kt, altitude, height_ft, is_flagged)
    flights, begins = np.unique(paths.flight[first], return_index=True)
    for flight, its_laps in zip(flights, np.split(np.c_[first, last], begins[1:]), strict=False):
        low, high = np.searchsorted(paths.flight, [flight, flight + 1])
        for hold in holds_of(Path(*(column[low:high] for column in columns)), (its_laps - low).tolist()):
            span = paths.before[low + hold.first], paths.after[low + hold.last]
            agrees = is_flagged[low + hold.first : low + hold.last + 1].any()
            rows.append((*span, hold.start_s, hold.stop_s, hold.kind, round(hold.turned_deg / 360, 1), agrees))
    return rows


def _turning_flights(paths: Paths) -> Paths:
    starts = np.flatnonzero(np.diff(paths.flight, prepend=-1))
    sweep = np.maximum.reduceat(paths.turned_deg, starts) - np.minimum.reduceat(paths.turned_deg, starts)
    return paths.take(np.flatnonzero((sweep >= LEAST_TURN_DEG)[paths.flight]))


def _height_above_airport_ft(latitude: Floats, longitude: Floats, altitude: Floats) -> Floats:
    height_ft, low = np.full(len(altitude), np.inf), altitude < _HIGHEST_AIRPORT_FT
    away_m, rows = nearest_airports(latitude[low], longitude[low])
    above_ft = altitude[low] - airports()["elevation_ft"].to_numpy()[rows[:, 0]]
    height_ft[low] = np.where(away_m[:, 0] < _NEAR_AIRPORT_M, above_ft, np.inf)
    return height_ft


def _within(points: Ints, first: Ints, last: Ints) -> Bools:
    return points <= np.append(last, -1)[np.searchsorted(first, points, side="right") - 1]
