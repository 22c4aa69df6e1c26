"""The trajectory pipeline with echo tops, from the command line to the files on disk."""

import json

import numpy as np
import pandas as pd
import pytest

from airside.prediction import TrajectoryModel
from airside.readers.echo_tops.files import read_echo_tops
from tests.prediction.detours import detours
from tests.support import NOON, ROOT, flight, metres_apart, real
from tests.weather.made import storm, tops_file

STORED = ROOT / "tests" / "stored"
LATER = pd.Timestamp("2024-08-01 12:00Z")


def results_of(out):
    metrics = json.loads((out / "08_reporting" / "trajectory" / "metrics.json").read_text(encoding="utf-8"))
    return pd.read_parquet(out / "07_model_output" / "trajectory" / "predictions.parquet"), metrics


def validation_of(out):
    return json.loads((out / "08_reporting" / "trajectory" / "validation.json").read_text(encoding="utf-8"))


def page_of(out, page="report"):
    return (out / "08_reporting" / "trajectory" / f"{page}.html").read_text(encoding="utf-8")


def apply(airside, flights, tops, out, models=STORED / "trajectory_2", more=""):
    inputs = f"flights={flights},echo_tops={tops},models={models},out={out}{more}"
    return airside("--pipeline=trajectory", "--tags=apply", f"--params={inputs}")


def test_a_model_of_format_2_foresees_the_turn_away_from_a_storm(airside, tmp_path):
    _, tops = detours(tmp_path, [1, 0, -1], LATER)

    run = apply(airside, tmp_path / "flights.parquet", tops, tmp_path / "out")

    assert run.code == 0, run.errors
    predictions, metrics = results_of(tmp_path / "out")
    before_the_turn = predictions[(predictions["horizon_s"] == 300) & (predictions["issued_at"].dt.minute == 2)]
    # 257 s at 231 m/s and 25° is 25 km, or 0.226° of latitude.
    assert before_the_turn["latitude"].tolist() == pytest.approx([45 - 0.226, 45, 45 + 0.226], abs=0.05)
    assert before_the_turn["weather"].tolist() == ["severe", "normal", "severe"]
    assert metrics["weather"]["flights"] == {"severe": 2, "normal": 1}


def test_a_storm_is_not_known_before_its_frame_nor_where_the_radar_is_blind(tmp_path):
    model, (points, _) = TrajectoryModel.load(STORED / "trajectory_2"), detours(tmp_path, [0], LATER)

    def predicted(second_frame):
        frames = np.stack([0 * storm(45.1, 5.3, 20), second_frame])
        return model.predict(points, read_echo_tops(tops_file(tmp_path / "a.nc", frames, [0, 2], start=LATER)))

    clear, stormy, blind = (predicted(storm(45.1, 5.3, 20) * factor) for factor in (0, 1, np.nan))

    early = clear["issued_at"] < LATER + pd.Timedelta(minutes=2)
    pd.testing.assert_frame_equal(stormy[early], clear[early])
    assert metres_apart(stormy, clear)[~early].max() > 10_000
    assert set(blind["weather"][~early]) == {"no_data"}
    pd.testing.assert_frame_equal(blind[~early].drop(columns="weather"), model.predict(points)[~early])


def test_an_aircraft_unlike_any_in_training_is_not_corrected(tmp_path):
    model, (points, tops) = TrajectoryModel.load(STORED / "trajectory_2"), detours(tmp_path, [1], LATER)
    low = points.assign(altitude=9000.0)

    predictions = model.predict(low, read_echo_tops(tops))

    assert "severe" in set(predictions.pop("weather"))
    pd.testing.assert_frame_equal(predictions, model.predict(low))


@pytest.mark.parametrize(
    ("points", "more", "message"),
    [
        (flight(start=NOON - pd.Timedelta(hours=1)), "", "no frame was issued.*2024-06-23 12:00.*2024-06-23 11:00"),
        (flight(latitude=30.0), "", "covers the way ahead of no flight.*45.0° N.*30.0° N"),
        (flight(), ",trajectory.weather.delay_s=3600", "no frame was issued"),
        (flight(), ",trajectory.weather.cubes.cell_m=2000", "trained with trajectory.weather.cubes at cell_m=4000"),
    ],
)
def test_weather_that_does_not_fit_is_refused(airside, tmp_path, points, more, message):
    points.to_parquet(tmp_path / "a.parquet")

    run = apply(airside, tmp_path / "a.parquet", tops_file(tmp_path / "a.nc", 0.0), tmp_path / "out", more=more)

    assert run.code == 1
    assert pd.Series([run.errors]).str.contains(message).all(), run.errors


@pytest.mark.full
@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (["--tags=apply", f"--params=models={STORED / 'trajectory_1'}"], "the model was trained without any"),
        (["--env=test", "--params=trajectory.paper.networks=[]"], "too few training flights have echo tops"),
    ],
)
def test_echo_tops_that_cannot_be_used_are_said_to_change_nothing(airside, tmp_path, command, reason):
    _, tops = detours(tmp_path, [1, 0], LATER)

    run = airside(
        "--pipeline=trajectory",
        *command,
        f"--params=flights={tmp_path}/flights.parquet,echo_tops={tops},out={tmp_path}",
    )

    assert run.code == 0, run.errors
    assert f"The echo tops change no prediction: {reason}" in page_of(tmp_path)
    assert set(results_of(tmp_path)[0]["weather"]) == {"severe", "normal"}


