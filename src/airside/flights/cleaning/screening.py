"""Judge each point of each aircraft by its past alone, so that later points never change an earlier verdict."""

from enum import IntEnum

import numba
import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.flights.geodesy import Vector, east_north_m, unit_vector
from airside.flights.units import MPS_PER_KT

# Rows of the array of numbers.
LATITUDE, LONGITUDE, ALTITUDE, SPEED, TRACK, CLIMB = range(6)
FASTEST_MPS = 420.0
# A shorter segment may be a spike that had nothing before it to be judged by. Dropping it takes hindsight,
# so whatever predicts must wait this long before it trusts a segment.
MIN_SEGMENT_S = 20.0
# Nothing taxis faster, and nothing that has flown on through a silence was slower.
TAXIING_MPS = 60 * MPS_PER_KT
_LOWEST_FT, _HIGHEST_FT = -1500.0, 62_000.0
HIGHEST_AIRPORT_FT = 15_000.0
BASELINE_S = 10.0
TURNAROUND_S = 120.0
# No run along a runway is faster or longer than these, and none begins from level flight.
_FASTEST_ROLL_MPS = 220 * MPS_PER_KT
_LONGEST_ROLL_S = 75.0
_LEVEL_FT = 75.0
# What has flown faster than the first cannot hover. Slower than the second, a position may truly stay the same.
_FASTEST_ROTOR_KT, _STILL_KT = 200.0, 5.0


class Point(IntEnum):
    """What became of a point."""

    KEPT = 0
    NO_TIME_OR_POSITION = 1
    ON_THE_GROUND = 2
    DUPLICATE = 3
    RECORDED_TWICE = 4
    STALE_POSITION = 5
    FROZEN_POSITION = 6
    NO_PLAUSIBLE_ALTITUDE = 7
    POSITION_SPIKE = 8
    ALTITUDE_SPIKE = 9
    FRAGMENT = 10


@numba.njit(cache=True, nogil=True, inline="always")
def vector_at(vectors: Floats, at: int) -> Vector:
    return vectors[at, 0], vectors[at, 1], vectors[at, 2]


