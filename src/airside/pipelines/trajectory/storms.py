"""The weather that each flight met, and the correction of predictions for storms. Without echo tops, all is empty."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any

from kedro.pipeline import Pipeline

from airside.pipelines.wiring import SEED, applying, node, reading, training
from airside.prediction.storms.settings import StormTrainingSettings
from airside.readers.sources import InputFiles
from airside.weather.settings import CubeSettings

if TYPE_CHECKING:
    from airside.prediction.model import TrajectoryModel
    from airside.prediction.storms.correction import StormCorrection
    from airside.readers.echo_tops.frames import EchoTops
    from airside.reporting.page import Chapter
    from airside.storage.memo import Memo
    from airside.storage.tables import ChunkedTable, Table

    Tables = dict[str, ChunkedTable]

logger = logging.getLogger(__name__)

PARAMETERS = "params:trajectory.weather"
ECHO_TOPS = {"echo_tops": "trajectory.sound_echo_top_files", "delay_s": f"{PARAMETERS}.delay_s"}
CUBES = f"{PARAMETERS}.cubes"


def create_pipeline() -> Pipeline:
    seen = {"ingested": "trajectory.ingested", "cubes": CUBES, **ECHO_TOPS}
    to_apply = [
        reading("echo_tops", "trajectory.echo_top_files"),
        node(check_echo_tops, ECHO_TOPS["echo_tops"], files="trajectory.echo_top_files"),
        node(survey_weather, "trajectory.flights", flights="trajectory.split_flights", memo="memo", **seen),
    ]
    to_train = [
        node(
            train_storm_correction,
            ["trajectory.storm_correction", "trajectory.storm_scores"],
            flights="trajectory.flights",
            unaided="trajectory.unaided_model",
            most_points="params:trajectory.predictor.training_points",
            seed=SEED,
            **seen,
            **{name: f"{PARAMETERS}.{name}" for name in StormTrainingSettings.model_fields},
        ),
        node(
            write_storm_chapter,
            "trajectory.storm_chapter",
            scores="trajectory.storm_scores",
            predicted="trajectory.predicted",
        ),
    ]
    return applying("trajectory", to_apply) + training("trajectory", to_train)


def open_echo_tops(files: InputFiles, delay_s: float) -> EchoTops | None:
    """Each node opens them for itself, since they are readers of files and not data to pass on."""
    if not files.paths:
        return None
    from airside.readers.echo_tops.files import read_echo_tops

    return read_echo_tops(files, delay_s)


def check_echo_tops(files: InputFiles) -> InputFiles:
    from airside.readers.echo_tops.files import checked_echo_tops

    return checked_echo_tops(files)


def survey_weather(
    ingested: Tables, flights: Table, echo_tops: InputFiles, delay_s: float, cubes: CubeSettings, memo: Memo
) -> Table:
    if (tops := open_echo_tops(echo_tops, delay_s)) is None:
        return flights
    from airside.flights.report import check_clocks
    from airside.prediction.storms.survey import with_weather

    logger.info("Trajectory: Find the weather that each flight met")
    check_clocks(ingested["files"].to_pandas(), ["echo_tops"])
    return with_weather(ingested["points"], flights, tops, echo_tops.simulated, cubes, memo)


def train_storm_correction(
    ingested: Tables,
    flights: Table,
    unaided: TrajectoryModel,
    echo_tops: InputFiles,
    delay_s: float,
    cubes: CubeSettings,
    most_points: int,
    seed: int,
    **settings: Any,
) -> tuple[StormCorrection, dict[str, Any]]:
    from airside.prediction.storms.correction import StormCorrection

    if (tops := open_echo_tops(echo_tops, delay_s)) is None:
        return StormCorrection(), {}
    from airside.prediction.report.storms.validation import storm_log_lines
    from airside.prediction.storms.training.study import study_storms, window_sources

    logger.info("Trajectory: Train the correction for storms, with and without augmentation")
    base = unaided.predictor_for(flights["dataset"][flights["covered"]].iloc[0])
    sources = window_sources(ingested["points"], flights, tops, cubes, most_points)
    correction, scores = study_storms(sources, flights, base, StormTrainingSettings(**settings), seed)
    for line in storm_log_lines(scores):
        logger.info("  %s", line)
    return correction, scores


def write_storm_chapter(scores: dict[str, Any], predicted: Tables) -> Chapter:
    from airside.prediction.report.storms.validation import storm_chapter
    from airside.prediction.scoring import sample_flights

    return storm_chapter(scores, sample_flights(predicted["errors"]))