@pytest.mark.full
def test_deeptp_is_predicted_across_its_longest_steps(airside, tmp_path):
    tracks = pd.read_csv(real("weather/deeptp/flight_tracks.csv"))
    longest = tracks[tracks["FID"] == tracks["FID"][tracks["DT"].idxmax()]]
    longest.to_csv(tmp_path / "a.csv")

    run = apply(airside, tmp_path / "a.csv", "public:deeptp", tmp_path / "out")

    assert run.code == 0, run.errors
    points = pd.read_parquet(tmp_path / "out" / "02_intermediate" / "ingest" / "points")
    assert (longest["DT"].max(), set(points["segment"])) == (300, {0})
    assert "normal" in set(results_of(tmp_path / "out")[0]["weather"])


@pytest.mark.full
def test_normal_simulated_flights_are_as_hard_as_the_real_ones_that_they_replay(storms):
    flights = pd.read_parquet(storms / "03_primary" / "trajectory" / "flights.parquet").query("weather == 'normal'")
    parts = sorted((storms / "07_model_output" / "trajectory" / "parts").glob("errors-*"))
    errors = pd.concat(map(pd.read_parquet, parts)).query("horizon_s == 300")

    normal = errors[errors["flight_id"].isin(flights["flight_id"])]

    # What the predictor scores on sample:switzerland itself.
    assert normal["unaided_m"].mean() / normal["dead_reckoning_m"].mean() == pytest.approx(0.95, abs=0.05)


@pytest.mark.full
def test_the_echo_tops_help_severe_flights_and_do_normal_ones_little_harm(storms):
    weather = validation_of(storms)["weather"]
    scores, study = pd.DataFrame(weather["scores"]).set_index(["weather", "horizon_s"]), weather["study"]
    severe, normal = (study["test"][kind][study["method"]] for kind in ("severe", "normal"))

    assert severe["flights"] >= 100
    _, _, at_worst = severe["against"]["no_weather"]["mean"]
    assert at_worst < 0
    assert severe["against"]["unaided"]["median"][0] <= 0.03
    harm = {statistic: change for statistic, (change, _, _) in normal["against"]["unaided"].items()}
    assert max(harm["mean"], harm["rmse"]) <= 0.02
    # The docs give this as a limit: about 2%, and another machine may differ by a point or two.
    assert harm["median"] <= 0.04
    assert scores["radius_covers"].between(0.83, 0.96).all()
    # The study keeps to the library of training. The predictions also learn from the test flights that have ended.
    assert severe["rmse_m"] == pytest.approx(scores.loc[("severe", 300), "rmse_m"], rel=0.01)
    assert len(set(severe["rmse_m_by_seed"])) == 3


@pytest.mark.full
def test_the_reported_rmse_is_that_of_the_table_against_the_simulators_file(storms):
    predictions, metrics = results_of(storms)
    severe = pd.read_parquet(storms / "03_primary" / "trajectory" / "flights.parquet").query("weather == 'severe'")
    issued = predictions[predictions["flight_id"].isin(severe["flight_id"])].query(
        "split == 'test' and horizon_s == 300"
    )
    raw = pd.read_parquet(storms / "01_raw" / "samples" / "simulated_storms" / "flights.parquet")

    due = issued.assign(timestamp=issued["issued_at"] + pd.Timedelta(seconds=300)).astype({"flight_id": object})
    due = due.sort_values("timestamp")
    # The file has a point every 10 s, so the truth lies on the line between two.
    raw = raw.assign(seen=raw["timestamp"]).sort_values("timestamp")
    before, after = (
        pd.merge_asof(due[["timestamp", "flight_id"]], raw, on="timestamp", by="flight_id", direction=side)
        for side in ("backward", "forward")
    )
    share = ((before["timestamp"] - before["seen"]) / (after["seen"] - before["seen"])).fillna(0)
    flown = {name: before[name] + share * (after[name] - before[name]) for name in ("latitude", "longitude")}

    reported = next(
        row for row in metrics["weather"]["scores"] if (row["weather"], row["horizon_s"]) == ("severe", 300)
    )
    assert np.sqrt(np.nanmean(metres_apart(due, flown) ** 2)) == pytest.approx(reported["rmse_m"], rel=0.03)


@pytest.mark.full
def test_simulated_flights_are_labelled_and_kept_apart(storms):
    predictions, metrics = results_of(storms)
    model = TrajectoryModel.load(storms / "06_models" / "trajectory")

    assert (predictions["simulated"] == predictions["flight_id"].str.startswith("simulated")).all()
    assert set(predictions["weather"][~predictions["simulated"]]) == {"no_data"}
    assert (len(model.predictor.members), len(model.simulated_predictors["sample:simulated_storms"].members)) == (0, 4)
    assert "only from its simulated flights" in model.why_weather_is_unused("mine.csv")
    assert "simulated flights" in metrics["headline"]
    assert '<h2>Severe weather<span class="badge">Simulated' in page_of(storms)
    for title in ("Does the weather help?", "Does augmentation help?", "The CTGAN-LSTM paper: making severe flights"):
        assert f'<h2>{title}<span class="badge">Simulated' in page_of(storms, "validation")
        assert title not in page_of(storms)


@pytest.mark.full
def test_the_papers_experiments_raise_the_share_and_are_drawn(storms):
    paper = validation_of(storms)["storm_paper"]

    assert [run["share_reached"] for run in paper["runs"][1:]] == pytest.approx([0.047, 0.13], abs=0.012)
    pictures = {path.stem for path in (storms / "08_reporting" / "trajectory").glob("*.png")}
    assert pictures >= {"storms", "storm_methods", "echo_top_filter", "before_and_after", "densities"}
    assert [run["sampler"] for run in paper["fidelity"]] == ["ctgan", "smote", "repetition"]
