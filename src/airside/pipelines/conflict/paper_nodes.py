"""The steps of "Flight Conflict Detection Algorithm Based on Relevance Vector Machine"."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airside import storage
from airside.conflict.settings import Ellipsoid, Search

if TYPE_CHECKING:
    from airside.conflict.paper.machines import PaperMachine
    from airside.conflict.training.shifting import Shifting
    from airside.learning.search import SearchMethod
    from airside.reporting.page import Chapter

logger = logging.getLogger(__name__)


def draw_samples(sample: storage.Table, ellipsoid: Ellipsoid, shifting: Shifting, seed: int) -> storage.Table:
    """Label the paper's samples by its ellipsoid."""
    from airside.conflict.paper import samples

    return samples.draw_samples(sample, ellipsoid, shifting, seed)


def choose_rows_for_smote(samples: storage.Table, rows_per_class: int) -> tuple[storage.Table, str]:
    from airside.conflict.paper.samples import LABEL, training_rows

    return training_rows(samples, rows_per_class), LABEL


def normalise_samples(samples: storage.Table, augmented: storage.Table, seed: int) -> storage.Table:
    from airside.conflict.paper.samples import normalise

    return normalise(samples, augmented, seed)


def train_svm(normalised: storage.Table) -> PaperMachine:
    """Train the paper's support vector machine."""
    from airside.conflict.paper import machines

    return machines.train_svm(normalised)


def train_rvm(normalised: storage.Table, seed: int, trials: storage.Table | None = None) -> PaperMachine:
    from airside.conflict.paper import machines

    return machines.train_rvm(normalised, seed, trials)


def train_hybrid_rvm(normalised: storage.Table, seed: int, **searches: storage.Table) -> PaperMachine:
    import pandas as pd

    from airside.conflict.paper import machines

    trials = pd.concat([each for each in searches.values() if len(each)] or [machines.no_trials()])
    return machines.train_rvm(normalised, seed, trials, kernel="hybrid")


def search_kernel(
    normalised: storage.Table, wanted: Sequence[str], budget: Search, seed: int, *, method: SearchMethod
) -> storage.Table:
    from airside.conflict.paper import machines

    if method not in wanted or normalised.empty:
        return machines.no_trials()
    logger.info("Conflict: Tune the paper's relevance vector machine by the %s search", method)
    return machines.search_kernel(normalised, method, budget, seed)


def score_machines(
    *,
    normalised: storage.Table,
    genetic_search: storage.Table,
    swarm_search: storage.Table,
    bayesian_search: storage.Table,
    **machines: PaperMachine,
) -> tuple[storage.Table, storage.Table]:
    from airside.conflict.paper import scores

    searches = {"genetic": genetic_search, "swarm": swarm_search, "bayesian": bayesian_search}
    return scores.score_machines(normalised, machines, searches), scores.single_predictions(normalised, machines)


def draw_protected_zone(ellipsoid: Ellipsoid) -> bytes:
    from airside.conflict.paper import charts

    return charts.protected_zone(ellipsoid)


def draw_confusion_matrices(scores: storage.Table) -> bytes:
    from airside.conflict.paper import charts

    return charts.confusion_matrices(scores) if len(scores) else b""


def draw_single_predictions(predictions: storage.Table) -> bytes:
    from airside.conflict.paper import charts

    return charts.single_predictions(predictions) if len(predictions) else b""


def draw_convergence(**searches: storage.Table) -> bytes:
    from airside.conflict.paper import charts

    searches = {name: trials for name, trials in searches.items() if len(trials)}
    return charts.convergence(searches) if searches else b""


def draw_bayesian_trials(trials: storage.Table) -> bytes:
    from airside.conflict.paper import charts

    return charts.bayesian_trials(trials) if len(trials) else b""


def write_chapter(
    *, normalised: storage.Table, scores: storage.Table, augmentation: dict[str, Any], **figures: bytes
) -> Chapter:
    from airside.conflict.paper.chapter import paper_chapter

    return paper_chapter(normalised, scores, augmentation["method"], figures)