@numba.njit(cache=True, nogil=True)
def screen_reports(
    track_of: Ints,
    is_out_of_step: Bools,
    seconds: Floats,
    numbers: Floats,
    on_ground: Bools,
    may_hover: Bools,
    age_s: Floats,
    max_age_s: float,
    min_speed_mps: float,
) -> tuple[np.ndarray, Floats, Bools]:
    """First pass: reports that are no new position in the air.

    Returns the verdicts, each point's unit vector, and whether it is on the ground and slow.
    """
    is_taxiing = np.zeros(len(seconds), np.bool_)
    verdict, vectors = np.zeros(len(seconds), np.int8), np.zeros((len(seconds), 3))
    moved = np.empty(len(seconds), np.int64)  # the points so far at which this aircraft had a new position
    count = baseline = 0
    last = level = flying = -1  # `level` began the altitude that `flying`, the last point kept, still has
    rolling_since_s, was_fast = np.inf, False
    for at in range(len(seconds)):
        if at == 0 or track_of[at] != track_of[at - 1]:
            count, baseline, last, level, flying, rolling_since_s = 0, 0, -1, -1, -1, np.inf
            was_fast = False
        latitude, longitude, altitude = numbers[LATITUDE, at], numbers[LONGITUDE, at], numbers[ALTITUDE, at]
        if not (abs(latitude) <= 90 and abs(longitude) <= 360 and seconds[at] >= 0):
            verdict[at] = Point.ON_THE_GROUND if on_ground[at] else Point.NO_TIME_OR_POSITION
            is_taxiing[at] = on_ground[at] and not numbers[SPEED, at] * MPS_PER_KT > TAXIING_MPS
            continue
        if is_out_of_step[at]:
            verdict[at] = Point.RECORDED_TWICE
            continue
        if last >= 0 and seconds[at] == seconds[last] and verdict[last] != Point.NO_PLAUSIBLE_ALTITUDE:
            verdict[at] = Point.DUPLICATE
            continue
        is_frozen = last >= 0 and seconds[at] > seconds[last] and latitude == numbers[LATITUDE, last]
        is_frozen = is_frozen and longitude == numbers[LONGITUDE, last]
        vectors[at] = unit_vector(latitude, longitude)
        while baseline + 1 < count and seconds[at] - seconds[moved[baseline + 1]] >= BASELINE_S:
            baseline += 1
        speed_mps = numbers[SPEED, at] * MPS_PER_KT if numbers[SPEED, at] >= 0 else np.nan
        has_path = count and not is_frozen and BASELINE_S <= seconds[at] - seconds[moved[baseline]] <= TURNAROUND_S
        if has_path:
            # The reported speed may be stuck at its value on touchdown, so the positions decide.
            east, north = east_north_m(vector_at(vectors, moved[baseline]), vector_at(vectors, at))
            speed_mps = np.sqrt(east**2 + north**2) / (seconds[at] - seconds[moved[baseline]])
        # Flightradar24 writes exactly 0 ft on the ground; in the air that value is passed in a moment.
        at_zero = altitude == 0 and (last < 0 or numbers[ALTITUDE, last] == 0 or seconds[at] - seconds[last] > 20)
        says_ground = on_ground[at] or at_zero
        # Noisy positions alone can make an aircraft at its stand look fast.
        is_fast = speed_mps > TAXIING_MPS and not numbers[SPEED, at] * MPS_PER_KT < TAXIING_MPS
        # No roll lasts as long as this altitude has been flown at.
        is_level = (
            flying >= 0
            and seconds[at] - seconds[flying] <= _LONGEST_ROLL_S
            and seconds[flying] - seconds[level] >= _LONGEST_ROLL_S
            and abs(altitude - numbers[ALTITUDE, level]) <= _LEVEL_FT
        )
        if not (says_ground and is_fast) or (last >= 0 and seconds[at] - seconds[last] > TURNAROUND_S):
            rolling_since_s = np.inf
        elif has_path:
            rolling_since_s = min(rolling_since_s, seconds[at])
            if is_level or min(speed_mps, numbers[SPEED, at] * MPS_PER_KT) > _FASTEST_ROLL_MPS:
                rolling_since_s = -np.inf
        is_flying = seconds[at] - rolling_since_s > _LONGEST_ROLL_S
        was_fast = was_fast or min(speed_mps / MPS_PER_KT, numbers[SPEED, at]) > _FASTEST_ROTOR_KT
        # The nearest airport may stand above the ground here, but what slows without descending has not landed.
        slows_in_flight = is_level and not says_ground and not numbers[SPEED, at] * MPS_PER_KT >= min_speed_mps
        is_aloft = may_hover[at] or slows_in_flight
        # A radar's first plot of an aircraft has no true speed.
        hovers = is_aloft and last >= 0 and not was_fast and (not is_frozen or numbers[SPEED, at] < _STILL_KT)
        is_too_slow = speed_mps < min_speed_mps and not hovers
        if (says_ground and not is_flying) or (is_too_slow and not altitude > HIGHEST_AIRPORT_FT):
            verdict[at], is_taxiing[at] = Point.ON_THE_GROUND, not is_fast
        elif age_s[at] > max_age_s:
            verdict[at] = Point.STALE_POSITION
        elif (is_frozen or speed_mps < min_speed_mps / 4) and not hovers:
            verdict[at] = Point.FROZEN_POSITION
        elif at_zero or not _LOWEST_FT <= altitude <= _HIGHEST_FT:
            verdict[at] = Point.NO_PLAUSIBLE_ALTITUDE
        else:
            is_new_level = flying < 0 or seconds[at] - seconds[flying] > TURNAROUND_S
            level = at if is_new_level or abs(altitude - numbers[ALTITUDE, level]) > _LEVEL_FT else level
            flying = at
        if not is_frozen:
            moved[count] = at
            count += 1
        last = at
    return verdict, vectors, is_taxiing
