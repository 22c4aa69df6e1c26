"""Each aircraft at each minute: what it is doing and has lately done, and apart from that, how its flight ended."""

import numpy as np
import pandas as pd

from airside.airports.approaches import CLIMB_FT, PAUSE_S
from airside.airports.landings import LANDING, find_landings
from airside.airports.places import airports
from airside.arrays import Bools, Floats, Ints, wrap_deg
from airside.flights.geodesy import distances_m
from airside.flights.point_arrays import Points
from airside.flights.tracks import Tracks
from airside.flights.units import MPS_PER_KT
from airside.readers.spelling.airports import icao_codes

EVERY_S = 60.0
# How far back the columns `NAME_then` look. A lap of a holding takes four to six minutes.
THEN_S = 360.0
NO_AIRPORT, UNSEEN = -1, -2
# A track has ended once it has been silent for a pause, and a new piece of it would have been long enough to keep.
_ENDED_AFTER_S = PAUSE_S + 160.0
_FRESH_AT_MOST_S = 465.0
_CLIMB_OUT_S, _LONGEST_APPROACH_S = 1200.0, 7200.0
_LANDING_MPS = 140 * MPS_PER_KT
# A track that is lost below this, or while it descends, may have landed out of sight.
_EN_ROUTE_FT, _DESCENDING_FT = 15_000.0, 500.0


def minute_states(flights: pd.DataFrame, runways: pd.DataFrame) -> pd.DataFrame:
    """A row for each cleaned flight and whole minute at which its position is fresh. Airports are rows of `airports()`.

    The columns `true_*` are hindsight, for training and scoring. The columns `ended_*` tell the same from only the
    unbroken stretch of track that the row is in, and are known from `ended_s` on.
    """
    tracks, points = Tracks.of(flights), Points.of(flights)
    segment, issued_s = tracks.ticks(EVERY_S, beyond_s=_FRESH_AT_MOST_S)
    is_known = tracks.is_known(segment, issued_s)
    at, issued_s = tracks.last_point(segment, issued_s)[is_known], issued_s[is_known]
    # Where one segment follows closely on another, both are fresh.
    is_latest = ~pd.DataFrame({"flight": points.flight_of(at), "issued_s": issued_s}).duplicated(keep="last")
    at, issued_s = at[is_latest], issued_s[is_latest]

    labels = flights[["flight_id", "callsign", "destination"]].take(at).astype("string").reset_index(drop=True)
    destination = airports().index.get_indexer(icao_codes(labels["destination"]).astype(object))
    operator = labels["callsign"].str.extract(r"^([A-Z]{3})\d", expand=False).fillna("")
    states = labels.assign(destination=destination, operator=operator, issued_s=issued_s, **_motion(points, at))
    bounds = np.union1d(points.bounds, np.flatnonzero(np.diff(points.seconds) > PAUSE_S) + 1)
    stretches = points.take(np.arange(len(points.seconds)), bounds)
    states["is_departing"] = _is_departing(stretches, at)
    truth = _next_landings(points, at, runways)[["airport", "runway", "landing_s"]]
    return pd.concat([states, truth.add_prefix("true_"), _endings(stretches, at, runways)], axis=1)


def _motion(points: Points, at: Ints) -> dict[str, Floats]:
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
    return {
        **{name: getattr(points, name)[at] for name in names},
        **{f"{name}_then": getattr(points, name)[then] for name in names},
        "groundspeed": speed_kt,
        "climb_fpm": (points.altitude[at] - points.altitude[just]) / minutes,
        "speeding_kt_a_minute": ((speed_kt - speeds_kt[1]) / minutes).clip(-60, 60),
        "turning_deg_a_minute": (turned_deg[at] - turned_deg[just]).round(2) / minutes,
        "turned_deg": np.abs(turned_deg[at] - turned_deg[then]).round(2),
    }


def _is_departing(stretches: Points, at: Ints) -> Bools:
    """It has lately climbed from where it was first seen, and has not begun to descend."""
    stretch = stretches.flight_of(np.arange(len(stretches.seconds)))
    highest_ft = pd.Series(stretches.altitude).groupby(stretch).cummax().to_numpy()[at]
    first, altitude = stretches.bounds[stretch[at]], stretches.altitude[at]
    has_climbed = (altitude > stretches.altitude[first] + CLIMB_FT) & (altitude > highest_ft - _DESCENDING_FT)
    return has_climbed & (stretches.seconds[at] - stretches.seconds[first] < _CLIMB_OUT_S)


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
    following = following.where(is_its_own & (following["landing_s"] - points.seconds[at] < _LONGEST_APPROACH_S))
    return following.fillna({"airport": NO_AIRPORT}).astype({"airport": int})


def _endings(stretches: Points, at: Ints, runways: pd.DataFrame) -> pd.DataFrame:
    """What comes after a pause cannot change these, so they are the same wherever the input is cut."""
    stretch = stretches.flight_of(at)
    last = stretches.bounds[stretch + 1] - 1
    endings = _next_landings(stretches, at, runways)
    stop_s, altitude = stretches.seconds[last], stretches.altitude[last]
    climbed_ft = altitude - stretches.altitude[stretches.latest(stretch, stop_s - 120)]
    flies_on = climbed_ft > np.where(altitude > _EN_ROUTE_FT, -_DESCENDING_FT, _DESCENDING_FT)
    endings.loc[(endings["airport"] == NO_AIRPORT) & ~flies_on, "airport"] = UNSEEN
    return endings.assign(s=stop_s + _ENDED_AFTER_S, mark=stop_s + stretches.latitude[last]).add_prefix("ended_")
