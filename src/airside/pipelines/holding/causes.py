"""The nodes that learn the causes, score them, and write validation.html."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any

from kedro.pipeline import Pipeline

from airside.holding.settings import LearningSettings, PaperSettings
from airside.pipelines.wiring import SEED, node, training

if TYPE_CHECKING:
    from airside.holding.causes.attribution import Attribution
    from airside.holding.causes.model import CauseModel
    from airside.readers.sources import InputFiles
    from airside.reporting.page import Chapter, Report
    from airside.storage import ChunkedTable, Table
    from airside.storage.record import RunContext

logger = logging.getLogger(__name__)

# Those of the paper's parameters that shape its models. The others, of Birch, must not outdate them.
SELF_TRAINING = {
    name: f"params:holding.paper.{name}" for name in ("threshold", "max_depth", "min_samples_leaf", "trees", "leaves")
}


def train_causes(periods: Table, method: str, resamples: int, seed: int, **self_training: Any) -> CauseModel:
    from airside.holding.causes import training

    if periods["split"].notna().any():
        logger.info("Learn the causes from the regulated periods")
    paper = PaperSettings(**self_training) if method == "paper" else None
    return training.train_causes(periods, resamples, seed, paper)


def score_causes(
    periods: Table, model: CauseModel, learning: LearningSettings, seed: int, **self_training: Any
) -> tuple[Table, Table]:
    from airside.holding.causes import scores

    chances = scores.held_out_chances(periods, model, learning, PaperSettings(**self_training), seed)
    return chances, scores.scores_of(chances)


def write_validation(
    inputs: dict[str, InputFiles],
    ingested: dict[str, ChunkedTable],
    holdings: Table,
    attribution: Attribution,
    model: CauseModel,
    chances: Table | None,
    scores: Table | None,
    chapter: Chapter | None,
    context: RunContext,
) -> Report:
    from airside.flights.report import flights_record
    from airside.holding.report.validation import compose_validation

    record = flights_record(context, inputs, ingested)
    return compose_validation(inputs, holdings, attribution, model, chances, scores, chapter, record)


def create_pipeline() -> Pipeline:
    return training(
        "holding",
        [
            node(
                train_causes,
                "holding.model",
                periods="holding.labelled_periods",
                method="params:holding.learning.method",
                resamples="params:holding.learning.resamples",
                seed=SEED,
                **SELF_TRAINING,
            ),
            node(
                score_causes,
                ["holding.held_out_chances", "holding.scores"],
                periods="holding.labelled_periods",
                model="holding.model",
                learning="params:holding.learning",
                seed=SEED,
                **SELF_TRAINING,
            ),
            node(
                write_validation,
                "holding.validation",
                inputs="holding.inputs",
                ingested="holding.ingested",
                holdings="holding.holdings",
                attribution="holding.attribution",
                model="holding.model",
                chances="holding.held_out_chances",
                scores="holding.scores",
                chapter="holding.paper.chapter",
                context="run_context",
            ),
        ],
    )
