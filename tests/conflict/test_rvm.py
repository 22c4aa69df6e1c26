import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import make_circles, make_moons
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from airside.conflict import RelevanceVectorClassifier


@pytest.mark.parametrize(
    "kernel", ["rbf", pytest.param("hybrid", marks=pytest.mark.full), pytest.param("linear", marks=pytest.mark.full)]
)
def test_it_passes_scikit_learns_checks(kernel):
    results = check_estimator(RelevanceVectorClassifier(kernel=kernel), on_skip=None, on_fail=None)

    assert len(results) > 40
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize(
    ("kernel", "rows"), [("rbf", 8000), ("hybrid", 8000), ("linear", 8000), ("poly", 8000), ("rbf", 60_000)]
)
def test_probabilities_are_those_of_bayes_rule_for_two_gaussians(kernel, rows):
    rng = np.random.default_rng(0)
    y = rng.random(rows) < 0.3
    X = rng.normal(size=(rows, 2)) + 1.5 * y[:, None] * [1, 0]

    probability = RelevanceVectorClassifier(kernel=kernel, gamma=0.2, candidates=200).fit(X, y).predict_proba(X)[:, 1]

    assert np.abs(probability - expit(1.5 * X[:, 0] - 1.5**2 / 2 + np.log(0.3 / 0.7))).mean() < 0.025


def test_it_matches_an_svm_with_a_tenth_of_the_vectors():
    X, y = make_circles(4000, noise=0.15, factor=0.55, random_state=0)

    ours, theirs = (model.fit(X[:2000], y[:2000]) for model in (RelevanceVectorClassifier(), SVC()))

    assert ours.score(X[2000:], y[2000:]) >= theirs.score(X[2000:], y[2000:]) - 0.01
    assert len(ours.relevance_) <= len(theirs.support_) / 10
    assert (ours.relevance_vectors_ == X[ours.relevance_]).all()


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly", "hybrid"])
def test_features_far_from_the_origin_change_nothing(kernel):
    X, y = make_moons(400, noise=0.2, random_state=0)

    near, far = (
        RelevanceVectorClassifier(kernel=kernel).fit(each, y).score(each, y)
        for each in (X, X + np.array([1.7e9, 35_000]))
    )

    assert far == pytest.approx(near, abs=0.01)
    assert far > 0.8


@pytest.mark.parametrize("options", [{"kernel": "gauss"}, {"gamma": 0}, {"gamma": [1, 2, 3]}, {"gamma": "wide"}])
def test_wrong_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        RelevanceVectorClassifier(**options).fit([[0, 1], [1, 0]], [0, 1])
