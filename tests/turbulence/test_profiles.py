"""EDR and wind by height, against simulated truth and against what real instruments say."""

import json
from dataclasses import replace

import netCDF4
import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d

from airside.errors import AirsideError
from airside.readers import read_rays
from airside.readers.scans.rays import Rays, after_epoch
from airside.readers.site import Site
from airside.storage import ChunkedTable
from airside.turbulence import estimate_edr, estimate_profiles
from airside.turbulence.profiles.rows import NARROW
from airside.turbulence.profiles.table import profile_tables, rings_of
from airside.turbulence.report.profiles import ProfileFindings
from airside.turbulence.scans.measuring import measure_scans
from airside.turbulence.scans.stream import ScanStream
from airside.turbulence.simulator.airport import gate_table
from airside.turbulence.simulator.beams import Air, Lidar, simulate_beams
from benchmarks.profiles import DOPPY_WINDOWS_S, SETTINGS, TEST_SEEDS, profiles_of, score, trials
from tests.support import real

BEAMS = {"vertical": np.full(200, 90.0), "slanted": np.full(200, 20.0), "rhi": np.arange(1.0, 61)}


def beams(pattern, air=None, seed=0, **lidar):
    return simulate_beams(air or Air(), Lidar(**{"gates": 24} | lidar), BEAMS[pattern], np.random.default_rng(seed))


def layers_of(rays):
    """As they are measured, which is all that the wind needs."""
    stream = ScanStream(Site(), SETTINGS.profiles.stare_window_s)
    return measure_scans(stream.add([("", rays)]) + stream.unfinished()[0], SETTINGS)["layers"]


def vectors(speed, from_deg):
    return -np.asarray(speed) * np.exp(1j * np.radians(90 - np.asarray(from_deg)))


def wind_of(rows):
    return vectors(rows["wind_speed_mps"], rows["wind_direction_deg"])


def cone(azimuth, elevation, noise_mps=0.1):
    """In a west wind of 5 m/s that gains 1 m/s in 100 m, and rises at 0.5 m/s."""
    azimuth, elevation = (np.radians(angles)[:, None] for angles in np.broadcast_arrays(azimuth, elevation))
    range_m = 30.0 * np.arange(3, 33)
    velocity = (5 + range_m * np.sin(elevation) / 100) * np.sin(azimuth) * np.cos(elevation) + 0.5 * np.sin(elevation)
    velocity = velocity + np.random.default_rng(0).normal(0, noise_mps, velocity.shape)
    time = after_epoch(np.arange(len(velocity)), "2024-06-01")
    return Rays(time, np.degrees(azimuth[:, 0]), np.degrees(elevation[:, 0]), range_m, velocity)


@pytest.mark.full
@pytest.mark.parametrize("pattern", ["vertical", "slanted", "rhi"])
def test_simulated_edr_meets_its_targets(pattern):
    scores = score(pd.concat(trials(pattern, TEST_SEEDS[: 12 if pattern == "vertical" else 18])))

    assert scores["median_error"] <= 0.15
    assert 0.8 <= scores["coverage"] <= 0.98
    assert scores["answered_above_nil"] >= 0.85
    if pattern == "vertical":
        assert scores["median_error"] <= min(scores[f"doppy_{window_s}_error"] for window_s in DOPPY_WINDOWS_S) / 2


@pytest.mark.parametrize("pattern", ["slanted", "rhi"])
def test_a_jet_is_not_turbulence(pattern):
    without, with_jet = (
        profiles_of(beams(pattern, Air(edr=0.06, jet_mps=jet_mps, wind_from_deg=0), noise_mps=0.03))["edr"]
        for jet_mps in (0, 10)
    )

    assert (with_jet / without).dropna().between(0.8, 1.25).sum() >= max(without.count() - 1, 4)


def test_a_stated_pulse_that_is_wrong_is_overruled_and_told():
    rays = simulate_beams(Air(edr=0.3), Lidar(pulse_ns=170), np.full(600, 90.0), np.random.default_rng(1))

    right, wrong = (profiles_of(replace(rays, pulse_ns=pulse_ns)) for pulse_ns in (170, 270))

    assert (wrong["edr"] / right["edr"]).median() == pytest.approx(1, abs=0.08)
    assert ProfileFindings(right, None).notices == []
    (notice,) = ProfileFindings(wrong, None).notices
    assert "not the stated 270 ns" in notice


