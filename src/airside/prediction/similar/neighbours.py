"""What the network is told of each similar past flight: how it compares with the aircraft, and where it went."""

from typing import NamedTuple

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.flights.geodesy import east_north_m, turn_deg, unit_vector
from airside.flights.tracks import ALTITUDE, CLIMB, SPEED, TRACK, X, Y, Z, blend
from airside.flights.units import MPS_PER_KT
from airside.prediction.features import FLIPS, KEEPS, Features
from airside.prediction.motion import Motion

STEP_S = 10.0  # between the points of a past flight
LOOK_BACK_S = 60.0
_STEPS_TO_A_TURN = 30
_STEPS_THROUGH_A_TURN = 4
_TURN_DEG_A_STEP = 1.5
_SLOWEST_KT = 50.0
# A past flight is replayed at the aircraft's speed, within these multiples of its own.
_SLOWEST_REPLAY, _FASTEST_REPLAY = 0.6, 1.6
# How long the aircraft takes to come to that flight's own pace, and to its line.
_PACE_IN_S, _LINE_IN_S = 60.0, 80.0
_SOONEST_CORNER_S = 20.0


class Found(NamedTuple):
    """Points of other flights, as (moment, rank)."""

    point: Ints  # -1 for none
    segment: Ints  # in the library, or -1 for a flight that is still in the air
    first: Ints  # the first and the last of its points that may be looked at
    last: Ints
    unlike: Floats
    passed_s: Floats  # when it was at that point

    @staticmethod
    def joined(*parts: "Found") -> "Found":
        return Found(*map(np.hstack, zip(*parts, strict=True)))


class Neighbour(Features):
    """A similar past flight at its point abeam the aircraft. Differences are its value less the aircraft's."""

    FOUND = 1, KEEPS
    ALONG_M = 2000, KEEPS
    ACROSS_M = 2000, FLIPS  # to the right of the aircraft's track
    ALTITUDE_FT = 2000, KEEPS
    TRACK_DEG = 8, FLIPS
    SPEED_KT = 40, KEEPS
    CLIMB_FPM = 1000, KEEPS
    UNLIKENESS = 2, KEEPS  # in all, as the search measures it
    # How its last minute differed from the aircraft's.
    EARLIER_ACROSS_M = 1000, FLIPS
    EARLIER_ALTITUDE_FT = 1000, KEEPS
    EARLIER_TRACK_DEG = 15, FLIPS
    SAME_AIRLINE = 1, KEEPS
    SAME_CALLSIGN = 1, KEEPS
    EARLIER_IS_KNOWN = 1, KEEPS
    LAST_STEP_TURN_DEG = 10, FLIPS
    # Both fade from 1 with the time since it ended.
    JUST_ENDED = 1 / 2, KEEPS
    LATELY_ENDED = 1 / 2, KEEPS
    SOUGHT_AHEAD = 1, KEEPS
    # Its next turn, within five minutes.
    WILL_TURN = 1, KEEPS
    TO_TURN_S = 100, KEEPS
    TURN_DEG = 15, FLIPS
    AIMED_AT_TURN = 1 / 3, KEEPS  # 1 if the aircraft heads for that very spot
    # 1 if it is exactly on the aircraft's line or track, as flights on one airway are.
    ON_LINE = 1 / 2, KEEPS
    ON_TRACK = 1 / 2, KEEPS
    # 1 if it is the same as the aircraft's, -1 if not, and 0 if either is unknown.
    SAME_DESTINATION = 1, KEEPS
    SAME_TYPE = 1, KEEPS
    IN_THE_AIR = 1, KEEPS
    JUST_PASSED = 1 / 2, KEEPS  # fades from 1 with the time since it was there
    EARLIER_SPEED_KT = 15, KEEPS
    ON_LEVEL = 1 / 2, KEEPS
    # Squashed, so that small differences show.
    FINE_ACROSS = 2, FLIPS
    FINE_TRACK = 2, FLIPS


class Future(Features):
    """Where it was at a horizon. The network sees these in the usual sizes of that horizon, so none has a scale."""

    # Two guesses of the aircraft's position: it joins that flight's path, or copies its manoeuvre from where it is.
    JOINED_ALONG_M = 1, KEEPS
    JOINED_ACROSS_M = 1, FLIPS
    COPIED_ALONG_M = 1, KEEPS
    COPIED_ACROSS_M = 1, FLIPS
    HEIGHT_FT = 1, KEEPS
    SPEED_KT = 1, KEEPS
    TURN_DEG = 1, FLIPS
    SHARE_PAST_END = 1, KEEPS  # of the horizon, which lies beyond the end of its track
    # More guesses, which the network weighs without reading them. It heads for that flight's next corner and then
    # follows it, or it comes round to that flight's line and pace. It goes to that flight's very altitude and speed.
    CORNERED_ALONG_M = 1, KEEPS
    CORNERED_ACROSS_M = 1, FLIPS
    PACED_ALONG_M = 1, KEEPS
    PACED_ACROSS_M = 1, FLIPS
    TO_ITS_ALTITUDE_FT = 1, KEEPS
    TO_ITS_SPEED_KT = 1, KEEPS


