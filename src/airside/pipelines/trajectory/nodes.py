"""Nodes of the trajectory pipeline."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any

from airside import flights, prediction, reporting, storage
from airside.flights.settings import IngestSettings
from airside.prediction.settings import TrajectorySettings
from airside.readers.sources import InputFiles

if TYPE_CHECKING:
    from airside.readers.echo_tops.frames import EchoTops

logger = logging.getLogger(__name__)

_NO_FILES = InputFiles()


def list_flights(
    ingested: dict[str, storage.ChunkedTable], settings: TrajectorySettings, files: InputFiles = _NO_FILES
) -> storage.Table:
    return prediction.list_flights(ingested["points"], settings.test_share, files.simulated_datasets)


def check_echo_tops(files: InputFiles) -> InputFiles:
    from airside.readers.echo_tops.files import checked_echo_tops

    return checked_echo_tops(files)


def _echo_tops(files: InputFiles, settings: TrajectorySettings) -> EchoTops:
    """Each node opens them for itself, since they are readers of files and not data to pass on."""
    from airside.readers.echo_tops.files import read_echo_tops

    return read_echo_tops(files, settings.weather.delay_s)


def survey_weather(
    ingested: dict[str, storage.ChunkedTable],
    listed: storage.Table,
    echo_tops: InputFiles,
    settings: TrajectorySettings,
    ingest: IngestSettings,
) -> storage.Table:
    if not echo_tops.paths:
        return listed
    logger.info("Find the weather that each flight met")
    tops, cubes = _echo_tops(echo_tops, settings), settings.weather.cubes
    return prediction.with_weather(ingested["points"], listed, tops, echo_tops.simulated, cubes, ingest.cleaning)


def train_predictor(
    ingested: dict[str, storage.ChunkedTable],
    listed: storage.Table,
    settings: TrajectorySettings,
    ingest: IngestSettings,
    seed: int,
) -> tuple[prediction.TrajectoryPredictor, dict[str, int]]:
    """Train the predictor and calibrate its bounds."""
    training = prediction.main_flights(listed).query(f"split == '{prediction.TRAIN}'")
    points = prediction.sample_points(ingested["points"], training, settings.predictor.training_points)
    trained_on = points.groupby("dataset", observed=True)["flight_id"].nunique().to_dict()
    return prediction.train_predictor(
        points, settings.horizons_s, settings.predictor, ingest.cleaning, seed
    ), trained_on


def train_apart(
    ingested: dict[str, storage.ChunkedTable],
    listed: storage.Table,
    settings: TrajectorySettings,
    ingest: IngestSettings,
    seed: int,
) -> dict[str, prediction.TrajectoryPredictor]:
    predictors = {}
    for dataset, simulated in listed.drop(prediction.main_flights(listed).index).groupby("dataset"):
        logger.info("Train another predictor for the simulated flights of %s", dataset)
        predictors[dataset] = train_predictor(ingested, simulated, settings, ingest, seed)[0]
    return predictors


def train_for_storms(
    ingested: dict[str, storage.ChunkedTable],
    listed: storage.Table,
    echo_tops: InputFiles,
    shared: prediction.TrajectoryModel,
    apart: dict[str, prediction.TrajectoryPredictor],
    settings: TrajectorySettings,
    ingest: IngestSettings,
    seed: int,
) -> prediction.StormCorrection:
    if not echo_tops.paths:
        return prediction.StormCorrection()
    logger.info("Train the correction for storms, with and without augmentation")
    tops, base = (
        _echo_tops(echo_tops, settings),
        apart.get(listed["dataset"][listed["covered"]].iloc[0], shared.predictor),
    )
    sources = prediction.window_sources(
        ingested["points"], listed, tops, settings.weather.cubes, ingest.cleaning, settings.predictor.training_points
    )
    correction, scores = prediction.study_storms(sources, listed, base, settings.weather, seed)
    for line in prediction.storm_log_lines(scores):
        logger.info("  %s", line)
    return correction


def train_storm_paper(
    ingested: dict[str, storage.ChunkedTable],
    listed: storage.Table,
    echo_tops: InputFiles,
    settings: TrajectorySettings,
    ingest: IngestSettings,
    seed: int,
) -> dict[str, Any]:
    if not echo_tops.paths:
        return {}
    logger.info("Augment with the CTGAN, and train the severe-weather paper's networks")
    if settings.weather.paper.data == "simulated":
        return prediction.run_on_simulator(settings, seed)
    tops = _echo_tops(echo_tops, settings)
    sources = prediction.window_sources(
        ingested["points"], listed, tops, settings.weather.cubes, ingest.cleaning, settings.predictor.training_points
    )
    return prediction.run_storm_paper(sources, listed, settings.weather, seed)


def run_paper(
    ingested: dict[str, storage.ChunkedTable], listed: storage.Table, settings: TrajectorySettings, seed: int
) -> dict[str, Any]:
    """Search and train the paper's networks."""
    points = prediction.sample_points(
        ingested["points"], prediction.main_flights(listed), settings.predictor.training_points
    )
    results = prediction.run_paper(points, settings.paper, settings.test_share, seed)
    results["simulated"] = bool(listed["simulated"].all())
    for line in prediction.paper_log_lines(results):
        logger.info("  %s", line)
    return results


def bundle_model(
    shared: prediction.TrajectoryModel, paper: dict[str, Any], apart: Any, storms: Any, storm_paper: dict[str, Any]
) -> prediction.TrajectoryModel:
    return prediction.TrajectoryModel(shared.predictor, shared.trained_on, paper, apart, storms, storm_paper)


def predict(
    ingested: dict[str, storage.ChunkedTable],
    listed: storage.Table,
    model: prediction.TrajectoryModel,
    settings: TrajectorySettings,
    ingest: IngestSettings,
    context: storage.RunContext,
    echo_tops: InputFiles = _NO_FILES,
) -> dict[str, storage.ChunkedTable]:
    """Predict for every flight, and score those held out."""
    model.check_horizons(settings.horizons_s)
    weather = model.weather(_echo_tops(echo_tops, settings), settings.weather.cubes) if echo_tops.paths else None
    return storage.spooled(
        prediction.predict_all(
            ingested["points"],
            listed,
            model.predictor,
            settings.issue_every_s,
            ingest.cleaning,
            context.trains,
            model.apart,
            weather,
        )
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
    echo_tops: InputFiles = _NO_FILES,
    settings: TrajectorySettings = TrajectorySettings(),  # noqa: B008 (frozen)
) -> reporting.Report:
    """Draw the figures and write the report."""
    tops = _echo_tops(echo_tops, settings) if echo_tops.paths else None
    inputs = {"flights": files} | ({"echo_tops": echo_tops} if tops else {})
    record = flights.flights_record(context, inputs, ingested, tops.notes if tops else [])
    return prediction.compose_report(files, ingested, listed, predicted, model, record, tops)
