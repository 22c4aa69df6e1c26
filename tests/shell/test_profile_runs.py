"""Profiles from the command line to the table and the page."""

import json

import numpy as np
import pandas as pd
import pytest

from airside.turbulence import estimate_profiles
from airside.turbulence.simulator.airport import gate_table
from airside.turbulence.simulator.beams import Air, Lidar, simulate_beams
from airside.turbulence.simulator.scene import Scene
from tests.support import sweep_of

CONTRACT = {"timestamp", "scan_kind", "height_m", "edr", "edr_low", "edr_high", "wind_speed_mps", "wind_direction_deg"}


def profiles_in(out):
    return pd.read_parquet(out / "07_model_output/turbulence/profiles.parquet")


def finding(out):
    return json.loads((out / "08_reporting/turbulence/metrics.json").read_bytes())["finding"]


@pytest.fixture
def scans(tmp_path):
    """A folder with a stare in moderate turbulence."""
    (tmp_path / "scans").mkdir()
    rays = simulate_beams(Air(0.3, 1e6), Lidar(gates=20), np.full(300, 90.0), np.random.default_rng(0))
    gate_table(rays).to_parquet(tmp_path / "scans/stare.parquet")
    return tmp_path / "scans"


def apply(airside, scans, models=",models=tests/stored/turbulence_2"):
    params = f"--params=scans={scans},out={scans.parent}/out{models}"
    run = airside("--pipeline=turbulence", "--tags=apply", params)
    assert run.code == 0, run.errors
    return run, scans.parent / "out"


def test_the_default_runs_profiles_have_its_sweeps_edr_and_a_wind(default_run):
    profiles = profiles_in(default_run[0])
    edr = pd.read_parquet(default_run[0] / "07_model_output/turbulence/edr.parquet")
    ring = edr.query("scan_id == scan_id.iloc[-1] and 2900 < range_m < 3050")
    row = profiles.set_index(["scan_id", "range_m"]).loc[tuple(ring[["scan_id", "range_m"]].iloc[0])]

    assert set(profiles) >= CONTRACT
    assert set(profiles["scan_id"]) == set(edr["scan_id"])
    assert row["edr"] == pytest.approx(np.sqrt((ring["edr"] ** 2).mean()))
    assert row["height_m"] == ring["height_m"].iloc[0]
    assert profiles["wind_speed_mps"].notna().mean() > 0.9


def test_a_stare_alone_needs_no_model_and_says_what_is_missing(airside, scans):
    run, out = apply(airside, scans, models="")

    pd.testing.assert_frame_equal(profiles_in(out), estimate_profiles(scans))
    assert finding(out).startswith("Turbulence reached moderate")
    assert "wind shear, approaches and pilot reports were not assessed" in run.log
    assert pd.read_parquet(out / "07_model_output/turbulence/edr.parquet").empty


def test_a_ppi_without_a_model_is_refused_in_one_line(airside, tmp_path):
    gate_table(sweep_of(reach_m=900)).to_parquet(tmp_path / "sweep.parquet")

    run = airside(
        "--pipeline=turbulence", "--tags=apply", f"--params=scans={tmp_path}/sweep.parquet,out={tmp_path}/out"
    )

    assert (run.code, run.errors.count("\n")) == (1, 1)
    assert "no saved turbulence model" in run.errors


@pytest.mark.full
def test_a_rough_stare_outweighs_a_smooth_sweep_and_opens_to_its_profile(airside, scans, open_page):
    gate_table(sweep_of(Scene(0.05), reach_m=1500)).to_parquet(scans / "sweep.parquet")

    _, out = apply(airside, scans)

    rows = profiles_in(out).query("scan_kind == 'stare'").dropna(subset="edr")
    page = open_page(out / "08_reporting/turbulence/report.html")
    case = page.cases("turbulence.profile_cases").open("stare.parquet#stare1")
    line = pd.DataFrame({axis: case.traces("EDR")[0][axis] for axis in "xy"}).dropna()
    assert f"moderate {round(rows.loc[rows['edr'].idxmax(), 'height_m'], -1):.0f} m above the LiDAR" in page.headline
    assert line.to_numpy() == pytest.approx(rows[["edr", "height_m"]].to_numpy(), rel=1e-3)


@pytest.mark.full
def test_a_run_that_trains_needs_no_ppi(airside, scans, tmp_path):
    run = airside("--pipeline=turbulence", "--env=test", "--tags=answer", f"--params=scans={scans},out={tmp_path}/out")

    assert run.code == 0, run.errors
    assert profiles_in(tmp_path / "out")["edr"].median() == pytest.approx(0.3, rel=0.2)