PLACE_GUESSES: list[tuple[int, int]] = [
    (Future.COPIED_ALONG_M, Future.COPIED_ACROSS_M),
    (Future.JOINED_ALONG_M, Future.JOINED_ACROSS_M),
    (Future.CORNERED_ALONG_M, Future.CORNERED_ACROSS_M),
    (Future.PACED_ALONG_M, Future.PACED_ACROSS_M),
]
_SCALES = Neighbour.scales()
_NEIGHBOUR_COLUMNS, _FUTURE_COLUMNS = len(Neighbour), len(Future)
Frame = tuple[tuple[float, float, float], float, float]  # the aircraft's unit vector, and sine and cosine of its track


@numba.njit(cache=True, nogil=True, inline="always")
def _in_frame(frame: Frame, state: Floats) -> tuple[float, float]:
    """Metres ahead of the aircraft, and to its right."""
    origin, sin, cos = frame
    east, north = east_north_m(origin, (state[X], state[Y], state[Z]))
    return east * sin + north * cos, east * cos - north * sin


@numba.njit(cache=True, nogil=True, inline="always")
def _look_up(states: Floats, first: int, last: int, position: float, into: Floats) -> float:
    """The state at a fractional index, held at the segment's ends. Returns the seconds by which it falls short."""
    held = min(max(position, first), last)
    before = int(held)
    blend(states, before, min(before + 1, last), held - before, into)
    return (position - held) * STEP_S


@numba.njit(cache=True, nogil=True, inline="always")
def _place(frame: Frame, state: Floats, short_s: float, track: float) -> tuple[float, float]:
    """Past the end of its track, a flight is taken to go straight on."""
    forward, right = _in_frame(frame, state)
    if short_s:
        beyond_m, heading = short_s * state[SPEED] * MPS_PER_KT, np.radians(state[TRACK] - track)
        return forward + beyond_m * np.cos(heading), right + beyond_m * np.sin(heading)
    return forward, right


@numba.njit(cache=True, nogil=True, inline="always")
def _note_next_turn(
    states: Floats, position: float, last: int, frame: Frame, speed_kt: float, track: float, into: Floats
) -> None:
    for corner in range(int(position) + 1, min(int(position) + _STEPS_TO_A_TURN, last)):
        if abs(turn_deg(states[corner, TRACK], states[corner + 1, TRACK])) > _TURN_DEG_A_STEP:
            to_corner_m, aside_m = _in_frame(frame, states[corner])
            into[Neighbour.WILL_TURN] = 1.0
            into[Neighbour.TO_TURN_S] = to_corner_m / max(speed_kt * MPS_PER_KT, 1.0)
            into[Neighbour.TURN_DEG] = turn_deg(track, states[min(corner + _STEPS_THROUGH_A_TURN, last), TRACK])
            into[Neighbour.AIMED_AT_TURN] = np.exp(-abs(aside_m) / (200 + 0.008 * abs(to_corner_m)))
            break


