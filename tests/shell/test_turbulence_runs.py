"""The turbulence pipeline from the command line to the files on disk."""

import json
import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from airside.sampling.step import Weights
from airside.turbulence import TurbulenceModel, TurbulenceSettings, estimate_edr
from airside.turbulence.settings import PaperThresholds
from airside.turbulence.simulator.airport import gate_table
from airside.turbulence.simulator.scene import Patch, Scene
from airside.turbulence.training.scores import estimate_test_sectors, score_methods
from tests.support import ROOT, kedro, real, sweep_of

CONTRACT = {"scan_id", "timestamp", "azimuth", "elevation", "range_m", "height_m", "latitude", "longitude"}
CONTRACT |= {"edr", "edr_low", "edr_high", "category", "source", "simulated"}


def edr_of(out):
    return pd.read_parquet(out / "07_model_output" / "turbulence" / "edr.parquet")


def report_file(out, name):
    text = (out / "08_reporting" / "turbulence" / name).read_text(encoding="utf-8")
    return json.loads(text, parse_constant=pytest.fail) if name.endswith(".json") else text


@pytest.fixture
def apply(airside, default_run, tmp_path):
    """Apply the default run's model, as a colleague's, into a new folder."""

    def run(params):
        return airside(
            "--pipeline=turbulence",
            "--tags=apply",
            f"--params=out={tmp_path / 'out'},models={default_run[0]},{params}",
        )

    return run


def test_default_run_keeps_the_contract(default_run):
    edr = edr_of(default_run[0])
    measured = edr[edr["category"] != "no_data"]

    assert set(CONTRACT) <= set(edr)
    assert set(edr["category"]) == {"nil", "light", "moderate", "severe", "no_data"}
    assert (str(edr["timestamp"].dt.tz), edr["simulated"].all()) == ("UTC", True)
    assert measured.eval("0 <= edr_low <= edr <= edr_high and edr > 0").all()
    assert edr["edr"].count() == len(measured)
    assert len(pd.read_csv(default_run[0] / "07_model_output" / "turbulence" / "edr.csv")) == len(edr)


def test_default_log_is_quiet_and_ends_with_the_answer(default_run):
    out, run = default_run
    metrics = report_file(out, "metrics.json")

    *lines, path = (line.partition(" ")[2] for line in run.log.splitlines())

    assert run.errors == ""
    assert lines[-1 - len(metrics["notices"]) :] == [metrics["finding"], *metrics["notices"]]
    assert path.endswith(str(out / "08_reporting" / "turbulence" / "report.html"))


def test_default_run_meets_its_targets_on_unseen_fields(default_run):
    evaluation = report_file(default_run[0], "metrics.json")["evaluation"]
    scores = pd.DataFrame(evaluation["scores"]).set_index(["method", "kind", "pulse"]).sort_index()
    uniform = scores.loc["pooled", "uniform", "known"]

    assert uniform["median_error"] <= 0.07 < scores.loc[("corrected_fit", "uniform", "known"), "median_error"]
    assert uniform["severe_recall"] >= 0.90
    assert scores.loc[("pooled", "all_three", "misstated"), "median_error"] <= 0.08
    assert scores.loc["pooled", "coverage"].between(0.86, 0.94).all()
    ordinary = scores.xs(("both", "withheld"), level=["kind", "pulse"])["median_error"]
    assert ordinary["pooled"] < ordinary["corrected_fit"] / 2


def test_default_run_meets_its_targets_for_the_papers_three_classes(default_run):
    simulated = pd.read_parquet(default_run[0] / "04_feature" / "turbulence" / "simulated_sectors.parquet")
    model, thresholds = TurbulenceModel.load(default_run[0] / "06_models" / "turbulence"), PaperThresholds()

    scores = score_methods(estimate_test_sectors(simulated, model, thresholds), thresholds)

    accuracy = scores[scores["method"] == "pooled"].set_index(["kind", "pulse"])["accuracy"]
    assert accuracy["uniform", "known"] >= 0.92
    assert accuracy.min() >= 0.89


