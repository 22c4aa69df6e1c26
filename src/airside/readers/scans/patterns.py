"""Split a file's rays into scans of every kind: PPIs, RHIs, stares and DBS cycles."""

from collections import Counter
from dataclasses import replace
from typing import Literal

import numpy as np

from airside.arrays import Bools, Floats, Ints, wrap_deg
from airside.readers.scans.rays import Rays
from airside.readers.scans.sweeps import MAX_PAUSE_S, MIN_RAYS, NOT_POINTED, sweeps_and_rest, with_own_gates

ScanKind = Literal["ppi", "rhi", "stare", "dbs"]

MIN_STARE_RAYS = 12
VERTICAL_DEG = 85.0
_SAME_DIRECTION_DEG = 0.5
_LEAST_TILT_DEG = 0.05
_MOST_TILT_DEG = 10.0
_LEAST_RHI_SPAN_DEG = 2.0
_LEAST_DBS_ELEVATION_DEG = 30.0
_LEAST_DBS_BEAMS = 3
_LEAST_DBS_SPREAD_DEG = 60.0
_SHORT_STARE = f"a stare of under {MIN_STARE_RAYS} rays, or the vertical ray of a DBS cycle, which is too few for EDR"


def split_scans(rays: Rays, stare_window_s: float | None) -> tuple[list[tuple[ScanKind, Rays]], Counter[str]]:
    """The scans, and how many rays were left out for each reason. A long stare is cut into windows.

    Without a window, only the PPIs are looked for.

    A stare is the rays of one direction, whether they follow each other or the head visits others in between. Its
    `swept_share` is the share of the time that the beam spent there.
    """
    sweeps, rest, reasons = sweeps_and_rest(rays)
    scans: list[tuple[ScanKind, Rays]] = [("ppi", sweep) for sweep in sweeps]
    left_out = Counter({NOT_POINTED: int((~rays.is_pointed).sum())})
    if not len(rest.time) or stare_window_s is None:
        return scans, +left_out
    time_s = (rest.time - rest.time[0]) / np.timedelta64(1, "s")
    is_used = np.zeros(len(time_s), bool)
    for run in _rhis(rest, time_s):
        scans.append(("rhi", _as_rhi(rest.take_rays(run))))
        is_used[run] = True

    direction = _directions(rest, ~is_used)
    for cycle in _dbs_cycles(rest, time_s, direction):
        scans.append(("dbs", with_own_gates(rest.take_rays(cycle))))
        is_used[cycle] = True
        # The vertical beam of many cycles is also a stare.
        direction[cycle[rest.elevation_deg[cycle] < VERTICAL_DEG]] = -1
    for window in _stares(time_s, direction, stare_window_s):
        scans.append(("stare", _as_stare(rest, time_s, window)))
        is_used[window] = True
    left_out.update(np.where(reasons == "a stare", _SHORT_STARE, reasons)[~is_used])
    if short_rhi := left_out.pop("an RHI", 0):
        left_out[f"too short an RHI (under {MIN_RAYS} rays or {_LEAST_RHI_SPAN_DEG:g}°)"] = short_rhi
    return scans, +left_out


def _tilts_deg(rays: Rays) -> tuple[Floats, Bools]:
    """The change of elevation from each ray to the next, counted on past the zenith, and whether it keeps its plane."""
    is_upright = rays.elevation_deg > 90 - _SAME_DIRECTION_DEG  # where the azimuth means nothing
    last_slanted = np.maximum.accumulate(np.where(is_upright, 0, np.arange(len(is_upright))))
    turns = np.abs(wrap_deg(np.diff(rays.azimuth_deg[last_slanted])))
    is_behind = np.r_[0, np.cumsum(turns > 90)] % 2 == 1
    tilts = np.diff(np.where(is_behind, 180 - rays.elevation_deg, rays.elevation_deg))
    return tilts, (np.minimum(turns, 180 - turns) <= _SAME_DIRECTION_DEG) | is_upright[last_slanted[:-1]]


def _rhis(rays: Rays, time_s: Floats) -> list[Ints]:
    """Runs in one vertical plane that tilt one way."""
    tilts, is_in_plane = _tilts_deg(rays)
    goes_on = is_in_plane & (np.abs(tilts) <= _MOST_TILT_DEG) & (np.diff(time_s) <= MAX_PAUSE_S)
    way = np.where(np.abs(tilts) > _LEAST_TILT_DEG, np.sign(tilts), 0)
    starts, going, rested = [0], 0, 0
    for index, (joins, now) in enumerate(zip(goes_on.tolist(), way.tolist(), strict=True), start=1):
        # A head that is held up repeats a ray or two. More is a stare.
        rested = 0 if now else rested + 1
        if not joins or now * going < 0 or rested > 2 or not (now or going):
            starts.append(index)
            going = 0
        else:
            going = now or going
    runs = np.split(np.arange(len(time_s)), starts[1:])
    return [run for run in runs if len(run) >= MIN_RAYS and abs(tilts[run[:-1]].sum()) >= _LEAST_RHI_SPAN_DEG]


