"""The points that the register watches: those in the air, with what the whole track says about them."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from airside.airports.approaches import PRESSURE_FT
from airside.airports.places import airports, elevations_ft, nearest_airports
from airside.airports.runways import Alignment
from airside.arrays import Bools, Ints
from airside.flights.identity.likeness import follows
from airside.flights.point_arrays import Points
from airside.readers.flights.layouts import NUMBERS
from airside.storage.memo import Memo, joined
from airside.storage.tables import Chunk, ChunkedTable

_HIGHEST_RUNWAY_FT = 15_000.0
_SLOWEST_ROLL_KT, _FASTEST_ROLL_KT = 40.0, 200.0
_LEVEL_FPM, _LEVEL_FT, _LEVEL_S, _PASS_S = 250.0, 50.0, 15.0, 30.0
# A runway with its rapid exits, and the stretch before a displaced threshold.
_ASIDE_M, _OFF_COURSE_DEG, _BEFORE_M, _FIELD_M = 250.0, 40.0, 800.0, 5000.0
# Where no runway is listed, only height and nearness to the airport's reference point are left to go by.
_UNLISTED_M, _ALOFT_FT = 2500.0, 300.0
_JUMP_WITHIN_S, _LONGEST_STRAY_S = 130.0, 180.0
# What cruises faster than the first cannot fly as slowly as the second. A turboprop landing in a wind comes near.
_AIRLINER_KT, _STALLED_KT = 220.0, 60.0
_BEFORE_STALL_S, _AFTER_STALL_S = 300.0, 600.0


def airborne_of(points: ChunkedTable, runways: pd.DataFrame, memo: Memo) -> ChunkedTable:
    """The partitions of cleaned points, `in_the_air`."""
    with memo.step("conflict.airborne", runways) as step:
        return joined(step.each(partial(_airborne, runways=runways), points.chunks(), are_small=True))["points"]


def _airborne(chunk: Chunk, runways: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {"points": in_the_air(chunk.load(), runways)}


def in_the_air(flights: pd.DataFrame, runways: pd.DataFrame) -> pd.DataFrame:
    """Cleaned flights without their take-off and landing rolls, which are too fast for cleaning to tell from flight.

    `segment` also changes at each roll. `is_false` marks points that no aircraft can have flown, and
    `is_airliner` the flights that cruise as fast as one.
    """
    points, flight = by_segment(flights), pd.factorize(flights["flight_id"])[0]
    is_over_runway, is_slow_aloft = _where_slow(points, runways)
    is_rolling = is_over_runway.copy()
    at = np.flatnonzero(is_over_runway)
    is_rolling[at] = (np.abs(flights["vertical_rate"].to_numpy(float)[at]) < _LEVEL_FPM) | _keeps_its_height(points, at)
    is_rolling &= ~_passes_over(points, is_over_runway)
    is_airliner = pd.Series(points.groundspeed > _AIRLINER_KT).groupby(flight).transform("mean").to_numpy() > 0.1
    is_slow_and_low = (points.groundspeed < _STALLED_KT) & (points.altitude < _HIGHEST_RUNWAY_FT) & ~is_slow_aloft
    is_rolling |= is_airliner & is_slow_and_low
    rolls = pd.Series(np.diff(is_rolling.astype(int), prepend=0) > 0).groupby(flight).cumsum().to_numpy()
    is_stray = np.repeat(_are_stray(points, flights, flight), np.diff(points.bounds))
    return flights[["flight_id", "dataset", "timestamp", *NUMBERS]].assign(
        segment=flights["segment"].to_numpy(np.int64) + rolls,
        squawk=flights["squawk"] if "squawk" in flights else pd.Categorical(np.full(len(flights), None), []),
        is_false=is_stray | _is_around_a_stall(points, flight, is_airliner & is_slow_aloft),
        is_airliner=is_airliner,
    )[~is_rolling]


def by_segment(flights: pd.DataFrame) -> Points:
    """Points in which each unbroken segment stands as a flight, so that nothing is interpolated across a gap."""
    points = Points.of(flights)
    breaks = np.flatnonzero(np.diff(flights["segment"].to_numpy())) + 1
    return replace(points, bounds=np.union1d(points.bounds, breaks))


def _where_slow(points: Points, runways: pd.DataFrame) -> tuple[Bools, Bools]:
    """Which points are low along a runway, and which others are too slow for an airliner.

    Pressure altitude alone cannot tell the ground from the circuit, since it moves with the day's pressure.
    """
    is_over_runway, is_slow_aloft = np.zeros((2, len(points.seconds)), bool)
    at = np.flatnonzero((points.altitude < _HIGHEST_RUNWAY_FT) & (points.groundspeed < _FASTEST_ROLL_KT))
    distances_m, nearest = nearest_airports(points.latitude[at], points.longitude[at])
    away_m, rows = distances_m[:, 0], nearest[:, 0]
    height_ft, speed_kt = points.altitude[at] - elevations_ft(rows), points.groundspeed[at]
    hovers = (speed_kt < _SLOWEST_ROLL_KT) & (height_ft > _ALOFT_FT)
    is_low = (away_m < _FIELD_M) & (height_ft < PRESSURE_FT)
    is_unlisted = is_low & ~airports().index.isin(runways["airport"].dropna().unique())[rows]
    fit = Alignment.of(points, at[is_low & ~hovers, None], runways, _FIELD_M)
    is_along = (fit.past_m > -_BEFORE_M) & (fit.past_m < runways["length_m"].to_numpy()[fit.runway, None])
    is_over_runway[fit.at[is_along & (fit.aside_m < _ASIDE_M) & (fit.off_course_deg < _OFF_COURSE_DEG)]] = True
    is_over_runway[at[is_unlisted & (away_m < _UNLISTED_M) & (height_ft < _ALOFT_FT)]] = True
    is_slow_aloft[at] = (speed_kt < _STALLED_KT) & (height_ft > _ALOFT_FT / 2) & ~is_unlisted
    return is_over_runway, is_slow_aloft & ~is_over_runway


def _is_around_a_stall(points: Points, flight: Ints, is_stalled: Bools) -> Bools:
    """Tracks that were rebuilt from several sources slow to a halt in the air, and are out of step before and after."""
    stalled_s = pd.Series(np.where(is_stalled, points.seconds, np.nan)).groupby(flight)
    is_before = stalled_s.bfill().to_numpy() - points.seconds <= _BEFORE_STALL_S
    return is_before | (points.seconds - stalled_s.ffill().to_numpy() <= _AFTER_STALL_S)


def _passes_over(points: Points, is_over_runway: Bools) -> Bools:
    """Stretches along a runway that are flown at the height held before or after them, as in a low pass."""
    changes = np.flatnonzero(np.diff(is_over_runway, prepend=False))
    firsts = np.union1d(changes, points.bounds[:-1])
    sizes = np.diff(firsts, append=len(is_over_runway))
    lowest_ft, segment = np.minimum.reduceat(points.altitude, firsts), points.flight_of(firsts)
    passes = np.zeros(len(firsts), bool)
    for edge, beyond_s in ((firsts, -_PASS_S), (firsts + sizes - 1, _PASS_S)):
        there = points.latest(segment, points.seconds[edge] + beyond_s)
        is_beyond = np.abs(points.seconds[there] - points.seconds[edge] - beyond_s) <= _PASS_S / 2
        passes |= is_beyond & ~is_over_runway[there] & (np.abs(points.altitude[there] - lowest_ft) <= _LEVEL_FT)
    return np.repeat(passes, sizes)


def _keeps_its_height(points: Points, at: Ints) -> Bools:
    """Over the seconds before or those after, since a reported climb may be stuck at its last value in the air."""
    segment, is_level = points.flight_of(at), np.zeros(len(at), bool)
    start_s, stop_s = points.seconds[points.bounds[segment]], points.seconds[points.bounds[segment + 1] - 1]
    for then_s in (points.seconds[at] - _LEVEL_S, points.seconds[at] + _LEVEL_S):
        change_ft = points.between(points.altitude, segment, then_s) - points.altitude[at]
        is_level |= (then_s >= start_s) & (then_s <= stop_s) & (np.abs(change_ft) <= _LEVEL_FT)
    return is_level


def _are_stray(points: Points, flights: pd.DataFrame, flight: Ints) -> Bools:
    """For each segment. Of two that no aircraft could fly one after the other, the shorter is the false one."""
    first, last = points.bounds[:-1], points.bounds[1:] - 1
    lasts_s, is_stray = points.seconds[last] - points.seconds[first], np.zeros(len(first), bool)
    is_break = flight[first[1:]] == flight[last[:-1]]
    is_break &= points.seconds[first[1:]] - points.seconds[last[:-1]] <= _JUMP_WITHIN_S
    is_break &= np.minimum(lasts_s[1:], lasts_s[:-1]) < _LONGEST_STRAY_S
    numbers = flights[list(NUMBERS)]
    for earlier in np.flatnonzero(is_break):
        before, after = last[earlier], first[earlier + 1]
        one, other = numbers.iloc[[before, after]].to_numpy(float)
        if not follows(points.seconds[before], one, points.seconds[after], other):
            is_stray[earlier + (lasts_s[earlier + 1] < lasts_s[earlier])] = True
    return is_stray
