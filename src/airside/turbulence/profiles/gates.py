"""The gates of a scan that a profile can use."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter

from airside.arrays import Bools, Floats, ratio
from airside.readers.scans.patterns import ScanKind
from airside.readers.scans.rays import Rays
from airside.turbulence.measuring.screening import Gate, screen_gates
from airside.turbulence.measuring.sweep import UnusableGates, independent_gates
from airside.turbulence.settings import InstrumentSettings

# Hand-placed gates that lie this close overlap, so the velocity between them is known.
_WIDEST_BRIDGE_M = 25.0
_EVEN_SPACING_M = 30.0
_MANY_GATES = 100
_GATES_PAST_SIGNAL = 8
_MOST_JUMP_MPS = 6.0  # from one ray to the next
_NEARBY = (5, 5)  # rays, gates
_LEAST_STEADY_SHARE = 0.5
_MOST_WILD_SHARE = 0.15
_GATES_A_GROUP, _MOST_GROUPS = 50, 40
# The outgoing pulse leaves an echo in the first gates, which is the same in every ray.
_BLIND_SCATTER_MPS = 0.05
_FARTHEST_BLIND_M = 600.0
_BLIND_MARGIN_M = 100.0


def usable_gates(kind: ScanKind, scan: Rays, assumed: InstrumentSettings) -> Rays:
    """Evenly spaced gates that do not overlap, with NaN in those that do not measure the air."""
    gate_length_m = scan.gate_length_m or assumed.gate_length_m
    try:
        scan, gate_length_m = independent_gates(scan, gate_length_m)
    except UnusableGates as reason:
        steps = np.diff(scan.range_m)
        if not ((steps <= _WIDEST_BRIDGE_M).any() and np.ptp(steps) > 1):
            raise reason from None
        scan, gate_length_m = independent_gates(_evened(scan), gate_length_m)
    scan = replace(scan, gate_length_m=gate_length_m, pulse_ns=scan.pulse_ns or assumed.pulse_ns)
    if assumed.min_cnr_db is not None:
        scan = replace(scan, min_cnr_db=assumed.min_cnr_db)
    if scan.cnr_db is not None and len(scan.range_m) > _MANY_GATES:  # most of them lie above the aerosol
        has_signal = (scan.cnr_db >= scan.min_cnr_db).mean(axis=0) > 0.1
        scan = scan.take_gates(np.s_[: np.flatnonzero(has_signal).max(initial=0) + _GATES_PAST_SIGNAL])
    verdict = screen_gates(scan)
    return screened(scan, _steady(scan, verdict) if kind in ("stare", "rhi") else verdict == Gate.USED)


def _steady(scan: Rays, verdict: np.ndarray) -> Bools:
    """The used gates that a ray beside them bears out, away from those that none does.

    Where gates overlap, noise runs in streaks along the ray, which pass for air. So does whatever lies behind a hill,
    if the instrument's noise is above the limit of CNR.
    """
    is_used = verdict == Gate.USED
    jumps_mps = np.abs(np.diff(np.where(is_used, scan.velocity_mps, np.nan), axis=0))
    # An instrument that has stalled repeats its last ray.
    is_fresh = (jumps_mps > 0).any(axis=1, keepdims=True)
    is_near = np.pad((jumps_mps <= _MOST_JUMP_MPS) & is_fresh, ((1, 1), (0, 0)))
    is_steady = is_near[1:] | is_near[:-1]
    if scan.cnr_db is not None:
        is_judged = (is_used | (verdict == Gate.OUTLIER_OR_NOISE)) & np.isfinite(scan.cnr_db)
        is_steady &= ~(scan.cnr_db < _noise_floor_db(scan.cnr_db[is_judged], ~is_steady[is_judged]))
    return is_steady & (uniform_filter(is_steady.astype(float), _NEARBY) > _LEAST_STEADY_SHARE)


def _noise_floor_db(cnr_db: Floats, is_wild: Bools) -> float:
    """The weakest signal at which few gates are wild."""
    order = np.argsort(cnr_db)
    for group in np.array_split(order, np.clip(len(order) // _GATES_A_GROUP, 1, _MOST_GROUPS)):
        if len(group) and is_wild[group].mean() <= _MOST_WILD_SHARE:
            return float(cnr_db[group[0]])
    return np.inf


def screened(scan: Rays, is_used: Bools) -> Rays:
    """Also without the blind gates, which would read as calm."""
    velocity, counts = np.where(is_used, scan.velocity_mps, 0.0), is_used.sum(axis=0)
    mean = ratio(velocity.sum(axis=0), counts)
    scatter = np.sqrt(ratio((is_used * (velocity - mean) ** 2).sum(axis=0), counts))
    is_near = np.cumsum(scatter > _BLIND_SCATTER_MPS) == 0
    blind_m = scan.range_m[is_near & np.isfinite(scatter)].max(initial=-np.inf)
    # Beyond that distance it is the air that is still.
    is_blind = (scan.range_m <= blind_m + _BLIND_MARGIN_M) & (blind_m <= _FARTHEST_BLIND_M)
    return replace(scan, velocity_mps=np.where(is_used & ~is_blind, scan.velocity_mps, np.nan))


def _evened(scan: Rays) -> Rays:
    """For gates that were placed by hand, in clusters around points of interest."""
    range_m, first = np.unique(scan.range_m, return_index=True)
    even_m = np.arange(range_m[0], range_m[-1], _EVEN_SPACING_M)
    if len(even_m) < 2:
        raise UnusableGates("unevenly spaced gates")
    below = np.searchsorted(range_m, even_m, side="right") - 1
    gap_m = range_m[below + 1] - range_m[below]
    share = np.where(gap_m <= _WIDEST_BRIDGE_M, (even_m - range_m[below]) / gap_m, np.nan)

    def between(values: Floats) -> Floats:
        return values[:, first[below]] * (1 - share) + values[:, first[below + 1]] * share

    cnr_db = None if scan.cnr_db is None else between(scan.cnr_db)
    return replace(scan, range_m=even_m, velocity_mps=between(scan.velocity_mps), cnr_db=cnr_db)
