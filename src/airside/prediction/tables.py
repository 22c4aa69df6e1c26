"""From listed flights to a trained model, and to the table of predictions. The nodes and the Python API share this."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.flights.ingest import ingest_flights
from airside.flights.report import check_clocks
from airside.flights.settings import IngestSettings
from airside.learning.splits import TEST, TRAIN
from airside.prediction.ensemble.training import train_predictor
from airside.prediction.issuing import Issued, finished, issue
from airside.prediction.model import TrajectoryModel
from airside.prediction.moments import outcome
from airside.prediction.motion import HORIZONTAL
from airside.prediction.predictor import misses
from airside.prediction.scoring import error_rows
from airside.prediction.settings import PredictorSettings, TrajectorySettings
from airside.prediction.similar.growing import GrowingLibrary
from airside.prediction.splits import cleaning_of, main_flights, sample_points, split_as_learnt, split_flights
from airside.prediction.storms.forecasting import Weather
from airside.prediction.storms.survey import with_weather
from airside.prediction.track_record import KIND, TrackRecord
from airside.readers.echo_tops.files import read_echo_tops
from airside.readers.sources import as_input
from airside.storage.tables import ChunkedTable, spooled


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
        `altitude` (ft), `groundspeed` (kt), `track` (degrees), and the 90% bounds `radius_m`, `along_track_m`,
        `cross_track_m`, `altitude_low` and `altitude_high` (ft). `split` is `test` for the flights that the model
        did not train on.

    Example:
        >>> predictions = predict_trajectories("sample:quickstart", "data/06_models/trajectory")
        >>> predictions.groupby("horizon_s")["radius_m"].median()
    """
    return _predicted("predictions", flights, model, echo_tops, settings, ingest, seed)


def predict_paths(
    flights: Any,
    model: TrajectoryModel | str | Path | None = None,
    *,
    echo_tops: Any = None,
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
    return _predicted("paths", flights, model, echo_tops, settings, ingest, seed)


def _predicted(
    table: str,
    flights: Any,
    model: TrajectoryModel | str | Path | None,
    echo_tops: Any,
    settings: TrajectorySettings,
    ingest: IngestSettings,
    seed: int,
) -> pd.DataFrame:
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
    return predict_all(points, listed, model, settings.issue_every_s, weather)[table].to_pandas()


def train_model(
    points: ChunkedTable, flights: pd.DataFrame, horizons_s: list[int], settings: PredictorSettings, seed: int
) -> TrajectoryModel:
    """A model that knows no weather, from those of the listed flights whose `split` is `train`."""
    sample = sample_points(points, flights[flights["split"] == TRAIN], settings.training_points)
    trained_on = sample.groupby("dataset", observed=True)["flight_id"].nunique().to_dict()
    return TrajectoryModel(train_predictor(sample, horizons_s, settings, cleaning_of(flights), seed), trained_on)


def predict_all(
    points: ChunkedTable, flights: pd.DataFrame, model: TrajectoryModel, every_s: float, weather: Weather | None = None
) -> dict[str, ChunkedTable]:
    """The `predictions` and `paths` for the listed flights, and the `errors` of those not learnt from.

    With `weather`, the flights must have been surveyed.
    """
    record = TrackRecord(model.predictor.horizons_s)
    drafts = spooled(_drafts(points, flights, model, record, every_s, weather))
    return {
        "predictions": drafts["predictions"].map(partial(finished, record=record)),
        "paths": drafts["paths"],
        "errors": drafts["errors"].map(record.rescaled),
    }


def _drafts(
    points: ChunkedTable,
    flights: pd.DataFrame,
    model: TrajectoryModel,
    record: TrackRecord,
    every_s: float,
    weather: Weather | None,
) -> Iterator[dict[str, pd.DataFrame]]:
    has_any, cleaning = False, cleaning_of(flights)
    own_predictor = flights["dataset"].where(flights["dataset"].isin(model.simulated_predictors), "")
    # Simulated flights never inform real ones.
    for (dataset, _), listed in flights.groupby([own_predictor, "simulated"]):
        predictor = model.predictor_for(dataset)
        by_id = listed.assign(split=split_as_learnt(listed, predictor.library)).set_index("flight_id")
        library = GrowingLibrary(predictor.library, _parts(points, by_id), predictor.recent_points, cleaning.max_gap_s)
        for is_covered, its in by_id.groupby(by_id["covered"] if weather else np.zeros(len(by_id), bool)):
            for chunk in _parts(points, its):
                for batch in issue(
                    chunk, predictor, library, record, every_s, cleaning, weather if is_covered else None
                ):
                    if len(batch.moments):
                        has_any = True
                        yield _tables(batch, by_id, tells_weather=weather is not None)
    if not has_any:
        raise AirsideError(
            f"flights: no flight is in the air at a multiple of {every_s:g} s with 20 s of track behind it, so nothing "
            "can be predicted. Give longer tracks, or lower trajectory.issue_every_s."
        )


def _parts(points: ChunkedTable, by_id: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return filter(len, (partition[partition["flight_id"].isin(by_id.index)] for partition in points))


def _tables(batch: Issued, by_id: pd.DataFrame, tells_weather: bool) -> dict[str, pd.DataFrame]:
    truth = outcome(batch.tracks, batch.moments, batch.horizons_s)
    errors = error_rows(batch.flights, batch.moments, batch.forecast, truth, batch.horizons_s)
    rows = batch.draft()
    errors[KIND] = rows[KIND]
    known = by_id.loc[rows["flight_id"]].reset_index()
    rows = rows.assign(given_id=known["given_id"], simulated=known["simulated"], split=known["split"])
    if tells_weather:
        rows["weather"] = errors["weather"] = np.repeat(batch.severity, len(batch.horizons_s))
        errors["flight_weather"] = known["weather"]
        errors["unaided_m"] = misses(batch.unaided.motion, truth)[..., HORIZONTAL].ravel()
    is_scored = (rows["split"] == TEST) & errors["airside_m"].notna()
    return {"predictions": rows, "paths": batch.paths(), "errors": errors[is_scored]}
