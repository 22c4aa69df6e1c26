"""Whether two blocks of rays are of one recording, and the two as one."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from airside.arrays import Floats, Ints, wrap_deg
from airside.readers.scans.rays import Rays
from airside.readers.scans.sweeps import SAME_ELEVATION_DEG, SAME_POINTING_DEG

# An export may round times to the second, ranges to the metre, and angles and velocities to a tenth.
SAME_TIME = np.timedelta64(1001, "ms")
_SAME_RANGE_M = 0.51
_SAME_ANGLE_DEG = 0.051
_SAME_VELOCITY_MPS = 0.051
_SAME_PLACE_DEG = 1e-4
_AGREEING_SHARE = 0.9
_MOST_STEPS_MISSED = 3.5
_WIDEST_STEP_DEG = 80.0  # a wider one leads to the next cycle of a DBS scan
_RAYS_AT_AN_END = 10
_FACTS = [field.name for field in fields(Rays)[5:]]


def could_be_one_instrument(one: Rays, other: Rays) -> bool:
    """The gates of one are among the other's, and nothing that both files state differs."""
    fewer, more = sorted((one, other), key=lambda rays: len(rays.range_m))
    for name, tolerance in (("latitude", _SAME_PLACE_DEG), ("longitude", _SAME_PLACE_DEG), ("pulse_ns", 1.0)):
        ours, theirs = getattr(one, name), getattr(other, name)
        if ours is not None and theirs is not None and abs(ours - theirs) > tolerance:
            return False
    return bool((np.abs(more.range_m[_nearest_gates(fewer, more)] - fewer.range_m) <= _SAME_RANGE_M).all())


def _nearest_gates(rays: Rays, among: Rays) -> Ints:
    if np.array_equal(rays.range_m, among.range_m) and (np.diff(rays.range_m) > 0).all():
        return np.arange(len(rays.range_m))
    return np.abs(rays.range_m[:, None] - among.range_m).argmin(axis=1)


def _on_gates(rays: Rays, of: Rays, values: Floats | None) -> Floats:
    """Values of `rays`, spread over the gates of another block that has all of theirs."""
    spread = np.full((len(rays.time), len(of.range_m)), np.nan)
    if values is not None:
        spread[:, _nearest_gates(rays, of)] = values
    return spread


def twins(one: Rays, other: Rays) -> Ints:
    """For each ray of `other`, the ray of `one` with its time and direction, or -1."""
    found = np.full(len(other.time), -1)
    if other.time.min() - one.time.max() > SAME_TIME:
        return found

    def scaled(rays: Rays) -> Floats:
        # Round the circle, so that 359.99° is beside 0°.
        azimuth, radius = np.radians(rays.azimuth_deg), np.degrees(1) / _SAME_ANGLE_DEG
        elapsed = (rays.time - one.time[0]) / SAME_TIME
        return np.c_[elapsed, radius * np.sin(azimuth), radius * np.cos(azimuth), rays.elevation_deg / _SAME_ANGLE_DEG]

    distance, nearest = KDTree(scaled(one)).query(scaled(other), p=np.inf, distance_upper_bound=1)
    return np.where(np.isfinite(distance), nearest, found)


def agree(one: Rays, other: Rays, twin: Ints) -> bool:
    """Whether twin rays hold the same velocities. Two instruments may well point alike at the same time."""
    has_twin = np.flatnonzero(twin >= 0)
    gaps = _velocity_gaps(one.take_rays(twin[has_twin]), other.take_rays(has_twin))
    return bool((gaps <= _SAME_VELOCITY_MPS).sum() >= _AGREEING_SHARE * len(gaps))


def _velocity_gaps(one: Rays, other: Rays) -> Floats:
    widest = max(one, other, key=lambda rays: len(rays.range_m))
    gaps = np.abs(_on_gates(one, widest, one.velocity_mps) - _on_gates(other, widest, other.velocity_mps))
    return gaps[np.isfinite(gaps)]


def jump_mps(one: Rays, other: Rays) -> float:
    """How the wind jumps where `other` carries on the last sweep of `one`. Infinite if it does not carry it on."""
    end = np.s_[-_RAYS_AT_AN_END:]
    azimuth = np.r_[one.azimuth_deg[end], other.azimuth_deg[:_RAYS_AT_AN_END]]
    time = np.r_[one.time[end], other.time[:_RAYS_AT_AN_END]]
    at = len(one.time[end]) - 1
    steps, pauses = wrap_deg(np.diff(azimuth)), np.diff(time)
    beside = np.delete(steps, at)[max(at - 1, 0) : at + 1]
    turns_on = (steps[at] * beside > 0) & (abs(steps[at]) <= _MOST_STEPS_MISSED * np.abs(beside))
    if (
        not SAME_POINTING_DEG < abs(steps[at]) < _WIDEST_STEP_DEG
        or (len(beside) and not turns_on.any())
        or abs(one.elevation_deg[-1] - other.elevation_deg[0]) > SAME_ELEVATION_DEG
        or not np.timedelta64(0) <= pauses[at] <= _MOST_STEPS_MISSED * np.median(pauses) + SAME_TIME
    ):
        return np.inf
    gaps = _velocity_gaps(one.take_rays(np.array([-1])), other.take_rays(np.array([0])))
    return float(np.median(gaps)) if len(gaps) else 0.0


def facts_known(rays: Rays) -> int:
    return sum(getattr(rays, name) is not None for name in _FACTS)


def merged(main: Rays, other: Rays, twin: Ints) -> Rays:
    """The rays of `main`, then those of `other` that have no twin in it. `other` fills what `main` lacks."""
    widest, is_new = max(main, other, key=lambda rays: len(rays.range_m)), twin < 0
    both = twin[~is_new]
    # A gate with a signal and no velocity was blanked on purpose, and stays so.
    is_blanked = np.isnan(_on_gates(main, widest, main.velocity_mps)) & ~np.isnan(_on_gates(main, widest, main.cnr_db))

    def values(ours: Floats | None, theirs: Floats | None) -> Floats:
        ours, theirs = _on_gates(main, widest, ours), _on_gates(other, widest, theirs)
        ours[both] = np.where(np.isnan(ours[both]) & ~is_blanked[both], theirs[~is_new], ours[both])
        return np.concatenate([ours, theirs[is_new]])

    facts: dict[str, Any] = {name: getattr(other, name) for name in _FACTS if getattr(main, name) is None}
    facts |= {
        "time": np.r_[main.time, other.time[is_new]],
        "azimuth_deg": np.r_[main.azimuth_deg, other.azimuth_deg[is_new]],
        "elevation_deg": np.r_[main.elevation_deg, other.elevation_deg[is_new]],
        "range_m": widest.range_m,
        "velocity_mps": values(main.velocity_mps, other.velocity_mps),
        "cnr_db": None if main.cnr_db is None and other.cnr_db is None else values(main.cnr_db, other.cnr_db),
    }
    return replace(main, **facts)
