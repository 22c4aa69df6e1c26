"""Each aircraft at each minute: what it is doing and has lately done, and apart from that, how its flight ended."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from airside.airports.approaches import CLIMB_FT, PAUSE_S
from airside.airports.landings import LANDING, find_landings
from airside.airports.places import airports
from airside.arrays import Bools, Ints, wrap_deg
from airside.flights.geodesy import distances_m
from airside.flights.point_arrays import Points
from airside.flights.tracks import Tracks
from airside.flights.units import MPS_PER_KT
from airside.readers.flights.layouts import NUMBERS
from airside.readers.spelling.airports import icao_codes

EVERY_S = 60.0
# How far back the columns `NAME_then` look. A lap of a holding takes four to six minutes.
THEN_S = 360.0
# A flight is passing by if it has not turned so far, nor descended by so much since any of these times before.
ORBITING_DEG, _LEVEL_FT = 170.0, 300.0
_LATELY_S = np.array([45.0, 180.0, 360.0, 720.0, 1200.0])
NO_AIRPORT, UNSEEN = -1, -2
# A track has ended once it has been silent for a pause, and a new piece of it would have been long enough to keep.
_ENDED_AFTER_S = PAUSE_S + 160.0
_FRESH_AT_MOST_S = 465.0
_CLIMB_OUT_S, LONGEST_APPROACH_S = 1200.0, 7200.0
_LANDING_MPS = 140 * MPS_PER_KT
# A track that is lost below this, or while it descends, may have landed out of sight.
_EN_ROUTE_FT, _DESCENDING_FT = 15_000.0, 500.0
_LANDING = ["airport", "runway", "bearing_deg", "latitude", "longitude", "landing_s"]
# What `observe` reads.
COLUMNS = ["flight_id", "callsign", "destination", "dataset", "segment", "timestamp", *NUMBERS]


def observe(flights: pd.DataFrame, runways: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The `states` and the `endings` of cleaned flights. Airports are rows of `airports()`.

    There is a state for each flight and whole minute at which its position is fresh. Its columns `true_*` are
    hindsight, for scoring. An ending tells the same from only one unbroken stretch of track, from `start_s` to
    `stop_s`. What comes after a pause cannot change it, so it is known from `ended_s` on, wherever the input is cut.
    """
    tracks, points = Tracks.of(flights), Points.of(flights)
    segment, issued_s = tracks.ticks(EVERY_S, beyond_s=_FRESH_AT_MOST_S)
    is_known = tracks.is_known(segment, issued_s)
    at, issued_s = tracks.last_point(segment, issued_s)[is_known], issued_s[is_known]
    # Where one segment follows closely on another, both are fresh.
    is_latest = ~pd.DataFrame({"flight": points.flight_of(at), "issued_s": issued_s}).duplicated(keep="last")
    at, issued_s = at[is_latest], issued_s[is_latest]

    bounds = np.union1d(points.bounds, np.flatnonzero(np.diff(points.seconds) > PAUSE_S) + 1)
    stretches = replace(points, bounds=bounds)
    landings, truth = _landings(points, stretches, at, runways)
    states = {
        **_labels(flights, at),
        "issued_s": issued_s,
        **_motion(points, at),
        "is_departing": _is_departing(stretches, at),
        **{f"true_{name}": truth[name].array for name in ("airport", "runway", "landing_s")},
    }
    flight_ids = flights["flight_id"].take(bounds[:-1]).astype("string").array
    return {"states": pd.DataFrame(states), "endings": _endings(stretches, landings).assign(flight_id=flight_ids)}


def with_endings(states: pd.DataFrame, endings: pd.DataFrame) -> pd.DataFrame:
    """Each state with the columns `ended_*` of the stretch that it is in."""
    ended = pd.merge_asof(
        states[["flight_id", "seconds"]].reset_index().sort_values("seconds"),
        endings.sort_values("stop_s"),
        left_on="seconds",
        right_on="stop_s",
        by="flight_id",
        direction="forward",
    ).set_index("index")
    landing = ended[[f"ended_{name}" for name in _LANDING]]
    is_near = ~(ended["ended_landing_s"] - ended["seconds"] >= LONGEST_APPROACH_S)
    states = states.join([landing.where(is_near), ended[["ended_s", "ended_mark"]]])
    return states.assign(
        ended_airport=states["ended_airport"].fillna(NO_AIRPORT).astype(int),
        ended_s=np.maximum(states["ended_s"], states["issued_s"]),
    )


def _labels(flights: pd.DataFrame, at: Ints) -> dict[str, Any]:
    labels = {name: flights[name].take(at).astype("string").array for name in COLUMNS[:4]}
    (callsign, callsigns), (named, names) = (
        pd.factorize(pd.Series(labels[name]), use_na_sentinel=False) for name in ("callsign", "destination")
    )
    return labels | {
        "destination": airports().index.get_indexer(icao_codes(names.to_series()).astype(object))[named],
        "operator": callsigns.str.extract(r"^([A-Z]{3})\d", expand=False).fillna("").array[callsign],
    }


