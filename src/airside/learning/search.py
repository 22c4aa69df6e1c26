"""One function for every search of hyperparameters: genetic, particle swarm, Bayesian, or the whole grid."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from airside.progress import track

SearchMethod = Literal["genetic", "swarm", "bayesian", "grid"]


@dataclass(frozen=True)
class Span:
    """A range of numbers. Whole bounds give whole numbers."""

    low: float
    high: float
    log: bool = False

    def at(self, share: float) -> float:
        if isinstance(self.low, int) and isinstance(self.high, int):
            return min(self.low + int(share * (self.high - self.low + 1)), self.high)
        return self.low * (self.high / self.low) ** share if self.log else self.low + share * (self.high - self.low)


Space = Mapping[str, Span | Sequence[Any]]


@dataclass(frozen=True)
class SearchResult:
    best: dict[str, Any]
    best_loss: float
    losses: list[float]  # of each candidate, in the order tried


def search(
    loss_of: Callable[[dict[str, Any]], float],
    space: Space,
    method: SearchMethod,
    population: int = 10,
    generations: int = 5,
    seed: int = 0,
) -> SearchResult:
    """Minimise the loss over spans and lists of choices, trying `population * generations` candidates.

    A grid tries every combination of choices instead. A candidate that comes up twice is scored once.
    """
    scored: dict[tuple, float] = {}
    losses: list[float] = []

    def score(values: tuple) -> float:
        if values not in scored:
            loss = float(loss_of(dict(zip(space, values, strict=True))))
            scored[values] = loss if math.isfinite(loss) else np.finfo(np.float32).max.item()
        losses.append(scored[values])
        return scored[values]

    def score_shares(shares: Sequence[float]) -> float:
        return score(tuple(_value(axis, float(share)) for axis, share in zip(space.values(), shares, strict=True)))

    if method == "grid":
        choices = [axis for axis in space.values() if not isinstance(axis, Span)]
        if len(choices) < len(space):
            raise ValueError("A grid search needs a list of choices for each parameter.")
        for values in itertools.product(*choices):
            score(values)
    elif method == "bayesian":
        _bayesian(score_shares, len(space), population, generations, seed)
    else:
        _evolve(score_shares, len(space), method, population, generations, seed)
    best = min(scored, key=scored.__getitem__)
    return SearchResult(dict(zip(space, best, strict=True)), scored[best], losses)


def _value(axis: Span | Sequence[Any], share: float) -> Any:
    return axis.at(share) if isinstance(axis, Span) else axis[min(int(share * len(axis)), len(axis) - 1)]


def _evolve(score: Callable, size: int, method: str, population: int, generations: int, seed: int) -> None:
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.algorithms.soo.nonconvex.pso import PSO
    from pymoo.core.evaluator import Evaluator
    from pymoo.core.problem import Problem
    from pymoo.problems.static import StaticProblem

    problem = Problem(n_var=size, n_obj=1, xl=0.0, xu=1.0)
    algorithm = (GA if method == "genetic" else PSO)(pop_size=population)
    algorithm.setup(problem, termination=("n_gen", generations), seed=seed)
    for _ in track(range(generations), "Search"):
        candidates = algorithm.ask()
        losses = np.array([[score(shares)] for shares in candidates.get("X")])
        Evaluator().eval(StaticProblem(problem, F=losses), candidates)
        algorithm.tell(infills=candidates)


def _bayesian(score: Callable, size: int, population: int, generations: int, seed: int) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(n_startup_trials=population, seed=seed))
    for _ in track(range(population * generations), "Search"):
        trial = study.ask()
        study.tell(trial, score([trial.suggest_float(str(axis), 0, 1) for axis in range(size)]))
