"""How the two aircraft met, how fast, and how serious it was."""

from typing import Any

import numpy as np

from airside.arrays import wrap_deg
from airside.conflict.losses.encounter import Encounter
from airside.flights.units import M_PER_NM

SEVERITIES = ("low", "moderate", "high", "critical")
# The steps are our own, after those of EUROCONTROL's Risk Analysis Tool.
_KEPT_STEPS, _CLOSURE_STEPS_KT, _CLOSURE_STEPS_FPM = (0.75, 0.5, 0.25), (85, 205, 700), (1000, 2000, 4000)
_MODERATE_POINTS, _HIGH_POINTS = 3, 5
_BEFORE_S, _AFTER_S = 10, 30
_LEVEL_FPM, _SAME_LEVEL_FT, _HOVER_KT = 300.0, 100.0, 15.0
# Same and reciprocal tracks, as ICAO Doc 4444 has them.
_SAME_TRACK_DEG, _RECIPROCAL_DEG = 45.0, 135.0

# TCAS II, as NASA's DAIDALUS has it: up to this height in feet, tau in seconds, DMOD in NM and the vertical threshold.
_TCAS = np.array(
    [
        (2350, 15, 0.20, 600),
        (5000, 20, 0.35, 600),
        (10_000, 25, 0.55, 600),
        (20_000, 30, 0.80, 600),
        (42_000, 35, 1.10, 700),
        (np.inf, 35, 1.10, 800),
    ]
)
_LOWEST_ADVISORY_FT = 1000.0
_TCAS_BEFORE_S = 35


def measure(encounter: Encounter, ground_ft: float) -> dict[str, Any]:
    """The closure, `geometry`, `severity` and `tcas_reached`. `ground_ft` is the height of the ground there."""
    worst = encounter.worst
    lead_up = slice(worst - _BEFORE_S, worst + 1)
    # The rate at which the distance shrinks is nil at any closest approach, so closure is the relative speed.
    closure_kt = float(np.hypot(*encounter.relative_kt[:, worst]))
    closure_fpm = float(np.nanmax(np.abs(encounter.b.climb_fpm - encounter.a.climb_fpm)[lead_up]))
    converged = (encounter.closing_kt[lead_up] > 0).any()
    closure_points = max(
        np.searchsorted(_CLOSURE_STEPS_KT, closure_kt), np.searchsorted(_CLOSURE_STEPS_FPM, closure_fpm)
    )
    points = 2 * sum(encounter.loss.kept_share <= step for step in _KEPT_STEPS) + (closure_points if converged else 0)
    grade = -1 if encounter.loss.near_collision else int(points >= _MODERATE_POINTS) + int(points >= _HIGH_POINTS)
    return {
        "closure_kt": closure_kt,
        "vertical_closure_fpm": closure_fpm,
        "geometry": _geometry(encounter),
        "severity": SEVERITIES[grade],
        "tcas_reached": _reaches_tcas(encounter, ground_ft),
    }


def _geometry(encounter: Encounter) -> str:
    if _is_level_off(encounter):
        return "level_off"
    # The track of a helicopter that hovers is noise.
    if min(encounter.a.speed_kt[encounter.worst], encounter.b.speed_kt[encounter.worst]) < _HOVER_KT:
        return "crossing"
    angle_deg = abs(wrap_deg(encounter.a.track - encounter.b.track)[encounter.worst])
    return "overtaking" if angle_deg < _SAME_TRACK_DEG else "head_on" if angle_deg > _RECIPROCAL_DEG else "crossing"


def _is_level_off(encounter: Encounter) -> bool:
    """One climbed or descended too near the level that the other held, and stopped short of it."""
    first, last = np.flatnonzero(encounter.is_lost)[[0, -1]]
    before, after = slice(first - _AFTER_S, first + 1), slice(first, last + 1)
    was_separated = (np.abs(encounter.above_ft[before]) >= encounter.loss.minimum_ft - encounter.tolerance_ft).any()
    if not was_separated or encounter.loss.least_vertical_ft < _SAME_LEVEL_FT:
        return False
    towards = np.sign(encounter.above_ft[first])
    for rate_fpm, other in (
        (towards * encounter.a.climb_fpm, encounter.b),
        (-towards * encounter.b.climb_fpm, encounter.a),
    ):
        holds = np.nanmedian(np.abs(other.climb_fpm[first - _AFTER_S : last + 1])) < _LEVEL_FPM
        if holds and (rate_fpm[before] > _LEVEL_FPM).any() and (rate_fpm[after] < _LEVEL_FPM / 2).any():
            return True
    return False


def _reaches_tcas(encounter: Encounter, ground_ft: float) -> bool:
    """Whether either aircraft met the thresholds of a resolution advisory.

    After Muñoz, Narkawicz and Chamberlain 2013, "A TCAS-II Resolution Advisory Detection Algorithm".
    """
    loss, range_nm, closing = encounter.loss, encounter.apart_m / M_PER_NM, encounter.closing_kt / 3600
    speed = np.hypot(*encounter.relative_kt) / 3600
    miss_nm = range_nm * np.sqrt((1 - (closing / speed.clip(1e-9)) ** 2).clip(0))
    gap_ft = np.abs(encounter.above_ft)
    closing_fps = np.sign(encounter.above_ft) * (encounter.a.climb_fpm - encounter.b.climb_fpm) / 60
    is_during = (encounter.seconds >= loss.start_s - _TCAS_BEFORE_S) & (encounter.seconds <= loss.stop_s)
    for own in (encounter.a, encounter.b):
        # The lowest band goes by radio height.
        altitude = np.nan_to_num(own.altitude)
        band = np.where(altitude - ground_ft <= _TCAS[0, 0], 0, np.searchsorted(_TCAS[:, 0], altitude).clip(1))
        _, tau_s, dmod_nm, threshold_ft = _TCAS[band].T
        is_due = (range_nm**2 - dmod_nm**2 <= tau_s * range_nm * closing) & (miss_nm <= dmod_nm)
        is_level_with = (gap_ft <= threshold_ft) | (gap_ft <= tau_s * closing_fps)
        is_armed = is_during & (altitude - ground_ft >= _LOWEST_ADVISORY_FT)
        if (is_armed & (is_due | (range_nm <= dmod_nm)) & is_level_with).any():
            return True
    return False
