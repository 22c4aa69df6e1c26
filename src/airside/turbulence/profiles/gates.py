"""The gates of a scan that a profile can use."""

from dataclasses import replace

import numpy as np

from airside.arrays import Bools, Floats
from airside.readers.scans.rays import Rays
from airside.turbulence.measuring.screening import Gate, screen_gates
from airside.turbulence.measuring.sweep import UnusableGates, independent_gates
from airside.turbulence.settings import InstrumentSettings

# Hand-placed gates that lie this close overlap, so the velocity between them is known.
_WIDEST_BRIDGE_M = 25.0
_EVEN_SPACING_M = 30.0
_MANY_GATES = 100
_GATES_PAST_SIGNAL = 8
# The outgoing pulse leaves an echo in the first gates, which is the same in every ray.
_BLIND_SCATTER_MPS = 0.05
_FARTHEST_BLIND_M = 600.0
_BLIND_MARGIN_M = 100.0


def usable_gates(scan: Rays, assumed: InstrumentSettings) -> Rays:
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
    return screened(scan, screen_gates(scan) == Gate.USED)


def screened(scan: Rays, is_used: Bools) -> Rays:
    """Also without the blind gates, which would read as calm."""
    velocity = np.ma.masked_array(scan.velocity_mps, ~is_used)
    scatter = velocity.std(axis=0).filled(np.nan)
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
