"""Motion in the aircraft's own frame, and the predictions that need no learning.

A motion is an array (..., horizon, quantity) of changes since the aircraft's last known point: metres along
and to the right of its track, feet, knots, and degrees turned to the right.
"""

from enum import IntEnum

import numpy as np
import pandas as pd

from airside.arrays import Floats, wrap_deg
from airside.flights.geodesy import moved, offsets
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
    horizons = end.shape[-1]
    origins, targets = np.repeat(start[POSITION], horizons, axis=1), end[POSITION].reshape(2, -1)
    east, north = offsets(*origins, *targets).reshape(2, -1, horizons)
    sin, cos = _sin_cos_of_track(start)
    height, speed, turn = (end[each] - start[each, :, None] for each in (State.ALTITUDE, State.SPEED, State.TRACK))
    along, across = east * sin + north * cos, east * cos - north * sin
    return np.stack([along, across, height, speed, wrap_deg(turn - _convergence_deg(start, end))], axis=-1)


def after_motion(start: Floats, motion: Floats) -> Floats:
    """The inverse of the above, as (`State`, aircraft, horizon), but without the rate of climb."""
    along, across, height, speed, turn = np.moveaxis(motion.astype(float), -1, 0)
    sin, cos = _sin_cos_of_track(start)
    east, north = (along * sin + across * cos).ravel(), (along * cos - across * sin).ravel()
    latitude, longitude = np.repeat(start[POSITION], along.shape[1], axis=1)
    position = moved(latitude, longitude, east, north).reshape(2, *along.shape)
    return np.stack(
        [
            *position,
            start[State.ALTITUDE, :, None] + height,
            (start[State.SPEED, :, None] + speed).clip(0),
            (start[State.TRACK, :, None] + turn + _convergence_deg(start, position)) % 360,
        ]
    )


def offsets_from(origin: pd.Series, latitude: pd.Series, longitude: pd.Series) -> Floats:
    """Metres east and north of one place, which has a `latitude` and a `longitude`."""
    ones = np.ones(len(latitude))
    return offsets(origin["latitude"] * ones, origin["longitude"] * ones, latitude.to_numpy(), longitude.to_numpy())


def _sin_cos_of_track(start: Floats) -> tuple[Floats, Floats]:
    track_rad = np.radians(start[State.TRACK, :, None])
    return np.sin(track_rad), np.cos(track_rad)


def _convergence_deg(start: Floats, end: Floats) -> Floats:
    """How much the track of straight flight changes between two places, as the meridians close in."""
    first, last = np.radians(start[State.LATITUDE, :, None]), np.radians(end[State.LATITUDE])
    middle, half_north = (last + first) / 2, (last - first) / 2
    half_east = np.radians(wrap_deg(end[State.LONGITUDE] - start[State.LONGITUDE, :, None])) / 2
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
