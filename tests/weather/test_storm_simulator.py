"""The storm simulator, against geometry and the figures that it is meant to have."""

import numpy as np
import pandas as pd
import pytest

from airside.flights import clean_flights
from airside.flights.frames import unix_seconds
from airside.readers import read_flights
from airside.readers.echo_tops.files import read_echo_tops
from airside.weather.cubes import views_ahead
from airside.weather.settings import CubeSettings
from airside.weather.severity import severity_of_flights, severity_of_views
from airside.weather.simulator import simulate_storms, write_storms
from airside.weather.simulator.cells import tops_at
from airside.weather.simulator.pilot import Habits, Plan, draw_habits, steer

SECONDS = np.arange(2700.0)
NORTHBOUND = Plan(0 * SECONDS, 230 * SECONDS, 0 * SECONDS, 230 + 0 * SECONDS, 35_000 + 0 * SECONDS)


def flown_past(top_ft, margin_m=15_000.0, looks_m=90_000.0):
    """Bearings and places, past a cell of 20 km radius that stands 200 km on, in its prime."""
    cell = np.array([[-1e6, 2e6, 3000, 200_000, 0, 0, 20_000, top_ft]])
    x, y, bearing, _ = steer(NORTHBOUND, cell, 0.0, Habits(margin_m, looks_m, 5000.0, 25.0, 20, 600))
    return bearing, (x, y)


@pytest.mark.parametrize("margin_m", [5000.0, 25_000.0])
def test_a_pilot_keeps_the_margin_on_the_shorter_side_and_within_the_bank(margin_m):
    bearing, (x, y) = flown_past(50_000, margin_m)

    # The dome is above 30,000 ft out to 0.4 ** 0.25 of its radius.
    assert np.hypot(x - 3000, y - 200_000).min() - 15_900 == pytest.approx(margin_m, abs=2500)
    assert x.min() < -margin_m
    assert abs(x[-1]) < 1000
    assert np.abs(np.diff(bearing)).max() <= 1.14  # g tan 25° / v


@pytest.mark.parametrize("options", [{"top_ft": 28_000}, {"top_ft": 50_000, "looks_m": 0.0}])
def test_low_tops_are_overflown_and_some_pilots_fly_straight_through(options):
    assert np.abs(flown_past(**options)[1][0]).max() < 1


def test_a_tenth_of_pilots_ignore_storms():
    rng = np.random.default_rng(0)

    assert np.mean([draw_habits(rng).looks_m == 0 for _ in range(2000)]) == pytest.approx(0.1, abs=0.02)


def test_a_cell_drifts_grows_and_dies():
    cell, axis = np.array([[0, 4000, 0, 0, 10, 0, 20_000, 50_000.0]]), np.arange(-80_000.0, 80_001, 1000)

    young, prime, dead = (tops_at(cell, seconds, axis, axis) for seconds in (300, 2000, 4001))

    assert (prime.max(), axis[prime.max(axis=0).argmax()]) == (50_000, 20_000)
    assert (prime > 0).sum() == pytest.approx(np.pi * 20**2, rel=0.02)
    assert 0 == dead.max() < young.max() < prime.max()


def test_the_files_read_back_as_they_were_made(tmp_path):
    points, tops = simulate_storms(40)
    write_storms(tmp_path, 40)

    read = read_echo_tops(tmp_path)

    assert len(clean_flights(read_flights(tmp_path / "flights.parquet"))) == pytest.approx(len(points), abs=3)
    np.testing.assert_array_equal(read.issued_s, tops.issued_s)
    np.testing.assert_array_equal(*(list(each.frames(range(tops.shape[0]))) for each in (read, tops)))
    assert read.lattice.place_of(3, 5) == pytest.approx(tops.lattice.place_of(3, 5))


@pytest.fixture(scope="module")
def season():
    return simulate_storms()


@pytest.mark.full
def test_flights_that_meet_no_storm_are_the_real_ones(season):
    real = clean_flights(read_flights("sample:switzerland"))
    as_flown = season[0][season[0]["flight_id"].str[-1].astype(int) % 2 == 0]

    columns = ["latitude", "longitude", "altitude", "track"]
    replayed = real[columns].round(5).merge(as_flown[columns].round(5).drop_duplicates())

    assert len(as_flown) == len(real)
    assert 0.85 < len(replayed) / len(real) < 0.99


@pytest.mark.full
def test_storms_are_rare_in_training_and_over_100_severe_flights_are_held_out(season):
    points, tops = season
    points = points[points["timestamp"].dt.second < 10]

    views = views_ahead(
        tops, unix_seconds(points["timestamp"]), *points[["latitude", "longitude", "track"]].T.values, 4e3
    )

    severity = pd.Series(severity_of_views(views, CubeSettings()), points.index)
    is_severe = (severity_of_flights(points["flight_id"], severity, 60) == "severe").to_numpy()
    training, held_out = np.split(is_severe, [int(0.8 * len(is_severe))])
    assert training.mean() == pytest.approx(0.047, abs=0.015)
    assert held_out.sum() >= 100
