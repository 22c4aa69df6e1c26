"""Each arrival's airport, runway and landing time, minute by minute."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from kedro.pipeline import Pipeline

from airside.pipelines.wiring import SEED, applying, listing_runways, node, training

if TYPE_CHECKING:
    from airside.prediction.landings.model import LandingModel
    from airside.reporting.page import Chapter
    from airside.storage.memo import Memo
    from airside.storage.tables import ChunkedTable, Table

    Tables = dict[str, ChunkedTable]

logger = logging.getLogger(__name__)

MODEL, PARTS, _SCORES = "trajectory.landing_model", "trajectory.landing_parts", "trajectory.landing_scores"


def create_pipeline() -> Pipeline:
    seen = {"ingested": "trajectory.ingested", "flights": "trajectory.split_flights", "runways": "trajectory.runways"}
    to_apply = [
        *listing_runways("trajectory"),
        node(estimate_landings, PARTS, model=MODEL, memo="memo", **seen),
        node(publish_landings, ["trajectory.landings", "trajectory.landing_details"], parts=PARTS),
    ]
    to_train = [
        node(train_landing_model, MODEL, most_points="params:trajectory.predictor.training_points", seed=SEED, **seen),
        node(score_landings, _SCORES, parts=PARTS, seed=SEED),
        node(write_landing_chapter, "trajectory.landing_chapter", scores=_SCORES, model=MODEL),
    ]
    return applying("trajectory", to_apply) + training("trajectory", to_train)


def train_landing_model(ingested: Tables, flights: Table, runways: Table, most_points: int, seed: int) -> LandingModel:
    from airside.prediction.landings.training import train_landings
    from airside.prediction.splits import main_flights

    logger.info("Trajectory: Learn how long arrivals take to land")
    return train_landings(ingested["points"], main_flights(flights), runways, most_points, seed)


def estimate_landings(
    ingested: Tables, flights: Table, runways: Table, model: LandingModel | None, memo: Memo
) -> Tables:
    from airside.prediction.landings.model import LandingModel
    from airside.prediction.landings.tables import estimate_all

    return estimate_all(ingested["points"], flights, model or LandingModel(), runways, memo)


def publish_landings(parts: Tables) -> tuple[ChunkedTable, ChunkedTable]:
    return parts["landings"], parts["details"]


def score_landings(parts: Tables, seed: int) -> Table:
    from airside.prediction.landings import scoring

    return scoring.score_landings(parts["details"], seed)


def write_landing_chapter(scores: Table, model: LandingModel) -> Chapter:
    from airside.prediction.report.landing_validation import landing_chapter

    return landing_chapter(scores, model)
