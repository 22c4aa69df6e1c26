"""From listed flights to a trained model, and to the table of predictions. The nodes and the Python API share this."""

from pathlib import Path
from typing import Any

import pandas as pd

from airside.errors import AirsideError
from airside.flights.ingest import ingest_tables
from airside.flights.report import check_clocks
from airside.flights.settings import IngestSettings
from airside.learning.splits import TRAIN
from airside.prediction.ensemble.training import train_predictor
from airside.prediction.model import TrajectoryModel
from airside.prediction.partitions import predict_all
from airside.prediction.settings import PredictorSettings, TrajectorySettings
from airside.prediction.splits import cleaning_of, main_flights, sample_points, split_flights
from airside.prediction.storms.survey import with_weather
from airside.readers.echo_tops.files import read_echo_tops
from airside.readers.sources import as_input
from airside.storage.tables import ChunkedTable


def predict_trajectories(
    flights: Any,
    model: TrajectoryModel | str | Path | None = None,
    *,
    echo_tops: Any = None,
    runways: pd.DataFrame | None = None,
    settings: TrajectorySettings = TrajectorySettings(),  # noqa: B008 (frozen)
    ingest: IngestSettings = IngestSettings(),  # noqa: B008
    seed: int = 0,
) -> pd.DataFrame:
    """Where each aircraft will be: the table `trajectory/predictions`, as the pipeline writes it.

    Args:
        flights: A DataFrame, a `Traffic`, or a path, glob or sample, or a list of them.
        model: A saved model or its folder, which sets the horizons. Without one, a predictor is first trained
            on the earlier flights.
        echo_tops: Files of radar echo tops. They need a `model`, since only the pipeline trains on storms.
        runways: The result of `runway_ends`. By default, the packaged runways.
        settings: The parameters under `trajectory`, such as `TrajectorySettings(issue_every_s=30)`.
        ingest: How to read and clean the flights.
        seed: Of the training.

    Returns:
        A row for each flight, moment (`issued_at`, UTC) and `horizon_s`, with `latitude` and `longitude` (degrees),
        `altitude` (ft), `groundspeed` (kt), `track` (degrees), and the 90% bounds `radius_m`, `along_track_m`,
        `cross_track_m`, `altitude_low` and `altitude_high` (ft). `split` is `test` for the flights that the model
        did not train on.

    Example:
        >>> predictions = predict_trajectories("sample:quickstart", "data/06_models/trajectory")
        >>> predictions.groupby("horizon_s")["radius_m"].median()
    """
    return _predicted("predictions", flights, model, echo_tops, runways, settings, ingest, seed)


def predict_paths(
    flights: Any,
    model: TrajectoryModel | str | Path | None = None,
    *,
    echo_tops: Any = None,
    runways: pd.DataFrame | None = None,
    settings: TrajectorySettings = TrajectorySettings(),  # noqa: B008 (frozen)
    ingest: IngestSettings = IngestSettings(),  # noqa: B008
    seed: int = 0,
) -> pd.DataFrame:
    """The ways that each aircraft may go: the table `trajectory/paths`. The arguments are `predict_trajectories`'.

    Returns:
        A row for each flight, moment (`issued_at`, UTC), `path` (0 to 4, likeliest first) and `horizon_s`, with
        `latitude` and `longitude` (degrees), `altitude` (ft), and the `probability` that this path will be the
        nearest to the one flown.

    Example:
        >>> paths = predict_paths("sample:quickstart", "data/06_models/trajectory")
        >>> paths.query("horizon_s == 120 and probability > 0.2")
    """
    return _predicted("paths", flights, model, echo_tops, runways, settings, ingest, seed)


def _predicted(
    table: str,
    flights: Any,
    model: TrajectoryModel | str | Path | None,
    echo_tops: Any,
    runways: pd.DataFrame | None,
    settings: TrajectorySettings,
    ingest: IngestSettings,
    seed: int,
) -> pd.DataFrame:
    if echo_tops is not None and model is None:
        raise AirsideError(
            "echo_tops need a model. Train one with kedro run --pipeline=trajectory, and pass its folder."
        )
    ingested = ingest_tables(as_input("flights", flights), ingest)
    points, listed = ingested["points"], split_flights(ingested["flights"].to_pandas(), settings.test_share)
    if model is None:
        model = train_model(points, main_flights(listed), settings.horizons_s, settings.predictor, seed)
    elif not isinstance(model, TrajectoryModel):
        model = TrajectoryModel.load(model)
    weather = None
    if echo_tops is not None:
        check_clocks(ingested["files"].to_pandas(), ["echo_tops"])
        files, cubes = as_input("echo_tops", echo_tops), settings.weather.cubes
        tops = read_echo_tops(files, settings.weather.delay_s)
        listed = with_weather(points, listed, tops, files.simulated, cubes)
        weather = model.weather(tops, cubes)
    return predict_all(points, listed, model, settings.issue_every_s, weather, runways)[table].to_pandas()


def train_model(
    points: ChunkedTable,
    flights: pd.DataFrame,
    horizons_s: list[int],
    settings: PredictorSettings,
    seed: int,
    follows_leaders: bool = True,
) -> TrajectoryModel:
    """A model that knows no weather, from those of the listed flights whose `split` is `train`."""
    sample = sample_points(points, flights[flights["split"] == TRAIN], settings.training_points)
    trained_on = sample.groupby("dataset", observed=True)["flight_id"].nunique().to_dict()
    predictor = train_predictor(
        sample, horizons_s, settings, cleaning_of(flights), seed, follows_leaders=follows_leaders
    )
    return TrajectoryModel(predictor, trained_on)
