"""Follow each aircraft's reports: reject spikes, settle velocities and find its flights, all by its past alone."""

import numba
import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.flights.cleaning.screening import (
    ALTITUDE,
    BASELINE_S,
    CLIMB,
    FASTEST_MPS,
    HIGHEST_AIRPORT_FT,
    LATITUDE,
    LONGITUDE,
    SPEED,
    TAXIING_MPS,
    TRACK,
    TURNAROUND_S,
    Point,
    vector_at,
)
from airside.flights.geodesy import EARTH_RADIUS_M, Vector, degrees_of, displaced, east_north_m, turn_deg
from airside.flights.units import MPS_PER_KT

_STEEPEST_FPM = 12_000.0
# A reported velocity is overruled only by a longer stretch of path, where late time stamps matter less.
_CHECKING_BASELINE_S = 30.0
_SHORTEST_STOP_S = 600.0
_LONGEST_LOW_SILENCE_S = 3600.0
# A run of rejected points that agree with each other for this long is the truth after all.
_RIVAL_WINS_S = 40.0


@numba.njit(cache=True, nogil=True)
def _fault(numbers: Floats, vectors: Floats, seconds: Floats, before: int, at: int, trust_velocity: bool) -> int:
    """Whether a point could follow another, or what kind of spike it is."""
    elapsed = seconds[at] - seconds[before]
    east, north = east_north_m(vector_at(vectors, before), vector_at(vectors, at))
    # Receivers stamp positions up to a few seconds late, which looks like a jump along the track.
    if east**2 + north**2 > (FASTEST_MPS * (elapsed + min(2 + elapsed / 2, 10))) ** 2:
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
    east, north = east_north_m(vector_at(vectors, at), vector_at(vectors, before))
    climb = (numbers[ALTITUDE, at] - numbers[ALTITUDE, before]) / elapsed * 60
    speed = min(np.sqrt(east**2 + north**2) / elapsed, FASTEST_MPS) / MPS_PER_KT
    return speed, (np.degrees(np.arctan2(east, north)) + 180) % 360, min(max(climb, -_STEEPEST_FPM), _STEEPEST_FPM)


