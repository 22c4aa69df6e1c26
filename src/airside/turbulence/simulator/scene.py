"""The air that a simulated LiDAR looks at: how turbulent it is where, and its mean wind."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit, ndtr, ndtri

from airside.arrays import Floats, wrap_deg

Kind = Literal["uniform", "patchy", "calm", "spotted"]

# The paper's sectors are 72% light, 19% moderate and 9% severe, split at 0.3 and 0.5. One lognormal has that mix.
_LOG_SPREAD = np.log(0.5 / 0.3) / (ndtri(0.91) - ndtri(0.72))
_LOG_MEDIAN = np.log(0.3) - _LOG_SPREAD * ndtri(0.72)
_STRONGEST_EDR = 1.0
# Patches add turbulence, so their background is this much weaker for the mix to stay the same.
_PATCHY_BACKGROUND = 0.84
_CALM_EDR = (0.01, 0.1)


@dataclass(frozen=True)
class Patch:
    """A piece of the scan with its own EDR, as a wedge or as an ellipse of the same extent."""

    azimuth_deg: float
    range_m: float
    width_deg: float
    length_m: float
    edr: float
    is_round: bool = False
    edge: float = 0.01  # as a share of the half-size

    def cover(self, azimuth_deg: Floats, range_m: Floats) -> Floats:
        """1 inside, 0 outside."""
        across = np.abs(wrap_deg(azimuth_deg - self.azimuth_deg)) / (self.width_deg / 2)
        along = np.abs(range_m - self.range_m) / (self.length_m / 2)
        return expit((1 - (np.hypot(across, along) if self.is_round else np.maximum(across, along))) / self.edge)


@dataclass(frozen=True)
class Wave:
    """A plane wave over the ground."""

    amplitude: float
    wavelength_m: float
    heading_deg: float = 0.0
    phase_rad: float = 0.0

    def at(self, azimuth_deg: Floats, range_m: Floats) -> Floats:
        distance_m = range_m * np.cos(np.radians(azimuth_deg - self.heading_deg))
        return self.amplitude * np.sin(2 * np.pi * distance_m / self.wavelength_m + self.phase_rad)


@dataclass(frozen=True)
class Wind:
    """A mean wind that grows and turns with height, with a low-level jet and long horizontal waves."""

    speed_mps: float = 5.0
    towards_deg: float = 90.0
    shear_per_s: float = 0.0
    veer_deg_per_m: float = 0.0
    jet_mps: float = 0.0
    jet_height_m: float = 250.0
    waves: tuple[Wave, ...] = ()

    def radial_mps(self, azimuth_deg: Floats, range_m: Floats, elevation_deg: float) -> Floats:
        # Shear and veer fade out above the boundary layer.
        height_m = range_m * np.sin(np.radians(elevation_deg))
        sheared_m = 600 * np.tanh(height_m / 600)
        jet = self.jet_mps * np.exp(-(((height_m - self.jet_height_m) / (0.4 * self.jet_height_m)) ** 2))
        speed = self.speed_mps + self.shear_per_s * sheared_m + jet
        speed = speed + sum(wave.at(azimuth_deg, range_m) for wave in self.waves)
        off_wind = np.radians(azimuth_deg - self.towards_deg - self.veer_deg_per_m * sheared_m)
        return speed * np.cos(off_wind) * np.cos(np.radians(elevation_deg))


@dataclass(frozen=True)
class Scene:
    """Turbulence of a background EDR, which `ripples` vary in its logarithm and `patches` replace."""

    edr: float
    outer_scale_m: float = 200.0
    patches: tuple[Patch, ...] = ()
    ripples: tuple[Wave, ...] = ()
    wind: Wind = Wind()
    # If false, the large eddies also change strength at a patch's edge, and the velocity jumps there.
    smooth_edges: bool = False

    def edr_at(self, azimuth_deg: Floats, range_m: Floats) -> Floats:
        edr = np.full(np.broadcast(azimuth_deg, range_m).shape, self.edr)
        if self.ripples:
            edr *= np.exp(sum(ripple.at(azimuth_deg, range_m) for ripple in self.ripples))
        for patch in self.patches:
            edr += (patch.edr - edr) * patch.cover(azimuth_deg, range_m)
        return edr


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def edr_at_quantile(quantile: float) -> float:
    """The EDR below which this share of the paper's mix lies. The tail is drawn in to end at 1."""
    top = ndtr((np.log(_STRONGEST_EDR) - _LOG_MEDIAN) / _LOG_SPREAD)
    quantile = np.interp(quantile, [0, 0.91, 1], [0.002, 0.91, top])
    return float(np.exp(_LOG_MEDIAN + _LOG_SPREAD * ndtri(quantile)))


