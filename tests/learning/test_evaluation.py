"""The splits, the bootstrap and the calibration."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from airside.learning.bootstrap import group_weights, interval, resampled_ratios
from airside.learning.calibration import calibrated, platt_scaling, reliability
from airside.learning.splits import deal_folds, each_fold, in_latest_days, split_by_time, stratified_draw


def test_each_data_set_tests_on_its_own_latest_flights_whatever_the_order_of_the_rows():
    hours = np.r_[np.arange(10), 100 + np.arange(20)]
    flights = pd.DataFrame({"start": pd.to_datetime(hours, unit="h", utc=True), "dataset": ["a"] * 10 + ["b"] * 20})
    shuffled = flights.sample(frac=1, random_state=0)

    split = split_by_time(shuffled["start"], 0.2, 0.25, within=shuffled["dataset"]).sort_index()

    assert split[:10].tolist() == ["train"] * 6 + ["validation"] * 2 + ["test"] * 2
    assert split[10:].tolist() == ["train"] * 12 + ["validation"] * 4 + ["test"] * 4
    assert split_by_time(flights["start"][:1], 0.2, 0.25).tolist() == ["test"]


def test_no_day_is_cut_in_two():
    times = pd.Series(pd.date_range("2024-01-01", periods=240, freq="h", tz="UTC"))

    assert times[in_latest_days(times, 0.15)].dt.day.value_counts().to_dict() == {9: 24, 10: 24}


def test_a_stratified_draw_keeps_the_classes_in_proportion():
    labels = np.repeat([0, 1], [90, 10])

    assert np.bincount(labels[stratified_draw(labels, 0.2, seed=3)]).tolist() == [18, 2]


def test_folds_keep_groups_whole_and_hold_each_row_out_once():
    groups = np.repeat(np.arange(100), 3)
    labels = groups < 10

    folds = deal_folds(groups, 5, seed=1, labels=labels)

    assert pd.crosstab(folds, labels).to_numpy().tolist() == [[54, 6]] * 5
    assert all(set(groups[seen]).isdisjoint(groups[unseen]) for seen, unseen in each_fold(folds))
    assert sorted(np.concatenate([unseen for _, unseen in each_fold(folds)])) == list(range(300))


@pytest.mark.parametrize("keep_all", [False, True])
def test_the_bootstrap_gives_the_standard_error_of_a_mean(keep_all):
    values = np.random.default_rng(1).normal(0, 2, 400)
    weights = group_weights(400, 2000, keep_all=keep_all)

    low, high = interval(weights @ values / weights.sum(axis=1))

    assert high - low == pytest.approx(2 * 1.645 * values.std() / 20, rel=0.08)
    assert (weights > 0).all() == keep_all


def test_one_group_has_no_interval():
    assert np.isnan(interval(resampled_ratios(np.ones(1), np.ones(1)))).all()


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-1, 2, 20_000)
    truth, scores = rng.random(20_000) < expit(log_odds), 3 * log_odds + 2

    scaling = platt_scaling(scores, truth)
    bands = reliability(calibrated(scores, scaling), truth, np.linspace(0, 1, 6))

    assert scaling == pytest.approx((1 / 3, -2 / 3), abs=0.04)
    assert bands["observed"].tolist() == pytest.approx(bands["stated"].tolist(), abs=0.03)
    assert bands["rows"].sum() == 20_000
