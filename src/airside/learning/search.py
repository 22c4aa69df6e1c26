"""One function for every search of hyperparameters: genetic, particle swarm, Bayesian, or the whole grid."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.parallel.progress import track

SearchMethod = Literal["genetic", "swarm", "bayesian", "grid"]

_CANDIDATES = 500  # that the Gaussian process weighs for each trial: as many again lie near the best so far
_NEARBY = 0.05


@dataclass(frozen=True)
class Span:
    """A range of numbers. Whole bounds give whole numbers."""

    low: float
    high: float
    log: bool = False

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def at(self, share: float) -> float:
        if self.is_whole:
            return min(self.low + int(share * (self.high - self.low + 1)), self.high)
        return self.low * (self.high / self.low) ** share if self.log else self.low + share * (self.high - self.low)


Space = Mapping[str, Span | Sequence[Any]]


@dataclass(frozen=True)
class Trial:
    generation: int
    options: dict[str, Any]
    loss: float  # infinite if the candidate failed


@dataclass(frozen=True)
class SearchResult:
    trials: list[Trial]

    @property
    def best(self) -> dict[str, Any]:
        return min(self.trials, key=lambda trial: trial.loss).options

    @property
    def best_loss(self) -> float:
        return min(self.losses)

    @property
    def losses(self) -> list[float]:
        return [trial.loss for trial in self.trials]

    def history(self) -> pd.DataFrame:
        """A row for each `trial`, from 1: its `generation`, its parameters, its `loss` and the `best_loss` so far.

        A failed trial's loss is empty. Parameters that are not numbers become text, so that Parquet can hold them.
        """
        options = pd.DataFrame([trial.options for trial in self.trials])
        options = options.astype(dict.fromkeys(options.select_dtypes(object), "string"))
        counts = {"trial": range(1, len(options) + 1), "generation": [trial.generation for trial in self.trials]}
        losses = pd.DataFrame({"loss": self.losses, "best_loss": np.minimum.accumulate(self.losses)})
        return pd.concat([pd.DataFrame(counts), options, losses.replace(np.inf, np.nan)], axis=1)


def search(
    loss_of: Callable[[dict[str, Any]], float],
    space: Space,
    method: SearchMethod,
    population: int = 10,
    generations: int = 5,
    seed: int = 0,
    *,
    mutation_rate: float | None = None,
) -> SearchResult:
    """Minimise the loss over spans and lists of choices, trying `population * generations` candidates.

    A grid tries every combination of choices instead. A candidate that comes up twice is scored once. The Bayesian
    search draws its first generation at random. `mutation_rate` is the chance that the genetic search mutates each
    gene of a child; without it, about one gene of each child mutates.
    """
    scored: dict[tuple, float] = {}
    trials: list[Trial] = []

    def score(values: tuple, generation: int) -> float:
        options = dict(zip(space, values, strict=True))
        if values not in scored:
            loss = float(loss_of(dict(options)))
            scored[values] = loss if math.isfinite(loss) else math.inf
        trials.append(Trial(generation, options, scored[values]))
        return scored[values]

    def score_shares(shares: Floats, generation: int) -> float:
        values = (_value(axis, float(share)) for axis, share in zip(space.values(), shares, strict=True))
        return score(tuple(values), generation)

    if method == "grid":
        choices = [axis for axis in space.values() if not isinstance(axis, Span)]
        if len(choices) < len(space):
            raise ValueError("A grid search needs a list of choices for each parameter.")
        for values in itertools.product(*choices):
            score(values, 1)
    elif method == "bayesian":
        _bayesian(score_shares, space, population, generations, seed)
    else:
        _evolve(score_shares, _algorithm(method, population, mutation_rate), len(space), generations, seed)
    return SearchResult(trials)


def _value(axis: Span | Sequence[Any], share: float) -> Any:
    return axis.at(share) if isinstance(axis, Span) else axis[min(int(share * len(axis)), len(axis) - 1)]


def _algorithm(method: str, population: int, mutation_rate: float | None) -> Any:
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.algorithms.soo.nonconvex.pso import PSO
    from pymoo.operators.mutation.pm import PM

    if method == "swarm":
        return PSO(pop_size=population)
    return GA(pop_size=population, mutation=PM() if mutation_rate is None else PM(prob=1.0, prob_var=mutation_rate))


def _evolve(score: Callable, algorithm: Any, size: int, generations: int, seed: int) -> None:
    from pymoo.core.evaluator import Evaluator
    from pymoo.core.problem import Problem
    from pymoo.problems.static import StaticProblem

    problem = Problem(n_var=size, n_obj=1, xl=0.0, xu=1.0)
    algorithm.setup(problem, termination=("n_gen", generations), seed=seed)
    for generation in track(range(1, generations + 1), "Search"):
        candidates = algorithm.ask()
        if candidates is None:  # the parents are so alike that they have no new child
            return
        losses = np.array([[score(shares, generation)] for shares in candidates.get("X")])
        Evaluator().eval(StaticProblem(problem, F=losses.clip(max=np.finfo(np.float32).max)), candidates)
        algorithm.tell(infills=candidates)


def _bayesian(score: Callable, space: Space, population: int, generations: int, seed: int) -> None:
    from scipy.spatial.distance import cdist
    from scipy.stats import qmc

    from airside.learning.gaussian_process import Surrogate

    rng, surrogate = np.random.default_rng(seed), Surrogate(len(space))
    tried = _snapped(qmc.LatinHypercube(len(space), seed=rng).random(population), space)
    losses = [score(shares, 1) for shares in tried]
    for number in track(range(population, population * generations), "Search"):
        anywhere = rng.random((_CANDIDATES, len(space)))
        nearby = rng.normal(tried[np.argmin(losses)], _NEARBY, anywhere.shape).clip(0, 1)
        candidates = _snapped(np.vstack([anywhere, nearby]), space)
        is_new = cdist(candidates, tried).min(axis=1) > 0
        if is_new.any():
            candidates = candidates[is_new]
        chosen = surrogate.most_promising(tried, np.array(losses), candidates, retune=number % population == 0)
        tried = np.vstack([tried, chosen])
        losses.append(score(chosen, number // population + 1))


def _snapped(shares: Floats, space: Space) -> Floats:
    """Shares that mean the same choice or whole number become one point, so that none is tried twice as if new."""
    shares = shares.copy()
    for column, axis in enumerate(space.values()):
        if isinstance(axis, Span) and not axis.is_whole:
            continue
        steps = axis.high - axis.low + 1 if isinstance(axis, Span) else len(axis)
        shares[:, column] = (np.minimum(np.floor(shares[:, column] * steps), steps - 1) + 0.5) / steps
    return shares