def random_scene(
    kind: Kind,
    quantile: float,
    outer_scale_m: float,
    span_deg: float,
    reach_m: float,
    rng: np.random.Generator,
) -> Scene:
    """A scene at this quantile of strength. Uniform and patchy scenes each have the paper's mix of classes."""
    edr = edr_at_quantile(quantile)
    if kind == "calm":
        edr = _CALM_EDR[0] * (_CALM_EDR[1] / _CALM_EDR[0]) ** quantile
    if kind == "uniform":
        return Scene(edr, outer_scale_m, wind=_random_wind(rng))
    if kind == "spotted":
        return Scene(min(edr, 0.3), outer_scale_m, _spots(span_deg, reach_m, rng), (), _random_wind(rng), True)
    edr *= _PATCHY_BACKGROUND
    spread = rng.uniform(0, 0.4)
    ripples = tuple(_random_wave(rng, spread / 2, 500, 8000) for _ in range(8))
    patches = tuple(
        Patch(
            azimuth_deg=rng.uniform(0, span_deg),
            range_m=rng.uniform(0, reach_m),
            width_deg=log_uniform(rng, 20, 120),
            length_m=log_uniform(rng, 0.04, 0.3) * reach_m,
            edr=min(edr * log_uniform(rng, 1.3, 6), _STRONGEST_EDR * rng.uniform(0.6, 1.1) + edr / 2),
            is_round=rng.random() < 0.5,
            edge=log_uniform(rng, 0.01, 0.3),
        )
        for _ in range(rng.integers(1, 3 + round(span_deg / 36)))
    )
    return Scene(edr, outer_scale_m, patches, ripples, _random_wind(rng))


def _spots(span_deg: float, reach_m: float, rng: np.random.Generator) -> tuple[Patch, ...]:
    """Strong patches of about one sector, well apart: the hazard that smoothing would hide."""
    return tuple(
        Patch(
            azimuth_deg=azimuth_deg + rng.uniform(-10, 10),
            range_m=(share + rng.uniform(-0.04, 0.04)) * reach_m,
            width_deg=log_uniform(rng, 22, 45),
            length_m=log_uniform(rng, 0.04, 0.1) * reach_m,
            edr=rng.uniform(0.35, 0.9),
        )
        for azimuth_deg in np.arange(rng.uniform(0, 40), span_deg, 90)
        for share in (0.12, 0.32, 0.52, 0.72)
    )


def _random_wave(rng: np.random.Generator, amplitude: float, shortest_m: float, longest_m: float) -> Wave:
    return Wave(amplitude, log_uniform(rng, shortest_m, longest_m), rng.uniform(0, 360), rng.uniform(0, 2 * np.pi))


def _random_wind(rng: np.random.Generator) -> Wind:
    return Wind(
        speed_mps=rng.uniform(1, 12),
        towards_deg=rng.uniform(0, 360),
        shear_per_s=rng.uniform(0, 0.02),
        veer_deg_per_m=rng.uniform(-0.05, 0.1),
        jet_mps=rng.uniform(0, 5) * (rng.random() < 0.3),
        jet_height_m=rng.uniform(150, 500),
        waves=(_random_wave(rng, rng.uniform(0, 1.5), 4000, 15000),),
    )
