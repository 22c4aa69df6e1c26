"""The trajectory pipeline on real flights, from the command line to the files on disk."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from airside.flights import clean_flights
from airside.prediction import TrajectoryModel, predict_landings, predict_trajectories
from airside.readers import read_flights
from tests.support import ROOT, digests, flight, kedro, metres_apart, real

CONTRACT = {"flight_id", "icao24", "callsign", "issued_at", "horizon_s", "latitude", "longitude", "altitude"}
CONTRACT |= {"groundspeed", "track", "radius_m", "altitude_low", "altitude_high", "source", "simulated", "split"}
CONTRACT |= {"given_id", "along_track_m", "cross_track_m", "landed"}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The default predictor on `quickstart`, with the paper's part made tiny."""
    out = tmp_path_factory.mktemp("trajectory")
    paper = "trajectory.paper={windows: 600, epochs: 1, search: {generations: 1, epochs: 1}, training_shares: [0.6]}"
    run = kedro("run", "--pipeline=trajectory", f"--params=flights=sample:quickstart,out={out}", f"--params={paper}")
    assert (run.code, run.errors) == (0, "")
    return out


@pytest.fixture(scope="module")
def model(trained):
    return TrajectoryModel.load(trained / "06_models" / "trajectory")


def predictions_of(out):
    return pd.read_parquet(out / "07_model_output" / "trajectory" / "predictions.parquet")


def scores_of(out):
    metrics = json.loads((out / "08_reporting" / "trajectory" / "metrics.json").read_text(encoding="utf-8"))
    return pd.DataFrame(metrics["scores"]).set_index("horizon_s")


def test_predictions_keep_the_contract(trained):
    predictions = predictions_of(trained)

    assert set(predictions) >= CONTRACT
    assert predictions.drop(columns=["callsign", "given_id"]).notna().all(axis=None)
    assert (predictions["issued_at"].dt.second == 0).all()
    assert set(predictions.groupby(["flight_id", "issued_at"])["horizon_s"].agg(tuple)) == {(5, 30, 60, 120, 300)}
    assert predictions.eval("altitude_low < altitude < altitude_high and radius_m > 0 and 0 <= track < 360").all()
    starts = predictions.groupby(["split", "flight_id"])["issued_at"].min()
    assert starts["train"].max() <= starts["test"].min() + pd.Timedelta(minutes=1)
    assert len(starts["test"]) / len(starts) == pytest.approx(0.2, abs=0.01)


def test_quickstart_meets_its_targets(trained):
    scores = scores_of(trained)

    assert (scores.loc[[60, 120, 300], "position_ratio"] <= [0.55, 0.55, 0.45]).all()
    assert scores.loc[300, "altitude_ratio"] <= 0.45
    assert (scores[["position_ratio", "altitude_ratio"]] < 1).all(axis=None)
    covers = scores[[f"{bound}_covers" for bound in ("radius", "altitude", "along_track", "cross_track")]]
    assert covers.stack().between(0.86, 0.94).all(), covers
    assert (scores.loc[120:, "nearest_path_m"] < 0.7 * scores.loc[120:, "airside_m"]).all()


def test_each_prediction_has_paths_and_none_is_under_the_ground(trained):
    paths = pd.read_parquet(trained / "07_model_output" / "trajectory" / "paths.parquet")

    chances = paths.groupby(["flight_id", "issued_at", "horizon_s"])["probability"].sum()
    assert (len(chances), set(paths["path"])) == (len(predictions_of(trained)), {0, 1, 2, 3, 4})
    np.testing.assert_allclose(chances, 1)
    assert paths["altitude"].min() >= clean_flights(read_flights("sample:quickstart"))["altitude"].min() - 100


def test_a_model_that_never_saw_a_selected_altitude_gains_from_real_ones(model):
    points = clean_flights(read_flights(real("adsb/barcelona_modes")))
    flown = points.groupby("flight_id", observed=True).resample("1min", on="timestamp")["altitude"].first()

    def error_ft(points):
        rows = model.predict(points).query("horizon_s == 60")
        due = pd.MultiIndex.from_arrays([rows["flight_id"], rows["issued_at"] + pd.Timedelta(minutes=1)])
        return np.nanmean(np.abs(rows["altitude"].to_numpy() - flown.reindex(due).to_numpy()))

    assert error_ft(points) < 0.95 * error_ft(points.drop(columns="selected_altitude"))


def test_reported_error_is_that_of_the_table_against_the_raw_file(trained):
    issued = predictions_of(trained).query("split == 'test' and horizon_s == 120")
    raw = read_flights("sample:quickstart").astype({"icao24": "string"})
    flown = issued.assign(timestamp=issued["issued_at"] + pd.Timedelta(seconds=120))[["icao24", "timestamp"]]
    flown = flown.merge(raw, "left").set_axis(issued.index).query("altitude > 500 and onground == False")

    error_m = metres_apart(issued.loc[flown.index], flown).mean()

    assert error_m == pytest.approx(scores_of(trained).loc[120, "airside_m"], rel=0.05)


