"""The steps of the severe-weather paper, against geometry and figures worked by hand."""

import numpy as np
import pandas as pd
import pytest

from airside.flights import clean_flights
from airside.flights.simulator import as_received, fly
from airside.prediction.storms.paper import scores
from airside.prediction.storms.paper.cubes import POINTS, VARIABLES, WeatherCubes, cut_cubes, filtered_points
from airside.prediction.storms.paper.flights import time_origins
from airside.prediction.storms.paper.points import cartesian_med_m, ctgan_points
from airside.prediction.storms.paper.samples import Samples, last_states
from airside.prediction.storms.paper.training import more_severe_windows, planned_runs
from airside.prediction.storms.settings import AlignmentSettings
from airside.prediction.storms.windows.drawing import FUTURE_S
from airside.prediction.storms.windows.kinds import weather_kinds
from airside.readers.echo_tops.files import read_echo_tops
from airside.weather.settings import CubeSettings
from tests.prediction.detours import detours
from tests.weather.made import NOON_S

ELAPSED_S = np.arange(600.0)


def eastbound(flight_id, latitude, altitude_ft):
    flown = fly(latitude, 4.0, 90 + 0 * ELAPSED_S, 250 + 0 * ELAPSED_S, altitude_ft + 0 * ELAPSED_S)
    return as_received(flown, NOON_S, 5, np.random.default_rng(0), flight_id=flight_id)


def cubes_of(folder, keep_every=1):
    """Fifteen flights, of which the last six test. Every third meets no storm."""
    sides = [1, -1, 0] * 5
    points, tops = detours(folder, sides)
    tracks = clean_flights(points[::keep_every])
    number = tracks["flight_id"].astype(str).str[1:].astype(int)
    tracks = tracks.assign(
        split=np.where(number < 9, "train", "test"),
        weather=np.where(number % 3 == 2, "normal", "severe"),
        simulated=True,
        max_gap_s=130.0,
    )
    origins = time_origins(tracks, AlignmentSettings(waypoint=(45.0, 4.3)))
    sizes = {"window": 40, "windows": 2000, "points": 300, "seed": 0}
    return cut_cubes(tracks, origins, read_echo_tops(tops), settings=CubeSettings(), **sizes)


@pytest.fixture(scope="module")
def cubes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cubes")
    cubes_of(folder).save(folder)
    return WeatherCubes.load(folder)


def test_departures_count_from_takeoff_others_from_the_waypoint_and_far_ones_not_at_all():
    flights = [
        eastbound("up", 45.0, 1000 + 2000 * ELAPSED_S / 60),
        eastbound("by", 45.1, 9000),
        eastbound("far", 47, 9000),
    ]
    settings = AlignmentSettings(waypoint=(45.0, 4.5), waypoint_radius_m=20_000)

    origins = time_origins(clean_flights(pd.concat(flights)), settings).set_index("flight_id")

    assert origins["aligned_to"].to_dict() == {"up": "take-off", "by": "waypoint"}
    # 1,000 ft at 2,000 ft/min; and half a degree of longitude, or 39.4 km, at 128.6 m/s.
    assert [origin.timestamp() - NOON_S for origin in origins["origin"]] == pytest.approx([-30, 306], abs=2)


def test_points_carry_aligned_time_and_the_filter_judges_their_tops(cubes):
    points = filtered_points(cubes, CubeSettings())

    before_the_turn = points[points["aligned_s"] < 40]
    # At 45° N, a degree of longitude takes 341 s at 450 kt.
    assert before_the_turn["aligned_s"].to_numpy() == pytest.approx((before_the_turn["longitude"] - 4.3) * 341, abs=4)
    assert set(points["max_top_ft"][~points["severe_flight"]]) == {0}
    assert points["max_top_ft"][points["weather"] == "severe"].min() >= 25_000
    assert set(points["flight_id"]).isdisjoint(cubes.test.flight_id)


def test_a_network_is_not_told_how_long_it_is_until_the_waypoint(cubes):
    training = cubes.parts["train"]

    window, _ = Samples(training, cubes.past_s, "published", cubes.layer_ft).inputs(training)

    assert np.ptp(window[training.clock_s < 0, :, 0]) == 0 < np.ptp(window[training.clock_s > 0, :, 0])