def test_default_run_carries_out_the_paper_and_keeps_it_out_of_the_model(default_run):
    out = default_run[0]
    paper = report_file(out, "validation.json")["paper"]
    weights = Weights.load(out / "06_models/turbulence/paper/cgan_networks").arrays
    block = pd.read_parquet(out / "07_model_output/turbulence/paper/block.parquet")

    assert min(paper["augmentation"]["refit_share_by_class"].values()) >= 0.90
    assert min(paper["augmentation"]["rows_after"].values()) == 16_000
    assert len({(row["classifier"], row["training_set"]) for row in paper["classifiers"]}) == 17
    # The paper's Table 4.
    assert [weights[f"generator.{layer}.kernel"].shape for layer in (0, 2, 4)] == [(60, 40), (40, 20), (20, 10)]
    assert (len(block), block["azimuth"].nunique()) == (36, 6)
    assert paper["pilot_reports"]["matched"] > 0
    assert "paper" not in TurbulenceModel.load(out / "06_models/turbulence").evaluation


@pytest.mark.parametrize(("name", "figures", "has_paper"), [("report.html", 3, False), ("validation.html", 7, True)])
def test_each_page_is_self_contained(default_run, name, figures, has_paper):
    page = report_file(default_run[0], name)
    text = re.sub(r'(?s)(src|data-case)="[^"]*"|<script.*?</script>', "", page)

    assert not re.search(r'src="(?!data:)|href="(\w+:)?//', page)
    assert (page.count("<img"), "CGAN" in text) == (figures, has_paper)
    assert not re.search(r"\b(nan|None)\b", text)


def test_python_gives_the_pipelines_table(default_run):
    sample = default_run[0] / "01_raw" / "samples" / "simulated_lidar"
    model = TurbulenceModel.load(default_run[0] / "06_models" / "turbulence")

    edr = estimate_edr(sample / "scans.parquet", model, site=sample / "site.yml", settings=TurbulenceSettings())

    # Only the name of the sample tells that its file is simulated.
    pd.testing.assert_frame_equal(edr.drop(columns="simulated"), edr_of(default_run[0]).drop(columns="simulated"))


def test_the_papers_method_answers_with_a_model_from_a_plain_run(apply, tmp_path):
    gate_table(sweep_of(Scene(0.5))).to_parquet(tmp_path / "scan.parquet")

    apply(f"scans={tmp_path / 'scan.parquet'},turbulence.method=paper")

    edr = edr_of(tmp_path / "out")
    assert edr["category"].equals(edr["category_paper"])
    assert edr["edr"].equals(edr["edr_paper_fit"])


def test_netcdf_field_holds_the_tables_values(default_run):
    worst = edr_of(default_run[0]).nlargest(1, "edr").iloc[0]

    with xr.open_dataset(default_run[0] / "07_model_output" / "turbulence" / "edr.nc") as field:
        cell = field.swap_dims(scan="scan_id").sel(
            scan_id=worst["scan_id"], azimuth=worst["azimuth"], range=worst["range_m"]
        )

        assert field.attrs["Conventions"].startswith("CF-")
        assert (float(cell["edr"]), float(cell["latitude"])) == pytest.approx((worst["edr"], worst["latitude"]))
        assert cell["category"].attrs["flag_meanings"].split()[int(cell["category"])] == "severe"
        assert abs(cell["time"].to_numpy() - worst["timestamp"].to_datetime64()) < np.timedelta64(1, "m")


def test_apply_trains_nothing_and_repeats_the_table(airside, default_run, tmp_path):
    run = airside(
        "--pipelines=turbulence_classification",
        "--tags=apply",
        f"--params=out={tmp_path},models={default_run[0]}",
    )

    assert run.code == 0
    assert not (tmp_path / "06_models").exists()
    pd.testing.assert_frame_equal(edr_of(tmp_path), edr_of(default_run[0]))


