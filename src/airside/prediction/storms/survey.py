"""What weather each flight met, and the refusal of weather that met none."""

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.flights.frames import as_times, unix_seconds
from airside.flights.selection import listed_chunks
from airside.flights.settings import Cleaning
from airside.flights.tracks import Tracks
from airside.prediction.moments import Moments
from airside.prediction.motion import State
from airside.prediction.predictor import batches
from airside.prediction.splits import cleaning_of
from airside.readers.echo_tops.frames import EchoTops
from airside.storage.memo import Memo, gathered
from airside.storage.tables import ChunkedTable
from airside.weather.cubes import views_ahead
from airside.weather.settings import CubeSettings
from airside.weather.severity import NO_DATA, severity_of_flights, severity_of_views

_EVERY_S = 60.0


def views_at(tops: EchoTops, moments: Moments, cubes: CubeSettings) -> Floats:
    latitude, longitude, track = moments.start[[State.LATITUDE, State.LONGITUDE, State.TRACK]]
    return views_ahead(tops, moments.issued_s, latitude, longitude, track, cubes.cell_m)


def with_weather(
    points: ChunkedTable,
    flights: pd.DataFrame,
    tops: EchoTops,
    is_simulated: bool,
    cubes: CubeSettings,
    memo: Memo = Memo(),  # noqa: B008 (frozen)
) -> pd.DataFrame:
    """The listed flights, with `weather`, whether any minute is `covered`, and whether high tops came `in_view`."""
    alike = flights[flights["simulated"] == is_simulated]
    if alike.empty:
        raise AirsideError(
            "echo_tops: simulated storms go only with their own flights, and real ones with real flights."
        )
    cleaning, kept = cleaning_of(alike), []
    parts = [part for part in listed_chunks(points.chunks(), alike) if len(part.flights)]
    with memo.step("trajectory.weather", cubes, cleaning) as step:
        for part in parts:
            first_s, last_s = unix_seconds(part.flights["start"]).min(), unix_seconds(part.flights["stop"]).max()
            frames = tops.fingerprint_between(first_s, last_s + cleaning.max_gap_s)
            key = part.chunk, part.flights["flight_id"], frames
            kept.append(step.recall(key) or step.keep(key, {"seen": _surveyed(part.load(), tops, cubes, cleaning)}))
    seen = gathered(kept, "seen").set_index("flight_id")
    if not seen["covered"].any():
        has_frame = seen["has_frame"].any()
        raise AirsideError(_elsewhere(parts[0].load(), tops) if has_frame else _at_another_time(alike, tops))
    ids = flights["flight_id"]
    marks = {name: ids.isin(seen.index[seen[name]]).astype(bool) for name in ("covered", "in_view")}
    return flights.assign(weather=ids.astype(object).map(seen["weather"]).fillna(NO_DATA), **marks)


def _surveyed(points: pd.DataFrame, tops: EchoTops, cubes: CubeSettings, cleaning: Cleaning) -> pd.DataFrame:
    minutes = []
    for moments in batches(Tracks.of(points), _EVERY_S, cleaning, by_time=True):
        views_ft = views_at(tops, moments, cubes)
        seen = {
            "flight_id": points["flight_id"].iloc[moments.point].to_numpy(object),
            "weather": severity_of_views(views_ft, cubes),
            "in_view": (views_ft >= cubes.severe_max_ft).any(axis=(1, 2)),
            "has_frame": tops.latest(moments.issued_s) >= 0,
        }
        minutes.append(pd.DataFrame(seen))
    table = pd.concat(minutes, ignore_index=True).eval(f"covered = weather != '{NO_DATA}'")
    by_flight = table.groupby("flight_id")[["covered", "in_view", "has_frame"]].any()
    return by_flight.assign(weather=severity_of_flights(table["flight_id"], table["weather"], _EVERY_S)).reset_index()


def _at_another_time(flights: pd.DataFrame, tops: EchoTops) -> str:
    first, last = as_times(tops.issued_s[[0, -1]])
    return (
        f"echo_tops: no frame was issued in the {tops.fresh_s / 60:.0f} minutes before any moment of a flight. "
        f"The frames run from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M} UTC, and the flights from "
        f"{flights['start'].min():%Y-%m-%d %H:%M} to {flights['stop'].max():%Y-%m-%d %H:%M}. "
        "Give the weather of those hours, or leave echo_tops out."
    )


def _elsewhere(points: pd.DataFrame, tops: EchoTops) -> str:
    latitude, longitude = tops.lattice.place_of(*np.divide(tops.lattice.shape, 2))
    flown = points[["latitude", "longitude"]].median()
    return (
        f"echo_tops: the radar covers the way ahead of no flight. Its grid is centred at {latitude:.1f}° N, "
        f"{longitude:.1f}° E, and the flights are around {flown['latitude']:.1f}° N, {flown['longitude']:.1f}° E. "
        "Give the weather of that area, or leave echo_tops out."
    )