def _motion(points: Points, at: Ints) -> dict[str, np.ndarray]:
    flight, seconds = points.flight_of(at), points.seconds[at]
    just, then = points.latest(flight, seconds - 45), points.latest(flight, seconds - THEN_S)
    # In whole hundredths, so that the sums do not depend on which other flights are in the partition.
    turned_deg = np.cumsum(np.round(100 * wrap_deg(np.diff(points.track, prepend=0.0)))) / 100
    names = ("seconds", "latitude", "longitude", "altitude", "groundspeed", "track")
    minutes = (seconds - points.seconds[just]).clip(1) / 60
    flown_m = distances_m(points.latitude[just], points.longitude[just], points.latitude[at], points.longitude[at])
    speeds_kt = [points.groundspeed[at], points.groundspeed[just], flown_m / (60 * minutes * MPS_PER_KT)]
    # Some feeds report speeds that no aircraft could fly at. Then the positions and the earlier speed outvote them.
    usual_kt = np.median(speeds_kt, axis=0)
    speed_kt = np.where(np.abs(speeds_kt[0] - usual_kt) > 0.25 * usual_kt, usual_kt, speeds_kt[0])
    orbit_deg = np.abs(turned_deg[at] - turned_deg[then]).round(2)
    earlier_ft = points.altitude[points.latest(flight[:, None], seconds[:, None] - _LATELY_S)]
    return {
        **{name: getattr(points, name)[at] for name in names},
        **{f"{name}_then": getattr(points, name)[then] for name in names},
        "groundspeed": speed_kt,
        "is_passing": (earlier_ft.max(axis=1) < points.altitude[at] + _LEVEL_FT) & (orbit_deg < ORBITING_DEG),
        "climb_fpm": (points.altitude[at] - points.altitude[just]) / minutes,
        "speeding_kt_a_minute": ((speed_kt - speeds_kt[1]) / minutes).clip(-60, 60),
        "turning_deg_a_minute": (turned_deg[at] - turned_deg[just]).round(2) / minutes,
        "turned_deg": orbit_deg,
    }


def _is_departing(stretches: Points, at: Ints) -> Bools:
    """It has lately climbed from where it was first seen, and has not begun to descend."""
    stretch = stretches.flight_of(np.arange(len(stretches.seconds)))
    highest_ft = pd.Series(stretches.altitude).groupby(stretch).cummax().to_numpy()[at]
    first, altitude = stretches.bounds[stretch[at]], stretches.altitude[at]
    has_climbed = (altitude > stretches.altitude[first] + CLIMB_FT) & (altitude > highest_ft - _DESCENDING_FT)
    return has_climbed & (stretches.seconds[at] - stretches.seconds[first] < _CLIMB_OUT_S)


def _landings(points: Points, stretches: Points, at: Ints, runways: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The landing of each stretch, and the one that truly follows each of these points."""
    # A flight without a pause is a stretch already. The others are searched whole too, as flights after the stretches.
    count, sizes = len(points.seconds), np.diff(points.bounds)
    has_pause = np.diff(np.searchsorted(stretches.bounds, points.bounds)) > 1
    again = np.flatnonzero(np.repeat(has_pause, sizes))
    bounds = np.append(stretches.bounds, count + np.cumsum(sizes[has_pause]))
    both = points.take(np.append(np.arange(count), again), bounds)
    whole_at = np.where(has_pause[points.flight_of(at)], count + np.searchsorted(again, at), at)
    found = _next_landings(both, np.append(stretches.bounds[1:] - 1, whole_at), runways)
    return found.iloc[: len(stretches.bounds) - 1], found.iloc[len(stretches.bounds) - 1 :]


def _next_landings(points: Points, at: Ints, runways: pd.DataFrame) -> pd.DataFrame:
    """For each of these points. Where a track stops short, the distance that is left is flown at 140 kt."""
    found = find_landings(points, runways)
    found = found[found["movement"] == LANDING]
    bottom, place = found["bottom"].to_numpy(), [found[name].to_numpy(float) for name in ("latitude", "longitude")]
    left_m = distances_m(points.latitude[bottom], points.longitude[bottom], *place)
    end_s, landing_s = points.seconds[bottom], found["seconds"].to_numpy(float)
    landings = pd.DataFrame(
        {
            "airport": found["row"].to_numpy(),
            "runway": found["runway"].array,
            "bearing_deg": found["track"].to_numpy(float),
            "latitude": place[0],
            "longitude": place[1],
            "landing_s": np.where(landing_s > end_s, end_s + left_m / _LANDING_MPS, landing_s),
            "flight": points.flight_of(bottom),
        }
    )
    following = landings.reindex(np.searchsorted(found["last"].to_numpy(), at)).reset_index(drop=True)
    is_its_own = following.pop("flight") == points.flight_of(at)
    following = following.where(is_its_own & (following["landing_s"] - points.seconds[at] < LONGEST_APPROACH_S))
    return following.fillna({"airport": NO_AIRPORT}).astype({"airport": int})


def _endings(stretches: Points, landings: pd.DataFrame) -> pd.DataFrame:
    last = stretches.bounds[1:] - 1
    stop_s, altitude = stretches.seconds[last], stretches.altitude[last]
    climbed_ft = altitude - stretches.altitude[stretches.latest(np.arange(len(last)), stop_s - 120)]
    flies_on = climbed_ft > np.where(altitude > _EN_ROUTE_FT, -_DESCENDING_FT, _DESCENDING_FT)
    airport = landings["airport"].mask((landings["airport"] == NO_AIRPORT) & ~flies_on, UNSEEN)
    endings = landings.assign(airport=airport, s=stop_s + _ENDED_AFTER_S, mark=stop_s + stretches.latitude[last])
    return endings.add_prefix("ended_").assign(start_s=stretches.seconds[stretches.bounds[:-1]], stop_s=stop_s)