def test_patch_lies_at_its_true_bearing_and_height(apply, tmp_path):
    folder = tmp_path / "May, week 1"
    folder.mkdir()
    scene = Scene(0.1, patches=(Patch(350, 2000, 30, 330, edr=0.7),))
    gate_table(sweep_of(scene)).to_csv(folder / "=<b>x.csv", index=False)
    (folder / "20240601_system.txt").write_text("1;2")

    run = apply(f"scans={folder},site.azimuth_offset_deg=25")

    worst = edr_of(tmp_path / "out").nlargest(1, "edr").iloc[0]
    assert (worst["azimuth"], round(worst["height_m"]), worst["category"]) == (15, 105, "severe")
    assert np.isnan(worst["latitude"])
    assert not worst["simulated"]
    assert "Skipped 20240601_system.txt: a WindScanner side file" in run.log
    assert "No pilot reports were given" in run.log
    assert "Wind shear was not assessed, because no runways were given" in report_file(tmp_path / "out", "report.html")
    assert "<b>" not in report_file(tmp_path / "out", "report.html")


def test_scans_with_no_signal_give_no_verdict(apply, tmp_path):
    gate_table(sweep_of()).assign(cnr=-40).to_parquet(tmp_path / "fog.parquet")

    run = apply(f"scans={tmp_path / 'fog.parquet'}")

    assert "the turbulence is unknown" in run.log
    assert set(edr_of(tmp_path / "out")["category"]) == {"no_data"}


def test_a_failed_run_leaves_the_last_results_whole(apply, tmp_path):
    gate_table(sweep_of()).to_parquet(tmp_path / "good.parquet")
    gate_table(sweep_of(gate_spacing_m=100, gate_length_m=100)).to_parquet(tmp_path / "coarse.parquet")

    def snapshot():
        return {path: path.read_bytes() for path in (tmp_path / "out").glob("0*/**/*") if path.is_file()}

    apply(f"scans={tmp_path / 'good.parquet'}")
    before = snapshot()
    run = apply(f"scans={tmp_path / 'coarse.parquet'}")

    assert run.code == 1
    assert "gate spacing 100 m against 30 m" in run.errors
    assert snapshot() == before != {}


def test_bad_input_is_one_message_with_no_traceback(tmp_path):
    (tmp_path / "a.csv").write_text("time,azimuth,elevation,range,radial_velocity\n2024-01-01,5,3,45,fast\n")

    run = kedro("run", "--pipeline=turbulence", f"--params=scans={tmp_path / 'a.csv'},out={tmp_path / 'out'}")

    assert run.code == 1
    assert run.errors.startswith(f"Error: {tmp_path / 'a.csv'}, line 2, column 'radial_velocity': 'fast' is not")
    assert run.errors.count("\n") == 1
    assert "Traceback" not in run.log


