"""Cut a stare or an RHI into layers, and measure how much the velocity varies in each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import correlate1d, gaussian_filter1d

from airside.arrays import Bools, Floats, Ints, ratio
from airside.readers.scans.patterns import VERTICAL_DEG
from airside.readers.scans.rays import Rays
from airside.turbulence.measuring.bands import FILTERS
from airside.turbulence.profiles.response import RAY_LAGS, SPACINGS_M
from airside.turbulence.scans.ground import beam_height_m

# How fast the eddies may cross the beam. It is fitted, so no wind profile is needed.
SPEEDS_MPS = np.geomspace(0.7, 30, 18)
_LEAST_GATES = 2
_LEAST_RHI_LAYERS = 8
_THINNEST_LAYER_M = 10.0
# Air does not rise or sink for this long, so what stays is the instrument's own bias.
_STEADY_S = 240.0
# Rays that cut the air within this distance, in a moderate wind, share its large eddies.
_CLOSE_M, _MODERATE_WIND_MPS, _LEAST_CORRELATION = 100.0, 7.0, 0.25
_PAUSE_RAYS = 1.6
_WIND_STEP_M = 2.0
_WIND_SMOOTHING_M = (10.0, 40.0)


@dataclass(frozen=True)
class Layers:
    height_m: Floats
    range_m: Floats  # NaN in an RHI, whose layers hold all ranges
    signal_share: Floats
    is_like_noise: Bools  # rays that should share their eddies do not
    powers: Floats  # (layer, band and ray filter): mean squares, or 0
    samples: Floats  # the number in each mean
    spacing_weights: Floats  # (layer, speed, spacing): how far apart the rays are, at each speed
    drift_gates: Floats  # how far the mean wind carries the eddies along the beam, from one ray to the next
    rays_in_mean: int | None = None  # where each gate's mean over time was taken out


def stare_layers(stare: Rays, depth_m: float) -> Layers:
    """Stretches of the beam. Its velocity is NaN where a gate was screened out."""
    velocity, elevation_deg = stare.velocity_mps, float(np.median(stare.elevation_deg))
    gates = max(_LEAST_GATES, round(depth_m / (stare.range_m[1] - stare.range_m[0])))
    layer = np.arange(len(stare.range_m)) // gates
    rays_in_mean = None
    if elevation_deg < VERTICAL_DEG or np.ptp(_seconds(stare)) >= _STEADY_S:
        # This takes out shear, jets and the flow over terrain.
        counts = np.isfinite(velocity).sum(axis=0)
        velocity = velocity - ratio(np.nansum(velocity, axis=0), counts)
        rays_in_mean = int(np.median(counts[counts > 0])) if counts.any() else None
    range_m = np.bincount(layer, stare.range_m) / np.bincount(layer)
    layer = np.broadcast_to(layer, velocity.shape)
    height_m = beam_height_m(range_m, elevation_deg)
    return Layers(height_m, range_m, rays_in_mean=rays_in_mean, **_measured(stare, velocity, layer, 0.0))


def rhi_layers(rhi: Rays, depth_m: float) -> Layers:
    """Level slabs, thinner where the scan is shallow."""
    height_m = beam_height_m(rhi.range_m, rhi.elevation_deg[:, None])
    while depth_m > max(float(np.ptp(height_m)) / _LEAST_RHI_LAYERS, 2 * _THINNEST_LAYER_M):
        depth_m /= 2
    lowest = int(np.floor(height_m.min() / depth_m))
    layer = np.floor(height_m / depth_m).astype(int) - lowest
    middle_m = (lowest + 0.5 + np.arange(layer.max() + 1)) * depth_m
    step_rad = np.radians(np.median(np.abs(np.diff(rhi.elevation_deg))))
    velocity = _less_wind(rhi, height_m, float(np.clip(0.4 * depth_m, *_WIND_SMOOTHING_M)))
    return Layers(middle_m, np.full(len(middle_m), np.nan), **_measured(rhi, velocity, layer, step_rad))


def _less_wind(rhi: Rays, height_m: Floats, smoothing_m: float) -> Floats:
    """Radial velocity less that of a level wind, fitted as a parabola through nearby heights."""
    along_ground = np.cos(np.radians(rhi.elevation_deg))[:, None]
    steps = (height_m - height_m.min()) / _WIND_STEP_M
    level, sigma = steps.round().astype(int), smoothing_m / _WIND_STEP_M
    offset = np.arange(-np.ceil(4 * sigma), np.ceil(4 * sigma) + 1) / sigma

    def moments(values: Floats, count: int) -> Floats:
        by_level = np.bincount(level.ravel(), np.nan_to_num(values).ravel())
        kernels = [np.exp(-(offset**2) / 2) * offset**power for power in range(count)]
        return np.stack([correlate1d(by_level, kernel, mode="constant") for kernel in kernels], axis=1)

    normal = moments(np.isfinite(rhi.velocity_mps) * along_ground**2, 5)[:, np.add.outer(range(3), range(3))]
    target = moments(rhi.velocity_mps * along_ground, 3)
    wind = np.linalg.solve(normal + 1e-3 * np.eye(3), target[..., None])[:, 0, 0]
    wind = gaussian_filter1d(wind, 1)
    return rhi.velocity_mps - along_ground * np.interp(steps, np.arange(len(wind)), wind)


def _seconds(scan: Rays) -> Floats:
    return (scan.time - scan.time[0]) / np.timedelta64(1, "s")


def _ray_times(scan: Rays) -> tuple[float, Ints]:
    """The seconds from one ray to the next, and for each ray the number of pauses before it."""
    steps_s = np.diff(_seconds(scan))
    if (steps_s <= 0).any():  # times are rounded to the second or the minute, or are one for the whole scan
        return float(steps_s.mean()) or 1.0, np.zeros(len(scan.time), int)
    ray_s = float(np.median(steps_s))
    return ray_s, np.cumsum(np.r_[False, steps_s > _PAUSE_RAYS * ray_s])


def _measured(scan: Rays, velocity: Floats, layer: Ints, step_rad: float) -> dict[str, Any]:
    """The fields of `Layers` that stares and RHIs share. `velocity` is less its mean, and `layer` is each gate's."""
    (ray_s, pauses), count, gates = _ray_times(scan), layer.max() + 1, len(scan.range_m)

    def total(values: Floats | Bools) -> Floats:
        """Over each layer. NaN counts for nothing."""
        return np.bincount(layer[: len(values)].ravel(), np.nan_to_num(values).ravel(), count).astype(float)

    def change(values: Floats, lag: int) -> Floats:
        return np.where((pauses[lag:] == pauses[:-lag])[:, None], values[lag:] - values[:-lag], np.nan)

    bands = [correlate1d(velocity, taps, axis=1, mode="constant", cval=np.nan) for taps in FILTERS]
    filtered = [each for band in bands for each in (band, *(change(band, lag) for lag in RAY_LAGS))]
    samples = np.stack([total(np.isfinite(each)) for each in filtered], axis=1)
    powers = np.nan_to_num(ratio(np.stack([total(each**2) for each in filtered], axis=1), samples))

    is_close = np.hypot(_MODERATE_WIND_MPS * ray_s, scan.range_m * step_rad) <= _CLOSE_M
    changes = np.where(is_close, change(velocity, 1), np.nan)
    correlation = 1 - ratio(total(changes**2), total(velocity[1:] ** 2 + velocity[:-1] ** 2 + 0 * changes))

    has_signal = np.isfinite(velocity)
    is_slanted = np.abs(scan.elevation_deg[:, None] - 90) > 90 - VERTICAL_DEG
    wind_mps = is_slanted * (scan.velocity_mps - velocity)
    along_mps = np.sqrt(np.nan_to_num(ratio(total(wind_mps**2), total(has_signal))))
    by_gate = np.bincount((layer * gates + np.arange(gates)).ravel(), has_signal.ravel(), count * gates)
    return {
        "signal_share": np.nan_to_num(ratio(total(has_signal), total(np.ones(velocity.shape)))),
        "is_like_noise": correlation < _LEAST_CORRELATION,
        "powers": powers,
        "samples": samples,
        "drift_gates": along_mps * ray_s / (scan.range_m[1] - scan.range_m[0]),
        "spacing_weights": _spacing_weights(by_gate.reshape(count, gates), ray_s, scan.range_m * step_rad),
    }


def _spacing_weights(gates_used: Ints, ray_s: float, arc_m: Floats) -> Floats:
    """`gates_used` is (layer, gate), and `arc_m` is how far each gate moves from one ray to the next."""
    spacing_m = np.hypot(SPEEDS_MPS[:, None] * ray_s, arc_m)
    place = np.interp(np.log(spacing_m), np.log(SPACINGS_M), np.arange(len(SPACINGS_M)))
    blend = (1 - np.abs(place[..., None] - np.arange(len(SPACINGS_M)))).clip(0)
    return np.tensordot(gates_used, blend, (1, 1)) / gates_used.sum(axis=1).clip(1)[:, None, None]
