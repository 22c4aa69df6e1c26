"""Motion in the aircraft's own frame, and the predictions that need no learning.

A motion is an array (..., horizon, quantity) of changes since the aircraft's last known point: metres along
and to the right of its track, feet, knots, and degrees turned to the right.
"""

from enum import IntEnum

import numba
import numpy as np
import pandas as pd

from airside.arrays import Floats, wrap_deg
from airside.flights.geodesy import degrees_of, displaced, east_north_m, offsets, turn_deg, unit_vector
from airside.flights.units import MPS_PER_KT
from airside.prediction.features import FLIPS, KEEPS, Features, columns


class State(IntEnum):
    """traffic's numbers, in its units: degrees, ft, kt and ft/min."""

    LATITUDE = 0
    LONGITUDE = 1
    ALTITUDE = 2
    SPEED = 3
    TRACK = 4
    CLIMB = 5


class Motion(Features):
    """The quantities of a motion. Their usual sizes depend on the horizon, so none has a scale of its own."""

    ALONG = 1, KEEPS
    ACROSS = 1, FLIPS
    HEIGHT = 1, KEEPS
    SPEED = 1, KEEPS
    TURN = 1, FLIPS


POSITION = columns(State.LATITUDE, State.LONGITUDE)
PLACE = columns(State.LATITUDE, State.ALTITUDE)
ALONG, ACROSS, HEIGHT, SPEED, TURN = Motion
QUANTITIES = len(Motion)
MIRROR = Motion.mirror()
# Errors, spreads and bounds have these two columns.
HORIZONTAL, VERTICAL = range(2)
# Where they have four, these follow: along and across the predicted track.
ALONG_TRACK, CROSS_TRACK = 2, 3
_LOWEST_FT = -500.0
_TURN_LASTS_S = 10.0
_CLIMB_LASTS_S = 500.0


def motion_between(start: Floats, end: Floats) -> Floats:
    """`start` is (`State`, aircraft), and `end` is (`State`, aircraft, horizon)."""
    return _motion_between(_plain(start), _plain(end))


def after_motion(start: Floats, motion: Floats) -> Floats:
    """The inverse of the above, as (`State`, aircraft, horizon), but without the rate of climb.

    A motion that has only the quantities of a place gives only the place.
    """
    return _after_motion(_plain(start), _plain(motion))


def _plain(values: Floats) -> Floats:
    """Of one type and layout, so that each kernel is compiled once."""
    return np.require(values, float, ["C", "W"])


@numba.njit(cache=True, nogil=True)
def _motion_between(start: Floats, end: Floats) -> Floats:
    motion = np.empty((end.shape[1], end.shape[2], QUANTITIES))
    for at in range(len(motion)):
        latitude, longitude, track = start[State.LATITUDE, at], start[State.LONGITUDE, at], start[State.TRACK, at]
        origin, sin, cos = unit_vector(latitude, longitude), np.sin(np.radians(track)), np.cos(np.radians(track))
        for horizon in range(end.shape[2]):
            to_latitude, to_longitude = end[State.LATITUDE, at, horizon], end[State.LONGITUDE, at, horizon]
            east, north = east_north_m(origin, unit_vector(to_latitude, to_longitude))
            straight_deg = track + _convergence_deg(latitude, longitude, to_latitude, to_longitude)
            motion[at, horizon, ALONG] = east * sin + north * cos
            motion[at, horizon, ACROSS] = east * cos - north * sin
            motion[at, horizon, HEIGHT] = end[State.ALTITUDE, at, horizon] - start[State.ALTITUDE, at]
            motion[at, horizon, SPEED] = end[State.SPEED, at, horizon] - start[State.SPEED, at]
            motion[at, horizon, TURN] = turn_deg(straight_deg, end[State.TRACK, at, horizon])
    return motion


@numba.njit(cache=True, nogil=True)
def _after_motion(start: Floats, motion: Floats) -> Floats:
    end = np.empty((motion.shape[2], motion.shape[0], motion.shape[1]))
    for at in range(len(motion)):
        latitude, longitude, track = start[State.LATITUDE, at], start[State.LONGITUDE, at], start[State.TRACK, at]
        origin, sin, cos = unit_vector(latitude, longitude), np.sin(np.radians(track)), np.cos(np.radians(track))
        for horizon in range(motion.shape[1]):
            along, across = motion[at, horizon, ALONG], motion[at, horizon, ACROSS]
            x, y, z = displaced(origin, along * sin + across * cos, along * cos - across * sin)
            to_latitude, to_longitude = degrees_of(x, y, z)
            end[State.LATITUDE, at, horizon], end[State.LONGITUDE, at, horizon] = to_latitude, to_longitude
            end[State.ALTITUDE, at, horizon] = start[State.ALTITUDE, at] + motion[at, horizon, HEIGHT]
            if len(end) == QUANTITIES:
                straight_deg = track + _convergence_deg(latitude, longitude, to_latitude, to_longitude)
                end[State.SPEED, at, horizon] = np.maximum(start[State.SPEED, at] + motion[at, horizon, SPEED], 0.0)
                end[State.TRACK, at, horizon] = (straight_deg + motion[at, horizon, TURN]) % 360
    return end