def test_sparse_tracks_give_points_but_no_windows(tmp_path):
    sparse = cubes_of(tmp_path, keep_every=6)

    assert list(sparse.parts) == [POINTS]
    assert "60 s apart" in sparse.left_out
    assert not filtered_points(sparse, CubeSettings()).duplicated(["flight_id", "aligned_s"]).any()


def test_repetition_brings_severe_windows_to_the_share(cubes):
    is_severe = cubes.is_severe("train")

    added = len(more_severe_windows(cubes, pd.DataFrame(), "repetition", 0.5, 1, 0).windows)

    assert is_severe.sum() + added == (~is_severe).sum()


def test_med_is_the_distance_in_space_between_average_trajectories():
    real = pd.DataFrame({"aligned_s": ELAPSED_S, "latitude": 0.0, "longitude": ELAPSED_S / 600, "altitude": 0.0})

    assert cartesian_med_m(real, real.sample(frac=1, random_state=0)) == pytest.approx(0, abs=1e-6)
    assert cartesian_med_m(real, real.assign(altitude=1000.0)) == pytest.approx(304.8, rel=1e-3)
    assert cartesian_med_m(real, real.assign(latitude=0.01)) == pytest.approx(1105.7, rel=1e-3)
    # Flown backwards, it has the same mean, but is on average half a degree of the equator off.
    assert cartesian_med_m(real, real.assign(aligned_s=ELAPSED_S[::-1])) == pytest.approx(55_660, rel=1e-3)


def test_like_cubes_are_one_kind_and_no_kind_is_too_small_to_learn():
    features = np.repeat([[0.0, 0], [5, 0], [0, 5], [5.5, 0]], [100, 60, 40, 3], axis=0)

    kinds = weather_kinds(features, 0)

    assert sorted(np.bincount(kinds)) == [40, 63, 100]


@pytest.mark.full
def test_the_ctgan_flies_each_kind_of_weather_its_own_way():
    rng, kind = np.random.default_rng(0), np.repeat([-1, 0, 1], [200, 150, 50])
    points = pd.DataFrame(rng.normal(size=(400, 6)), columns=["aligned_s", *VARIABLES]).assign(weather_kind=kind)
    points["track"] += np.array([60, 120, 90])[kind]

    made, losses = ctgan_points(points, ["leave_one_out"], 20, 1, 0)

    assert made.groupby("weather_kind")["track"].median().to_dict() == pytest.approx({0: 60, 1: 120}, abs=3)
    assert made["weather_kind"].value_counts(normalize=True).to_dict() == pytest.approx({0: 0.75, 1: 0.25})
    assert losses["epoch"].tolist() == list(range(1, 21))


def test_only_the_first_network_meets_every_sampler_and_target():
    runs = pd.DataFrame(planned_runs(["CNN-LSTM", "LSTM"], ["published", "relative"], ["ctgan", "smote"], [0.1, 0.2]))

    assert runs.value_counts("network").to_dict() == {"CNN-LSTM": 5 + 3, "LSTM": 3}


def test_errors_that_are_halved_show_so_in_tables_4_and_8(cubes):
    flown = pd.DataFrame(last_states(cubes.test, cubes.test.at(FUTURE_S)), columns=list(VARIABLES))
    miss, run = np.array([0.02, 0.0001, 400, 10, 4]), {"network": "LSTM", "targets": "published"}
    predictions = pd.concat(
        [
            (flown + miss).assign(**run, sampler="none", share=0.047, share_reached=0.047),
            (flown + miss / 2 + [0, 0, 0, 0, 360]).assign(**run, sampler="ctgan", share=0.13, share_reached=0.13),
        ]
    )

    rmse = scores.rmse_by_run(predictions, cubes.test)
    means = scores.mean_errors(scores.before_and_after(predictions, cubes.test)).groupby("line").first()

    assert rmse.loc[1, list(VARIABLES)].tolist() == pytest.approx(miss)
    assert rmse.loc[2, ["change", "change_low", "change_high"]].tolist() == pytest.approx([-0.5] * 3)
    assert means.loc[["before", "after"], "horizontal_m"].tolist() == pytest.approx([2224, 1112], rel=0.01)
    assert means.loc[["before", "after"], "vertical_ft"].tolist() == pytest.approx([400, 200])
