"""The test of the wind shear alerts: made-up airfields in moderate turbulence, with and without an outflow on final."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from airside.arrays import Floats, wrap_deg
from airside.flights.units import M_PER_NM, MPS_PER_KT
from airside.readers.scans.rays import Rays
from airside.readers.site import RunwayEnd, Site
from airside.turbulence.instrument import Instrument
from airside.turbulence.scans.ground import beam_height_m, positions
from airside.turbulence.simulator.eddies import von_karman_tiles
from airside.turbulence.simulator.lidar import SimulatedSweep, random_faults, simulate_sweep
from airside.turbulence.simulator.outflows import GustFront, Microburst, Outflow, StormWind
from airside.turbulence.simulator.scene import Scene, log_uniform

KINDS = ("none", "microburst", "gust_front")
RUNWAY = "09"  # the one whose final has the outflow, whatever its bearing
EDR = (0.20, 0.45)  # all of ICAO's moderate
OUTER_SCALE_M = (100.0, 400.0)  # of the order of the path's height
CHANGE_KT = (20.0, 50.0)
_INSTRUMENTS = (
    Instrument(),
    Instrument(50, 50, 100, ray_spacing_deg=2, span_deg=120, pulse_ns=300),
    Instrument(100, 100, 200, ray_spacing_deg=3, pulse_ns=400),
)
_FINAL_M = 3 * M_PER_NM
_FOLDING_MPS = 19.4  # that of Halo's usual bandwidth
_FOLDED_SHARE, _SHARE_WITHOUT_CNR = 0.3, 0.2
_IN_VIEW_SHARE = 0.9
_MOST_OFF_PATH_M, _MOST_ASKEW_DEG = 150.0, 30.0  # beyond these, the right answer is `no_data`
TEST_SEED, TEST_AIRFIELDS = (19, 1), 300  # no method is tuned on these


@dataclass(frozen=True)
class Airfield:
    """One runway, placed from the LiDAR."""

    final_deg: float  # the bearing from the threshold out along the final
    threshold_m: float = 500.0  # how far out in that direction the threshold lies
    aside_m: float = 0.0  # how far to the right of the LiDAR the centre line runs
    length_m: float = 3000.0

    def east_north_m(self, out_m: Floats, aside_m: float = 0.0) -> Floats:
        """Points so far before the threshold, and to the right of the centre line."""
        sine, cosine = np.sin(np.radians(self.final_deg)), np.cos(np.radians(self.final_deg))
        along_m, across_m = self.threshold_m + out_m, self.aside_m + aside_m
        return np.stack([along_m * sine + across_m * cosine, along_m * cosine - across_m * sine])

    def site(self, latitude: float = 45.0, longitude: float = 5.0) -> Site:
        east_m, north_m = self.east_north_m(np.array([0.0, -self.length_m]))
        places = positions(latitude, longitude, np.degrees(np.arctan2(east_m, north_m)), np.hypot(east_m, north_m))
        ends = [RunwayEnd(latitude=north, longitude=east) for north, east in zip(*places, strict=True)]
        return Site(latitude=latitude, longitude=longitude, runway_ends={RUNWAY: ends[0], "27": ends[1]})


@dataclass(frozen=True)
class Trial:
    kind: str
    rays: Rays
    site: Site
    edr: float
    change_kt: float  # on the glide path, across the outflow, without the turbulence
    is_in_view: bool  # the beam runs along the ramp, near its height, and no building or cloud hides it


def trials(airfields: int, seed: Sequence[int], outer_scale_m: tuple[float, float] = OUTER_SCALE_M) -> Iterator[Trial]:
    """For each airfield, a sweep of each kind."""
    for number in range(airfields):
        rng = np.random.default_rng([*seed, number])
        instrument = replace(
            _INSTRUMENTS[number % len(_INSTRUMENTS)],
            elevation_deg=rng.uniform(2.5, 4),
            reach_m=rng.uniform(7500, 9000),
            noise_mps=log_uniform(rng, 0.1, 0.4),
            has_cnr=rng.random() > _SHARE_WITHOUT_CNR,
        )
        airfield = Airfield(
            final_deg=rng.uniform(20, instrument.span_deg - 20),
            threshold_m=rng.uniform(0, 1800),
            aside_m=rng.uniform(-400, 400),
            length_m=rng.uniform(2200, 3800),
        )
        wind = StormWind(rng.uniform(1, 12), rng.uniform(0, 360), rng.uniform(0, 0.015), rng.uniform(-0.03, 0.06))
        scene = Scene(rng.uniform(*EDR), log_uniform(rng, *outer_scale_m))
        tiles, is_folded = von_karman_tiles(scene.outer_scale_m, rng), rng.random() < _FOLDED_SHARE
        for kind in KINDS:
            outflow, ends_m, change_kt = _outflow(kind, airfield, wind, rng)
            stormy = replace(scene, wind=replace(wind, outflow=outflow))
            sweep = simulate_sweep(instrument, stormy, rng, random_faults(instrument, rng), tiles)
            rays = folded(sweep.rays, _FOLDING_MPS) if is_folded else sweep.rays
            yield Trial(kind, rays, airfield.site(), scene.edr, change_kt, _is_in_view(sweep, airfield, ends_m))


def folded(rays: Rays, limit_mps: float) -> Rays:
    """As an instrument gives them whose velocities wrap round at this speed."""
    return replace(rays, velocity_mps=(rays.velocity_mps + limit_mps) % (2 * limit_mps) - limit_mps)


def _outflow(
    kind: str, airfield: Airfield, wind: StormWind, rng: np.random.Generator
) -> tuple[Outflow | None, Floats, float]:
    """An outflow, where on final an aircraft enters and leaves its ramp, and the change of headwind between."""
    if kind == "none":
        return None, np.array([_FINAL_M, 0.0]), np.nan
    outflow: Outflow
    if kind == "microburst":
        half_m = log_uniform(rng, 500, 2000)
        middle_m = rng.uniform(half_m, _FINAL_M - half_m)
        east_m, north_m = airfield.east_north_m(np.array(middle_m), rng.uniform(-0.6, 0.6) * half_m)
        outflow = Microburst(east_m, north_m, 1.0, half_m, rng.uniform(50, 150), rng.uniform(1, 2))
    else:
        width_m, askew_deg = log_uniform(rng, 200, 1500), rng.uniform(-45, 45)
        half_m = width_m / 2 / np.cos(np.radians(askew_deg))
        middle_m = rng.uniform(half_m + 300, _FINAL_M - half_m - 300)
        east_m, north_m = airfield.east_north_m(np.array(middle_m))
        towards_deg = airfield.final_deg + askew_deg + rng.choice([0, 180])
        outflow = GustFront(east_m, north_m, 1.0, towards_deg, width_m, rng.uniform(600, 1500))
    ends_m = middle_m + np.array([half_m, -half_m])
    height_m = _path_height_m(ends_m)
    final = np.radians(airfield.final_deg)
    east_m, north_m = airfield.east_north_m(ends_m)
    of_outflow = outflow.velocity_mps(east_m, north_m, height_m)[:2].T @ [np.sin(final), np.cos(final)]
    # A beam that points along the runway reads the mean headwind at each height.
    of_wind = wind.radial_mps(np.array(airfield.final_deg), height_m / np.sin(np.radians(3)), 3.0)
    change_kt = rng.uniform(*CHANGE_KT) * (-1 if kind == "microburst" else 1)
    speed_mps = (change_kt * MPS_PER_KT - np.diff(of_wind)[0]) / np.diff(of_outflow)[0]
    return replace(outflow, speed_mps=speed_mps), ends_m, change_kt


def _path_height_m(out_m: Floats) -> Floats:
    return 15 + out_m * np.tan(np.radians(3))


def _is_in_view(sweep: SimulatedSweep, airfield: Airfield, ends_m: Floats) -> bool:
    rays, out_m = sweep.rays, np.linspace(*ends_m)
    east_m, north_m = airfield.east_north_m(out_m)
    azimuth_deg, range_m = np.degrees(np.arctan2(east_m, north_m)), np.hypot(east_m, north_m)
    ray = np.abs(wrap_deg(rays.azimuth_deg[:, None] - azimuth_deg)).argmin(axis=0)
    gate = np.abs(rays.range_m[:, None] - range_m).argmin(axis=0)
    is_near = np.abs(beam_height_m(range_m, rays.elevation_deg[0]) - _path_height_m(out_m)) <= _MOST_OFF_PATH_M
    is_along = np.abs(wrap_deg(azimuth_deg - airfield.final_deg)) <= _MOST_ASKEW_DEG
    return bool((sweep.good_signal[ray, gate] & is_near & is_along).mean() >= _IN_VIEW_SHARE)
