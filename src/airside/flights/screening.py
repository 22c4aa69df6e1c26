"""Judge each point of each aircraft by its past alone, so that later points never change an earlier verdict."""

from enum import IntEnum

import numba
import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.flights.geodesy import Vector, degrees_of, displaced, east_north_m, turn_deg, unit_vector
from airside.flights.units import MPS_PER_KT

# Rows of the array of numbers.
LATITUDE, LONGITUDE, ALTITUDE, SPEED, TRACK, CLIMB = range(6)
_FASTEST_MPS = 420.0
_LOWEST_FT, _HIGHEST_FT = -1500.0, 62_000.0
_HIGHEST_AIRPORT_FT = 15_000.0
_STEEPEST_FPM = 12_000.0
_BASELINE_S = 10.0
# A reported velocity is overruled only by a longer stretch of path, where late time stamps matter less.
_CHECKING_BASELINE_S = 30.0
_TURNAROUND_S = 120.0
# A run of rejected points that agree with each other for this long is the truth after all.
_RIVAL_WINS_S = 40.0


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
def _vector(vectors: Floats, at: int) -> Vector:
    return vectors[at, 0], vectors[at, 1], vectors[at, 2]


@numba.njit(cache=True, nogil=True)
def screen_reports(
    track_of: Ints,
    is_second_recording: Bools,
    seconds: Floats,
    numbers: Floats,
    on_ground: Bools,
    age_s: Floats,
    max_age_s: float,
    min_speed_mps: float,
) -> tuple[np.ndarray, Floats]:
    """First pass: reports that are no new position in the air. Returns the verdicts and each point's unit vector."""
    verdict, vectors = np.zeros(len(seconds), np.int8), np.zeros((len(seconds), 3))
    moved = np.empty(len(seconds), np.int64)  # the points so far at which this aircraft had a new position
    count = baseline = 0
    last = -1
    for at in range(len(seconds)):
        if at == 0 or track_of[at] != track_of[at - 1]:
            count, baseline, last = 0, 0, -1
        latitude, longitude, altitude = numbers[LATITUDE, at], numbers[LONGITUDE, at], numbers[ALTITUDE, at]
        if not (abs(latitude) <= 90 and abs(longitude) <= 360 and seconds[at] >= 0):
            verdict[at] = Point.ON_THE_GROUND if on_ground[at] else Point.NO_TIME_OR_POSITION
            continue
        if is_second_recording[at]:
            verdict[at] = Point.RECORDED_TWICE
            continue
        if last >= 0 and seconds[at] == seconds[last] and verdict[last] != Point.NO_PLAUSIBLE_ALTITUDE:
            verdict[at] = Point.DUPLICATE
            continue
        is_frozen = last >= 0 and seconds[at] > seconds[last] and latitude == numbers[LATITUDE, last]
        is_frozen = is_frozen and longitude == numbers[LONGITUDE, last]
        vectors[at] = unit_vector(latitude, longitude)
        while baseline + 1 < count and seconds[at] - seconds[moved[baseline + 1]] >= _BASELINE_S:
            baseline += 1
        speed_mps = numbers[SPEED, at] * MPS_PER_KT if numbers[SPEED, at] >= 0 else np.nan
        if count and not is_frozen and _BASELINE_S <= seconds[at] - seconds[moved[baseline]] <= _TURNAROUND_S:
            # The reported speed may be stuck at its value on touchdown, so the positions decide.
            east, north = east_north_m(_vector(vectors, moved[baseline]), _vector(vectors, at))
            speed_mps = np.sqrt(east**2 + north**2) / (seconds[at] - seconds[moved[baseline]])
        # Flightradar24 writes exactly 0 ft on the ground; in the air that value is passed in a moment.
        at_zero = altitude == 0 and (last < 0 or numbers[ALTITUDE, last] == 0 or seconds[at] - seconds[last] > 20)
        if on_ground[at] or at_zero or (speed_mps < min_speed_mps and not altitude > _HIGHEST_AIRPORT_FT):
            verdict[at] = Point.ON_THE_GROUND
        elif age_s[at] > max_age_s:
            verdict[at] = Point.STALE_POSITION
        elif is_frozen or speed_mps < min_speed_mps / 4:
            verdict[at] = Point.FROZEN_POSITION
        elif not _LOWEST_FT <= altitude <= _HIGHEST_FT:
            verdict[at] = Point.NO_PLAUSIBLE_ALTITUDE
        if not is_frozen:
            moved[count] = at
            count += 1
        last = at
    return verdict, vectors