def test_the_report_has_the_answer_and_the_validation_has_the_scores_and_the_paper(trained):
    folder = trained / "08_reporting" / "trajectory"
    report, validation = ((folder / f"{name}.html").read_text(encoding="utf-8") for name in ("report", "validation"))
    paper = json.loads((folder / "validation.json").read_text(encoding="utf-8"))["paper"]

    for words in ("Constant turn rate", "Table 3", "Figure 10", "Figure 11", "Figures 13 to 15"):
        assert (words in report, words in validation) == (False, True)
    assert "How far to trust a prediction" in report
    assert [row["targets"] for row in paper["networks"]] == ["published", "relative"]
    assert "no second data set" in paper["second_dataset"]["left_out"]
    assert "paper" not in json.loads((trained / "06_models" / "trajectory" / "model.json").read_bytes())


def test_the_shared_predictor_knows_which_network_left_out_each_training_flight(trained):
    folds = TrajectoryModel.load(trained / "06_models" / "predictor").predictor.folds

    listed = pd.read_parquet(trained / "03_primary" / "trajectory" / "flights.parquet")
    assert set(folds) == set(listed["flight_id"][listed["split"] == "train"])
    assert pd.Series(folds).value_counts(normalize=True).tolist() == pytest.approx([0.25] * 4, abs=0.02)


def test_landings_are_scored_and_python_gives_their_table(trained):
    folder = trained / "07_model_output" / "trajectory"

    table = predict_landings("sample:quickstart", trained / "06_models" / "trajectory_landings")

    pd.testing.assert_frame_equal(table, pd.read_parquet(folder / "landings.parquet"))
    scores = pd.read_parquet(folder / "landing_scores.parquet")
    assert (len(scores), scores["ratio"].max() < 1, scores["covers"].min() >= 0.86) == (2, True, True), scores
    assert "Extra trees" in (trained / "08_reporting" / "trajectory" / "validation.html").read_text(encoding="utf-8")


def test_python_gives_the_pipelines_table(trained):
    table = predict_trajectories("sample:quickstart", trained / "06_models" / "trajectory")

    pd.testing.assert_frame_equal(table, predictions_of(trained))


@pytest.mark.parametrize("tags", ["apply", "answer"])
def test_a_run_that_learns_nothing_leaves_the_model_its_scores_and_the_paper(airside, trained, tags, tmp_path):
    out = shutil.copytree(trained, tmp_path / "out")
    flight().to_csv(tmp_path / "one.csv")

    def learnt():
        files = digests(out).items()
        return {path: each for path, each in files if "06_models" in path.parts or path.match("scores.*")}

    before = learnt()
    run = airside("--pipeline=trajectory", f"--tags={tags}", f"--params=flights={tmp_path / 'one.csv'},out={out}")

    assert run.code == 0, run.errors
    assert predictions_of(out)["flight_id"].nunique() == 1
    assert learnt() == before
    validation = json.loads((out / "08_reporting" / "trajectory" / "validation.json").read_text(encoding="utf-8"))
    assert (validation["scores"][0]["flights"] > 40, len(validation["paper"]["networks"])) == (True, 2)


@pytest.mark.parametrize("keep", [["groundspeed", "track", "vertical_rate"], []], ids=["reported", "derived"])
@pytest.mark.parametrize("cut", ["13:10:00", "14:31:00", "14:44:07"])
def test_cutting_the_input_changes_no_earlier_prediction(model, cut, keep):
    cut = pd.Timestamp(f"2021-10-07 {cut}Z")
    raw = read_flights("sample:quickstart")[
        ["timestamp", "icao24", "callsign", "latitude", "longitude", "altitude", *keep]
    ]
    rng = np.random.default_rng(0)
    raw = raw[rng.random(len(raw)) < 0.3]
    raw = raw.assign(latitude=raw["latitude"] + 0.2 * (rng.random(len(raw)) < 0.02))

    def issued_by_then(points):
        predictions = model.predict(points).set_index(["flight_id", "issued_at", "horizon_s"], drop=False)
        return predictions[predictions["issued_at"] <= cut].sort_index()

    whole, partial = issued_by_then(raw), issued_by_then(raw[raw["timestamp"] <= cut])

    assert len(whole) > 3000
    pd.testing.assert_frame_equal(whole, partial, rtol=1e-5, atol=0.2)
    np.testing.assert_allclose(whole[["latitude", "longitude"]], partial[["latitude", "longitude"]], atol=3e-6, rtol=0)