@numba.njit(cache=True, nogil=True)
def describe(
    ended_states: Floats,
    leaders_states: Floats,
    points: Ints,
    segments: Ints,
    firsts: Ints,
    lasts: Ints,
    unlike: Floats,
    numbers: Floats,
    back: Floats,
    ahead_s: Floats,
) -> tuple[Floats, Floats]:
    """Each found flight from its point abeam the aircraft, in the aircraft's frame and at the aircraft's pace.

    `back` is the aircraft's own motion back over `LOOK_BACK_S`, and 0 where that is unknown.
    """
    present = np.zeros((*points.shape, _NEIGHBOUR_COLUMNS), np.float32)
    future = np.zeros((*points.shape, ahead_s.shape[1], _FUTURE_COLUMNS), np.float32)
    abeam, then, known = np.empty(CLIMB + 1), np.empty(CLIMB + 1), np.empty(_NEIGHBOUR_COLUMNS)
    for query in range(len(points)):
        latitude, longitude, altitude, speed, track, climb = numbers[query]
        frame = unit_vector(latitude, longitude), np.sin(np.radians(track)), np.cos(np.radians(track))
        pace_lasts_s = -_PACE_IN_S * np.expm1(-ahead_s[query] / _PACE_IN_S)
        off_line = np.exp(-ahead_s[query] / _LINE_IN_S)
        for rank in range(points.shape[1]):
            point = points[query, rank]
            if point < 0:
                continue
            states = ended_states if segments[query, rank] >= 0 else leaders_states
            first, last = firsts[query, rank], lasts[query, rank]
            their_mps = max(states[point, SPEED], _SLOWEST_KT) * MPS_PER_KT
            position = min(max(point - _in_frame(frame, states[point])[0] / their_mps / STEP_S, first), last)
            _look_up(states, first, last, position, abeam)
            along, across = _in_frame(frame, abeam)
            off_track = turn_deg(track, abeam[TRACK])
            steps_a_second = min(max(speed * MPS_PER_KT / their_mps, _SLOWEST_REPLAY), _FASTEST_REPLAY) / STEP_S

            known[:] = 0.0
            known[Neighbour.FOUND] = 1.0
            known[Neighbour.ALONG_M], known[Neighbour.ACROSS_M] = along, across
            known[Neighbour.ALTITUDE_FT] = abeam[ALTITUDE] - altitude
            known[Neighbour.TRACK_DEG] = off_track
            known[Neighbour.SPEED_KT] = abeam[SPEED] - speed
            known[Neighbour.CLIMB_FPM] = abeam[CLIMB] - climb
            known[Neighbour.UNLIKENESS] = unlike[query, rank]
            known[Neighbour.ON_LINE] = np.exp(-abs(across) / 300)
            known[Neighbour.ON_TRACK] = np.exp(-abs(off_track))
            known[Neighbour.ON_LEVEL] = np.exp(-abs(abeam[ALTITUDE] - altitude) / 300)
            known[Neighbour.FINE_ACROSS] = np.arcsinh(across / 150)
            known[Neighbour.FINE_TRACK] = np.arcsinh(2 * off_track)
            short_s = _look_up(states, first, last, position - LOOK_BACK_S * steps_a_second, then)
            if short_s == 0 and back[query, Motion.ALONG] != 0:
                known[Neighbour.EARLIER_IS_KNOWN] = 1.0
                known[Neighbour.EARLIER_ACROSS_M] = _in_frame(frame, then)[1] - across - back[query, Motion.ACROSS]
                known[Neighbour.EARLIER_ALTITUDE_FT] = then[ALTITUDE] - abeam[ALTITUDE] - back[query, Motion.HEIGHT]
                known[Neighbour.EARLIER_SPEED_KT] = then[SPEED] - abeam[SPEED] - back[query, Motion.SPEED]
                known[Neighbour.EARLIER_TRACK_DEG] = turn_deg(track + back[query, Motion.TURN], then[TRACK])
            _look_up(states, first, last, position - 1, then)
            known[Neighbour.LAST_STEP_TURN_DEG] = turn_deg(then[TRACK], abeam[TRACK])
            _note_next_turn(states, position, last, frame, speed, track, known)
            for column in range(_NEIGHBOUR_COLUMNS):
                present[query, rank, column] = known[column] / _SCALES[column]

            off_sin, off_cos = np.sin(np.radians(off_track)), np.cos(np.radians(off_track))
            corner_s = known[Neighbour.TO_TURN_S] if known[Neighbour.WILL_TURN] else _STEPS_TO_A_TURN * STEP_S
            for horizon in range(ahead_s.shape[1]):
                seconds = ahead_s[query, horizon]
                short_s = _look_up(states, first, last, position + seconds * steps_a_second, then)
                forward, right = _place(frame, then, short_s, track)
                forward -= along
                seen = future[query, rank, horizon]
                seen[Future.JOINED_ALONG_M], seen[Future.JOINED_ACROSS_M] = forward, right
                seen[Future.COPIED_ALONG_M] = forward * off_cos + (right - across) * off_sin
                seen[Future.COPIED_ACROSS_M] = (right - across) * off_cos - forward * off_sin
                seen[Future.HEIGHT_FT] = then[ALTITUDE] - abeam[ALTITUDE]
                seen[Future.SPEED_KT] = then[SPEED] - abeam[SPEED]
                seen[Future.TURN_DEG] = turn_deg(track, then[TRACK])
                seen[Future.SHARE_PAST_END] = min(short_s / seconds, 1.0)
                to_corner = max(1 - seconds / max(corner_s, _SOONEST_CORNER_S), 0.0)
                seen[Future.CORNERED_ALONG_M] = forward + along * (1 - to_corner)
                seen[Future.CORNERED_ACROSS_M] = right - across * to_corner
                seen[Future.TO_ITS_ALTITUDE_FT] = then[ALTITUDE] - altitude
                seen[Future.TO_ITS_SPEED_KT] = then[SPEED] - speed
                steps = seconds / STEP_S + (steps_a_second - 1 / STEP_S) * pace_lasts_s[horizon]
                forward, right = _place(frame, then, _look_up(states, first, last, position + steps, then), track)
                seen[Future.PACED_ALONG_M] = forward - along * off_line[horizon]
                seen[Future.PACED_ACROSS_M] = right - across * off_line[horizon]
    return present, future
