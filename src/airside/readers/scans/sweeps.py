"""Split a file's rays into PPI sweeps, whether the head turns on and on or goes back and forth."""

from collections import Counter
from dataclasses import replace

import numpy as np

from airside.arrays import Floats, Ints, wrap_deg
from airside.readers.scans.rays import Rays

MIN_RAYS = 6
MIN_GATES = 11
_MIN_SPAN_DEG = 5.0
_MAX_ELEVATION_DEG = 80.0
SAME_POINTING_DEG = 0.05
SAME_ELEVATION_DEG = 0.3
MAX_PAUSE_S = 120.0
NOT_POINTED = "no time or angle"


def split_sweeps(rays: Rays) -> tuple[list[Rays], Counter[str]]:
    """The sweeps, and how many rays were left out for each reason.

    A sweep's azimuths rise, do not wrap, and are those of the middle of each ray.
    """
    sweeps, _, reasons = sweeps_and_rest(rays)
    return sweeps, +Counter({NOT_POINTED: int((~rays.is_pointed).sum()), **Counter(reasons)})


def sweeps_and_rest(rays: Rays) -> tuple[list[Rays], Rays, np.ndarray]:
    """The sweeps, the other rays that have a time and a direction, and why each of those is in no sweep."""
    rays = _facing_forward(rays.take_rays(np.flatnonzero(rays.is_pointed)))
    reason = _why_not_ppi(rays)
    candidates = np.flatnonzero(reason == "")
    sweeps = []
    for run in _runs(rays, candidates):
        sweep = _as_sweep(rays.take_rays(run))
        if len(run) < MIN_RAYS or np.ptp(sweep.azimuth_deg) < _MIN_SPAN_DEG:
            reason[run] = f"too short a sweep (under {MIN_RAYS} rays or {_MIN_SPAN_DEG:g}°)"
        elif len(sweep.range_m) < MIN_GATES:
            reason[run] = f"fewer than {MIN_GATES} gates"
        else:
            sweeps.append(sweep)
    rest = np.flatnonzero(reason != "")
    return sweeps, rays.take_rays(rest), reason[rest]


def sweep_starts(rays: Rays) -> Ints:
    """The rays at which a sweep begins, however short it is."""
    rays = _facing_forward(rays)
    return np.array([run[0] for run in _runs(rays, np.flatnonzero(_why_not_ppi(rays) == ""))], int)


def _facing_forward(rays: Rays) -> Rays:
    """Some heads go over the top: 170° elevation is 10° in the opposite direction."""
    over = rays.elevation_deg > 90
    return replace(
        rays,
        azimuth_deg=np.where(over, rays.azimuth_deg + 180, rays.azimuth_deg) % 360,
        elevation_deg=np.where(over, 180 - rays.elevation_deg, rays.elevation_deg),
    )


def _why_not_ppi(rays: Rays) -> np.ndarray:
    turns = np.abs(wrap_deg(np.diff(rays.azimuth_deg))) > SAME_POINTING_DEG
    tilts = np.abs(np.diff(rays.elevation_deg)) > SAME_POINTING_DEG
    reason = np.full(len(rays.time), "", dtype=object)
    edges = np.r_[0, np.flatnonzero(turns) + 1, len(reason)]
    for at in np.flatnonzero((np.diff(edges) > 2) | (len(edges) == 2)):
        run, is_whole_file = np.arange(edges[at], edges[at + 1]), len(edges) == 2
        if len(run):
            if tilts[run[:-1]].sum() > len(run) / 3 and np.ptp(rays.elevation_deg[run]) > 1:
                reason[run] = "an RHI"
            else:
                # One ray stays, for a head that rests at each azimuth of a PPI.
                reason[run if is_whole_file else run[1:]] = "a stare"
    reason[(reason == "") & (rays.elevation_deg > _MAX_ELEVATION_DEG)] = "a stare"
    return reason


def _runs(rays: Rays, candidates: Ints) -> list[Ints]:
    if not len(candidates):
        return []
    steps = wrap_deg(np.diff(rays.azimuth_deg[candidates]))
    pauses = np.diff(rays.time[candidates]) / np.timedelta64(1, "s")
    elevation = rays.elevation_deg[candidates]
    moving = np.abs(steps)[np.abs(steps) > SAME_POINTING_DEG]
    usual_step = float(np.median(moving)) if len(moving) else 0.0
    # Times that are rounded to the minute, or given once a sweep, tick far less often than rays come.
    longest_pause = max(MAX_PAUSE_S, 5 * float(np.median(pauses)) if len(pauses) else 0.0)
    # A file may mix fine and coarse patterns, so a step like the next is never the way to a first ray.
    is_leap = np.abs(steps) > 3 * np.maximum(usual_step, np.abs(np.append(steps[1:], 0)))
    starts, turned = [0], 0.0
    for index, step in enumerate(steps.tolist(), start=1):
        if (
            (step * turned < 0 and abs(step) > SAME_POINTING_DEG and abs(turned) > SAME_POINTING_DEG)
            or abs(turned + step) > 360 - usual_step / 2
            or (turned == 0 and is_leap[index - 1])
            or abs(elevation[index] - elevation[starts[-1]]) > SAME_ELEVATION_DEG
            or not 0 <= pauses[index - 1] <= longest_pause
        ):
            starts.append(index)
            turned = 0.0
        else:
            turned += step
    return np.split(candidates, starts[1:])


def _as_sweep(rays: Rays) -> Rays:
    azimuth: Floats = np.unwrap(rays.azimuth_deg, period=360)
    if rays.azimuth_at_ray_end and len(azimuth) > 1:
        azimuth = azimuth - np.median(np.diff(azimuth)) / 2
    azimuth = azimuth - 360 * np.floor(azimuth.min() / 360)
    sweep = replace(rays, azimuth_deg=azimuth, azimuth_at_ray_end=False).take_rays(np.argsort(azimuth, kind="stable"))
    return with_own_gates(sweep)


def with_own_gates(scan: Rays) -> Rays:
    """In order of range. In a table of several scan patterns, the gates of the others are empty, and are left out."""
    has_data = np.isfinite(scan.velocity_mps).any(axis=0)
    own = np.flatnonzero(has_data) if has_data.sum() >= MIN_GATES else np.arange(len(scan.range_m))
    return scan.take_gates(own[np.argsort(scan.range_m[own])])
