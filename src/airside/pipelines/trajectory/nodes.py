"""Nodes of the trajectory pipeline."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from typing import Any

from airside import flights, prediction, reporting, storage
from airside.flights.settings import IngestSettings
from airside.prediction.settings import TrajectorySettings
from airside.readers.sources import InputFiles

logger = logging.getLogger(__name__)


def list_flights(ingested: dict[str, storage.ChunkedTable], settings: TrajectorySettings) -> storage.Table:
    return prediction.list_flights(ingested["points"], settings.test_share)


def train_predictor(
    ingested: dict[str, storage.ChunkedTable],
    listed: storage.Table,
    settings: TrajectorySettings,
    ingest: IngestSettings,
    seed: int,
) -> tuple[prediction.TrajectoryPredictor, dict[str, int]]:
    """Train the predictor and calibrate its bounds."""
    training = listed[listed["split"] == prediction.TRAIN]
    points = prediction.sample_points(ingested["points"], training, settings.predictor.training_points)
    trained_on = points.groupby("dataset", observed=True)["flight_id"].nunique().to_dict()
    return prediction.train_predictor(points, settings, ingest.cleaning, seed), trained_on


def run_paper(
    ingested: dict[str, storage.ChunkedTable], listed: storage.Table, settings: TrajectorySettings, seed: int
) -> dict[str, Any]:
    """Search and train the paper's networks."""
    points = prediction.sample_points(ingested["points"], listed, settings.predictor.training_points)
    results = prediction.run_paper(points, settings.paper, settings.test_share, seed)
    for line in prediction.paper_log_lines(results):
        logger.info("  %s", line)
    return results


def bundle_model(
    predictor: prediction.TrajectoryPredictor, trained_on: dict[str, int], paper: dict[str, Any]
) -> prediction.TrajectoryModel:
    return prediction.TrajectoryModel(predictor, trained_on, paper)


def predict(
    ingested: dict[str, storage.ChunkedTable],
    listed: storage.Table,
    model: prediction.TrajectoryModel,
    settings: TrajectorySettings,
    ingest: IngestSettings,
    context: storage.RunContext,
) -> Iterator[dict[str, storage.Table]]:
    """Predict for every flight, and score those held out."""
    model.check_horizons(settings.horizons_s)
    yield from prediction.predict_all(
        ingested["points"], listed, model.predictor, settings.issue_every_s, ingest.cleaning, context.trains
    )


def publish_predictions(predicted: dict[str, storage.ChunkedTable]) -> storage.ChunkedTable:
    return predicted["predictions"]


def write_report(
    files: InputFiles,
    ingested: dict[str, storage.ChunkedTable],
    listed: storage.Table,
    predicted: dict[str, storage.ChunkedTable],
    model: prediction.TrajectoryModel,
    context: storage.RunContext,
) -> reporting.Report:
    """Draw the figures and write the report."""
    record = storage.run_record(context, {"flights": files.paths}, flights.layout_notes(ingested["files"].to_pandas()))
    return prediction.compose_report(files, ingested, listed, predicted, model, record)
