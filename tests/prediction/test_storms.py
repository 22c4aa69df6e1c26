"""The parts of prediction in severe weather, against geometry and figures worked by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from airside.flights import clean_flights
from airside.flights.settings import Cleaning
from airside.flights.simulator import as_received, fly
from airside.flights.tracks import Tracks
from airside.prediction.moments import observe
from airside.prediction.similar.library import Library
from airside.prediction.storms.features import BEARINGS_DEG, ways_ahead
from airside.prediction.storms.routes import usual_routes
from airside.prediction.storms.training.scores import compared
from airside.prediction.storms.windows.drawing import WindowSource
from airside.prediction.storms.windows.limits import Limits
from airside.prediction.storms.windows.synthesis import synthesise
from airside.readers.echo_tops.files import read_echo_tops
from airside.weather.settings import CubeSettings
from tests.prediction.detours import detours
from tests.support import flight
from tests.weather.made import NOON_S, tops_file

ELAPSED_S = np.arange(600.0)
OPENAP_ALONE = Limits()


def windows_of(points, tops_path):
    source = WindowSource(clean_flights(points), read_echo_tops(tops_path), CubeSettings(), Cleaning())
    return source.draw(np.empty(0), 10_000, pd.Series([]), 0.5, np.random.default_rng(0))


def weather_of(windows):
    return ways_ahead(windows.views_ft, np.full(len(windows), 35_000.0), 5000)


def flown(heading=90.0, speed_kt=450.0, altitude_ft=35_000.0, start_s=NOON_S):
    held = (each + 0 * ELAPSED_S for each in (heading, speed_kt, altitude_ft))
    return as_received(fly(45.0, 5.0, *held), start_s, 5, np.random.default_rng(0), flight_id="ours")


def test_the_way_through_a_storm_is_closest_and_unknown_sky_is_not_clear():
    views = np.zeros((3, 32, 32))
    views[0, 19, 25], views[1, 19, 25] = 45_000, np.nan  # 19.5 cells ahead and 9.5 right, which is 26°

    stormy, unknown, clear = ways_ahead(views, np.full(3, 35_000.0), 5000).sum(axis=2)

    assert BEARINGS_DEG[stormy.argmax()] == BEARINGS_DEG[unknown.argmax()] == 25
    assert stormy.max() > unknown.max() > clear.max() == 0


def test_a_flight_on_a_detour_finds_the_route_that_it_left_among_flights_that_had_ended():
    routes = [flight(seconds=1500, flight_id=f"east{at}", icao24=f"00000{at}") for at in range(1, 4)]
    library = Library.of(clean_flights(pd.concat(routes)))
    # East for five minutes, then 30° to the right.
    ours = clean_flights(
        flown(np.where(ELAPSED_S < 300, 90, 90 + (ELAPSED_S - 300).clip(0, 30)), start_s=NOON_S + 7200)
    )
    tracks = Tracks.of(ours)
    moments = observe(tracks, np.zeros(2, int), np.full(2, NOON_S + 7200 + 515))

    known, too_soon = usual_routes(ours, tracks, moments, library, np.array([NOON_S + 7200, NOON_S + 100]))

    # 200 s at 231 m/s and 30° is 23 km aside, less 1 km as a great circle bends south.
    assert np.hypot(*known[0]) == pytest.approx(22_000, abs=1500)
    ahead, right = known[-1] - known[0]
    assert np.degrees(np.arctan2(right, ahead)) == pytest.approx(-28, abs=2)
    assert np.isnan(too_soon).all()


@pytest.mark.parametrize(
    ("options", "allowed"),
    [
        ({"heading": 90 + ELAPSED_S}, True),  # 22° of bank
        ({"heading": 90 + 2 * ELAPSED_S}, False),  # 39°
        ({"speed_kt": 700.0}, False),
        ({"altitude_ft": 50_000.0}, False),
        ({"altitude_ft": 30_000 + ELAPSED_S * 1000 / 60}, True),
        ({"altitude_ft": 41_000 - ELAPSED_S * 3900 / 60, "speed_kt": 300.0}, False),
    ],
)
def test_openap_bounds_what_is_flyable(tmp_path, options, allowed):
    windows = windows_of(flown(**options), tops_file(tmp_path / "a.nc", 0.0))

    assert set(OPENAP_ALONE.allow(windows)) == {allowed}


def test_so_do_the_real_flights(tmp_path):
    tops = tops_file(tmp_path / "a.nc", 0.0)
    gentle, sharper = (windows_of(flown(90 + rate * ELAPSED_S), tops) for rate in (0.3, -0.8))

    assert Limits.of(gentle).allow(gentle).all()
    assert not Limits.of(gentle).allow(sharper).any()


@pytest.mark.parametrize("sampler", ["smote", pytest.param("ctgan", marks=pytest.mark.full)])
def test_synthetic_segments_are_new_whole_and_turn_away_from_their_storms(tmp_path, sampler):
    real = windows_of(*detours(tmp_path, [1, -1] * 6))

    made = synthesise(real, weather_of(real), OPENAP_ALONE, 1000, sampler, 20, 0)

    windows, donors = made.windows, real.take(made.donor)
    assert len(windows) == min(1000, made.counts["made"] - made.counts["unflyable"] - made.counts["unmatched"]) > 30
    assert np.isfinite(windows.path[:, windows.path_s > 0]).all()
    assert (np.abs(windows.path - donors.path)[:, -1, :2] > 0).any(axis=1).mean() > 0.95
    early = windows.clock_s < 120
    is_on_the_left = windows.views_ft[early, :, :16].sum(axis=(1, 2)) > windows.views_ft[early, :, 16:].sum(axis=(1, 2))
    assert ((windows.path[early, -1, 1] > 0) == is_on_the_left).mean() > 0.95


def test_nothing_is_kept_that_breaks_the_limits(tmp_path):
    real = windows_of(*detours(tmp_path, [1, -1] * 3))
    limits = Limits.of(real)

    made = synthesise(
        real, weather_of(real), replace(limits, most_speed_mps=limits.most_speed_mps / 2), 50, "smote", 1, 0
    )

    assert (len(made.donor), made.counts["unflyable"]) == (0, made.counts["made"])
    assert made.counts["made"] >= 50


def test_errors_and_their_changes_count_each_window_for_what_it_stands_for():
    errors = pd.DataFrame({"unaided": [2.0, 10.0], "none": [2.0, 2.0], "smote": [1.0, 1.0]})

    scores = compared(errors, pd.Series(["a", "b"]), pd.Series([7.0, 1.0]))

    assert scores["unaided"]["rmse_m"] == pytest.approx(4)
    assert (scores["unaided"]["mean_m"], scores["unaided"]["median_m"]) == (3, 2)
    assert scores["smote"]["against"]["none"]["mean"] == pytest.approx([-0.5] * 3)
    assert scores["smote"]["against"]["unaided"]["median"] == pytest.approx([-0.5, -0.9, -0.5])
    expected = {"rmse_m": 1, "change": -0.75, "change_low": -0.9, "change_high": -0.5}
    assert {key: scores["smote"][key] for key in expected} == pytest.approx(expected)


@pytest.mark.full
def test_the_papers_loss_has_its_three_terms():
    from airside.prediction.storms.paper.networks import three_term_loss

    truth = np.float32([[[-1], [-1]], [[1], [1]]])  # a mean of 0 and a variance of 1 at both times

    loss = three_term_loss(truth + np.float32([[0], [2]]), truth)

    # Squared error (0 + 4) / 2; divergence (0 + 4 / 2) / 2; change of the miss 2 / 2.
    assert float(loss) == pytest.approx(2 + 0.1 * 1 + 0.3 * 1, abs=1e-3)


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "convolutions", "attends", "both_ways"),
    [("LSTM", 0, 0, 0), ("CNN-LSTM", 2, 0, 0), ("CNN-LSTM-Attention", 2, 1, 0), ("CNN-BiLSTM", 2, 0, 2)],
)
def test_the_papers_four_networks_and_its_encoder(name, convolutions, attends, both_ways):
    from airside.prediction.storms.paper.networks import storm_network

    network = storm_network(name, [np.zeros((1, 40, 6)), np.zeros((1, 32, 32, 3))], (10, 5), 8)

    (encoder,) = (layer.encoder for layer in network.layers if hasattr(layer, "encoder"))
    (recurrent,) = (layer for layer in network.layers if hasattr(layer, "layers"))
    kinds = [type(layer).__name__ for layer in recurrent.layers]
    assert [kinds.count(kind) for kind in ("Conv1D", "Softmax", "Bidirectional")] == [convolutions, attends, both_ways]
    assert [tuple(kernel.shape) for kernel in encoder.weights[:6:2]] == [(6, 6, 3, 1), (3, 3, 1, 2), (1, 1, 2, 4)]
    assert network.output_shape == (None, 10, 5)


@pytest.mark.full
def test_each_window_gets_the_code_of_its_own_cube_though_empty_ones_are_encoded_once():
    from airside.prediction.storms.paper.networks import storm_network

    cubes = np.random.default_rng(0).random((5, 32, 32, 3), np.float32) * np.float32([0, 1, 0, 1, 1]).reshape(
        -1, 1, 1, 1
    )
    network = storm_network("LSTM", [np.zeros((5, 40, 6)), cubes], (10, 5), 8)

    (layer,) = (layer for layer in network.layers if hasattr(layer, "encoder"))

    np.testing.assert_allclose(layer(cubes), layer.encoder(cubes), atol=1e-6)
