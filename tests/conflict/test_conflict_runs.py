import json
import shutil

import pandas as pd
import pytest

from airside.conflict import ConflictModel
from airside.flights import clean_flights
from airside.flights.tracks import Tracks
from airside.prediction import PathModel
from tests.support import ROOT, flight, kedro


def table(out, name):
    return pd.read_parquet(out / "07_model_output" / "conflict" / f"{name}.parquet")


def run_once(tmp_path_factory, *arguments):
    out = tmp_path_factory.mktemp("conflict")
    run = kedro("run", "--pipeline=conflict", f"--params=out={out}", *arguments)
    assert run.code == 0, run.errors
    return out, json.loads((out / "08_reporting" / "conflict" / "metrics.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def small(whole):
    return whole / "data", json.loads((whole / "data/08_reporting/conflict/metrics.json").read_bytes())


@pytest.fixture
def head_on(tmp_path):
    pair = [flight(0, 0, 90, callsign="<b>x"), flight(0, 100 / 60, 270, icao24="bbbbbb", callsign="=1+1")]
    pd.concat(pair).to_csv(tmp_path / "pair.csv", index=False)
    return f"--params=flights={tmp_path}/pair.csv,out={tmp_path}"


@pytest.mark.full
def test_the_default_run_beats_geometry_and_is_calibrated(tmp_path_factory):
    _, facts = run_once(tmp_path_factory)

    for dataset, gain in (("sample:quickstart", 0.18), ("sample:switzerland", 0.06)):
        test = facts["tests"][dataset]
        assert test["methods"][facts["method"]]["missed_ratio"] <= 0.8
        assert test["methods"][facts["method"]]["precision_gain"] >= gain
        assert test["mean_probability"] == pytest.approx(test["conflict_rate"], rel=0.2)
    assert facts["paper"]["methods"]["bayesian"]["accuracy"] >= 0.93
    # With the tolerance, controllers lose no separation over Switzerland.
    assert {row["lost"] for row in facts["by_dataset"] if row["dataset"] == "sample:switzerland"} == {0}


def test_results_are_of_the_traffic_as_flown(small):
    out, facts = small
    alerts, events = table(out, "alerts"), table(out, "events")
    flights = pd.read_parquet(out / "03_primary" / "conflict" / "flights.parquet").set_index("flight_id")

    for side in "ab":
        its = flights.loc[alerts[f"flight_id_{side}"]].reset_index()
        assert alerts["timestamp"].between(its["start"], its["stop"] + pd.Timedelta(seconds=15)).all()
    assert (alerts["probability"] >= 0.5).all()
    assert events["alerts"].sum() == len(alerts)
    assert facts["tests"]["sample:quickstart"]["methods"][facts["method"]]["precision_gain"] > 0.1
    assert set(flights["split"]) == {"train", "validation", "test"}


def test_applying_the_saved_models_gives_the_same_alerts(airside, small, tmp_path):
    models = small[0] / "06_models" / "conflict"

    assert (
        airside("--pipeline=conflict", "--env=test", "--tags=apply", f"--params=models={models},out={tmp_path}").code
        == 0
    )

    pd.testing.assert_frame_equal(*(table(out, "alerts").drop(columns="split") for out in (small[0], tmp_path)))


@pytest.mark.parametrize(
    ("change", "named"), [("look_ahead_s=600", ["120 s", "600 s"]), ("zone.radius_nm=3", ["3.0", "5.0"])]
)
def test_a_model_of_another_look_ahead_or_zone_is_refused(airside, small, head_on, change, named):
    run = airside("--pipeline=conflict", "--tags=apply", head_on, f"--params=models={small[0]},conflict.{change}")

    assert run.code == 1
    assert all(each in run.errors for each in named)


def test_two_flights_are_judged_by_geometry_and_their_callsigns_stay_text(airside, head_on, tmp_path):
    run = airside("--pipeline=conflict", head_on, "--params=conflict.look_ahead_s=600")

    assert "by geometry alone" in run.log
    # The first alert waits for 20 s of track.
    assert table(tmp_path, "alerts")["time_to_conflict_s"][0] == pytest.approx(380 - 20, abs=2)
    assert "<b>x" not in (tmp_path / "08_reporting" / "conflict" / "report.html").read_text(encoding="utf-8")
    assert "'=1+1" in (tmp_path / "07_model_output" / "conflict" / "events.csv").read_text(encoding="utf-8")


def test_a_lone_flight_gives_empty_tables_with_their_columns(airside, small, tmp_path):
    flight().to_csv(tmp_path / "one.csv", index=False)

    assert airside("--pipeline=conflict", f"--params=flights={tmp_path}/one.csv,out={tmp_path}").code == 0

    for name in ("alerts", "events"):
        assert table(tmp_path, name).empty
        assert list(table(tmp_path, name)) == list(table(small[0], name))


def test_the_stored_models_of_format_1_still_answer():
    flights = clean_flights(flight(start=pd.Timestamp("2030-01-01", tz="UTC")))
    tracks = Tracks.of(flights)
    segment, seconds = tracks.ticks(100, after_s=100)

    paths = PathModel.load(ROOT / "tests" / "stored" / "conflict_paths_1").paths(flights, tracks, segment, seconds)

    assert paths[0, :, 1] == pytest.approx(
        tracks.at(segment[:4] * 0, seconds[0] + pd.Series([30, 60, 90, 120.0]).to_numpy())[1], abs=0.02
    )
    assert ConflictModel.load(ROOT / "tests" / "stored" / "conflict_1").facts["method"] == "trees"


def test_a_detector_refuses_paths_that_it_was_not_trained_with(airside, small, head_on, tmp_path):
    shutil.copytree(small[0] / "06_models" / "conflict", tmp_path / "models" / "conflict")
    shutil.copytree(ROOT / "tests" / "stored" / "conflict_paths_1", tmp_path / "models" / "conflict_paths")

    run = airside("--pipeline=conflict", "--tags=apply", head_on, f"--params=models={tmp_path}/models")

    assert "another conflict_paths model" in run.errors
