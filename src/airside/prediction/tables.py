"""From listed flights to a trained model, and to the table of predictions. The nodes and the Python API share this."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.flights.ingest import ingest_flights
from airside.flights.report import check_clocks
from airside.flights.settings import IngestSettings
from airside.flights.tracks import Tracks
from airside.learning.splits import TEST, TRAIN
from airside.prediction.ensemble.training import train_predictor
from airside.prediction.model import TrajectoryModel
from airside.prediction.moments import outcome
from airside.prediction.motion import HORIZONTAL
from airside.prediction.predictor import batches, misses, prediction_rows
from airside.prediction.scoring import error_rows
from airside.prediction.settings import PredictorSettings, TrajectorySettings
from airside.prediction.splits import cleaning_of, main_flights, sample_points, split_as_learnt, split_flights
from airside.prediction.storms.forecasting import Weather
from airside.prediction.storms.survey import with_weather
from airside.readers.echo_tops.files import read_echo_tops
from airside.readers.sources import as_input
from airside.storage.tables import ChunkedTable
from airside.weather.severity import NO_DATA


def predict_trajectories(
    flights: Any,
    model: TrajectoryModel | str | Path | None = None,
    *,
    echo_tops: Any = None,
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
        settings: The parameters under `trajectory`, such as `TrajectorySettings(issue_every_s=30)`.
        ingest: How to read and clean the flights.
        seed: Of the training.

    Returns:
        A row for each flight, moment (`issued_at`, UTC) and `horizon_s`, with `latitude` and `longitude` (degrees),
        `altitude` (ft), `groundspeed` (kt), `track` (degrees), and the 90% bounds `radius_m`, `altitude_low` and
        `altitude_high` (ft). `split` is `test` for the flights that the model did not learn from.

    Example:
        >>> predictions = predict_trajectories("sample:quickstart", "data/06_models/trajectory")
        >>> predictions.groupby("horizon_s")["radius_m"].median()
    """
    if echo_tops is not None and model is None:
        raise AirsideError(
            "echo_tops need a model. Train one with kedro run --pipeline=trajectory, and pass its folder."
        )
    *partitions, read = ingest_flights(as_input("flights", flights), ingest)
    points = ChunkedTable(lambda: (partition["points"] for partition in partitions))
    listed = split_flights(pd.concat(partition["flights"] for partition in partitions), settings.test_share)
    if model is None:
        model = train_model(points, main_flights(listed), settings.horizons_s, settings.predictor, seed)
    elif not isinstance(model, TrajectoryModel):
        model = TrajectoryModel.load(model)
    weather = None
    if echo_tops is not None:
        check_clocks(read["files"], ["echo_tops"])
        files, cubes = as_input("echo_tops", echo_tops), settings.weather.cubes
        tops = read_echo_tops(files, settings.weather.delay_s)
        listed = with_weather(points, listed, tops, files.simulated, cubes)
        weather = model.weather(tops, cubes)
    chunks = predict_all(points, listed, model, settings.issue_every_s, weather)
    return pd.concat((chunk["predictions"] for chunk in chunks), ignore_index=True)


def train_model(
    points: ChunkedTable, flights: pd.DataFrame, horizons_s: list[int], settings: PredictorSettings, seed: int
) -> TrajectoryModel:
    """A model that knows no weather, from those of the listed flights whose `split` is `train`."""
    sample = sample_points(points, flights[flights["split"] == TRAIN], settings.training_points)
    trained_on = sample.groupby("dataset", observed=True)["flight_id"].nunique().to_dict()
    return TrajectoryModel(train_predictor(sample, horizons_s, settings, cleaning_of(flights), seed), trained_on)


def predict_all(
    points: ChunkedTable, flights: pd.DataFrame, model: TrajectoryModel, every_s: float, weather: Weather | None = None
) -> Iterator[dict[str, pd.DataFrame]]:
    """Chunks of `predictions` for the listed flights, and of the `errors` of those that the model did not learn from.

    With `weather`, the flights must have been surveyed.
    """
    has_any, cleaning = False, cleaning_of(flights)
    own_predictor = flights["dataset"].where(flights["dataset"].isin(model.simulated_predictors), "")
    is_covered = flights["covered"] if weather else pd.Series(False, flights.index)
    for (dataset, sees_weather), listed in flights.groupby([own_predictor, is_covered]):
        predictor = model.predictor_for(dataset)
        horizons_s = predictor.horizons_s
        by_id = listed.assign(split=split_as_learnt(listed, predictor.library)).set_index("flight_id")
        for partition in points:
            chunk = partition[partition["flight_id"].isin(by_id.index)]
            tracks = Tracks.of(chunk)
            for moments in filter(len, batches(tracks, every_s, cleaning, by_time=sees_weather)):
                forecast = unaided = predictor.forecast(chunk, moments)
                severity = np.full(len(moments), NO_DATA)
                if weather and sees_weather:
                    forecast, severity = weather.forecast(chunk, tracks, moments, predictor, unaided)
                truth = outcome(tracks, moments, horizons_s)
                rows = prediction_rows(chunk, moments, forecast, horizons_s)
                errors = error_rows(chunk, moments, forecast, truth, horizons_s)
                known = by_id.loc[rows["flight_id"]].reset_index()
                rows = rows.assign(given_id=known["given_id"], simulated=known["simulated"], split=known["split"])
                if weather:
                    rows["weather"] = errors["weather"] = np.repeat(severity, len(horizons_s))
                    errors["flight_weather"] = known["weather"]
                    errors["unaided_m"] = misses(unaided.motion, truth)[..., HORIZONTAL].ravel()
                has_any = True
                yield {"predictions": rows, "errors": errors[(rows["split"] == TEST) & errors["airside_m"].notna()]}
    if not has_any:
        raise AirsideError(
            f"flights: no flight is in the air at a multiple of {every_s:g} s with 20 s of track behind it, so nothing "
            "can be predicted. Give longer tracks, or lower trajectory.issue_every_s."
        )
