import json
import shutil

import pandas as pd
import pytest

from airside.conflict import ConflictModel, find_alerts, find_events
from airside.conflict.settings import Zone
from airside.errors import AirsideError
from airside.flights import clean_flights
from airside.flights.tracks import Tracks
from airside.prediction import PathModel
from airside.readers import read_flights
from tests.support import ROOT, digests, flight, kedro


def table(out, name):
    return pd.read_parquet(out / "07_model_output" / "conflict" / f"{name}.parquet")


def metrics(out, name="metrics"):
    return json.loads((out / "08_reporting" / "conflict" / f"{name}.json").read_bytes())


def saved_models(out):
    return digests(out / "06_models" / "conflict") | digests(out / "06_models" / "conflict_paths")


@pytest.fixture(scope="module")
def small(whole):
    return whole / "data", metrics(whole / "data")


@pytest.fixture
def copied(small, tmp_path):
    """The small run's folder, to run into again."""
    return shutil.copytree(small[0], tmp_path / "copy")


@pytest.fixture
def head_on(tmp_path):
    pair = [flight(0, 0, 90, callsign="<b>x"), flight(0, 100 / 60, 270, icao24="bbbbbb", callsign="=1+1")]
    pd.concat(pair).to_csv(tmp_path / "pair.csv", index=False)
    return f"--params=flights={tmp_path}/pair.csv,out={tmp_path}"


@pytest.mark.full
def test_the_default_run_beats_geometry_and_is_calibrated(tmp_path):
    run = kedro("run", "--pipeline=conflict", f"--params=out={tmp_path}")
    assert run.code == 0, run.errors
    facts = metrics(tmp_path, "validation")

    for dataset, gain, missed in (("sample:quickstart", 0.18, 0.65), ("sample:switzerland", 0.06, 0.97)):
        test = facts["tests"][dataset]
        assert test["methods"][facts["method"]]["missed_ratio"] <= 0.8
        assert test["methods"][facts["method"]]["precision_gain"] >= gain
        shipped = test["against_baseline"]
        assert shipped["false_alert_ratio"] <= 1 + 2 * shipped["false_alert_ratio_se"]
        assert shipped["missed_ratio"] <= missed
        encounters = test["by_encounter"][facts["method"]]
        assert encounters["nuisances_ratio"] <= 1 + 2 * encounters["nuisances_ratio_se"]
        assert test["mean_probability"] == pytest.approx(test["conflict_rate"], rel=0.2)
    around_paris = facts["tests"]["sample:quickstart"]["by_encounter"][facts["method"]]
    assert around_paris["mean_warning_s_ratio"] >= 1.15
    assert around_paris["nuisances_ratio"] < 1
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
    assert (alerts["probability"] >= alerts["threshold"]).all()
    assert alerts["threshold"].nunique() > 1
    assert events["alerts"].sum() == len(alerts)
    assert facts["tests"]["sample:quickstart"]["methods"][facts["method"]]["precision_gain"] > 0.1
    assert set(flights["split"]) == {"train", "validation", "test"}


def test_the_detector_keeps_its_own_copy_of_a_predictor_that_saw_no_test_flight(small):
    out, _ = small
    paths = PathModel.load(out / "06_models" / "conflict_paths")
    flights = pd.read_parquet(out / "03_primary" / "conflict" / "flights.parquet")

    assert paths.horizons_s == [5, 30, 60, 120, 300]
    assert set(paths.learnt_from) == set(flights.query("split != 'test'")["flight_id"])


def test_the_paper_is_on_the_validation_page_and_not_in_the_model(small):
    out, facts = small

    assert {"svm", "rvm", "bayesian", "hybrid"} < set(metrics(out, "validation")["paper"]["methods"])
    assert "paper" not in facts
    assert not {"paper", "tests"} & set(ConflictModel.load(out / "06_models" / "conflict").facts)


def test_a_new_threshold_is_scored_without_training(airside, small, copied):
    models, options = saved_models(copied), f"--params=out={copied},conflict.threshold=0.3"

    run = airside("--pipeline=conflict", "--env=test", "--tags=answer", options)

    assert not any(step in run.log for step in ("Train", "Shift", "Predict the paths"))
    assert saved_models(copied) == models
    before, after = (each["tests"]["sample:quickstart"] for each in (small[1], metrics(copied)))
    (foretold,) = (each for each in before["by_threshold"] if each["threshold"] == 0.3)
    assert after["at_threshold"][small[1]["method"]]["missed"] == foretold["missed"]
    assert set(table(copied, "alerts")["threshold"]) == {0.3}


def test_a_run_on_two_flights_keeps_the_trained_models_and_their_scores(airside, copied, head_on):
    models, scores = saved_models(copied), metrics(copied, "validation")

    run = airside("--pipeline=conflict", "--env=test", "--tags=answer", head_on, f"--params=out={copied}")

    assert run.code == 0, run.errors
    assert (saved_models(copied), metrics(copied, "validation")) == (models, scores)
    assert table(copied, "events")["separation_lost"].tolist() == [True]


def test_python_gives_the_pipelines_tables(small):
    folder = small[0] / "06_models"
    model, paths = ConflictModel.load(folder / "conflict"), PathModel.load(folder / "conflict_paths")

    alerts = model.predict("sample:quickstart", paths)
    events = find_events(read_flights("sample:quickstart"), folder / "conflict", paths)

    pd.testing.assert_frame_equal(alerts.drop(columns="split"), table(small[0], "alerts").drop(columns="split"))
    of_the_input = ["split", "source", "dataset"]
    pd.testing.assert_frame_equal(*(each.drop(columns=of_the_input) for each in (events, table(small[0], "events"))))