@numba.njit(cache=True, nogil=True)
def _fault(numbers: Floats, vectors: Floats, seconds: Floats, before: int, at: int, trust_velocity: bool) -> int:
    """Whether a point could follow another, or what kind of spike it is."""
    elapsed = seconds[at] - seconds[before]
    east, north = east_north_m(_vector(vectors, before), _vector(vectors, at))
    # Receivers stamp positions up to a few seconds late, which looks like a jump along the track.
    if east**2 + north**2 > (_FASTEST_MPS * (elapsed + min(2 + elapsed / 2, 10))) ** 2:
        return Point.POSITION_SPIKE.value
    speed, heading = numbers[SPEED, before] * MPS_PER_KT, np.radians(numbers[TRACK, before])
    if trust_velocity and np.isfinite(speed + heading):
        along = east * np.sin(heading) + north * np.cos(heading) - speed * elapsed
        across = east * np.cos(heading) - north * np.sin(heading)
        # Generous, since tracks that were resampled before have sharp corners.
        manoeuvre_m = 150 + 0.8 * min(speed, 150) * elapsed + 3 * elapsed**2
        if abs(across) > manoeuvre_m or abs(along) > manoeuvre_m + (2.5 + 0.3 * elapsed) * speed:
            return Point.POSITION_SPIKE.value
    climbed, rate = numbers[ALTITUDE, at] - numbers[ALTITUDE, before], numbers[CLIMB, before]
    if trust_velocity and np.isfinite(rate):
        expected, slack = rate * elapsed / 60, 200 + 70 * elapsed
    else:
        expected, slack = 0.0, 200 + _STEEPEST_FPM * elapsed / 60
    fits = min(expected, 0) - slack <= climbed <= max(expected, 0) + slack
    return Point.KEPT.value if fits else Point.ALTITUDE_SPIKE.value


@numba.njit(cache=True, nogil=True)
def _path_velocity(numbers: Floats, vectors: Floats, seconds: Floats, before: int, at: int) -> Vector:
    """Speed, track and climb along the straight line between two points."""
    elapsed = max(seconds[at] - seconds[before], 1e-3)
    east, north = east_north_m(_vector(vectors, at), _vector(vectors, before))
    climb = (numbers[ALTITUDE, at] - numbers[ALTITUDE, before]) / elapsed * 60
    speed = min(np.sqrt(east**2 + north**2) / elapsed, _FASTEST_MPS) / MPS_PER_KT
    return speed, (np.degrees(np.arctan2(east, north)) + 180) % 360, min(max(climb, -_STEEPEST_FPM), _STEEPEST_FPM)


@numba.njit(cache=True, nogil=True)
def _settle_velocity(
    numbers: Floats, vectors: Floats, seconds: Floats, near: int, far: int, at: int, derived: Ints
) -> None:
    """Derive from the path since `near` any speed, track or climb that is missing, or at odds with that since `far`."""
    elapsed = seconds[at] - seconds[far]
    if elapsed >= _CHECKING_BASELINE_S:
        speed, track, climb = _path_velocity(numbers, vectors, seconds, far, at)
        if not 0.55 * speed <= numbers[SPEED, at] <= (1.3 + elapsed / 60) * speed:
            numbers[SPEED, at] = np.nan
        lately = _path_velocity(numbers, vectors, seconds, near, at)[1]
        is_straight = seconds[at] - seconds[near] <= elapsed / 2 and abs(turn_deg(track, lately)) < 2
        if abs(turn_deg(track, numbers[TRACK, at])) > (20 if is_straight else 15 + 2 * elapsed):
            numbers[TRACK, at] = np.nan
        if abs(numbers[CLIMB, at] - climb) > 4000:
            numbers[CLIMB, at] = np.nan
    if np.isnan(numbers[SPEED, at] + numbers[TRACK, at] + numbers[CLIMB, at]):
        for index, value in enumerate(_path_velocity(numbers, vectors, seconds, near, at)):
            if np.isnan(numbers[SPEED + index, at]):
                numbers[SPEED + index, at] = value
                derived[index] += 1


