"""Nodes of the trajectory pipeline."""

from __future__ import annotations

import logging
from dataclasses import replace
from math import ceil
from typing import TYPE_CHECKING

from airside.pipelines.trajectory.storms import open_echo_tops
from airside.prediction.settings import PredictorSettings
from airside.readers.sources import InputFiles
from airside.weather.settings import CubeSettings

if TYPE_CHECKING:
    from airside.prediction.model import TrajectoryModel
    from airside.prediction.storms.correction import StormCorrection
    from airside.reporting.page import Chapter, Report
    from airside.storage.memo import Memo
    from airside.storage.tables import ChunkedTable, Table

    Tables = dict[str, ChunkedTable]

logger = logging.getLogger(__name__)


def split_flights(ingested: Tables, test_share: float) -> Table:
    from airside.prediction import splits

    return splits.split_flights(ingested["flights"].to_pandas(), test_share)


def train_simulated_predictors(
    shared: TrajectoryModel,
    ingested: Tables,
    flights: Table,
    horizons_s: list[int],
    settings: PredictorSettings,
    seed: int,
) -> TrajectoryModel:
    from airside.prediction.splits import main_flights
    from airside.prediction.tables import train_model

    predictors = {}
    lighter = {
        name: ceil(settings.simulated_effort * getattr(settings, name)) for name in ("steps", "training_moments")
    }
    settings = settings.model_copy(update=lighter)
    for dataset, simulated in flights.drop(main_flights(flights).index).groupby("dataset"):
        logger.info("Trajectory: Train another predictor for the simulated flights of %s", dataset)
        predictors[dataset] = train_model(
            ingested["points"], simulated, horizons_s, settings, seed, follows_leaders=False
        ).predictor
    return replace(shared, simulated_predictors=predictors)


def bundle_model(unaided: TrajectoryModel, storms: StormCorrection) -> TrajectoryModel:
    # Only training needs the folds, and they would name the training flights to whoever gets the model.
    return replace(
        unaided,
        predictor=replace(unaided.predictor, folds={}),
        simulated_predictors={name: replace(each, folds={}) for name, each in unaided.simulated_predictors.items()},
        storms=storms,
    )


def predict(
    ingested: Tables,
    flights: Table,
    model: TrajectoryModel,
    runways: Table,
    echo_tops: InputFiles,
    horizons_s: list[int],
    every_s: int,
    delay_s: float,
    cubes: CubeSettings,
    memo: Memo,
) -> Tables:
    """Predict for every flight, and measure the errors of those held out."""
    from airside.prediction.partitions import predict_all

    model.check_horizons(horizons_s)
    tops = open_echo_tops(echo_tops, delay_s)
    weather = None if tops is None else model.weather(tops, cubes)
    return predict_all(ingested["points"], flights, model, every_s, weather, runways, memo)


def publish_predictions(predicted: Tables) -> ChunkedTable:
    return predicted["predictions"]


def publish_paths(predicted: Tables) -> ChunkedTable:
    return predicted["paths"]


def score_held_out(predicted: Tables, flights: Table) -> Table:
    from airside.prediction.scoring import sample_flights, score_horizons

    return score_horizons(sample_flights(predicted["errors"]), flights)


def write_validation(
    files: InputFiles,
    ingested: Tables,
    flights: Table,
    predicted: Tables,
    scores: Table,
    model: TrajectoryModel,
    **chapters: Chapter | None,
) -> Report:
    """Set the held-out scores beside the baselines and the papers."""
    from airside.prediction.report.validation import validation_report
    from airside.prediction.scoring import sample_flights

    return validation_report(
        files=files,
        flights=flights,
        read=ingested["files"].to_pandas(),
        errors=sample_flights(predicted["errors"]),
        scores=scores,
        model=model,
        chapters=[chapter for chapter in chapters.values() if chapter],
    )
