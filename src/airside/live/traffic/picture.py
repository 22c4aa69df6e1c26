"""The present moment, as a display would show it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from airside.flights.cleaning.screening import MIN_SEGMENT_S
from airside.flights.tracks import Tracks
from airside.live.traffic.flights import OpenFlights
from airside.readers.flights.layouts import NUMBERS


@dataclass(frozen=True)
class Picture:
    """What is true now. Without `has_data` the tables are empty, which then means unknown and not clear.

    Attributes:
        time: The moment that it shows (UTC), or None before the first point.
        last_data: The time of the latest point that has been answered for.
        has_data: False once no position has come for 15 s, or for a step and a half of a sparser feed, and until
            the tracks are long enough to answer from again.
        aircraft: Each one's last point: its labels, `timestamp`, and traffic's columns in traffic's units.
        alerts: The rows of `conflict.alerts` at the last tick, each with the `first_alert` of its encounter.
        holding: The aircraft that are holding, with the columns of `holding.alerts`.
        predictions: The latest rows of `trajectory.predictions`.
        landings: The latest rows of `trajectory.landings`.
        counts: How many `points` have come, how many of them came `late`, after their tick, and how many had a `wild`
            timestamp.
    """

    time: pd.Timestamp | None
    last_data: pd.Timestamp | None
    has_data: bool
    aircraft: pd.DataFrame
    alerts: pd.DataFrame
    holding: pd.DataFrame
    predictions: pd.DataFrame
    landings: pd.DataFrame
    counts: dict[str, int]


def aircraft_at(flights: OpenFlights, seconds: float) -> pd.DataFrame:
    """The last point of each that is fresh enough to be answered for."""
    points = flights.known_after(seconds, MIN_SEGMENT_S)
    tracks = Tracks.of(points)
    segment = np.arange(len(tracks.bounds) - 1)
    is_fresh = tracks.is_known(segment, np.full(len(segment), seconds))
    last = points.take(tracks.bounds[1:][is_fresh] - 1).drop_duplicates("flight_id", keep="last")
    labels = ["flight_id", "given_id", "icao24", "callsign", "typecode"]
    return last[[*labels, "timestamp", *NUMBERS]].astype(dict.fromkeys(labels, "string")).reset_index(drop=True)
