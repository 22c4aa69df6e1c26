"""Nodes of the LiDAR paper."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any

from airside.turbulence.settings import Boosting, PaperThresholds, PilotMatching

if TYPE_CHECKING:
    from airside.learning.search import SearchMethod
    from airside.reporting.page import Chapter
    from airside.storage import ChunkedTable, Table
    from airside.turbulence.paper.classifier import PaperClassifier

logger = logging.getLogger(__name__)


def label_by_structure_function(
    simulated: Table, measured: dict[str, ChunkedTable], thresholds: PaperThresholds, seed: int, **sizes: int
) -> Table:
    """Label sectors as the paper does."""
    from airside.turbulence.paper.labelling import label_sectors

    return label_sectors(simulated, measured["sectors"], thresholds, seed=seed, **sizes)


def take_training_rows(sectors: Table) -> tuple[Table, str]:
    from airside.turbulence.paper.labelling import LABEL, training_table

    return training_table(sectors), LABEL


def train_xgboost(augmented: Table, boosting: Boosting, thresholds: PaperThresholds, seed: int) -> PaperClassifier:
    """Train the paper's XGBoost."""
    from airside.turbulence.paper import comparison

    return comparison.train_xgboost(augmented, boosting, thresholds, seed)


def compare_xgboost_without_cgan(
    classifier: PaperClassifier,
    sectors: Table,
    augmented: Table,
    control: Table,
    boosting: Boosting,
    thresholds: PaperThresholds,
    seed: int,
) -> Table:
    from airside.turbulence.paper.comparison import compare_training_sets, training_sets

    tables = training_sets(sectors, augmented, control)
    return compare_training_sets(classifier, sectors, tables, boosting, thresholds, seed)


def search_classifier(
    sectors: Table,
    augmented: Table,
    control: Table,
    method: SearchMethod,
    most_rows: int,
    seed: int,
    boosting: Boosting | None = None,
    *,
    classifier: str,
    **grid: list,
) -> tuple[Table, Table]:
    from airside.turbulence.paper import comparison

    logger.info("Turbulence: Tune a classifier to compare (%s)", classifier)
    tables = comparison.training_sets(sectors, augmented, control)
    return comparison.search_classifier(
        classifier, grid, sectors, tables, method=method, most_rows=most_rows, seed=seed, xgboost=boosting
    )


def score_classifiers(sectors: Table, **answers: Table) -> tuple[Table, Table]:
    import pandas as pd

    from airside.turbulence.paper import evaluation

    together = pd.concat(answers.values(), ignore_index=True)
    return evaluation.score_classifiers(together, sectors), evaluation.compare_on_block(together, sectors)


def assess_cgan_rows(augmented: Table, facts: dict[str, Any], thresholds: PaperThresholds) -> tuple[Table, bytes]:
    from airside.turbulence.paper import evaluation, figures

    quality = evaluation.assess_new_rows(augmented, thresholds)
    return quality, figures.gan_training(facts["losses"], quality)


def compare_with_crew_reports(
    reports: Table, measured: dict[str, ChunkedTable], classifier: PaperClassifier, limits: PilotMatching
) -> tuple[Table, bytes]:
    from airside.turbulence.classes import PAPER_CLASSES
    from airside.turbulence.paper.evaluation import check_crew_reports
    from airside.turbulence.report.crews import crew_timeline
    from airside.turbulence.results.pilot_check import MATCHED

    checked = check_crew_reports(reports, measured["sectors"], classifier, limits)
    matched = checked[checked["outcome"] == MATCHED]
    return checked, crew_timeline(matched, PAPER_CLASSES) if len(matched) else b""


def explain_by_shap(classifier: PaperClassifier, sectors: Table) -> tuple[Table, bytes]:
    from airside.turbulence.paper import evaluation, figures

    shap = evaluation.explain_by_shap(classifier, sectors)
    return shap, figures.shap_by_lag(shap)


def draw_scores(scores: Table) -> tuple[bytes, bytes]:
    from airside.turbulence.paper.figures import F1_BY_CLASS, MEAN_SCORES, four_classifiers

    return four_classifiers(scores, F1_BY_CLASS, "F1"), four_classifiers(scores, MEAN_SCORES, "Scores")


def draw_block(block: Table, thresholds: PaperThresholds) -> bytes:
    from airside.turbulence.paper.figures import block_map

    return block_map(block, thresholds) if len(block) else b""


def write_chapter(
    scores: Table,
    facts: dict[str, Any],
    control_facts: dict[str, Any],
    quality: Table,
    block: Table,
    crew_check: Table,
    **figures: bytes,
) -> Chapter:
    from airside.turbulence.paper.chapter import paper_chapter

    return paper_chapter(
        scores=scores,
        facts=facts,
        control_facts=control_facts,
        quality=quality,
        block=block,
        crew_check=crew_check,
        figures=figures,
    )