@numba.njit(cache=True, nogil=True)
def _settle_velocity(
    numbers: Floats, vectors: Floats, seconds: Floats, near: int, far: int, at: int, derived: Bools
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
                derived[index, at] = True


@numba.njit(cache=True, nogil=True)
def _is_new_flight(
    numbers: Floats,
    vectors: Floats,
    silence_s: float,
    last: int,
    at: int,
    taxied: bool,
    has_id: bool,
    new_flight_after_s: float,
) -> bool:
    """Whether the aircraft was on the ground between two points, or may well have been."""
    (x, y, z), (last_x, last_y, last_z) = vector_at(vectors, at), vector_at(vectors, last)
    chord = np.sqrt((x - last_x) ** 2 + (y - last_y) ** 2 + (z - last_z) ** 2)
    speed_mps = 2 * EARTH_RADIUS_M * np.arcsin(min(chord / 2, 1.0)) / silence_s
    was_low, is_low = numbers[ALTITUDE, last] < HIGHEST_AIRPORT_FT, numbers[ALTITUDE, at] < HIGHEST_AIRPORT_FT
    # Against a given id it takes a departure to prove a stop, since reconstructed tracks stall in the air.
    departs = speed_mps < TAXIING_MPS and not numbers[CLIMB, at] < 0 and silence_s > _SHORTEST_STOP_S
    if taxied and was_low and silence_s > TURNAROUND_S and (departs or not has_id):
        return True
    if silence_s <= new_flight_after_s:
        # Airports often lie below a receiver's horizon.
        down_then_up = numbers[CLIMB, last] < -300 and numbers[CLIMB, at] > 300
        return silence_s > _SHORTEST_STOP_S and was_low and is_low and down_then_up and speed_mps < TAXIING_MPS
    if not has_id or not TAXIING_MPS < speed_mps < FASTEST_MPS:
        return True
    # A given id is believed across an ocean, but not back to where the next day's flight begins.
    heading = np.radians(numbers[TRACK, last])
    east, north = east_north_m(vector_at(vectors, last), vector_at(vectors, at))
    is_onward = not east * np.sin(heading) + north * np.cos(heading) < 0
    return silence_s > _LONGEST_LOW_SILENCE_S and (was_low or is_low or not is_onward)


@numba.njit(cache=True, nogil=True)
def follow_tracks(
    track_of: Ints,
    seconds: Floats,
    numbers: Floats,
    vectors: Floats,
    age_s: Floats,
    verdict: np.ndarray,
    is_taxiing: Bools,
    has_id: Bools,
    max_gap_s: Floats,
    new_flight_after_s: float,
) -> tuple[Bools, Bools, Bools]:
    """Second pass: reject spikes and settle velocities, in place.

    Returns where flights start, where unbroken segments start, and which velocities were derived, as (velocity, point).
    """
    starts_flight, starts_segment = np.zeros(len(seconds), np.bool_), np.zeros(len(seconds), np.bool_)
    kept, derived = np.empty(len(seconds), np.int64), np.zeros((3, len(seconds)), np.bool_)
    count = near = far = rivals = ground_points = 0
    last = first_rival = last_rival = -1
    for at in range(len(seconds)):
        if at == 0 or track_of[at] != track_of[at - 1]:
            last, ground_points = -1, 0
        ground_points += int(is_taxiing[at])
        if verdict[at] != Point.KEPT:
            continue
        for row, low, high in ((SPEED, 0.0, 800.0), (TRACK, -360.0, 360.0), (CLIMB, -_STEEPEST_FPM, _STEEPEST_FPM)):
            if not low <= numbers[row, at] <= high:
                numbers[row, at] = np.nan
        numbers[TRACK, at] = (numbers[TRACK, at] + 360) % 360
        if age_s[at] > 0 and np.isfinite(numbers[SPEED, at] + numbers[TRACK, at]):
            # The position is carried forward to the row's time. Dating the row back would let it be known early.
            flown_m, heading = numbers[SPEED, at] * MPS_PER_KT * age_s[at], np.radians(numbers[TRACK, at])
            vectors[at] = displaced(vector_at(vectors, at), flown_m * np.sin(heading), flown_m * np.cos(heading))
            numbers[LATITUDE, at], numbers[LONGITUDE, at] = degrees_of(vectors[at, 0], vectors[at, 1], vectors[at, 2])
        elif numbers[LONGITUDE, at] > 180:
            numbers[LONGITUDE, at] -= 360

        silence_s = seconds[at] - seconds[last] if last >= 0 else np.inf
        is_break = silence_s > max_gap_s[at]
        fault = 0 if is_break else _fault(numbers, vectors, seconds, last, at, count > 1)
        # Early in a segment the reported velocity has not been checked. If it missed the last step too, it is wrong.
        is_young = fault > 0 and count > 1 and seconds[last] - seconds[kept[0]] < _CHECKING_BASELINE_S
        if is_young and _fault(numbers, vectors, seconds, kept[count - 2], last, True):
            fault = _fault(numbers, vectors, seconds, last, at, False)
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
            starts_segment[at] = True
            starts_flight[at] = last < 0 or _is_new_flight(
                numbers, vectors, max(silence_s, 1e-3), last, at, ground_points > 1, has_id[at], new_flight_after_s
            )
            count = near = far = 0
        while near + 1 < count and seconds[at] - seconds[kept[near + 1]] >= BASELINE_S:
            near += 1
        while far + 1 < count and seconds[at] - seconds[kept[far + 1]] >= _CHECKING_BASELINE_S:
            far += 1
        if count:
            _settle_velocity(numbers, vectors, seconds, kept[near], kept[far], at, derived)
        kept[count] = last = at
        count, rivals, ground_points = count + 1, 0, 0
    return starts_flight, starts_segment, derived
