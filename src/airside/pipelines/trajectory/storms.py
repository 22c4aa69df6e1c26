"""Echo tops in: the weather that each flight met, and the correction of predictions for storms."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any

from kedro.pipeline import Pipeline

from airside.pipelines.wiring import SEED, applying, node, reading, training
from airside.prediction.storms.settings import WeatherSettings
from airside.readers.sources import InputFiles
from airside.weather.settings import CubeSettings

if TYPE_CHECKING:
    from airside.prediction.model import TrajectoryModel
    from airside.prediction.storms.correction import StormCorrection
    from airside.readers.echo_tops.frames import EchoTops
    from airside.reporting.page import Chapter
    from airside.storage.tables import ChunkedTable, Table

logger = logging.getLogger(__name__)

_GIVEN = {"ingested": "trajectory.ingested", "echo_tops": "trajectory.sound_echo_top_files"}


def create_pipeline() -> Pipeline:
    to_apply = [
        reading("echo_tops", "trajectory.echo_top_files"),
        node(check_echo_tops, "trajectory.sound_echo_top_files", files="trajectory.echo_top_files"),
        node(
            survey_weather,
            "trajectory.flights",
            flights="trajectory.split_flights",
            delay_s="params:trajectory.weather.delay_s",
            cubes="params:trajectory.weather.cubes",
            **_GIVEN,
        ),
    ]
    to_train = [
        node(
            train_for_storms,
            ["trajectory.storm_correction", "trajectory.storm_scores"],
            flights="trajectory.flights",
            unaided="trajectory.unaided_model",
            settings="params:trajectory.weather",
            most_points="params:trajectory.predictor.training_points",
            seed=SEED,
            **_GIVEN,
        ),
        node(
            write_storm_chapter,
            "trajectory.storm_chapter",
            scores="trajectory.storm_scores",
            predicted="trajectory.predicted",
        ),
    ]
    return applying("trajectory", to_apply) + training("trajectory", to_train)


def check_echo_tops(files: InputFiles) -> InputFiles:
    from airside.readers.echo_tops.files import checked_echo_tops

    return checked_echo_tops(files)


def open_echo_tops(files: InputFiles, delay_s: float) -> EchoTops | None:
    """Each node opens them for itself, since they are readers of files and not data to pass on."""
    from airside.readers.echo_tops.files import read_echo_tops

    return read_echo_tops(files, delay_s) if files.paths else None


def survey_weather(
    ingested: dict[str, ChunkedTable], flights: Table, echo_tops: InputFiles, delay_s: float, cubes: CubeSettings
) -> Table:
    from airside.flights.report import check_clocks
    from airside.prediction.splits import cleaning_of
    from airside.prediction.storms.survey import with_weather

    if (tops := open_echo_tops(echo_tops, delay_s)) is None:
        return flights
    check_clocks(ingested["files"].to_pandas(), ["echo_tops"])
    logger.info("Trajectory: Find the weather that each flight met")
    return with_weather(ingested["points"], flights, tops, echo_tops.simulated, cubes, cleaning_of(flights))


def train_for_storms(
    ingested: dict[str, ChunkedTable],
    flights: Table,
    echo_tops: InputFiles,
    unaided: TrajectoryModel,
    settings: WeatherSettings,
    most_points: int,
    seed: int,
) -> tuple[StormCorrection, dict[str, Any]]:
    from airside.prediction.report.storm_validation import storm_log_lines
    from airside.prediction.splits import cleaning_of
    from airside.prediction.storms.correction import StormCorrection
    from airside.prediction.storms.training.study import study_storms, window_sources

    if (tops := open_echo_tops(echo_tops, settings.delay_s)) is None:
        return StormCorrection(), {}
    logger.info("Trajectory: Train the correction for storms, with and without augmentation")
    base = unaided.predictor_for(flights["dataset"][flights["covered"]].iloc[0])
    sources = window_sources(ingested["points"], flights, tops, settings.cubes, cleaning_of(flights), most_points)
    correction, scores = study_storms(sources, flights, base, settings, seed)
    for line in storm_log_lines(scores):
        logger.info("  %s", line)
    return correction, scores


def write_storm_chapter(scores: dict[str, Any], predicted: dict[str, ChunkedTable]) -> Chapter:
    from airside.prediction.report.storm_validation import storm_chapter
    from airside.prediction.scoring import sample_flights

    return storm_chapter(scores, sample_flights(predicted["errors"]))
