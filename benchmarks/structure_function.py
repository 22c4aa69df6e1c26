"""Sectors and their structure functions, beside a plain NumPy loop over the sectors."""

from typing import Any

import numpy as np

from airside.arrays import Floats
from airside.turbulence.measuring.sectors import lay_sectors
from airside.turbulence.measuring.structure import structure_functions
from benchmarks._timing import fastest

# Rays and gates: the paper's instrument, a short sweep, and a dense long one.
SIZES = [(72, 199), (72, 60), (360, 400)]


def plain_loop(velocity: Floats, azimuth_deg: Floats, spacing_deg: float) -> Floats:
    """Sectors of 30° by 11 gates around a full circle. Rays on a sector's edge count by half."""
    starts = range(0, velocity.shape[1] - 10, 5)
    result = np.empty((24, len(starts), 10))
    for row, centre in enumerate(range(0, 360, 15)):
        apart = np.abs((azimuth_deg - centre + 180) % 360 - 180)
        rays = apart < 15 + spacing_deg / 2
        weights, wedge = np.where(apart[rays] > 15 - spacing_deg / 2, 0.5, 1.0), velocity[rays]
        for column, start in enumerate(starts):
            sector = wedge[:, start : start + 11]
            for lag in range(1, 11):
                squares = (sector[:, lag:] - sector[:, :-lag]) ** 2
                pairs = weights @ np.isfinite(squares).sum(axis=1)
                result[row, column, lag - 1] = weights @ np.nansum(squares, axis=1) / pairs if pairs else np.nan
    return result


def compare(rays: int, gates: int) -> dict[str, Any]:
    rng = np.random.default_rng(rays + gates)
    velocity = rng.standard_normal((rays, gates)).cumsum(axis=1)
    velocity[rng.random(velocity.shape) < 0.05] = np.nan
    azimuth_deg, range_m = np.arange(rays) * 360 / rays, 45 + 30.0 * np.arange(gates)
    ours_s, ours = fastest(lambda: structure_functions(velocity, lay_sectors(azimuth_deg, range_m)), 20)
    peer_s, peer = fastest(lambda: plain_loop(velocity, azimuth_deg, 360 / rays))
    np.testing.assert_allclose(ours, peer, rtol=1e-6)
    return {"rays": rays, "gates": gates, "ours_s": ours_s, "peer_s": peer_s, "ratio": peer_s / ours_s}


def run() -> dict[str, Any]:
    cases = [compare(*size) for size in SIZES]
    return {"cases": cases, "ratio": min(case["ratio"] for case in cases)}
