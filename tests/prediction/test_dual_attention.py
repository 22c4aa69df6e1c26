"""The steps of the dual-attention paper, against geometry and its own figures."""

from typing import get_args

import numpy as np
import pandas as pd
import pytest

from airside.flights import clean_flights
from airside.prediction.paper.experiments import Training, best_candidate, train_network
from airside.prediction.paper.published import TABLE_3, search_space
from airside.prediction.paper.samples import choose_datasets, cut_windows, spline
from airside.prediction.paper.scores import improvement_ratios, predict_windows, predicted_rows, score, score_networks
from airside.prediction.paper.trained import TrainedNetworks
from airside.prediction.paper.windows import Scaling, Windows
from airside.prediction.settings import Hyperparameters, NetworkName
from tests.support import NOON, ROOT, manoeuvre, metres_apart

SMALL = Hyperparameters(filters_1=4, filters_2=4, units_1=4, units_2=4, dropout=0, learning_rate=0.02)


def orbits():
    """Ten flights, ten minutes apart, that turn right or left at 3° a second as they descend."""
    flights = [
        manoeuvre((400, 3 * (-1) ** at, -300), icao24=f"{at:06x}", start=NOON + pd.Timedelta(minutes=10 * at))
        for at in range(10)
    ]
    return spline(clean_flights(pd.concat(flights)), 5, 0.2)


@pytest.fixture(scope="module")
def table():
    return cut_windows(orbits(), 6, 600, seed=0)


def test_windows_are_unbroken_and_the_latest_flights_test(table):
    by_window = table.groupby("window")
    starts = table.groupby("split")["flight_start"]

    assert set(by_window["timestamp"].diff().dropna()) == {pd.Timedelta(seconds=5)}
    assert by_window["flight_id"].nunique().max() == 1
    assert starts.nunique().to_dict() == {"train": 6, "validation": 2, "test": 2, "track": 1}
    assert starts.max()["train"] < starts.min()["validation"] < starts.min()["test"] <= starts.min()["track"]


def test_too_few_flights_give_no_windows():
    assert cut_windows(spline(clean_flights(manoeuvre((600, 0))), 5, 0.2), 6, 600, seed=0).empty


@pytest.mark.parametrize("targets", ["published", "relative"])
def test_scaled_labels_decode_to_the_next_point(table, targets):
    windows = Windows.of(table)
    scaling = Scaling.fit(windows.labels(targets), targets)

    places = windows.places(scaling.undo(scaling.apply(windows.labels(targets))), targets)

    assert windows.features(targets).shape[1:] == (6, 8)
    label = table[table["step"] == 6]
    assert metres_apart({"latitude": places[0], "longitude": places[1]}, label).max() < 0.1
    np.testing.assert_allclose(places[2], label["altitude"], atol=0.01)


def test_dead_reckoning_misses_a_turn_by_half_its_acceleration_times_the_time_squared(table):
    windows = Windows.of(table)

    errors = score(predicted_rows(windows, windows.reckoned_places()))

    # The made flights turn once a second, half a step ahead of a true circle.
    assert errors["distance_m"] == pytest.approx(220 * 1852 / 3600 * np.radians(3) * 5 * 6 / 2, rel=0.05)


@pytest.mark.parametrize(
    ("steps_s", "first", "second"),
    [
        ({"small": 1, "large": 5, "en route": 10}, ("large", 5), ("small", 5)),
        ({"small": 1, "en route": 10, "sparse": 60}, ("small", 5), ("en route", 10)),
        ({"small": 5, "sparse": 60}, ("small", 5), (None, None)),
        ({"en route": 10}, (None, None), (None, None)),
    ],
)
def test_only_data_sets_with_close_points_are_chosen(steps_s, first, second):
    flights = pd.DataFrame({"dataset": list(steps_s), "start": NOON, "simulated": False})
    flights["points"] = np.where(flights["dataset"] == "small", 101, 1001)
    flights["stop"] = NOON + pd.to_timedelta((flights["points"] - 1) * list(steps_s.values()), "s")

    chosen = choose_datasets(flights, 5)

    assert [(each.get("dataset"), each.get("step_s")) for each in chosen] == [first, second]


def test_a_search_changes_only_what_its_network_has():
    candidates = pd.DataFrame({"units_1": [3, 7, 9], "dropout": [0.5, 0.4, 0.3], "loss": [20.0, 10.0, np.nan]})

    best = best_candidate(candidates, SMALL)

    assert (best.units_1, best.dropout, best.filters_1) == (7, 0.4, SMALL.filters_1)
    assert set(search_space("DA-CNN-BiLSTM")) == set(Hyperparameters.model_fields)
    assert set(search_space("BiLSTM")) == {"units_1", "units_2", "dropout", "learning_rate"}


def test_improvement_ratios_are_those_in_the_papers_text():
    ratios = improvement_ratios(TABLE_3.assign(targets="published")).query("network == 'DA-CNN-BiLSTM'")

    altitude = dict(zip(ratios["baseline"], ratios["rmse_altitude"], strict=True))

    assert altitude == pytest.approx({"T-CNN-BiLSTM": 0.1560, "F-CNN-BiLSTM": 0.6015, "CNN-BiLSTM": 0.3508}, abs=1e-4)


@pytest.mark.parametrize("name", get_args(NetworkName))
def test_each_network_has_the_parts_in_its_name(name):
    from airside.prediction.paper.networks import build_network, mean_attention

    network = build_network(name, 6, 8, 3, SMALL)
    kinds = [type(layer).__name__ for layer in network.layers]

    assert network.output_shape == (None, 3)
    assert (kinds.count("Conv1D"), kinds.count("Bidirectional")) == (2 * ("CNN" in name), 2 * ("Bi" in name))
    attention = mean_attention(network, np.random.default_rng(0).random((4, 6, 8), np.float32))
    sums = {key: round(np.sum(weights)) for key, weights in attention.items()}
    expected = {"feature_attention": 6} if name[0] in "FD" else {}
    assert sums == expected | ({"temporal_attention": 1} if name[0] in "TD" else {})


def distances_m(table, networks):
    return score_networks(predict_windows(table, [networks])).set_index("network")["distance_m"]


def test_a_network_learns_a_steady_turn_and_answers_the_same_once_saved(table, tmp_path):
    trained = train_network("LSTM", ["relative"], SMALL, table, Training(epochs=8, batch_size=32, seed=0))
    trained.save(tmp_path)

    distances = distances_m(table, trained)

    assert distances["LSTM"] < 0.2 * distances["Dead reckoning"]
    assert len(trained.members[0].losses) == 8
    pd.testing.assert_series_equal(distances_m(table, TrainedNetworks.load(tmp_path)), distances)


def test_stored_networks_of_format_1_still_open_and_answer(table):
    distances = distances_m(table, TrainedNetworks.load(ROOT / "tests" / "stored" / "dual_attention_1"))

    assert distances["DA-CNN-BiLSTM"] < 0.2 * distances["Dead reckoning"]
