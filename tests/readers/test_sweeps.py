import netCDF4
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from airside.readers import read_rays, split_sweeps
from airside.readers.scans.rays import Rays, after_epoch


def rays_at(azimuth, elevation, seconds=None):
    azimuth, elevation = np.broadcast_arrays(np.asarray(azimuth, float), elevation)
    seconds = np.arange(len(azimuth)) if seconds is None else seconds
    velocity = np.repeat(np.arange(len(azimuth), dtype=float)[:, None], 20, axis=1)
    return Rays(after_epoch(seconds, "2024-01-01"), azimuth % 360, elevation, 30.0 * np.arange(1, 21), velocity)


def sizes(rays):
    sweeps, left_out = split_sweeps(rays)
    return [len(sweep.time) for sweep in sweeps], dict(left_out)


def test_wobbling_elevation_is_one_sweep():
    wobble = np.random.default_rng(0).uniform(2.98, 3.02, 180)

    assert sizes(rays_at(np.arange(0, 360, 2), wobble)) == ([180], {})


@pytest.mark.parametrize("azimuth", [np.zeros(100), np.arange(100) * 3.6])
def test_wobbling_vertical_stare_is_a_stare(azimuth):
    wobble = np.random.default_rng(0).uniform(89.98, 90.0, 100)

    assert sizes(rays_at(azimuth, wobble)) == ([], {"a stare": 100})


def test_rhi_and_level_stare_between_sweeps_are_left_out():
    circle = np.arange(0, 360, 5)
    azimuth = np.concatenate([circle, np.full(30, 100), circle, np.full(20, 200)])
    elevation = np.concatenate([np.full(72, 3), np.arange(30) * 2.0, np.full(72, 3), np.full(20, 10)])

    counts, left_out = sizes(rays_at(azimuth, elevation))

    assert counts == [72, 72]
    assert (left_out["an RHI"], sum(left_out.values())) == (30, 50)


def test_each_elevation_of_a_volume_is_a_sweep():
    assert sizes(rays_at(np.tile(np.arange(300, 420, 3), 3), np.repeat([1.5, 3, 6], 40)))[0] == [40, 40, 40]


def test_a_long_pause_ends_a_sweep():
    seconds = np.arange(60.0) + 3600 * (np.arange(60) >= 20)

    assert sizes(rays_at(np.arange(60) * 3, 3, seconds))[0] == [20, 40]


@given(
    start=st.floats(0, 360),
    step=st.sampled_from([-5, -2, 1, 3]),
    rays=st.integers(8, 70),
    repeats=st.integers(1, 4),
    goes_back=st.booleans(),
)
def test_sector_scans_keep_every_ray_once_in_rising_order(start, step, rays, repeats, goes_back):
    one = start + step * np.arange(rays)
    azimuth = np.concatenate([one[::-1] if goes_back and turn % 2 else one for turn in range(repeats)])

    sweeps, _ = split_sweeps(rays_at(azimuth, 3))

    assert len(sweeps) == repeats
    assert sorted(np.concatenate([sweep.velocity_mps[:, 0] for sweep in sweeps])) == list(range(len(azimuth)))
    assert all((np.diff(sweep.azimuth_deg) >= 0).all() for sweep in sweeps)


def test_halo_ppi_across_midnight(tmp_path):
    header = [
        "Filename:\tUser1_1_20240101_235950.hpl",
        "System ID:\t1",
        "Number of gates:\t12",
        "Range gate length (m):\t48.0",
        "Gate length (pts):\t16",
        "Pulses/ray:\t10000",
        "No. of rays in file:\t24",
        "Scan type:\tUser file 1 - csm",
        "Focus range:\t65535",
        "Start time:\t20240101 23:59:50.00",
        "Resolution (m/s):\t0.0382",
        "Range of measurement (center of gate) = (range gate + 0.5) * Gate length",
        "****",
    ]
    body = []
    for ray in range(24):
        body.append(f"{(24 + (ray - 10) / 3600) % 24:.8f} {15 * ray:6.2f}   3.00 0.00 0.00")
        body += [f"{gate:3d} {ray + gate / 100:.4f} 1.100000  1.000000E-6" for gate in range(12)]
    (tmp_path / "a.hpl").write_text("\r\n".join([*header, *body, ""]))

    (sweep,), _ = split_sweeps(*read_rays(tmp_path / "a.hpl"))

    assert sweep.velocity_mps[23, 11] == pytest.approx(23.11)
    assert (sweep.range_m[0], sweep.swept_share) == (24, 1)
    assert sweep.cnr_db == pytest.approx(-10)
    assert str(sweep.time[-1]).startswith("2024-01-02T00:00:1")


def test_cfradial_with_packed_values_and_a_pulse(tmp_path):
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        file.createDimension("time", 36)
        file.createDimension("range", 12)
        for name, dimension, values, units in [
            ("time", "time", np.arange(36), "seconds since 2024-01-01T10:00:00Z"),
            ("azimuth", "time", np.arange(36) * 10, "degrees"),
            ("elevation", "time", np.full(36, 3), "degrees"),
            ("pulse_width", "time", np.full(36, 3e-7), "seconds"),
            ("range", "range", np.arange(1, 13) * 0.05, "km"),
        ]:
            file.createVariable(name, "f8", (dimension,))[:] = values
            file[name].units = units
        velocity = file.createVariable("V", "i2", ("time", "range"), fill_value=-32768)
        velocity.setncatts(
            {"scale_factor": 0.01, "standard_name": "radial_velocity_of_scatterers_away_from_instrument"}
        )
        velocity[:, :11] = 1.23

    (rays,) = read_rays(tmp_path / "a.nc")

    assert (rays.pulse_ns, rays.range_m[1], rays.velocity_mps[0, 0]) == pytest.approx((300, 100, 1.23))
    assert np.isnan(rays.velocity_mps[:, 11]).all()
