"""The paper's steps, on pairs whose label is a ball in two of the features."""

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from airside.conflict.paper.chapter import paper_chapter
from airside.conflict.paper.machines import SPACE, PaperMachine, no_trials, search_kernel, train_rvm, train_svm
from airside.conflict.paper.samples import FEATURES, LABEL, arrays_of, normalise, training_rows
from airside.conflict.paper.scores import score_machines, single_predictions
from airside.conflict.settings import Search


def normalised_rows(count):
    rng = np.random.default_rng(0)
    samples = pd.DataFrame(rng.uniform(-1, 1, (count, 7)), columns=FEATURES)
    margin = np.hypot(samples["x_m"], samples["y_m"]) / 0.65
    samples = samples.assign(
        **{LABEL: np.where(margin < 1, "conflict", "safe")},
        straight=2 * margin,
        weight=1.0,
        split=np.resize(["train", "validation", "test"], count),
        flight_a=rng.integers(30, size=count),
        flight_b=rng.integers(30, size=count),
    )
    samples.loc[samples["split"] == "test", "z_m"] *= 2
    return normalise(samples, training_rows(samples, 150).assign(synthetic=False), 0)


ROWS = normalised_rows(900)
TRAINING, TEST = (ROWS[ROWS["split"] == split] for split in ("train", "test"))


def test_the_scale_comes_from_the_training_rows_alone_and_the_test_is_balanced():
    assert TRAINING[FEATURES].agg(["min", "max"]).to_numpy().tolist() == [[0] * 7, [1] * 7]
    assert TEST["z_m"].max() > 1.3
    assert TEST.loc[TEST["balanced"], LABEL].value_counts().tolist() == [TEST[LABEL].value_counts().min()] * 2


def test_saved_machines_answer_as_the_fitted_ones_did(tmp_path):
    X, trials = arrays_of(TEST)[0], no_trials().reindex([0]).fillna(2.0)
    hybrid = train_rvm(ROWS, 0, trials, "hybrid")

    for machine, expected in ((train_svm(ROWS), SVC().fit(*arrays_of(TRAINING))), (hybrid, hybrid)):
        machine.save(tmp_path)
        assert PaperMachine.load(tmp_path).decision_function(X) == pytest.approx(expected.decision_function(X))


def test_the_best_kernel_among_the_trials_is_the_one_that_is_scored():
    trials = search_kernel(ROWS, "bayesian", Search(population=3, generations=2, samples=200), 0)
    assert trials["generation"].tolist() == [1, 1, 1, 2, 2, 2]
    # This one heeds only the two features that decide the label.
    trials.loc[2, list(SPACE)], trials.loc[2, ["position", "loss"]] = 0.01, [5.0, 0.0]
    machines = {"bayesian": train_rvm(ROWS, 0, trials), "genetic": train_rvm(ROWS, 0, no_trials())}

    scores = score_machines(ROWS, machines, {"bayesian": trials}).set_index("method")
    shown = single_predictions(ROWS, machines)

    assert list(scores.index) == ["straight", "widened", "bayesian"]
    # The line's zone is half as wide as the true one, so it holds a quarter of the conflicts.
    assert scores["accuracy"].tolist()[:2] == pytest.approx([0.625, 1], abs=0.05)
    assert scores.at["bayesian", "accuracy"] > 0.95
    assert shown["conflict"].tolist() == [False] * 50 + [True] * 50
    assert (shown["bayesian"] == shown["conflict"]).mean() > 0.9


def test_with_too_few_conflicts_every_step_is_empty_and_the_page_says_why():
    rows = normalised_rows(60)
    machines = {"svm": train_svm(rows), "rvm": train_rvm(rows, 0)}

    scores = score_machines(rows, machines, {})

    assert single_predictions(rows, machines).empty
    assert "left out" in paper_chapter(rows, scores, "smote", {}).sections[0].parts[0]
