"""Which approaches end in a landing, and which in a go-around."""

import numpy as np
import pandas as pd

from airside.airports.approaches import CLIMB_FT, PAUSE_S, find_approaches, flying
from airside.airports.places import positions
from airside.airports.runways import along_and_across
from airside.arrays import Bools, Floats, Ints, ranges
from airside.flights.geodesy import offsets
from airside.flights.point_arrays import Points

LANDING, GO_AROUND = "landing", "go_around"
# An approach that is given up higher than this is vectoring. With no runway to line up with, it must come lower.
_GO_AROUND_FT, SHORT_FINAL_FT = 2500.0, 1500.0
# To have flown on, an aircraft is seen so long, either so far ahead of its lowest point or so far to one side.
_FLOWN_ON_S, _AHEAD_M, _ASIDE_M = 30.0, 1000.0, 2000.0
# After a pause it takes more, since feeds repeat scraps of an old track.
_FLOWN_AGAIN_S = 120.0
_LONGEST_STEP_S, _FASTEST_MPS = 65.0, 200.0


def find_landings(points: Points, runways: pd.DataFrame) -> pd.DataFrame:
    """The rows of `find_approaches` whose `movement` is a landing or a go-around, in the order of the points.

    `last` is the last point that belongs to a landing: the end of the track, or the one before the next take-off.
    """
    is_flying = flying(points)
    found = find_approaches(points, runways, is_flying)
    bottom, height_ft = found["bottom"].to_numpy(), found["height_ft"].to_numpy()
    flight = points.flight_of(bottom)
    is_last = np.diff(flight, append=-1) != 0
    until = np.where(is_last, points.bounds[flight + 1] - 1, np.roll(bottom, -1))
    flies_on, before_pause = _what_follows(points, is_flying, bottom, until, found["track"].to_numpy())

    # Approaches with no flight between them are one: a track with a gap, or stale positions that replay the final.
    ends_attempt = flies_on | is_last
    attempt = np.cumsum(np.roll(ends_attempt, 1))
    stop = pd.Series(np.where(height_ft < _GO_AROUND_FT, before_pause, -1)).groupby(attempt).transform("max")
    flies_on = pd.Series(flies_on).groupby(attempt).transform("last").to_numpy(bool)
    lands = ~flies_on | (stop >= 0)
    is_credible = pd.Series((height_ft < SHORT_FINAL_FT) | ends_attempt)
    is_first = is_credible & (is_credible.groupby(attempt).cumsum() == 1)
    is_abandoned = np.where(found["runway"].notna(), height_ft < _GO_AROUND_FT, _is_on_short_final(points, found))
    return found.assign(
        movement=pd.array(np.where(lands, LANDING, GO_AROUND), "string"),
        seconds=found["seconds"].where(lands, points.seconds[bottom]),
        last=np.where(flies_on, stop, points.bounds[flight + 1] - 1),
    )[is_first & (lands | is_abandoned)].reset_index(drop=True)


def _what_follows(points: Points, is_flying: Bools, bottom: Ints, until: Ints, track: Floats) -> tuple[Bools, Ints]:
    """Whether each aircraft climbs away, and the last point before a pause that comes first, or else -1."""
    each, at = ranges(bottom + 1, until - bottom)
    origin = bottom[each]
    offset_m = offsets(points.latitude[origin], points.longitude[origin], points.latitude[at], points.longitude[at])
    ahead_m, aside_m = along_and_across(offset_m, track[each])
    is_away = is_flying[at] & (points.altitude[at] > points.altitude[origin] + CLIMB_FT)
    is_away &= (ahead_m > _AHEAD_M) | (np.abs(aside_m) > _ASIDE_M)
    is_away &= np.hypot(ahead_m, aside_m) < _FASTEST_MPS * (points.seconds[at] - points.seconds[origin])
    step_s = points.seconds[at] - points.seconds[at - 1]
    seen_s = step_s * (is_away & (step_s <= _LONGEST_STEP_S))
    is_pause = (step_s > PAUSE_S) & (pd.Series(seen_s).groupby(each).cumsum().to_numpy() < _FLOWN_ON_S)
    before_pause = np.full(len(bottom), -1)
    np.maximum.at(before_pause, each[is_pause], at[is_pause] - 1)
    needed_s = np.where(before_pause >= 0, _FLOWN_AGAIN_S, _FLOWN_ON_S)
    return np.bincount(each, seen_s, len(bottom)) >= needed_s, before_pause


def _is_on_short_final(points: Points, approaches: pd.DataFrame) -> Bools:
    """Low, and headed for the field."""
    bottom = approaches["bottom"].to_numpy()
    offset_m = offsets(points.latitude[bottom], points.longitude[bottom], *positions(approaches["row"].to_numpy()))
    ahead_m, aside_m = along_and_across(offset_m, points.track[bottom])
    return (approaches["height_ft"].to_numpy() < SHORT_FINAL_FT) & (np.abs(aside_m) < 1500) & (ahead_m < 10_000)