def _as_rhi(rays: Rays) -> Rays:
    """All rays take the azimuth of the first that is slanted, so elevations past 90° point the other way."""
    azimuth_deg = rays.azimuth_deg[(rays.elevation_deg <= 90 - _SAME_DIRECTION_DEG).argmax()]
    is_behind = np.abs(wrap_deg(rays.azimuth_deg - azimuth_deg)) > 90
    elevation_deg = np.where(is_behind, 180 - rays.elevation_deg, rays.elevation_deg)
    if rays.azimuth_at_ray_end:
        elevation_deg = elevation_deg - np.median(np.diff(elevation_deg)) / 2
    return with_own_gates(replace(rays, azimuth_deg=np.full(len(is_behind), azimuth_deg), elevation_deg=elevation_deg))


def _directions(rays: Rays, is_free: Bools) -> Ints:
    """One number for all the free rays that point alike, and -1 for the others."""
    azimuth, elevation = np.radians(rays.azimuth_deg), np.radians(rays.elevation_deg)
    beams = np.c_[np.sin(azimuth) * np.cos(elevation), np.cos(azimuth) * np.cos(elevation), np.sin(elevation)]
    direction, waiting = np.full(len(beams), -1), np.flatnonzero(is_free)
    while len(waiting):
        is_alike = beams[waiting] @ beams[waiting[0]] >= np.cos(np.radians(_SAME_DIRECTION_DEG))
        direction[waiting[is_alike]] = waiting[0]
        waiting = waiting[~is_alike]
    return direction


def _dbs_cycles(rays: Rays, time_s: Floats, direction: Ints) -> list[Ints]:
    """A few steep beams around the compass. A cycle ends where the head comes back to one of them."""
    visits = np.split(np.arange(len(direction)), np.flatnonzero(np.diff(direction)) + 1)
    cycles: list[list[Ints]] = [[]]
    for visit in visits:
        first, cycle = visit[0], cycles[-1]
        is_beam = direction[first] >= 0 and rays.elevation_deg[first] >= _LEAST_DBS_ELEVATION_DEG
        is_beam &= len(visit) < MIN_STARE_RAYS
        is_again = any(direction[each[0]] == direction[first] for each in cycle)
        if cycle and (not is_beam or is_again or time_s[first] - time_s[cycle[-1][-1]] > MAX_PAUSE_S):
            cycles.append([])
        if is_beam:
            cycles[-1].append(visit)
    whole = [np.concatenate(cycle) for cycle in cycles if len(cycle) >= _LEAST_DBS_BEAMS]
    return [cycle for cycle in whole if _is_spread(rays.azimuth_deg[cycle[rays.elevation_deg[cycle] < VERTICAL_DEG]])]


def _is_spread(azimuth_deg: Floats) -> bool:
    """Whether some two beams are well out of line."""
    apart = np.radians(azimuth_deg[:, None] - azimuth_deg)
    return bool((np.abs(np.sin(apart)) >= np.sin(np.radians(_LEAST_DBS_SPREAD_DEG - 1))).any())


def _stares(time_s: Floats, direction: Ints, window_s: float) -> list[Ints]:
    """Windows of equal length, as near `window_s` as may be."""
    windows = []
    numbers, counts = np.unique(direction[direction >= 0], return_counts=True)
    for number in numbers[counts >= MIN_STARE_RAYS]:
        rays = np.flatnonzero(direction == number)
        for run in np.split(rays, np.flatnonzero(np.diff(time_s[rays]) > MAX_PAUSE_S) + 1):
            if len(run) >= MIN_STARE_RAYS:
                pieces = np.clip(round(np.ptp(time_s[run]) / window_s), 1, len(run) // MIN_STARE_RAYS)
                windows += np.array_split(run, pieces)
    return sorted(windows, key=lambda window: window[0])


def _as_stare(rays: Rays, time_s: Floats, window: Ints) -> Rays:
    period_s = float(np.median(np.diff(time_s[window])))
    ray_s = float(np.median(np.diff(time_s[window[0] : window[-1] + 1])))
    share = min(ray_s / period_s, 1.0) if period_s > 0 else 1.0
    return with_own_gates(replace(rays.take_rays(window), swept_share=share))