@pytest.mark.full
def test_the_same_seed_gives_the_same_results(airside, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        options = ["--env=test", "--tags=answer", "--to-outputs=turbulence.edr"]
        assert airside("--pipeline=turbulence", *options, f"--params=out={tmp_path / name},seed={seed}").code == 0

    pd.testing.assert_frame_equal(edr_of(tmp_path / "a"), edr_of(tmp_path / "b"))
    assert not edr_of(tmp_path / "a")["edr"].equals(edr_of(tmp_path / "c")["edr"])


@pytest.mark.full
def test_every_public_scan_is_read_or_named_in_one_mixed_folder(airside, tmp_path):
    for name in (
        "kassel_windscanner",
        "ncar_windcube",
        "lidarwind_windcube",
        "lidarwind_profiles",
        "halo_hpl",
        "arm_dlppi",
    ):
        shutil.copytree(real(f"lidar/{name}"), tmp_path / "scans", dirs_exist_ok=True, copy_function=shutil.copyfile)
        (tmp_path / "scans").chmod(0o755)
    params = f"scans={tmp_path / 'scans'},out={tmp_path},pilot_reports=public:pireps_iem"

    run = airside("--pipeline=turbulence", "--env=test", f"--params={params}")

    assert run.code == 0, run.errors
    edr, metrics = edr_of(tmp_path), report_file(tmp_path, "metrics.json")
    skipped = {row["source"]: row["reason"] for row in metrics["left_out"] if row["whole_file"]}
    profiles = pd.read_parquet(tmp_path / "07_model_output" / "turbulence" / "profiles.parquet")
    windcube = profiles[profiles["source"].str.startswith("WLS200s-218") & profiles["height_m"].between(200, 700)]
    by_kind = windcube.groupby("scan_kind")["edr"].median()[["ppi", "rhi", "stare"]].to_numpy()
    assert by_kind.max() <= 1.5 * by_kind.min()
    assert set(profiles["source"]) | set(skipped) == {path.name for path in (tmp_path / "scans").iterdir()}
    assert sorted(reason[:7] for reason in skipped.values()) == ["a stare"] * 4 + ["too sho"]
    assert set(edr["category"]) >= {"nil", "light", "no_data"}
    assert "severe" not in set(edr["category"])
    assert len(metrics["instruments"]) == 5
    assert "None of the 1,961 pilot reports matches" in run.log  # of 2,167 rows, some repeated
    assert "pulse length unknown" in run.log


def test_excerpts_of_a_ray_or_two_are_refused_by_name(airside, tmp_path):
    run = airside("--pipeline=turbulence", f"--params=scans={real('lidar/halo_hpl')},out={tmp_path}")

    assert run.code == 1
    assert all(path.name in run.errors for path in real("lidar/halo_hpl").iterdir())


def test_the_site_and_the_reports_may_come_from_other_datasets(airside, tmp_path):
    gate_table(sweep_of(Scene(0.7))).assign(time="2024-06-23 12:00").to_parquet(tmp_path / "scan.parquet")
    (tmp_path / "site.json").write_text(json.dumps({"latitude": 45, "longitude": 5, "altitude_m": 0}))
    report = {"time": "2024-06-23 12:01", "latitude": 45.02, "longitude": 5, "altitude": 400, "turbulence": "LGT"}
    pd.DataFrame([report]).to_json(tmp_path / "reports.json")
    catalog = {
        "raw.site": {"type": "json.JSONDataset", "filepath": str(tmp_path / "site.json")},
        "raw.pilot_reports": {"type": "pandas.JSONDataset", "filepath": str(tmp_path / "reports.json")},
    }
    shutil.copytree(ROOT / "conf", tmp_path / "conf", ignore=shutil.ignore_patterns("local"))
    (tmp_path / "conf/local").mkdir()
    (tmp_path / "conf/local/catalog.yml").write_text(json.dumps(catalog))
    given = f"--params=scans={tmp_path}/scan.parquet,out={tmp_path}/out,models=tests/stored/turbulence_2"

    run = airside("--pipeline=turbulence", "--tags=apply", f"--conf-source={tmp_path / 'conf'}", given)

    assert run.code == 0, run.errors
    assert report_file(tmp_path / "out", "metrics.json")["pilot_reports"]["false_alarms"] == 1


@pytest.mark.full
def test_the_paper_joins_an_answer_later_even_with_no_signal_and_one_class(airside, tmp_path, monkeypatch):
    gate_table(sweep_of()).assign(cnr=-40).to_parquet(tmp_path / "fog.parquet")
    given = ["--pipeline=turbulence", "--env=test", f"--params=scans={tmp_path}/fog.parquet,out={tmp_path}/out"]
    monkeypatch.setitem(sys.modules, "airside.sampling.samplers.cgan_networks", None)

    assert airside(*given, "--tags=answer").code == 0

    assert edr_of(tmp_path / "out")["category_paper"].isna().all()
    assert not list((tmp_path / "out").rglob("paper"))

    one_class = "--params=turbulence.paper.thresholds.moderate=1.9,turbulence.paper.thresholds.severe=2"
    run = airside(*given, f"{one_class},turbulence.method=paper")

    assert run.code == 0, run.errors
    assert not re.search("measure their sectors|Simulate turbulence|Train the EDR model", run.log)
    assert "no sector of the scans has enough signal" in report_file(tmp_path / "out", "validation.html")
