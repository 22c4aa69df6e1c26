"""Motion in the aircraft's own frame, and the predictions that need no learning.

A motion is an array (..., horizon, quantity) of changes since the aircraft's last known point: metres along
and to the right of its track, feet, knots, and degrees turned to the right.
"""

import numpy as np

from airside.arrays import Floats, wrap_deg
from airside.flights.geodesy import moved, offsets
from airside.flights.units import MPS_PER_KT

ALONG, ACROSS, HEIGHT, PACE, TURN = range(5)
QUANTITIES = 5
# What changes sign in a mirror.
MIRROR = np.array([1, -1, 1, 1, -1], np.float32)
_LOWEST_FT = -500.0
_TURN_LASTS_S = 10.0
_CLIMB_LASTS_S = 500.0


def motion_between(start: Floats, end: Floats) -> Floats:
    """`start` is traffic's numbers as (column, aircraft), and `end` as (column, aircraft, horizon)."""
    horizons = end.shape[-1]
    east, north = offsets(*np.repeat(start[:2], horizons, axis=1), *end[:2].reshape(2, -1)).reshape(2, -1, horizons)
    sin, cos = (part(np.radians(start[4]))[:, None] for part in (np.sin, np.cos))
    change = end[2:5] - start[2:5, :, None]
    return np.stack(
        [
            east * sin + north * cos,
            east * cos - north * sin,
            *change[:2],
            wrap_deg(change[2] - _convergence_deg(start, end)),
        ],
        axis=-1,
    )


def after_motion(start: Floats, motion: Floats) -> Floats:
    """Latitude, longitude, altitude, speed and track, as (column, aircraft, horizon). The inverse of the above."""
    along, across, height, pace, turn = np.moveaxis(motion.astype(float), -1, 0)
    sin, cos = (part(np.radians(start[4]))[:, None] for part in (np.sin, np.cos))
    east, north = (along * sin + across * cos).ravel(), (along * cos - across * sin).ravel()
    latitude, longitude = np.repeat(start[:2], along.shape[1], axis=1)
    position = moved(latitude, longitude, east, north).reshape(2, *along.shape)
    speed_kt = (start[3, :, None] + pace).clip(0)
    return np.stack(
        [
            *position,
            start[2, :, None] + height,
            speed_kt,
            (start[4, :, None] + turn + _convergence_deg(start, position)) % 360,
        ]
    )


def _convergence_deg(start: Floats, end: Floats) -> Floats:
    """How much the track of straight flight changes between two places, as the meridians close in."""
    latitude, half_east = np.radians(start[0, :, None]), np.radians(wrap_deg(end[1] - start[1, :, None])) / 2
    middle, half_north = (np.radians(end[0]) + latitude) / 2, (np.radians(end[0]) - latitude) / 2
    return 2 * np.degrees(np.arctan2(np.sin(half_east) * np.sin(middle), np.cos(half_east) * np.cos(half_north)))


def unexplained(start: Floats, past: Floats, back_s: Floats) -> Floats:
    """The motion back to each of these times, less what the present speed, track and climb would make of it."""
    surprise = past.copy()
    surprise[..., ALONG] += start[3, :, None] * MPS_PER_KT * back_s
    surprise[..., HEIGHT] += start[5, :, None] * back_s / 60
    return surprise


def above_ground(start: Floats, height_ft: Floats) -> Floats:
    """A change of altitude, as (aircraft, horizon), that ends at the ground at most."""
    return np.maximum(height_ft, np.minimum(_LOWEST_FT - start[2, :, None], 0))


def dead_reckoning(start: Floats, ahead_s: Floats) -> Floats:
    """Constant speed, track and climb, down to the ground at most."""
    return _arc(start, ahead_s, 0 * ahead_s, 0 * ahead_s, ahead_s)


def constant_turn(start: Floats, ahead_s: Floats, turn_rate_dps: Floats) -> Floats:
    return _arc(start, ahead_s, turn_rate_dps[:, None] * ahead_s, ahead_s, ahead_s)


def fading_turn(start: Floats, ahead_s: Floats, turn_rate_dps: Floats) -> Floats:
    """A turn or a climb soon ends. This is the answer wherever no past flight shows the way."""
    turning_s, climbing_s = (lasts * -np.expm1(-ahead_s / lasts) for lasts in (_TURN_LASTS_S, _CLIMB_LASTS_S))
    return _arc(start, ahead_s, turn_rate_dps[:, None] * turning_s, turning_s, climbing_s)


def _arc(start: Floats, ahead_s: Floats, turned_deg: Floats, turning_s: Floats, climbing_s: Floats) -> Floats:
    """An even turn, then straight on."""
    speed_mps, angle = start[3, :, None] * MPS_PER_KT, np.radians(turned_deg)
    chord_s, straight_s = turning_s * np.sinc(angle / (2 * np.pi)), ahead_s - turning_s
    along = speed_mps * (chord_s * np.cos(angle / 2) + straight_s * np.cos(angle))
    across = speed_mps * (chord_s * np.sin(angle / 2) + straight_s * np.sin(angle))
    height = above_ground(start, start[5, :, None] * climbing_s / 60)
    return np.stack([along, across, height, 0 * along, wrap_deg(turned_deg)], axis=-1)