@pytest.mark.parametrize("name", ["sample:switzerland", "heathrow", "hongkong_arrivals", "toulouse_arrivals"])
def test_in_other_airspace_the_model_is_no_worse_than_dead_reckoning(airside, trained, name, tmp_path):
    flights = name if ":" in name else real(f"adsb/{name}")

    run = airside(
        "--pipeline=trajectory", "--tags=apply", f"--params=flights={flights},models={trained},out={tmp_path}"
    )

    assert run.code == 0, run.errors
    scores = scores_of(tmp_path)
    # At 5 s the answer here is dead reckoning's, but for a flare that the ground cuts short.
    assert (scores[["position_ratio", "altitude_ratio"]].round(3) <= 1.002).all(axis=None), scores.filter(like="ratio")
    assert (scores.loc[60:, ["radius_covers", "altitude_covers"]] >= 0.8).all(axis=None), scores.filter(like="covers")
    assert set(predictions_of(tmp_path)["split"]) == {"test"}
    if name.endswith("arrivals"):
        errors = pd.concat(
            map(pd.read_parquet, (tmp_path / "07_model_output" / "trajectory" / "parts").glob("errors-*"))
        )
        flights = pd.read_parquet(tmp_path / "03_primary" / "trajectory" / "flights.parquet").query("split == 'test'")
        last_fifth = errors[errors["flight_id"].isin(flights["flight_id"]) & (errors["horizon_s"] == 120)]
        assert last_fifth["airside_m"].sum() / last_fifth["dead_reckoning_m"].sum() <= 0.7
    page = (tmp_path / "08_reporting" / "trajectory" / "report.html").read_text(encoding="utf-8")
    assert ("publisher splined" in page) == (name == "toulouse_arrivals")


def test_a_later_export_of_training_flights_is_not_scored_as_held_out(airside, trained, tmp_path):
    raw = read_flights("sample:quickstart").query("timestamp > '2021-10-07 14:00Z'")
    raw.to_parquet(tmp_path / "later.parquet")

    airside(
        "--pipeline=trajectory",
        "--tags=apply",
        f"--params=flights={tmp_path / 'later.parquet'},models={trained},out={tmp_path}",
    )

    both = predictions_of(tmp_path).merge(predictions_of(trained), on=["icao24", "issued_at", "horizon_s"])
    assert set(both["split_x"]) == {"train", "test"}
    assert (both["split_x"] == both["split_y"]).all()


def test_bounds_are_wide_where_the_model_has_never_been_and_narrow_as_flights_end_there(model):
    paris = clean_flights(read_flights("sample:quickstart")).query("timestamp > '2021-10-07 14:00Z'")

    moved = paris.assign(longitude=paris["longitude"] + 90, icao24=None, callsign=None)

    away = model.predict(moved)

    first, last = away.query("issued_at < '2021-10-07 14:03Z'"), away.query("issued_at > '2021-10-07 14:50Z'")
    alone = model.predict(moved[moved["flight_id"] == first["flight_id"].iloc[0]])
    assert (alone["familiar"].any(), last["familiar"].mean() > 0.9) == (False, True)
    wider = first.groupby("horizon_s")["radius_m"].median() / last.groupby("horizon_s")["radius_m"].median()
    # From the first minute, most aircraft have another just ahead, which shows the next few seconds.
    assert (wider.drop(5) > 1.3).all()


def test_one_flight_is_predicted_without_training_and_its_text_stays_text(airside, tmp_path):
    flight(callsign="=<b>x", flight_id="mine").to_csv(tmp_path / "one.csv")

    run = airside("--pipeline=trajectory", f"--params=flights={tmp_path / 'one.csv'},out={tmp_path}")

    assert run.code == 0, run.errors
    assert "no network is trained" in run.log
    assert set(predictions_of(tmp_path)["flight_id"]) == {"mine"}
    assert scores_of(tmp_path)["airside_m"].max() < 100
    assert '"\'=<b>x"' in (tmp_path / "07_model_output" / "trajectory" / "predictions.csv").read_text()


@pytest.mark.parametrize(
    ("points", "params", "message"),
    [
        (flight(speed_kt=10, altitude=0.0), "", "no airborne flight is left.*on the ground: 121"),
        (flight(seconds=40), "", "nothing can be predicted"),
        (flight(), ",trajectory.horizons_s=[600]", r"predicts \[5, 30, 60, 120, 300\] s ahead.*is \[600\]"),
    ],
)
def test_what_cannot_be_predicted_is_refused(airside, trained, points, params, message, tmp_path):
    points.to_csv(tmp_path / "a.csv")

    run = airside(
        "--pipeline=trajectory",
        "--tags=apply",
        f"--params=flights={tmp_path / 'a.csv'},models={trained},out={tmp_path}{params}",
    )

    assert run.code == 1
    assert pd.Series([run.errors]).str.contains(message).all()


@pytest.mark.parametrize("version", [1, 3])
def test_a_stored_model_still_opens_and_answers(version):
    stored = TrajectoryModel.load(ROOT / "tests" / "stored" / f"trajectory_{version}")
    # Its training flights fly east from here at 450 kt, and all start down after five minutes.
    predictions = stored.predict(flight(seconds=240, start=pd.Timestamp("2024-07-01 12:00Z")))

    last = predictions.iloc[-1]
    assert (last["familiar"], bool(stored.predictor.folds)) == (True, version == 3)
    assert last["altitude"] == pytest.approx(35_000 - 4 * 1200, abs=500)
    assert set(stored.predict_paths(flight(start=pd.Timestamp("2024-07-01 12:00Z")))["probability"]) == {1}