def test_python_takes_a_table_and_needs_no_model():
    pair = [flight(0, 0, 90, flight_id="east"), flight(0, 100 / 60, 270, icao24="bbbbbb", flight_id="west")]

    first = find_alerts(pd.concat(pair)).iloc[0]

    assert (first["given_id_a"], first["given_id_b"]) == ("east", "west")
    assert 110 <= first["time_to_conflict_s"] <= 120


def test_applying_the_saved_models_gives_the_same_alerts(airside, small, tmp_path):
    models = small[0] / "06_models" / "conflict"

    assert (
        airside("--pipeline=conflict", "--env=test", "--tags=apply", f"--params=models={models},out={tmp_path}").code
        == 0
    )

    pd.testing.assert_frame_equal(*(table(out, "alerts").drop(columns="split") for out in (small[0], tmp_path)))


def test_a_model_of_another_look_ahead_is_refused(airside, small, head_on):
    run = airside(
        "--pipeline=conflict", "--tags=apply", head_on, f"--params=models={small[0]},conflict.look_ahead_s=600"
    )

    assert run.code == 1
    assert all(each in run.errors for each in ("120 s", "600 s"))


def test_an_older_model_refuses_a_stated_zone_other_than_its_own():
    model = ConflictModel.load(ROOT / "tests" / "stored" / "conflict_2")

    model.check(Zone(), 120)
    with pytest.raises(AirsideError, match=r"radius_nm is 3\.0, not 5\.0"):
        model.check(Zone(radius_nm=3), 120)


@pytest.mark.full
def test_other_minima_are_scored_without_training(airside, small, copied):
    models, options = saved_models(copied), f"--params=out={copied},conflict.zone.radius_nm=8"

    run = airside("--pipeline=conflict", "--env=test", "--tags=answer", options)

    assert not any(step in run.log for step in ("Train", "Predict the paths"))
    assert saved_models(copied) == models
    before, after = (metrics(each, "validation")["tests"]["sample:quickstart"] for each in (small[0], copied))
    assert after["conflict_rate"] > 2 * before["conflict_rate"]
    assert after["mean_probability"] == pytest.approx(after["conflict_rate"], rel=0.3)


def test_two_flights_are_judged_by_geometry_and_their_callsigns_stay_text(airside, head_on, tmp_path):
    run = airside("--pipeline=conflict", head_on, "--params=conflict.look_ahead_s=600")

    assert "by geometry alone" in run.log
    # The first alert waits for 20 s of track.
    assert table(tmp_path, "alerts")["time_to_conflict_s"][0] == pytest.approx(380 - 20, abs=2)
    assert table(tmp_path, "losses")[["geometry", "counted"]].to_numpy().tolist() == [["head_on", True]]
    assert table(tmp_path, "losses")["warning_time_s"][0] == pytest.approx(380 - 20, abs=2)
    assert "Horizontally: 5 NM everywhere" in run.log
    assert "<b>x" not in (tmp_path / "08_reporting" / "conflict" / "report.html").read_text(encoding="utf-8")
    assert "'=1+1" in (tmp_path / "07_model_output" / "conflict" / "events.csv").read_text(encoding="utf-8")


def test_a_lone_flight_gives_empty_tables_with_their_columns(airside, small, tmp_path):
    flight().to_csv(tmp_path / "one.csv", index=False)

    assert airside("--pipeline=conflict", f"--params=flights={tmp_path}/one.csv,out={tmp_path}").code == 0

    assert "No two of these flights" in metrics(tmp_path)["headline"]
    for name in ("alerts", "events", "losses"):
        assert table(tmp_path, name).empty
        assert list(table(tmp_path, name)) == list(table(small[0], name))


def test_the_stored_paths_of_format_1_still_answer():
    flights = clean_flights(flight(start=pd.Timestamp("2030-01-01", tz="UTC")))
    tracks = Tracks.of(flights)
    segment, seconds = tracks.ticks(100, after_s=100)

    paths = PathModel.load(ROOT / "tests" / "stored" / "conflict_paths_1").paths(flights, tracks, segment, seconds)

    assert paths[0, :, 1] == pytest.approx(
        tracks.at(segment[:4] * 0, seconds[0] + pd.Series([30, 60, 90, 120.0]).to_numpy())[1], abs=0.02
    )


@pytest.mark.parametrize(
    ("name", "when_saved"),
    [
        ("conflict_1", [0.21442, 0.561769, 0.37878]),
        ("conflict_2", [0.112531, 0.140378, 0.118919]),
        ("conflict_3", [0.106702, 0.69343, 0.693402]),
    ],
)
def test_the_stored_detectors_answer_as_when_they_were_saved(name, when_saved):
    snapshot = pd.DataFrame(
        [
            (0, 0, 35_000, 90, 0),
            (0.55, 0.07, 35_600, 270, 0),
            (0.1, 0.2, 33_000, 150, 1500),
            (0.3, -0.1, 37_000, 10, -1500),
        ],
        columns=["longitude", "latitude", "altitude", "track", "vertical_rate"],
    ).assign(groundspeed=450)

    at_risk = ConflictModel.load(ROOT / "tests" / "stored" / name).detect(snapshot, threshold=0.01)

    likeliest = at_risk.query("probability > 0.1").sort_values(["a", "b"])
    assert likeliest["probability"].tolist() == pytest.approx(when_saved, abs=1e-5)


def test_a_detector_refuses_paths_that_it_was_not_trained_with(airside, small, head_on, tmp_path):
    shutil.copytree(small[0] / "06_models" / "conflict", tmp_path / "models" / "conflict")
    shutil.copytree(ROOT / "tests" / "stored" / "conflict_paths_1", tmp_path / "models" / "conflict_paths")

    run = airside("--pipeline=conflict", "--tags=apply", head_on, f"--params=models={tmp_path}/models")

    assert "another conflict_paths model" in run.errors