@numba.njit(cache=True, nogil=True)
def follow_tracks(
    track_of: Ints,
    seconds: Floats,
    numbers: Floats,
    vectors: Floats,
    age_s: Floats,
    verdict: np.ndarray,
    max_gap_s: float,
    new_flight_after_s: float,
) -> tuple[Bools, Bools, Ints]:
    """Second pass: reject spikes and settle velocities, in place.

    Returns where flights start, where unbroken segments start, and how many of each velocity were derived.
    """
    starts_flight, starts_segment = np.zeros(len(seconds), np.bool_), np.zeros(len(seconds), np.bool_)
    kept, derived = np.empty(len(seconds), np.int64), np.zeros(3, np.int64)
    count = near = far = rivals = ground_points = 0
    last = first_rival = last_rival = -1
    for at in range(len(seconds)):
        if at == 0 or track_of[at] != track_of[at - 1]:
            last, ground_points = -1, 0
        ground_points += int(verdict[at] == Point.ON_THE_GROUND)
        if verdict[at] != Point.KEPT:
            continue
        for row, low, high in ((SPEED, 0.0, 800.0), (TRACK, -360.0, 360.0), (CLIMB, -_STEEPEST_FPM, _STEEPEST_FPM)):
            if not low <= numbers[row, at] <= high:
                numbers[row, at] = np.nan
        numbers[TRACK, at] = (numbers[TRACK, at] + 360) % 360
        if age_s[at] > 0 and np.isfinite(numbers[SPEED, at] + numbers[TRACK, at]):
            # The position is carried forward to the row's time. Dating the row back would let it be known early.
            flown_m, heading = numbers[SPEED, at] * MPS_PER_KT * age_s[at], np.radians(numbers[TRACK, at])
            vectors[at] = displaced(_vector(vectors, at), flown_m * np.sin(heading), flown_m * np.cos(heading))
            numbers[LATITUDE, at], numbers[LONGITUDE, at] = degrees_of(vectors[at, 0], vectors[at, 1], vectors[at, 2])
        elif numbers[LONGITUDE, at] > 180:
            numbers[LONGITUDE, at] -= 360

        silence_s = seconds[at] - seconds[last] if last >= 0 else np.inf
        is_break = silence_s > max_gap_s
        fault = 0 if is_break else _fault(numbers, vectors, seconds, last, at, count > 1)
        if fault:
            if rivals and not _fault(numbers, vectors, seconds, last_rival, at, False):
                rivals += 1
            else:
                rivals, first_rival = 1, at
            last_rival = at
            is_break = rivals > count or (rivals > 2 and seconds[at] - seconds[first_rival] >= _RIVAL_WINS_S)
            if not is_break:
                verdict[at] = fault
                continue
        if is_break:
            has_landed = (
                ground_points > 1 and silence_s > _TURNAROUND_S and numbers[ALTITUDE, last] < _HIGHEST_AIRPORT_FT
            )
            starts_segment[at], starts_flight[at] = True, silence_s > new_flight_after_s or has_landed
            count = near = far = 0
        while near + 1 < count and seconds[at] - seconds[kept[near + 1]] >= _BASELINE_S:
            near += 1
        while far + 1 < count and seconds[at] - seconds[kept[far + 1]] >= _CHECKING_BASELINE_S:
            far += 1
        if count:
            _settle_velocity(numbers, vectors, seconds, kept[near], kept[far], at, derived)
        kept[count] = last = at
        count, rivals, ground_points = count + 1, 0, 0
    return starts_flight, starts_segment, derived
