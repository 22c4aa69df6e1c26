"""Measures of new rows, and the folds on which they are taken."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from airside.sampling.example import flight_states
from airside.sampling.quality import med, mmd, moment_errors
from airside.sampling.report.paper import paper_chapter
from airside.sampling.tables.comparison import as_table, summarise
from airside.sampling.tables.gain import macro_f1
from airside.sampling.tables.splits import NEVER_HELD_OUT, held_out_folds, split_of
from airside.sampling.tables.trials import Trial, Trials
from tests.support import flight


@pytest.mark.parametrize("shift", [0.0, 0.5, 2.0])
def test_mmd_of_two_normal_distributions_is_the_closed_form(shift):
    real, made = np.random.default_rng(0).normal(size=(2, 1500, 1))

    # With unit variances and width, the mean kernel between the two is exp(-shift² / 6) / √3.
    expected = np.sqrt(2 / np.sqrt(3) * (1 - np.exp(-(shift**2) / 6)))
    assert mmd(1000 * real, 1000 * (made + shift), width=1) == pytest.approx(expected, abs=0.04)


def test_mmd_sees_a_lost_relation_and_med_does_not():
    values = np.random.default_rng(0).normal(size=500)
    real, made = np.column_stack([values, values]), np.column_stack([values, values[::-1]])

    assert (mmd(real, real), med(real, made)) == pytest.approx((0, 0), abs=1e-6)
    assert mmd(real, made) > 0.1


def test_med_is_the_gap_of_the_means_as_a_share_of_the_range():
    assert med([[0, 0], [10, 1000]], [[6, 200], [8, 600]]) == pytest.approx((0.2 + 0.1) / 2)


def test_moment_errors_are_relative_to_the_real_rows():
    rows = pd.DataFrame({"a": [1.0, 3, 1, 5], "kind": "x", "synthetic": [False, False, True, True]})

    assert moment_errors(rows, "kind")[["mean_error", "deviation_error"]].to_numpy()[0] == pytest.approx([0.5, 1.0])


def test_macro_f1_is_scikit_learns():
    truth, called, weights = np.random.default_rng(0).integers([[3], [4], [5]], size=(3, 200))

    expected = f1_score(truth, called, labels=[0, 1, 2], average="macro", sample_weight=weights)
    assert macro_f1(truth, called, weights) == pytest.approx(expected)


def test_folds_keep_groups_whole_and_share_a_rare_class_evenly():
    groups = pd.Series(np.arange(1000) // 10)
    labels = pd.Series(np.where(np.arange(1000) % 40 == 0, "rare", "common"))

    folds = held_out_folds(labels, groups, 10, seed=0)

    assert folds.groupby(groups).nunique().max() == 1
    assert folds[labels == "rare"].value_counts().tolist() == [5] * 5
    turns = pd.concat([split_of(folds, turn) for turn in range(4)], axis=1)
    assert set((turns == "test").sum(axis=1)) == {0, 4}
    assert ((turns == "validation").sum(axis=1) == (turns[0] != "test")).all()


def test_a_class_too_small_to_share_is_never_held_out():
    labels = pd.Series(["a"] * 100 + ["b"] * 50 + ["c"] * 12)

    folds = held_out_folds(labels, pd.Series(range(162)), 10, seed=0)

    assert (folds == NEVER_HELD_OUT).equals(labels == "c")


@pytest.mark.parametrize(("rate_deg_per_s", "label"), [(0.1, "straight"), (-0.5, "turn"), (3.0, "reversal")])
def test_the_sample_is_labelled_by_the_turn_of_the_next_two_minutes(rate_deg_per_s, label):
    points = flight(onground=False)
    points["track"] = (350 + rate_deg_per_s * 5 * points.index) % 360

    states = flight_states(points)

    # Of the 21 states in ten minutes, the last four have no such future.
    assert states["next_turn"].tolist() == [label] * 17


def test_the_papers_variants_get_a_table_and_one_that_failed_is_named():
    def trials(f1, **measures):
        scores = dict.fromkeys(["validation_f1", "f1", "average_precision", "rare_recall"], f1)
        return [Trial(scores | measures, [f1] * 5)]

    measures = {"mmd": 0.2, "med": 0.1, "copies": 0.0, "nearness": 2.0}
    tried = Trials({"none": trials(0.6), "paper_ctgan_target": trials(0.5, **measures)}, ["'original_ctgan' failed."])

    chapter = paper_chapter(as_table(summarise(tried)), "rare", "rare", b"", b"", tried.left_out)

    grid, left_out = chapter.sections[-1].parts
    assert [(row["Method"], row["Gain in test F1"]) for row in grid.rows] == [
        ("Paper's CTGAN, target", "−0.100, a loss beyond chance")
    ]
    assert left_out == "'original_ctgan' failed."
