import numpy as np
import pytest

from airside.learning.intervals import bound_at, bounds_by_spread
from airside.learning.search import Span, search

SPACE = {"rate": Span(1e-4, 1.0, log=True), "depth": Span(1, 9), "kind": ["a", "b"]}


def bowl(options):
    return (np.log10(options["rate"]) + 2) ** 2 + (options["depth"] - 4) ** 2 / 4 + (options["kind"] != "b")


@pytest.mark.parametrize("method", ["genetic", "swarm", "bayesian"])
def test_each_method_finds_the_bottom_of_a_bowl_within_its_budget_and_repeats(method):
    first, second = (search(bowl, SPACE, method, population=12, generations=12, seed=1) for _ in range(2))

    assert (first.best["depth"], first.best["kind"]) == (4, "b")
    assert first.best["rate"] == pytest.approx(0.01, rel=0.7)
    assert (len(first.losses), min(first.losses)) == (144, first.best_loss)
    assert first == second


def test_a_grid_tries_everything_and_a_failed_candidate_loses():
    result = search(lambda options: options["a"] * options["b"] or np.nan, {"a": [0, 2, 3], "b": [-1, 1]}, "grid")

    assert (result.best, len(result.losses)) == ({"a": 3, "b": -1}, 6)


def test_bounds_cover_small_and_large_spreads_alike():
    rng = np.random.default_rng(0)
    spreads = np.exp(rng.uniform(-3, 3, 40_000))
    errors = rng.exponential(spreads**1.3)  # the spreads understate how much the errors differ

    covered = errors <= bound_at(spreads, bounds_by_spread(errors[::2], spreads[::2]))

    assert [covered[spreads < 0.3].mean(), covered[spreads > 3].mean()] == pytest.approx([0.9, 0.9], abs=0.02)
