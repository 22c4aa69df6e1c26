"""Sectors of a sweep that overlap by half, and sums over them."""

from dataclasses import dataclass, replace

import numpy as np

from airside.arrays import Bools, Floats, Ints, ratio, wrap_deg

LAGS = 10
_MIN_RAYS_A_SECTOR = 4
_MIN_SCANNED_SHARE = 0.6
_LAG_M = 30.0


@dataclass(frozen=True)
class SectorGrid:
    """Sectors as (azimuth, range). Their azimuths are multiples of half their width, the same in every sweep."""

    azimuth_deg: Floats
    range_m: Floats
    width_deg: float
    length_m: float
    ray_weights: Floats  # (azimuth, ray): how much of the ray's own wedge lies in the sector
    scanned_rays: Floats  # (azimuth,): how many rays a sweep with no gaps would have there
    first_gate: Ints
    gates: int
    lag_gates: int
    is_full_circle: bool

    def total(self, values: Floats) -> Floats:
        """Sum (..., ray, gate) over each sector."""
        running = np.zeros((*values.shape[:-2], len(self.azimuth_deg), values.shape[-1] + 1))
        np.cumsum(self.ray_weights @ values, axis=-1, out=running[..., 1:])
        return running[..., self.first_gate + self.gates] - running[..., self.first_gate]

    def mean(self, values: Floats) -> Floats:
        """The mean of the values that are not NaN."""
        known = ~np.isnan(values)
        return ratio(self.total(np.where(known, values, 0.0)), self.total(known.astype(float)) - 1e-9)

    def core(self) -> "SectorGrid":
        """The same sectors without the two gates at each end."""
        return replace(self, first_gate=self.first_gate + 2, gates=self.gates - 4)

    def share(self, gates: Bools) -> Floats:
        """The share of each sector's gates that are marked. Rays absent from the file count as unmarked."""
        return np.minimum(self.total(gates.astype(float)) / (self.scanned_rays[:, None] * self.gates), 1.0)


def ray_spacing_deg(azimuth_deg: Floats) -> float:
    steps = np.diff(azimuth_deg)
    return float(np.median(steps[steps > 0.01]))


def lay_sectors(azimuth_deg: Floats, range_m: Floats, width_deg: float = 30.0, length_m: float = 300.0) -> SectorGrid:
    """Sectors for rising azimuths and evenly spaced gates, grown where needed to hold four rays and ten lags."""
    spacing_deg, gate_m = ray_spacing_deg(azimuth_deg), float(range_m[1] - range_m[0])
    # A whole number of half-widths closes the circle.
    steps = min(round(720 / width_deg), int(720 / (_MIN_RAYS_A_SECTOR * spacing_deg) + 0.1))
    width_deg = 720 / max(steps, 4)
    start_deg, end_deg = azimuth_deg[0] - spacing_deg / 2, azimuth_deg[-1] + spacing_deg / 2
    is_full_circle = end_deg - start_deg >= 360 - 1.5 * spacing_deg
    if is_full_circle:
        centres = np.arange(round(720 / width_deg)) * width_deg / 2
        scanned_deg = np.full(len(centres), width_deg)
    else:
        centres = np.arange(np.floor(2 * start_deg / width_deg), np.ceil(2 * end_deg / width_deg) + 1) * width_deg / 2
        scanned_deg = np.minimum(centres + width_deg / 2, end_deg) - np.maximum(centres - width_deg / 2, start_deg)
        chosen = np.flatnonzero(scanned_deg >= _MIN_SCANNED_SHARE * width_deg)[: round(720 / width_deg)]
        if not len(chosen):
            chosen = np.array([np.abs(centres - (start_deg + end_deg) / 2).argmin()])
        centres, scanned_deg = centres[chosen], scanned_deg[chosen]
    off_centre_deg = np.abs(wrap_deg(azimuth_deg - centres[:, None]))

    intervals = min(max(LAGS, 2 * round(length_m / gate_m / 2)), len(range_m) - 1)
    first_gate = np.arange(0, len(range_m) - intervals, intervals // 2)
    return SectorGrid(
        azimuth_deg=centres % 360,
        range_m=range_m[first_gate] + intervals * gate_m / 2,
        width_deg=width_deg,
        length_m=intervals * gate_m,
        ray_weights=np.clip((width_deg / 2 - off_centre_deg) / spacing_deg + 0.5, 0, 1),
        scanned_rays=scanned_deg / spacing_deg,
        first_gate=first_gate,
        gates=intervals + 1,
        lag_gates=max(1, min(int(_LAG_M / gate_m), intervals // LAGS)),
        is_full_circle=bool(is_full_circle),
    )