def offsets_from(origin: pd.Series, latitude: pd.Series, longitude: pd.Series) -> Floats:
    """Metres east and north of one place, which has a `latitude` and a `longitude`."""
    ones = np.ones(len(latitude))
    return offsets(origin["latitude"] * ones, origin["longitude"] * ones, latitude.to_numpy(), longitude.to_numpy())


@numba.njit(cache=True, nogil=True, inline="always")
def _convergence_deg(latitude: float, longitude: float, to_latitude: float, to_longitude: float) -> float:
    """How much the track of straight flight changes between two places, as the meridians close in."""
    middle, half_north = np.radians(to_latitude + latitude) / 2, np.radians(to_latitude - latitude) / 2
    half_east = np.radians(turn_deg(longitude, to_longitude)) / 2
    return 2 * np.degrees(np.arctan2(np.sin(half_east) * np.sin(middle), np.cos(half_east) * np.cos(half_north)))


def unexplained(start: Floats, past: Floats, back_s: Floats) -> Floats:
    """The motion back to each of these times, less what the present speed, track and climb would make of it."""
    surprise = past.copy()
    surprise[..., ALONG] += start[State.SPEED, :, None] * MPS_PER_KT * back_s
    surprise[..., HEIGHT] += start[State.CLIMB, :, None] * back_s / 60
    return surprise


def track_misses(motion: Floats, truth: Floats) -> Floats:
    """As (..., 2): metres between them along the track that `motion` ends on, and across it."""
    along, across = (truth[..., each] - motion[..., each] for each in (ALONG, ACROSS))
    sin, cos = np.sin(np.radians(motion[..., TURN])), np.cos(np.radians(motion[..., TURN]))
    return np.abs(np.stack([along * cos + across * sin, across * cos - along * sin], axis=-1))


def above_ground(start: Floats, height_ft: Floats) -> Floats:
    """A change of altitude, as (aircraft, horizon), that ends at the ground at most."""
    return np.maximum(height_ft, np.minimum(_LOWEST_FT - start[State.ALTITUDE, :, None], 0))


def dead_reckoning(start: Floats, ahead_s: Floats) -> Floats:
    """Constant speed, track and climb, down to the ground at most."""
    none = np.zeros_like(ahead_s)
    return _arc(start, ahead_s, turned_deg=none, turning_s=none, climbing_s=ahead_s)


def constant_turn(start: Floats, ahead_s: Floats, turn_rate_dps: Floats) -> Floats:
    return _arc(start, ahead_s, turn_rate_dps[:, None] * ahead_s, turning_s=ahead_s, climbing_s=ahead_s)


def fading_turn(start: Floats, ahead_s: Floats, turn_rate_dps: Floats) -> Floats:
    """A turn or a climb soon ends. This is the answer wherever no past flight shows the way."""
    turning_s, climbing_s = (lasts * -np.expm1(-ahead_s / lasts) for lasts in (_TURN_LASTS_S, _CLIMB_LASTS_S))
    return _arc(start, ahead_s, turn_rate_dps[:, None] * turning_s, turning_s, climbing_s)


def _arc(start: Floats, ahead_s: Floats, turned_deg: Floats, turning_s: Floats, climbing_s: Floats) -> Floats:
    """An even turn, then straight on."""
    speed_mps, angle = start[State.SPEED, :, None] * MPS_PER_KT, np.radians(turned_deg)
    chord_s, straight_s = turning_s * np.sinc(angle / (2 * np.pi)), ahead_s - turning_s
    along = speed_mps * (chord_s * np.cos(angle / 2) + straight_s * np.cos(angle))
    across = speed_mps * (chord_s * np.sin(angle / 2) + straight_s * np.sin(angle))
    height = above_ground(start, start[State.CLIMB, :, None] * climbing_s / 60)
    return np.stack([along, across, height, np.zeros_like(along), wrap_deg(turned_deg)], axis=-1)
