"""Stares and RHIs through three-dimensional turbulence of known EDR, to score the profiles on.

It shares nothing with the estimator, which assumes frozen, isotropic von Kármán turbulence and a Gaussian pulse.
Here the air is a sum of random Fourier modes (Fung et al. 1992) with Pope's spectrum. Its large eddies are flattened,
all of them evolve, and its strength varies with height and time. The pulse has a steep front and a long tail.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit

from airside.arrays import Floats
from airside.readers.scans.rays import Rays, after_epoch
from airside.turbulence.simulator.scene import log_uniform

Pattern = Literal["vertical", "slanted", "rhi"]

_MODES = 2400
_WAVELENGTHS_M = (3.0, 8000.0)
_KOLMOGOROV_ALPHA = 1.5
_PULSE_M_PER_NS = 0.15
_TAIL_PER_WIDTH = 1 / 3.395  # of a pulse shaped as t² exp(-t), by its full width at half maximum
_VELOCITY_LIMIT_MPS = 20.0


@dataclass(frozen=True)
class Air:
    edr: float = 0.15  # at the ground
    edr_fall_m: float = 1500.0  # the height over which it falls by 1/e
    outer_scale_m: float = 200.0
    wind_mps: float = 8.0  # at 300 m, which carries the eddies
    wind_from_deg: float = 250.0
    jet_mps: float = 0.0  # at 400 m

    def edr_at(self, height_m: Floats) -> Floats:
        return self.edr * np.exp(-np.abs(height_m) / self.edr_fall_m)

    def speed_at(self, height_m: Floats) -> Floats:
        sheared = self.wind_mps * ((np.abs(height_m) + 5) / 305) ** 0.2
        return sheared + self.jet_mps * np.exp(-(((height_m - 400) / 150) ** 2))


@dataclass(frozen=True)
class Lidar:
    gate_m: float = 30.0
    gates: int = 50
    pulse_ns: float = 200.0
    ray_s: float = 1.0
    noise_mps: float = 0.1  # near by. It trebles towards the last gate
    noise_correlation: float = 0.0  # between neighbouring gates
    outlier_share: float = 0.0


def random_case(pattern: Pattern, seed: int) -> tuple[Rays, Air]:
    """A ten-minute stare or one RHI, by one of three kinds of instrument. The file does not state the pulse."""
    rng = np.random.default_rng([seed, ("vertical", "slanted", "rhi").index(pattern)])
    air = Air(
        edr=log_uniform(rng, 0.04, 0.5),
        edr_fall_m=log_uniform(rng, 700, 5000),
        outer_scale_m=log_uniform(rng, 60, 600),
        wind_mps=rng.uniform(2, 16),
        wind_from_deg=rng.uniform(0, 360),
        jet_mps=rng.choice([0, 4]),
    )
    gate_m, gates, pulse_ns = [(30.0, 50, 170.0), (50.0, 40, 250.0), (100.0, 25, 400.0)][seed % 3]
    lidar = Lidar(
        gate_m=gate_m,
        gates=gates,
        pulse_ns=pulse_ns * rng.uniform(0.8, 1.2),
        ray_s=rng.choice([1.0, 2.0]),
        noise_mps=log_uniform(rng, 0.03, 0.25),
        noise_correlation=rng.uniform(0, 0.35),
        outlier_share=rng.uniform(0, 0.01),
    )
    rays = round(600 / lidar.ray_s)
    elevation_deg = {
        "vertical": np.full(rays, 90.0),
        "slanted": np.full(rays, rng.choice([3.0, 15.0, 45.0])),
        "rhi": np.arange(1.0, rng.choice([31, 91, 180])),
    }[pattern]
    return simulate_beams(air, lidar, elevation_deg, rng), air


def simulate_beams(air: Air, lidar: Lidar, elevation_deg: Floats, rng: np.random.Generator) -> Rays:
    """Rays to the north at these elevations, one after another. Past 90° they point south."""
    range_m = lidar.gate_m * (2 + np.arange(lidar.gates))
    time_s = lidar.ray_s * np.arange(len(elevation_deg))
    elevation = np.radians(elevation_deg)[:, None]
    height_m = range_m * np.sin(elevation)
    gustiness = np.exp(0.3 * np.sin(2 * np.pi * time_s / 170 + rng.uniform(0, 2 * np.pi)))[:, None]
    velocity = _eddies(air, lidar, elevation[:, 0], range_m, time_s, rng)
    velocity = velocity * air.edr_at(height_m) * gustiness / np.sqrt(np.mean(gustiness**2))
    velocity -= air.speed_at(height_m) * np.cos(np.radians(air.wind_from_deg)) * np.cos(elevation)

    white = rng.standard_normal((len(time_s), lidar.gates + 1))
    mix = np.arcsin(2 * lidar.noise_correlation) / 2
    farness = np.linspace(0, 1, lidar.gates)
    velocity += (np.cos(mix) * white[:, 1:] + np.sin(mix) * white[:, :-1]) * lidar.noise_mps * (1 + 2 * farness**3)
    cnr_db = -10 - 18 * farness**1.5 + rng.normal(0, 0.5, velocity.shape)
    is_wild = rng.random(velocity.shape) < lidar.outlier_share + expit((-28.5 - cnr_db) / 0.6)
    velocity[is_wild] = rng.uniform(-_VELOCITY_LIMIT_MPS, _VELOCITY_LIMIT_MPS, is_wild.sum())
    return Rays(
        time=after_epoch(time_s, "2024-06-01T12:00:00"),
        azimuth_deg=np.zeros(len(time_s)),
        elevation_deg=np.asarray(elevation_deg, float),
        range_m=range_m,
        velocity_mps=velocity,
        cnr_db=cnr_db,
        gate_length_m=lidar.gate_m,
        swept_share=1.0,
    )


def _modes(air: Air, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """Wave vectors and amplitudes, as (mode, east/north/up), and frequencies in rad/s, for an EDR of 1."""
    edges = 2 * np.pi / np.geomspace(*_WAVELENGTHS_M[::-1], _MODES + 1)
    size = np.sqrt(edges[1:] * edges[:-1])
    largeness = 1 + (size * air.outer_scale_m) ** -2.0
    energy = _KOLMOGOROV_ALPHA * size ** (-5 / 3) * largeness ** (-11 / 6)  # Pope (2000), equation 6.247
    direction = rng.standard_normal((_MODES, 3))
    direction /= np.linalg.norm(direction, axis=1, keepdims=True)
    amplitude = np.cross(direction, rng.standard_normal((_MODES, 3)))
    amplitude *= (2 * np.sqrt(energy * np.diff(edges)) / np.linalg.norm(amplitude, axis=1))[:, None]
    amplitude[:, 2] *= largeness**-0.25
    waves = direction * size[:, None]
    towards = np.radians(air.wind_from_deg + 180)
    carried = waves @ (air.wind_mps * np.array([np.sin(towards), np.cos(towards), 0]))
    return waves, amplitude, carried + air.edr * size ** (2 / 3) * rng.standard_normal(_MODES)


def _eddies(
    air: Air, lidar: Lidar, elevation: Floats, range_m: Floats, time_s: Floats, rng: np.random.Generator
) -> Floats:
    """Radial velocity as (ray, gate), averaged over the pulse, the gate, and the time and arc of each ray."""
    waves, amplitude, frequency = _modes(air, rng)
    start = rng.uniform(0, 2 * np.pi, _MODES)
    tail_m = _PULSE_M_PER_NS * lidar.pulse_ns * _TAIL_PER_WIDTH

    def along(angle: float) -> tuple[Floats, np.ndarray]:
        beam = np.array([0, np.cos(angle), np.sin(angle)])
        wavenumber = waves @ beam
        pulse = np.exp(3j * wavenumber * tail_m) / (1 + 1j * wavenumber * tail_m) ** 3
        return wavenumber, amplitude @ beam * pulse * np.sinc(wavenumber * lidar.gate_m / (2 * np.pi))

    if np.ptp(elevation) == 0:
        wavenumber, gain = along(elevation[0])
        gain = gain * np.sinc(frequency * lidar.ray_s / (2 * np.pi))
        in_range = gain[:, None] * np.exp(1j * (start[:, None] + np.outer(wavenumber, range_m)))
        in_time = np.outer(time_s, frequency).astype(np.float32)
        return np.cos(in_time) @ in_range.real + np.sin(in_time) @ in_range.imag

    rows, ranges = [], range_m.astype(np.float32)[:, None]
    for angle, step, now_s in zip(elevation, np.gradient(elevation), time_s, strict=True):
        wavenumber, gain = along(angle)
        across = (waves @ np.array([0, -np.sin(angle), np.cos(angle)]) * step).astype(np.float32)
        kept = np.sinc((ranges * across - (frequency * lidar.ray_s).astype(np.float32)) / np.float32(2 * np.pi))
        phase = ranges * wavenumber.astype(np.float32) + (start + np.angle(gain) - frequency * now_s).astype(np.float32)
        rows.append((kept * np.cos(phase)) @ np.abs(gain).astype(np.float32))
    return np.array(rows, float)
