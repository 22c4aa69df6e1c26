"""The check values that come with the public LiDAR files."""

import numpy as np
import pandas as pd
import pytest

from airside.readers import read_rays, split_sweeps
from airside.readers.pilot_reports import read_pilot_reports
from airside.readers.scans.rays import NotAScan
from airside.readers.sources import find_files
from airside.turbulence import measure_sweep
from airside.turbulence.measuring.screening import Gate, screen_gates
from tests.support import real

WS3, WS9 = "kassel_windscanner/20161128164000_wind.txt", "kassel_windscanner/20161213181000_wind.txt"
HALO_LIMIT_DB = 10 * np.log10(0.0080005)  # intensity above 1.008, which files give to six decimals


def rays_of(pattern):
    folder, name = pattern.split("/")
    (path,) = real(f"lidar/{folder}").glob(name)
    (rays,) = read_rays(path)
    return rays


@pytest.mark.parametrize(
    ("file", "shape", "limit_db", "gates", "mean"),
    [
        (WS3, (600, 97), -25, 34631, -0.3034),
        (WS9, (599, 97), -25, 24105, 1.3980),
        ("ncar_windcube/*152022*", (360, 80), -25, 10171, 0.0273),
        ("ncar_windcube/*171644*", (360, 80), -25, 9064, -0.1043),
        ("lidarwind_windcube/*275*", (120, 145), -25, 3648, 0.0665),
        ("lidarwind_windcube/*274*", (9, 146), -25, 544, 2.9614),
        ("halo_hpl/eriswil*", (2, 250), HALO_LIMIT_DB, 40, -0.4176),
        ("halo_hpl/hyytiala*", (1, 320), HALO_LIMIT_DB, 5, -1.0727),
        ("halo_hpl/soverato*", (2, 400), HALO_LIMIT_DB, 164, 0.2074),
        ("halo_hpl/warsaw-2022*", (2, 333), HALO_LIMIT_DB, 49, 0.9274),
        ("halo_hpl/warsaw-2021*", (1, 3000), HALO_LIMIT_DB, 485, 0.7572),
    ],
)
def test_count_and_mean_of_the_strong_gates(file, shape, limit_db, gates, mean):
    rays = rays_of(file)
    strong = rays.velocity_mps[rays.cnr_db >= limit_db]

    assert (rays.velocity_mps.shape, len(strong)) == (shape, gates)
    assert strong.mean() == pytest.approx(mean, abs=5e-5)


def test_first_180_rays_of_kassel():
    rays = rays_of(WS3).take_rays(np.arange(180))
    strong = rays.velocity_mps[rays.cnr_db >= -25]

    assert (len(strong), round(strong.mean(), 4)) == (10487, -0.2227)
    assert str(rays.time[0]).startswith("2016-11-28T16:29:59.6")


def test_arm_check_value_and_position():
    rays = rays_of("arm_dlppi/*.cdf")
    strong = rays.velocity_mps[(rays.cnr_db > HALO_LIMIT_DB) & (rays.range_m < 3000)]

    assert (len(strong), round(strong.mean(), 4)) == (800, 0.0053)
    assert (rays.latitude, rays.longitude, rays.altitude_m) == pytest.approx((36.6053, -97.4865, 317), abs=1e-4)


def test_arm_noise_that_passes_the_snr_limit_is_not_used():
    (sweep,), _ = split_sweeps(rays_of("arm_dlppi/*.cdf"))
    far = sweep.range_m > 10_000

    assert (sweep.cnr_db[:, far] > HALO_LIMIT_DB).sum() == 247
    assert measure_sweep(sweep).sectors.query("range_m > 10_000")["pooled"].isna().all()


def test_continuous_rotation_gives_three_turns_and_a_third():
    sweeps, left_out = split_sweeps(rays_of(WS3))

    assert [round(np.ptp(sweep.azimuth_deg)) for sweep in sweeps] == [358, 358, 358, 120]
    assert not left_out


def test_back_and_forth_gives_nine_whole_sweeps_and_two_parts():
    sweeps, _ = split_sweeps(rays_of(WS9))

    assert [len(sweep.time) for sweep in sweeps] == [47, *[60] * 9, 12]


def test_kassel_fill_values_are_dropped_and_its_haze_is_kept():
    rays = rays_of(WS9)
    used = screen_gates(rays) == Gate.USED

    assert (rays.velocity_mps == 51.148).sum() == 42
    assert not used[rays.velocity_mps == 51.148].any()
    assert used[rays.cnr_db >= -25].mean() > 0.85


def test_undeclared_fill_values_are_not_facts():
    rays = rays_of("ncar_windcube/*152022*")

    assert (rays.pulse_ns, rays.altitude_m, rays.azimuth_is_corrected) == (None, None, False)


def test_windcube_azimuths_are_corrected_already_and_mark_the_end_of_each_ray():
    (sweep,), _ = split_sweeps(rays_of("lidarwind_windcube/*274*"))

    assert sweep.azimuth_is_corrected
    assert sweep.azimuth_deg[[0, -1]] == pytest.approx([47.5, 87.5], abs=0.05)
    assert str(sweep.time[0]).startswith("2021-03-31T13:20:58")


def test_overlapping_halo_gates_stay_within_the_instruments_reach():
    assert rays_of("halo_hpl/warsaw-2021*").range_m[-1] == pytest.approx(45 + 2999 * 3)


@pytest.mark.parametrize("name", ["sonic_20hz", "iea_lidar_mast", "pireps_iem"])
def test_other_tables_are_not_scans(name):
    for path in real(f"lidar/{name}").iterdir():
        with pytest.raises(NotAScan):
            read_rays(path)


@pytest.mark.parametrize(
    ("file", "message"),
    [(WS3, "line 199 has"), ("arm_dlppi/*.cdf", "cut short"), ("ncar_windcube/*152022*", "damaged netCDF")],
)
def test_a_file_that_is_cut_short_is_named(file, message, tmp_path):
    (path,) = real("lidar").glob(file)
    (tmp_path / path.name).write_bytes(path.read_bytes()[: 500_000 if file == WS3 else 300_000])

    with pytest.raises(ValueError, match=f"{path.name}.*{message}"):
        read_rays(tmp_path / path.name)


def test_pilot_report_check_values():
    folder = real("lidar/pireps_iem")
    burbank, high = (
        read_pilot_reports(find_files("pilot_reports", [str(folder / name)]))
        for name in ("burbank_turbulence.csv", "fl_42000_or_above.csv")
    )

    rows = pd.read_csv(folder / "burbank_turbulence.csv")
    distinct = rows.drop_duplicates(["valid", "aircraft", "fl", "lat", "lon"])
    # One report was filed twice with two intensities.
    assert (len(rows), len(burbank), len(high)) == (1962, len(distinct) + 1, 193)
    assert (burbank["altitude"] <= 3000).sum() == pytest.approx((distinct["fl"] <= 3000).sum(), abs=1)
    # A few more say SVR or EXTRM. None is lighter than moderate.
    assert 0 <= (burbank["reported"] == "severe").sum() - distinct["turbulence"].str.contains("SEV").sum() <= 7
    assert set(burbank["reported"].dropna()) == {"moderate", "severe"}
    assert burbank["reported"].isna().sum() == 2  # MOD RIME is icing, and OCNL MODBUR is garbled