def test_a_wind_along_the_beam_does_not_make_the_air_read_smoother():
    air, lidar = Air(edr=0.3, wind_from_deg=0), Lidar(gates=40)

    stares = (simulate_beams(air, lidar, np.full(600, 5.0), np.random.default_rng(seed)) for seed in range(3))
    layers = pd.concat(map(profiles_of, stares))

    assert (layers["edr"] / air.edr_at(layers["height_m"])).mean() == pytest.approx(1, abs=0.1)


def test_smooth_air_above_a_rough_layer_stays_smooth():
    rough, smooth = (beams("vertical", Air(edr=edr, edr_fall_m=1e6), gates=48, noise_mps=0.02) for edr in (0.3, 0.03))
    above = np.interp(rough.range_m, [600, 800], [0, 1])

    rows = profiles_of(replace(rough, velocity_mps=(1 - above) * rough.velocity_mps + above * smooth.velocity_mps))

    assert rows.query("height_m < 550")["edr"].min() > 0.2
    assert 0.02 < rows.query("height_m > 900")["edr"].max() < 0.05


@pytest.mark.parametrize("pattern", ["vertical", "rhi"])
def test_noise_and_a_stalled_instrument_are_neither_turbulence_nor_calm(pattern):
    rays = beams(pattern)
    white = np.random.default_rng(1).standard_normal(rays.velocity_mps.shape)
    wild = np.random.default_rng(2).uniform(-19, 19, white.shape)
    stalled = np.tile(rays.velocity_mps[0], (len(white), 1))

    for velocity in (wild, 0.2 * white, 3 * white, gaussian_filter1d(2 * white, 1.5), 0 * white, stalled):
        rows = profiles_of(replace(rays, velocity_mps=velocity, cnr_db=None))

        assert (set(rows["category"]), rows["edr_high"].count()) == ({"no_data"}, 0)
        assert rows["note"].notna().all()


def test_stares_visited_in_turn_with_gates_placed_by_hand():
    """As Kassel's scanners 5 and 7 record: several directions in turn, with uneven and repeated gates."""
    air = Air(edr=0.2, edr_fall_m=1e6)
    rays = simulate_beams(
        air, Lidar(gate_m=10, gates=120, pulse_ns=300, noise_mps=0.03), np.full(600, 3.0), np.random.default_rng(0)
    )
    gates = np.sort(np.r_[0:50:2, 1:50:6, 4, 70:100:2])
    rays = replace(rays.take_gates(gates), azimuth_deg=np.tile([90.0, 80, 160, 120, 100, 150], 100), gate_length_m=None)

    rows = profiles_of(rays)

    assert rows.groupby("scan_id")["scan_kind"].first().tolist() == ["stare"] * 6
    assert rows["edr"].median() == pytest.approx(0.2, rel=0.2)


@pytest.mark.parametrize(
    ("kind", "azimuth", "elevation"),
    [("ppi", np.arange(0, 360, 30), 60), ("dbs", [0, 90, 180, 270], 62), ("dbs", [0, 0, 90], [90, 70, 70])],
)
def test_wind_by_height_is_not_swayed_by_an_updraught(kind, azimuth, elevation):
    rows = layers_of(cone(azimuth, elevation, noise_mps=0.01))

    assert (set(rows["scan_kind"]), rows["wind_speed_mps"].count() >= 28) == ({kind}, True)
    assert np.nanmax(np.abs(wind_of(rows) - vectors(5 + rows["height_m"] / 100, 270))) < 0.15


def test_a_narrow_sector_and_noise_give_no_wind():
    narrow, ring = cone(np.arange(0, 40, 2), 5), cone(np.arange(0, 360, 2), 20)
    noise = replace(ring, velocity_mps=np.random.default_rng(0).normal(0, 4, ring.velocity_mps.shape))

    assert set(layers_of(narrow)["note"]) == {NARROW}
    assert layers_of(noise)["wind_speed_mps"].count() == 0


