"""The split, the features on predicted paths, and the scores at a threshold."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from airside.conflict.features.paths import OnPaths, path_features
from airside.conflict.pairs.geometry import Minima
from airside.conflict.pairs.states import States
from airside.conflict.report.words import delivered
from airside.conflict.settings import Zone
from airside.conflict.training.encounters import without_seen_tests
from airside.conflict.training.evaluation import score_detector
from airside.conflict.training.flights import split_flights
from airside.conflict.training.ranking import Ranking, average_precision, missed_at
from tests.support import NOON

DEGREES_A_NM = 1852 / 111_319.5  # along the equator


def test_no_more_flights_test_than_the_predictor_holds_out():
    names = [f"flight {number:02}" for number in range(20)]
    flights = pd.DataFrame({"flight_id": names, "start": pd.date_range(NOON, periods=20), "dataset": "mine"})

    split = split_flights(flights, test_share=0.5, predictor_test_share=0.25)["split"]

    assert split.tolist() == ["train"] * 12 + ["validation"] * 3 + ["test"] * 5


def test_a_flight_that_the_predictor_learnt_from_may_train_but_not_test():
    sample = pd.DataFrame({"flight_id": ["seen", "new", "newer"]})
    encounters = pd.DataFrame({"state_a": [0, 1, 1, 0], "state_b": [1, 0, 2, 2], "split": [*["test"] * 3, "train"]})

    assert without_seen_tests(encounters, sample, ["seen"]).index.tolist() == [2, 3]


@pytest.mark.parametrize("look_ahead_s", [30, 45, 120, 200, 600])
def test_the_predictors_horizons_serve_any_look_ahead(look_ahead_s):
    # Head-on, closing at a quarter of a mile a second from 160 NM. The bounds are widest at 120 s.
    pair = pd.DataFrame({"latitude": 0.0, "longitude": [0, 160 * DEGREES_A_NM], "track": [90, 270]})
    pair = pair.assign(altitude=35_000.0, groundspeed=450.0, vertical_rate=0.0)
    for horizon_s, radius_m in {5: 20, 30: 100, 60: 300, 120: 900, 300: 400}.items():
        longitude = pair["longitude"] + np.array([1, -1]) * horizon_s / 8 * DEGREES_A_NM
        ahead = {"latitude": 0, "longitude": longitude, "altitude": 35_000, "radius_m": radius_m, "half_height_ft": 50}
        pair = pair.assign(**{f"ahead_{horizon_s}_{name}": value for name, value in ahead.items()})

    (features,) = path_features(States.of(pair), np.array([[0, 1]]), Minima.of(Zone()), look_ahead_s)

    assert 5 * features[OnPaths.PATH_MISS] == pytest.approx(160 - look_ahead_s / 4, abs=0.1)
    assert np.isfinite(features).all()
    if look_ahead_s == 600:  # twice the last horizon, so twice its bounds
        assert 9260 * features[OnPaths.RADIUS] == pytest.approx(np.hypot(800, 800))


def test_a_ranking_agrees_with_scikit_learn_and_with_a_count_by_hand():
    conflict, score = np.array([1, 0, 1, 1, 0, 1], bool), np.array([0.9, 0.7, 0.8, 0.7, 0.2, 0.1])

    counts = Ranking(score, conflict).counts(np.ones(6))

    assert average_precision(*counts) == pytest.approx(average_precision_score(conflict, score))
    assert [missed_at(*counts, false_alerts) for false_alerts in (0, 1, 2)] == [2, 1, 0]


@pytest.fixture(scope="module")
def held_out():
    kinds = pd.DataFrame(
        [
            # pairs, conflict, straight, geometry's chance, the trees' chance
            (60, True, 0.5, 0.9, 0.9),
            (30, True, 1.5, 0.1, 0.4),
            (10, True, 0.5, 0.9, 0.4),
            (40, False, 0.2, 0.05, 0.1),  # fools only the straight line
            (20, False, 0.5, 0.9, 0.2),
            (10, False, 2.0, 0.01, 0.6),
        ],
        columns=["pairs", "conflict", "straight", "chance_steady", "chance_trees"],
    )
    pairs = kinds.loc[kinds.index.repeat(kinds["pairs"])].reset_index(drop=True)
    pairs["flight_a"], pairs["flight_b"] = np.random.default_rng(0).integers(40, size=(2, len(pairs)))
    return pairs.assign(dataset="mine", steady=1.0, entry_s=100.0, is_plain=False, keeps_levels=False)


@pytest.mark.parametrize(
    ("threshold", "words"),
    [(0.5, "33% more conflicts than steady-flight geometry, with 50% fewer"), (0.15, "100% fewer conflicts")],
)
def test_the_claim_is_at_the_threshold_in_use_and_against_the_stronger_baseline(held_out, threshold, words):
    test = score_detector(held_out, "trees", threshold)["mine"]

    assert test["baseline"] == "steady"
    assert [test["at_threshold"]["steady"][name] for name in ("missed", "false_alerts")] == [30, 20]
    assert words in delivered("mine", test)
    assert test["against_baseline"]["false_alert_ratio_se"] > 0


def test_pairs_that_have_already_lost_separation_earn_no_credit(held_out):
    lost = held_out.head(60).assign(entry_s=0.0)

    alone, beside = (score_detector(each, "trees", 0.5)["mine"] for each in (held_out, pd.concat([held_out, lost])))

    assert beside["at_threshold"] == alone["at_threshold"]
