"""The split, the features on predicted paths, and the scores at a threshold."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from airside.conflict import ConflictModel, rules
from airside.conflict.features.forks import OnForks, fork_features
from airside.conflict.features.paths import OnPaths, path_features
from airside.conflict.features.table import FEATURES
from airside.conflict.minima import Minima
from airside.conflict.pairs.states import States, state_table
from airside.conflict.pairs.zones import Sizes
from airside.conflict.report.words import delivered
from airside.conflict.settings import Envelope
from airside.conflict.thresholds import thresholds_at
from airside.conflict.training.encounters import learning_encounters
from airside.conflict.training.evaluation import score_detector
from airside.conflict.training.flights import split_flights
from airside.conflict.training.held_out import held_out_chances
from airside.conflict.training.ranking import Ranking, average_precision, missed_at
from airside.conflict.training.shifting import Shifting
from airside.conflict.training.thresholds import choose_thresholds
from airside.conflict.training.warnings import Warnings
from airside.flights import clean_flights
from tests.support import NOON, ROOT, flight

TREES = ConflictModel.load(ROOT / "tests" / "stored" / "conflict_3")
FIVE_MILES = Sizes(np.array([9260.0]), np.array([800.0]), False)
DEGREES_A_NM = 1852 / 111_319.5  # along the equator


def test_no_more_flights_test_than_the_predictor_holds_out():
    names = [f"flight {number:02}" for number in range(20)]
    flights = pd.DataFrame({"flight_id": names, "start": pd.date_range(NOON, periods=20), "dataset": "mine"})

    split = split_flights(flights, test_share=0.5, predictor_test_share=0.25)["split"]

    assert split.tolist() == ["train"] * 12 + ["validation"] * 3 + ["test"] * 5


def test_a_flight_that_the_predictor_learnt_from_does_not_test():
    flights = clean_flights(
        pd.concat([flight(0, 0, 120 * number, 400, icao24=name * 6) for number, name in enumerate("abc")])
    )
    sample = state_table(flights, 10, 130).assign(split="test", dataset="mine")
    shifting = Shifting(look_ahead_s=120, every_s=10, envelope=Envelope(), training_pairs=10_000, test_pairs=10_000)

    tests = held_out_chances(ConflictModel(), sample, sample["flight_id"][:1], Minima(), shifting, seed=0)

    assert set(tests["flight_a"]) | set(tests["flight_b"]) == {1, 2}


@pytest.mark.parametrize("look_ahead_s", [30, 45, 120, 200, 600])
def test_the_predictors_horizons_serve_any_look_ahead(look_ahead_s):
    # Head-on, closing at a quarter of a mile a second from 160 NM. The bounds are widest at 120 s.
    pair = pd.DataFrame({"latitude": 0.0, "longitude": [0, 160 * DEGREES_A_NM], "track": [90, 270]})
    pair = pair.assign(altitude=35_000.0, groundspeed=450.0, vertical_rate=0.0)
    for horizon_s, radius_m in {5: 20, 30: 100, 60: 300, 120: 900, 300: 400}.items():
        longitude = pair["longitude"] + np.array([1, -1]) * horizon_s / 8 * DEGREES_A_NM
        ahead = {"latitude": 0, "longitude": longitude, "altitude": 35_000, "radius_m": radius_m, "half_height_ft": 50}
        pair = pair.assign(**{f"ahead_{horizon_s}_{name}": value for name, value in ahead.items()})

    (features,) = path_features(States.of(pair), np.array([[0, 1]]), FIVE_MILES, look_ahead_s)

    assert 5 * features[OnPaths.PATH_MISS] == pytest.approx(160 - look_ahead_s / 4, abs=0.1)
    assert np.isfinite(features).all()
    if look_ahead_s == 600:  # twice the last horizon, so twice its bounds
        assert 9260 * features[OnPaths.RADIUS] == pytest.approx(np.hypot(800, 800))


def test_a_ranking_agrees_with_scikit_learn_and_with_a_count_by_hand():
    conflict, score = np.array([1, 0, 1, 1, 0, 1], bool), np.array([0.9, 0.7, 0.8, 0.7, 0.2, 0.1])

    counts = Ranking(score, conflict).counts()

    assert average_precision(*counts) == pytest.approx(average_precision_score(conflict, score))
    assert [missed_at(*counts, false_alerts) for false_alerts in (0, 1, 2)] == [2, 1, 0]


def test_a_ranking_by_groups_agrees_with_scikit_learns_weights():
    rng = np.random.default_rng(0)
    score, group, weight = rng.integers(20, size=300) / 20, rng.integers(9, size=300), rng.integers(1, 4, size=9)
    conflict = rng.random(300) < score

    counts = Ranking(score, conflict, group).counts(weight)

    expected = average_precision_score(conflict, score, sample_weight=weight[group])
    assert average_precision(*counts) == pytest.approx(expected)


def test_the_pairs_to_learn_from_are_encounters_of_their_own_and_have_no_test_flight():
    tracks = [flight(0, 0, 50 * number, 600, icao24=name * 6, callsign=name) for number, name in enumerate("abcdef")]
    sample = state_table(clean_flights(pd.concat(tracks)), 10, 130).assign(dataset="mine")
    sample["split"] = sample["icao24"].astype(str).map({"eeeeee": "validation", "ffffff": "test"}).fillna("train")
    shifting = Shifting(look_ahead_s=120, every_s=10, envelope=Envelope(), training_pairs=1000, test_pairs=1000)

    pairs = learning_encounters(sample, shifting, seed=0)[["state_a", "state_b"]].to_numpy()

    assert set(sample["split"].to_numpy()[pairs.ravel()]) == {"train", "validation"}
    drawn = set(map(tuple, pairs))
    assert np.mean([(a + 1, b + 1) in drawn for a, b in drawn]) < 0.25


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
    pairs = pairs.assign(tick_a=pairs.index, tick_b=0, lost_s=np.where(pairs["conflict"], 100, np.inf))
    return pairs.assign(dataset="mine", steady=1.0, entry_s=100.0, is_plain=False, stays_apart=False, threshold=0.15)


@pytest.mark.parametrize(
    ("threshold", "words"),
    [(0.5, "33% more conflicts than steady-flight geometry, with 50% fewer"), (None, "100% fewer conflicts")],
)
def test_the_claim_is_at_the_threshold_in_use_and_against_the_stronger_baseline(held_out, threshold, words):
    test = score_detector(held_out, TREES, threshold, 10)["mine"]

    assert test["baseline"] == "steady"
    assert [test["at_threshold"]["steady"][name] for name in ("missed", "false_alerts")] == [30, 20]
    assert words in delivered("mine", test)
    assert test["against_baseline"]["false_alert_ratio_se"] > 0


def test_pairs_that_have_already_lost_separation_earn_no_credit(held_out):
    lost = held_out.head(60).assign(entry_s=0.0)

    alone, beside = (score_detector(each, TREES, 0.5, 10)["mine"] for each in (held_out, pd.concat([held_out, lost])))

    assert beside["at_threshold"] == alone["at_threshold"]


def test_encounters_are_counted_as_by_hand():
    seconds = np.arange(0, 200, 10)

    def encounter(other, lost_at_s, alerted):
        lost_s = np.where(lost_at_s - seconds <= 120, (lost_at_s - seconds).clip(0), np.inf)
        ticks = {"tick_a": seconds // 10, "tick_b": seconds // 10 + 7}
        return pd.DataFrame({"flight_a": 0, "flight_b": other, **ticks, "lost_s": lost_s, "alert": alerted})

    pairs = pd.concat(
        [
            encounter(1, 155, seconds >= 60),  # in good time
            encounter(2, 155, seconds >= 140),  # late
            encounter(3, 155, seconds >= 160),  # only after the loss
            encounter(4, np.inf, np.isin(seconds, [0, 10, 40, 190])),  # two nuisances
            encounter(5, np.inf, False),
        ]
    )

    sums = Warnings(pairs, every_s=10, look_ahead_s=120).of(pairs["alert"].to_numpy()).sum()

    assert sums[["losses", "unwarned", "late", "nuisances", "warning_s"]].tolist() == [3, 1, 1, 2, 95 + 15 + 0]


def test_each_band_of_levels_has_the_lowest_threshold_with_fewer_false_alerts_than_geometry():
    # In each band, 100 safe pairs have chances from 0.005 to 0.995. Geometry errs on 50 low down, and on 20 high up.
    chance, bands = (np.arange(100) + 0.5) / 100, []
    for upper_ft, errors in ((10_000, 50), (35_000, 20)):
        margin = np.where(np.arange(100) < errors, 0.5, 2.0)
        safe = pd.DataFrame({"chance": chance, "straight": margin, "steady": margin, "conflict": False})
        bands.append(pd.concat([safe, safe.assign(conflict=True)]).assign(upper_ft=upper_ft))
    pairs = pd.concat(bands, ignore_index=True).assign(entry_s=100, minimum_nm=5, flight_a=0)
    pairs = pairs.assign(flight_b=pairs.index, **{name: 0.0 for name in FEATURES if name not in pairs})

    chosen = choose_thresholds(pairs, 120, false_alert_share=0.9)

    assert thresholds_at(chosen, np.array([5000, 39_000]), np.array([3, 5])).tolist() == [0.55, 0.82]


def test_each_pairing_of_possible_paths_counts_by_its_probability():
    # Head-on and 1,000 ft apart. The upper may descend to the other's level, and the lower may turn far aside.
    pair = pd.DataFrame({"latitude": 0.0, "longitude": [0, 20 * DEGREES_A_NM], "track": [90, 270]})
    pair = pair.assign(altitude=[35_000.0, 34_000.0], groundspeed=450.0, vertical_rate=0.0)
    kept = {
        "latitude": 0,
        "longitude": pair["longitude"] + np.array([15, -15]) * DEGREES_A_NM,
        "altitude": pair["altitude"],
    }
    paths = {
        "120": kept | {"radius_m": 100, "half_height_ft": 20},
        "fork_0_120": kept,
        "fork_1_120": kept | {"latitude": [0, 0.5], "altitude": 34_000},
    }
    pair = pair.assign(**{f"ahead_{path}_{name}": value for path, its in paths.items() for name, value in its.items()})
    pair = pair.assign(ahead_fork_0_chance=[0.3, 0.8], ahead_fork_1_chance=[0.7, 0.2])

    features = fork_features(States.of(pair), np.array([[0, 1]]), FIVE_MILES, 120)[0]

    assert features[[OnForks.FORK_SHARE, OnForks.FORK_CHANCE]] == pytest.approx([0.7 * 0.8] * 2, abs=0.01)
    assert features[OnForks.FORK_NEAR_SHARE] == pytest.approx(0.8)


@pytest.mark.parametrize(("fork_share", "is_held_back"), [(np.nan, True), (0.3, True), (0.7, False)])
def test_kept_levels_hold_an_alert_back_unless_most_paths_lead_into_the_zone(fork_share, is_held_back):
    level = pd.DataFrame(0.0, [0], FEATURES).assign(above=1.25, cleared_above=np.nan, fork_share=fork_share)

    assert rules.stays_apart(level).tolist() == [is_held_back]
