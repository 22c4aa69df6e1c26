"""From radial velocities to the headwind along a runway's line."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from airside.arrays import Floats, ratio
from airside.readers.scans.rays import Rays
from airside.turbulence.measuring.sectors import ray_spacing_deg
from airside.turbulence.shear.corridors import STEP_M, RunwayLine, askew_deg
from airside.turbulence.shear.velocities import air_velocity_mps

ACROSS_M = STEP_M * np.arange(-16, 17)
# Beside the centre line, the beam may be a little more askew than on it.
_MOST_ASKEW_DEG = 45.0
# Between rays farther apart than this, a microburst could pass unseen.
_WIDEST_GAP_M = 1000.0
_WIND_SAMPLES = 3000
_WIND_OUTLIER_MPS = 2.0


@dataclass(frozen=True)
class LevelWind:
    """A sweep's horizontal wind away from the LiDAR, as (ray, gate), with the mean wind that best fits it."""

    azimuth_deg: Floats
    ground_range_m: Floats
    outward_mps: Floats
    mean_mps: Floats  # (east or north, at the LiDAR or its change for each km of range)

    @classmethod
    def of(cls, sweep: Rays) -> Self:
        level = np.cos(np.radians(np.median(sweep.elevation_deg)))
        azimuth_deg, range_m, outward = sweep.azimuth_deg, sweep.range_m * level, air_velocity_mps(sweep) / level
        mean_mps = _mean_wind(azimuth_deg, range_m, outward)
        # Short gates are averaged first, since the line takes a value only at each of its steps.
        gates = 2 * int(STEP_M / np.median(np.diff(range_m)) / 2) + 1
        totals = (
            ndimage.uniform_filter1d(each, gates, axis=1)
            for each in (np.nan_to_num(outward), np.isfinite(outward).astype(float))
        )
        outward = np.where(np.isfinite(outward), ratio(*totals), np.nan)
        # A full circle closes on its first ray.
        azimuth_deg, outward = np.append(azimuth_deg, azimuth_deg[0] + 360), np.vstack([outward, outward[:1]])
        return cls(azimuth_deg, range_m, outward, mean_mps)

    def headwind_mps(self, line: RunwayLine) -> Floats:
        """As (point, offset in `ACROSS_M`). The beam also sees some of the crosswind, which is taken to be the mean."""
        east_m, north_m = line.east_north_m(ACROSS_M)
        azimuth_deg, range_m = np.degrees(np.arctan2(east_m, north_m)), np.hypot(east_m, north_m)
        heading, off_heading = np.radians(line.heading_deg), np.radians(azimuth_deg - line.heading_deg)
        at_lidar, for_each_km = np.array([np.cos(heading), -np.sin(heading)]) @ self.mean_mps
        from_crosswind = (at_lidar + for_each_km * range_m / 1000) * np.sin(off_heading)
        along = np.where(askew_deg(azimuth_deg, line.heading_deg) <= _MOST_ASKEW_DEG, np.cos(off_heading), np.nan)
        return -(self._at(azimuth_deg, range_m) - from_crosswind) / along

    def _at(self, azimuth_deg: Floats, range_m: Floats) -> Floats:
        """Between the four gates around each point, if those that have a value carry half the weight."""
        azimuth_deg = (azimuth_deg - self.azimuth_deg[0]) % 360 + self.azimuth_deg[0]
        rays, gates = self.outward_mps.shape
        ray = np.interp(azimuth_deg, self.azimuth_deg, np.arange(rays))
        gate = np.interp(range_m, self.ground_range_m, np.arange(gates), np.nan, np.nan)
        spacing_deg = ray_spacing_deg(self.azimuth_deg[:-1])
        gap_deg = np.diff(self.azimuth_deg)[ray.astype(int).clip(max=rays - 2)]
        # Where the scan ends or skips, a ray stands only for its own width.
        is_between = (gap_deg < 2.5 * spacing_deg) & (np.radians(gap_deg) * range_m <= _WIDEST_GAP_M)
        off_ray_deg = np.abs(ray - ray.round()) * gap_deg
        is_on_ray = (off_ray_deg <= spacing_deg / 2) & (np.radians(off_ray_deg) * range_m <= _WIDEST_GAP_M / 4)
        places = [np.where(is_between, ray, ray.round()), np.nan_to_num(gate)]
        total, weight = (
            ndimage.map_coordinates(each, places, order=1)
            for each in (np.nan_to_num(self.outward_mps), np.isfinite(self.outward_mps).astype(float))
        )
        return ratio(total, np.where((is_between | is_on_ray) & np.isfinite(gate) & (weight >= 0.5), weight, 0))


def _mean_wind(azimuth_deg: Floats, range_m: Floats, outward_mps: Floats) -> Floats:
    """With Huber's weights, so that an outflow in a part of the sweep pulls it little."""
    ray, gate = np.nonzero(np.isfinite(outward_mps))
    ray, gate = (each[:: len(ray) // _WIND_SAMPLES + 1] for each in (ray, gate))
    azimuth, range_km, seen = np.radians(azimuth_deg[ray]), range_m[gate] / 1000, outward_mps[ray, gate]
    terms = np.stack([np.sin(azimuth), np.sin(azimuth) * range_km, np.cos(azimuth), np.cos(azimuth) * range_km])
    weights = np.ones(len(seen))
    for _ in range(4):
        # The ridge keeps the wind across a narrow sweep, which it cannot see, near nil.
        ridge = (1e-3 * weights.sum() + 1e-9) * np.eye(len(terms))
        wind = np.linalg.solve((terms * weights) @ terms.T + ridge, terms @ (weights * seen))
        weights = _WIND_OUTLIER_MPS / np.maximum(np.abs(seen - wind @ terms), _WIND_OUTLIER_MPS)
    return wind.reshape(2, 2)
