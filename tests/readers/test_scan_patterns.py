"""Every kind of scan is found in a stream of rays, and none is taken for another."""

import numpy as np
import pytest

from airside.readers import read_rays
from airside.readers.scans.files import read_scan_file
from airside.readers.scans.layout import ScanLayout
from airside.readers.scans.patterns import split_scans
from airside.readers.scans.rays import Rays, after_epoch
from tests.support import real, small_table


def rays_along(*legs, ray_s=1.0):
    """Each leg is its azimuths and elevations."""
    azimuth, elevation = np.concatenate([np.broadcast_arrays(*leg) for leg in legs], axis=1).astype(float)
    time = after_epoch(ray_s * np.arange(len(azimuth)), "2024-06-01")
    return Rays(time, azimuth % 360, elevation, 30.0 * np.arange(1, 21), np.ones((len(azimuth), 20)))


def kinds(rays):
    scans, left_out = split_scans(rays, 600)
    return sorted((kind, len(scan.time)) for kind, scan in scans), sum(left_out.values())


def test_twelve_ray_vads_among_fine_sweeps_an_rhi_and_a_stare():
    ring, sector = (np.arange(0, 360, 30), 60), (np.arange(200, 240, 0.5), 4)
    rays = rays_along(sector, ring, (100, np.arange(5, 45)), ring, ring, (np.zeros(50), 90), sector)

    assert kinds(rays) == ([*[("ppi", 12)] * 3, *[("ppi", 80)] * 2, ("rhi", 40), ("stare", 50)], 0)


@pytest.mark.parametrize("elevation", [90, 45, 0.5])
def test_a_wobbling_stare_is_cut_into_windows_and_is_no_ppi(elevation):
    rng = np.random.default_rng(0)
    azimuth = rng.uniform(0, 360, 1800) if elevation == 90 else rng.uniform(-0.1, 0.1, 1800)

    assert kinds(rays_along((azimuth, elevation - rng.uniform(0, 0.1, 1800)))) == ([("stare", 600)] * 3, 0)


@pytest.mark.parametrize("turns_at_the_top", [False, True])
def test_an_rhi_over_the_top_is_one_scan(turns_at_the_top):
    tilt = np.arange(1.0, 180)
    leg = (np.where(tilt > 90, 250, 70), 90 - np.abs(90 - tilt)) if turns_at_the_top else (70, tilt)

    ((kind, scan),), _ = split_scans(rays_along(leg), 600)

    assert (kind, set(scan.azimuth_deg)) == ("rhi", {70})
    assert scan.elevation_deg == pytest.approx(tilt)


@pytest.mark.parametrize(
    "cycle",
    [
        ([0, 90, 180, 270, 0], [62, 62, 62, 62, 90]),
        ([0, 180, 180, 270, 90], [75, 90, 75, 75, 75]),
        ([0, 0, 90], [90, 70, 70]),
    ],
)
def test_each_dbs_cycle_is_a_scan_and_their_vertical_rays_are_a_stare(cycle):
    assert kinds(rays_along(*[cycle] * 20)) == ([*[("dbs", len(cycle[0]))] * 20, ("stare", 20)], 0)


def test_directions_that_are_visited_in_turn_are_stares():
    # The first rays of Kassel's WindScanner 5.
    visits = (
        [90.63, 79.94, 79.94, 158.55, 158.55, 142.47, 142.47, 123.53],
        [4.22, 2.58, 4.35, 1.4, 3.61, 0.32, 2.83, 1.59],
    )

    scans, left_out = split_scans(rays_along(*[visits] * 30, ray_s=2.5), 600)

    assert ([(kind, len(scan.time), scan.swept_share) for kind, scan in scans], left_out) == (
        [("stare", 30, 1 / 8)] * 8,
        {},
    )


def test_the_galion_file_is_used_whole():
    (rays,) = read_rays(next(real("lidar/perdigao_galion").iterdir()), gate_length_m=30)
    found, left_out = kinds(rays)

    assert (found.count(("ppi", 12)), found[-2:], left_out) == (3, [("rhi", 16), ("rhi", 18)], 0)


def test_a_table_may_count_velocity_towards_the_lidar(tmp_path):
    small_table().to_parquet(tmp_path / "scan.parquet")
    (away,), (towards,) = (
        read_scan_file(tmp_path / "scan.parquet", ScanLayout(positive_towards=sign), None) for sign in (False, True)
    )

    np.testing.assert_array_equal(towards.velocity_mps, -away.velocity_mps)
