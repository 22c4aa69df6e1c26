"""Microbursts and gust fronts, in metres east of, north of and above the LiDAR."""

from dataclasses import dataclass

import numpy as np

from airside.arrays import Floats
from airside.turbulence.scans.ground import beam_height_m
from airside.turbulence.simulator.scene import Wind

# With these, the outflow is nil at the ground and strongest at `peak_height_m`.
_DECAY_ALOFT, _DECAY_AT_GROUND = -0.15, -3.2175


@dataclass(frozen=True)
class Microburst:
    """The axisymmetric model of Vicroy (1991, "A simple, analytical, axisymmetric microburst model", NASA)."""

    east_m: float
    north_m: float
    speed_mps: float  # of the strongest outflow, so a path through the middle loses up to twice this
    radius_m: float = 800.0  # of the strongest outflow
    peak_height_m: float = 100.0
    sharpness: float = 2.0  # Vicroy's alpha; 1 gives the gentler rim of Oseguera and Bowles

    def velocity_mps(self, east_m: Floats, north_m: Floats, height_m: Floats) -> Floats:
        """As (east, north or up, ...). The downdraught follows from the conservation of mass."""
        east, north = (east_m - self.east_m) / self.radius_m, (north_m - self.north_m) / self.radius_m
        rim = (east**2 + north**2) ** self.sharpness
        strength = self.speed_mps * np.exp((1 - rim) / (2 * self.sharpness))
        strength /= np.exp(_DECAY_ALOFT) - np.exp(_DECAY_AT_GROUND)
        level = height_m / self.peak_height_m
        aloft, at_ground = np.expm1(_DECAY_ALOFT * level), np.expm1(_DECAY_AT_GROUND * level)
        outflow = strength * (aloft - at_ground)
        depth_m = self.peak_height_m * (aloft / _DECAY_ALOFT - at_ground / _DECAY_AT_GROUND)
        return np.stack([outflow * east, outflow * north, -strength * (2 - rim) * depth_m / self.radius_m])


@dataclass(frozen=True)
class GustFront:
    """A straight front through a point. The air behind it blows towards it, and fades out above its depth."""

    east_m: float
    north_m: float
    speed_mps: float
    towards_deg: float
    width_m: float = 500.0  # within which 96% of the change lies
    depth_m: float = 800.0

    def velocity_mps(self, east_m: Floats, north_m: Floats, height_m: Floats) -> Floats:
        """As (east, north or up, ...). Its updraught is left out: a low beam sees a twentieth of it."""
        sine, cosine = np.sin(np.radians(self.towards_deg)), np.cos(np.radians(self.towards_deg))
        ahead_m = (east_m - self.east_m) * sine + (north_m - self.north_m) * cosine
        speed = self.speed_mps * (1 - np.tanh(4 * ahead_m / self.width_m)) / 2
        speed = speed * np.exp(-((height_m / self.depth_m) ** 4))
        return np.stack([speed * sine, speed * cosine, np.zeros_like(speed)])


Outflow = Microburst | GustFront


def radial_mps(outflow: Outflow, azimuth_deg: Floats, range_m: Floats, elevation_deg: float) -> Floats:
    """What the outflow adds to a sweep's velocities, positive away from the LiDAR."""
    azimuth, elevation = np.radians(azimuth_deg), np.radians(elevation_deg)
    east, north = np.sin(azimuth) * np.cos(elevation), np.cos(azimuth) * np.cos(elevation)
    velocity = outflow.velocity_mps(east * range_m, north * range_m, beam_height_m(range_m, elevation_deg))
    return velocity[0] * east + velocity[1] * north + velocity[2] * np.sin(elevation)


@dataclass(frozen=True)
class StormWind(Wind):
    """A scene's mean wind with an outflow in it."""

    outflow: Outflow | None = None

    def radial_mps(self, azimuth_deg: Floats, range_m: Floats, elevation_deg: float) -> Floats:
        mean = super().radial_mps(azimuth_deg, range_m, elevation_deg)
        return mean + radial_mps(self.outflow, azimuth_deg, range_m, elevation_deg) if self.outflow else mean
