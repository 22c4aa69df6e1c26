import numpy as np
import pandas as pd
import pytest

from airside.learning.gaussian_process import expected_improvement
from airside.learning.intervals import bound_at, bounds_by_spread
from airside.learning.search import Span, search

SPACE = {"rate": Span(1e-4, 1.0, log=True), "depth": Span(1, 9), "kind": ["a", "b"]}


def bowl(options):
    return (np.log10(options["rate"]) + 2) ** 2 + (options["depth"] - 4) ** 2 / 4 + (options["kind"] != "b")


@pytest.mark.parametrize(("method", "generations"), [("genetic", 12), ("swarm", 12), ("bayesian", 3)])
def test_each_method_finds_the_bottom_of_a_bowl_within_its_budget_and_repeats(method, generations):
    first, second = (search(bowl, SPACE, method, population=12, generations=generations, seed=1) for _ in range(2))

    assert (first.best["depth"], first.best["kind"]) == (4, "b")
    assert first.best["rate"] == pytest.approx(0.01, rel=0.7)
    assert (len(first.losses), min(first.losses)) == (12 * generations, first.best_loss)
    assert first == second


def test_a_grid_tries_everything_and_a_failed_candidate_loses():
    result = search(lambda options: options["a"] * options["b"] or np.nan, {"a": [0, 2, 3], "b": [-1, 1]}, "grid")

    assert (result.best, len(result.losses)) == ({"a": 3, "b": -1}, 6)


def test_the_history_survives_parquet(tmp_path):
    result = search(lambda options: options["a"] or np.nan, {"a": [0, 3, 2, 5], "shape": [(8, 8)]}, "grid")

    result.history().to_parquet(tmp_path / "history.parquet")
    history = pd.read_parquet(tmp_path / "history.parquet")

    assert list(history) == ["trial", "generation", "a", "shape", "loss", "best_loss"]
    np.testing.assert_array_equal(history[["loss", "best_loss"]].T, [[np.nan, 3, 2, 5], [np.nan, 3, 2, 2]])


def test_a_low_mutation_rate_leaves_more_genes_as_the_parents_had_them():
    def inherited(rate):
        space = {name: Span(0.0, 1.0) for name in "abcdef"}
        history = search(lambda options: options["a"], space, "genetic", 20, 2, mutation_rate=rate).history()
        parents, children = (history.loc[history["generation"] == each, list(space)] for each in (1, 2))
        return np.isin(children, parents).mean()

    assert inherited(1.0) == 0
    assert inherited(0.01) > 0.3  # crossover blends the others


def test_expected_improvement_is_the_mean_gain_of_a_normal_loss():
    losses = np.random.default_rng(0).normal(1.0, 0.5, 400_000)

    expected = expected_improvement(np.array([1.0, 0.5]), np.array([0.5, 0.0]), best=0.8)

    assert expected == pytest.approx([np.maximum(0.8 - losses, 0).mean(), 0.3], rel=0.01)


def test_the_bayesian_search_spends_no_trial_on_a_choice_that_it_knows_and_survives_failures():
    space = {"a": [0, 1, 2, 3], "b": Span(1, 3)}

    result = search(lambda options: options["a"] * options["b"] or np.nan, space, "bayesian", 2, 6)

    assert not result.history().duplicated(["a", "b"]).any()
    assert result.best == {"a": 1, "b": 1}


def test_bounds_cover_small_and_large_spreads_alike():
    rng = np.random.default_rng(0)
    spreads = np.exp(rng.uniform(-3, 3, 40_000))
    errors = rng.exponential(spreads**1.3)  # the spreads understate how much the errors differ

    covered = errors <= bound_at(spreads, bounds_by_spread(errors[::2], spreads[::2]))

    assert [covered[spreads < 0.3].mean(), covered[spreads > 3].mean()] == pytest.approx([0.9, 0.9], abs=0.02)