def test_a_ppis_edr_is_the_root_mean_square_of_each_ring():
    layers = layers_of(cone(np.arange(0, 360, 10), 20))
    rings = pd.DataFrame({"range_m": [240.0, 390, 240, 390], "edr": [0.1, 0.3, 0.7, np.nan]})
    rings = rings.assign(edr_low=rings["edr"] / 2, edr_high=rings["edr"] * 2)
    both = ChunkedTable(lambda: (layers.assign(scan_id=name) for name in "ab"))
    sectors = ChunkedTable(lambda: (rings_of(rings.assign(scan_id=name)) for name in "ab"))

    table = profile_tables(both, sectors, SETTINGS.instrument, SETTINGS.thresholds)["profiles"].to_pandas()

    by_range = table.query("scan_id == 'b'").set_index("range_m")
    assert by_range.loc[[240, 390, 900], "category"].tolist() == ["severe", "moderate", "no_data"]
    assert by_range.loc[240, ["edr_low", "edr", "edr_high"]].tolist() == pytest.approx([0.25, 0.5, 1])


def test_stares_need_no_model_and_give_no_map():
    table = gate_table(beams("vertical", Air(edr=0.3, edr_fall_m=1e6)))

    assert estimate_profiles(table)["edr"].median() == pytest.approx(0.3, rel=0.2)
    with pytest.raises(AirsideError, match=r"holds no PPI sweep.*estimate_profiles"):
        estimate_edr(table)


def test_wind_is_within_a_fifth_of_a_metre_a_second_of_ncars():
    (rays,) = read_rays(next(real("lidar/ncar_windcube").glob("*152022*")))
    theirs = json.loads((real("lidar/ncar_vad") / "winds.json").read_text())
    theirs = pd.Series(np.array(theirs["u"]) + 1j * np.array(theirs["v"]), rays.range_m).dropna()

    ours = layers_of(rays).set_index("range_m").reindex(theirs.index)

    assert len(theirs) > 20
    assert np.abs(wind_of(ours) - theirs.to_numpy()).max() <= 0.2


def test_wind_is_within_half_a_metre_a_second_of_the_instruments_own_dbs():
    paths = sorted(real("lidar/lidarwind_profiles").glob("*dbs*"))
    ours, gaps = estimate_profiles([str(path) for path in paths]), []
    for path in paths[:-1]:  # the last cycle lacks a beam, which the instrument takes from the cycle before
        with netCDF4.Dataset(path) as file:
            cycle = file[file["sweep_group_name"][0]]
            theirs = vectors(*(cycle[name][-1].filled(np.nan) for name in ("horizontal_wind_speed", "wind_direction")))
            rows = ours[ours["source"] == path.name].dropna(subset="wind_speed_mps")
            gates = np.abs(rows["height_m"].to_numpy()[:, None] - cycle["measurement_height"][-1].data).argmin(axis=1)
            gaps += np.abs(wind_of(rows) - theirs[gates]).tolist()

    assert (ours["scan_id"].nunique(), set(ours["scan_kind"]), len(gaps) > 200) == (12, {"dbs"}, True)
    assert max(gaps) <= 0.5


def test_arms_blind_gates_are_not_calm_air():
    (rays,) = read_rays(next(real("lidar/arm_dlppi").iterdir()))

    rows = layers_of(rays.take_gates(np.s_[:100]))

    # Its first fifteen gates read the same in all directions.
    assert (rows["range_m"].min() > 450, rows["wind_speed_mps"].min() > 2) == (True, True)


@pytest.mark.full
def test_what_lies_behind_kassels_hill_is_not_air():
    rows = estimate_profiles(real("lidar/kassel_rhi")).dropna(subset="edr")
    top = rows.query("height_m > -50")["edr"]

    # The beam meets the ground no more than 150 m below the LiDAR.
    assert (len(top) >= 20, rows["height_m"].min() > -150) == (True, True)
    assert top.std() < 0.25 * top.mean()
