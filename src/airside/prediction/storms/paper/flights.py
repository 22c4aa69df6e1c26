"""The paper's section 3.1.1: its flights, with time counted from take-off or from passing a waypoint."""

import pandas as pd

from airside.arrays import as_durations
from airside.flights.align import align_to_takeoff, align_to_waypoint
from airside.flights.cleaning.steps import clean_flights
from airside.flights.listing import list_flights
from airside.flights.settings import Cleaning
from airside.prediction.splits import sample_points, split_flights
from airside.prediction.storms.settings import AlignmentSettings
from airside.prediction.storms.survey import with_weather
from airside.readers.flights.layouts import NUMBERS
from airside.storage.tables import ChunkedTable
from airside.weather.settings import CubeSettings
from airside.weather.simulator import simulate_storms

TAKEOFF, WAYPOINT = "take-off", "waypoint"
_MOST_POINTS = 1_000_000
_OF_THE_FLIGHT = ("split", "weather", "simulated", "max_gap_s")


def covered_tracks(points: ChunkedTable, flights: pd.DataFrame) -> pd.DataFrame:
    """The points of surveyed flights that the radar covers, each with some facts of its flight."""
    covered = flights[flights["covered"]]
    tracks = pd.concat([sample_points(points, listed, _MOST_POINTS) for _, listed in covered.groupby("split")])
    by_flight = covered.set_index("flight_id").loc[tracks["flight_id"].astype(object)]
    tracks = tracks[["flight_id", "segment", "timestamp", *NUMBERS]].reset_index(drop=True)
    return tracks.assign(**{name: by_flight[name].to_numpy() for name in _OF_THE_FLIGHT})


def simulated_tracks(test_share: float, cubes: CubeSettings) -> pd.DataFrame:
    """The same of the storm simulator's season."""
    received, tops = simulate_storms()
    cleaned = clean_flights(received.assign(dataset="simulated", source="simulated"))
    listed = list_flights(cleaned, ["simulated"]).assign(max_gap_s=Cleaning().max_gap_s)
    points, flights = ChunkedTable.of(cleaned), split_flights(listed, test_share)
    return covered_tracks(points, with_weather(points, flights, tops, True, cubes))


def time_origins(tracks: pd.DataFrame, settings: AlignmentSettings) -> pd.DataFrame:
    """For each flight, what its time is `aligned_to`, and the `origin` of that time.

    A flight that is seen to take off counts from then, and any other from when it is nearest to the waypoint.
    One that does neither is left out, as in the paper.
    """
    latitude, longitude = settings.waypoint or _middle_point(tracks)
    aligned = {
        TAKEOFF: align_to_takeoff(tracks, settings.field_elevation_ft),
        WAYPOINT: align_to_waypoint(tracks, latitude, longitude, settings.waypoint_radius_m),
    }
    origins = []
    for event, points in aligned.items():
        first = points.drop_duplicates("flight_id")
        origin = first["timestamp"] - as_durations(first["aligned_s"])
        origins.append(
            pd.DataFrame({"flight_id": first["flight_id"].astype(str), "aligned_to": event, "origin": origin})
        )
    known = pd.concat(origins).dropna().drop_duplicates("flight_id", ignore_index=True)
    return known.assign(waypoint_latitude=latitude, waypoint_longitude=longitude)


def _middle_point(tracks: pd.DataFrame) -> tuple[float, float]:
    """Longitudes are those of real points, so that the middle of the Pacific's traffic is not at Greenwich."""
    return tracks["latitude"].median(), tracks["longitude"].quantile(0.5, interpolation="nearest")
