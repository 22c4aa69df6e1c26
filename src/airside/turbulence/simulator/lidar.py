"""One sweep of a LiDAR through a scene: averaging, noise, outliers, obstacles and cloud."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit, ndtr

from airside.arrays import Bools, Floats, wrap_deg
from airside.readers.scans.rays import USUAL_MIN_CNR_DB, Rays, after_epoch
from airside.turbulence.instrument import Instrument, pulse_sigma_m
from airside.turbulence.simulator.eddies import Tile, along_beams, von_karman_tiles
from airside.turbulence.simulator.scene import Scene

_NEAR_CNR_DB = -8.0
_NOISE_FLOOR_CNR_DB = -33.0
_GOOD_CNR_DB = -25.0
_VELOCITY_LIMIT_MPS = 30.0
_SAMPLES_A_GATE = 7
_LARGE_EDDY_GATES = 5
_MOST_BEAMS_A_RAY = 12
_SECONDS_A_RAY = 0.5


@dataclass(frozen=True)
class Obstacle:
    """Something that echoes strongly and hides what is behind it. A building is still and thin; a cloud is neither."""

    azimuth_deg: float
    width_deg: float
    range_m: float
    depth_m: float = 0.0
    is_cloud: bool = False


@dataclass(frozen=True)
class Faults:
    """What spoils a sweep besides the noise that grows with range."""

    outlier_share: float = 0.0
    obstacles: tuple[Obstacle, ...] = ()
    noise_growth: float = 1.3  # the power of 1/CNR in the noise variance, where the signal is weak
    noise_correlation: float = 0.0  # between neighbouring gates


@dataclass(frozen=True)
class SimulatedSweep:
    """The rays as a file would give them, with the truth at each gate."""

    rays: Rays
    true_edr: Floats
    good_signal: Bools


def random_faults(instrument: Instrument, rng: np.random.Generator) -> Faults:
    buildings = [
        Obstacle(rng.uniform(0, instrument.span_deg), rng.uniform(2, 25), rng.uniform(0, instrument.reach_m))
        for _ in range(rng.poisson(1.2))
    ]
    clouds = [
        Obstacle(
            rng.uniform(0, instrument.span_deg),
            rng.uniform(20, 90),
            rng.uniform(0.5, 1) * instrument.reach_m,
            depth_m=rng.uniform(60, 250),
            is_cloud=True,
        )
        for _ in range(rng.poisson(0.3))
    ]
    return Faults(rng.uniform(0, 0.02), (*buildings, *clouds), noise_growth=rng.uniform(0.8, 1.8))


def simulate_sweep(
    instrument: Instrument,
    scene: Scene,
    rng: np.random.Generator,
    faults: Faults = Faults(),
    tiles: Sequence[Tile] | None = None,
    start: str = "2024-06-01T12:00:00",
) -> SimulatedSweep:
    """Scan the scene. `tiles` supplies turbulence of EDR 1 from another generator."""
    if instrument.pulse_ns is None:
        raise ValueError("A simulated instrument needs a pulse length.")
    azimuth_deg = np.arange(round(instrument.span_deg / instrument.ray_spacing_deg)) * instrument.ray_spacing_deg
    range_m = np.arange(instrument.first_range_m, instrument.reach_m * 1.001, instrument.gate_spacing_m)
    tiles = von_karman_tiles(scene.outer_scale_m, rng) if tiles is None else tiles
    true_edr = scene.edr_at(azimuth_deg[:, None], range_m)
    eddies = _averaged_eddies(instrument, tiles, azimuth_deg, range_m)
    velocity = true_edr * eddies
    if scene.smooth_edges:
        large_eddies = gaussian_filter(eddies, (0, _LARGE_EDDY_GATES))
        velocity += (gaussian_filter(true_edr, (0, 2 * _LARGE_EDDY_GATES)) - true_edr) * large_eddies
    velocity += scene.wind.radial_mps(azimuth_deg[:, None], range_m, instrument.elevation_deg)

    haze_db = gaussian_filter(rng.standard_normal(velocity.shape), (3, 8))
    cnr_db = np.interp(range_m, [0, instrument.reach_m], [_NEAR_CNR_DB, USUAL_MIN_CNR_DB]) + haze_db / haze_db.std()
    noise = np.sqrt(1 + 10 ** (-faults.noise_growth * (cnr_db + 20) / 10))
    draws = _along_rays(rng.standard_normal(velocity.shape), faults.noise_correlation)
    velocity += instrument.noise_mps * noise / np.median(noise) * draws
    good_signal = cnr_db > _GOOD_CNR_DB
    for obstacle in faults.obstacles:
        good_signal &= ~_obstruct(obstacle, instrument, azimuth_deg, range_m, velocity, cnr_db, rng)
    is_outlier = rng.random(velocity.shape) < faults.outlier_share + expit((-28.5 - cnr_db) / 0.6)
    velocity[is_outlier] = rng.uniform(-_VELOCITY_LIMIT_MPS, _VELOCITY_LIMIT_MPS, is_outlier.sum())

    rays = Rays(
        time=after_epoch(np.arange(len(azimuth_deg)) * _SECONDS_A_RAY, start),
        azimuth_deg=azimuth_deg,
        elevation_deg=np.full(len(azimuth_deg), instrument.elevation_deg),
        range_m=range_m,
        velocity_mps=velocity,
        cnr_db=cnr_db + rng.normal(0, 0.6, cnr_db.shape) if instrument.has_cnr else None,
        pulse_ns=instrument.pulse_ns,
        gate_length_m=instrument.gate_length_m,
        swept_share=instrument.swept_share,
    )
    return SimulatedSweep(rays, true_edr, good_signal)


def _along_rays(white: Floats, correlation: float) -> Floats:
    """Noise of the same variance, of which each gate hands this share on to the next."""
    fresh = np.sqrt(1 - correlation**2) * white
    fresh[:, 0] = white[:, 0]
    for gate in range(1, white.shape[1] if correlation else 0):
        fresh[:, gate] += correlation * fresh[:, gate - 1]
    return fresh


def _averaged_eddies(instrument: Instrument, tiles: Sequence[Tile], azimuth_deg: Floats, range_m: Floats) -> Floats:
    sigma_m, half_gate_m = pulse_sigma_m(instrument.pulse_ns or 0.0), instrument.gate_length_m / 2
    step_m = instrument.gate_spacing_m / _SAMPLES_A_GATE
    reach = int(np.ceil((half_gate_m + 3.5 * sigma_m) / step_m))
    offset_m = np.arange(-reach, reach + 1) * step_m
    weights = ndtr((offset_m + half_gate_m) / sigma_m) - ndtr((offset_m - half_gate_m) / sigma_m)
    distance_m = range_m[0] + np.arange(-reach, (len(range_m) - 1) * _SAMPLES_A_GATE + reach + 1) * step_m

    # A cone unrolls into a plane without stretching, if its angles shrink by the cosine of the elevation.
    to_plane_rad = np.radians(np.cos(np.radians(instrument.elevation_deg)))
    swept_rad = instrument.swept_share * instrument.ray_spacing_deg * to_plane_rad
    beams = int(np.clip(np.ceil(4 * swept_rad * range_m[-1] / instrument.gate_spacing_m), 1, _MOST_BEAMS_A_RAY))
    angles_rad = azimuth_deg[:, None] * to_plane_rad + swept_rad * ((np.arange(beams) + 0.5) / beams - 0.5)
    fine = along_beams(tiles, angles_rad, distance_m)
    windows = np.lib.stride_tricks.sliding_window_view(fine, len(weights), axis=1)[:, ::_SAMPLES_A_GATE]
    return windows @ (weights / weights.sum())


def _obstruct(
    obstacle: Obstacle,
    instrument: Instrument,
    azimuth_deg: Floats,
    range_m: Floats,
    velocity: Floats,
    cnr_db: Floats,
    rng: np.random.Generator,
) -> Bools:
    """Write the obstacle's echo and shadow into the arrays, and return the gates that it spoils."""
    half_width_deg = max(obstacle.width_deg, instrument.ray_spacing_deg) / 2
    on_rays = np.abs(wrap_deg(azimuth_deg - obstacle.azimuth_deg))[:, None] <= half_width_deg
    blur_m = instrument.gate_length_m / 2 + 2 * pulse_sigma_m(instrument.pulse_ns or 0.0)
    spoilt = on_rays & (range_m >= obstacle.range_m - blur_m)
    echo = spoilt & (range_m <= obstacle.range_m + obstacle.depth_m + blur_m)
    cnr_db[echo] += rng.uniform(12, 30)
    cnr_db[spoilt & ~echo] = _NOISE_FLOOR_CNR_DB
    if obstacle.is_cloud:
        velocity[echo] += rng.normal(rng.uniform(-3, 3), 1.0, echo.sum())
    else:
        velocity[echo] = rng.normal(0, 0.05, echo.sum())
    return spoilt
