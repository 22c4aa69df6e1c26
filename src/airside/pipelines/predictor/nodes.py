"""Nodes of the predictor."""

from __future__ import annotations

from airside import prediction, storage
from airside.flights.settings import Cleaning
from airside.prediction.settings import PredictorSettings


def train_predictor(
    ingested: dict[str, storage.ChunkedTable],
    horizons_s: list[int],
    test_share: float,
    settings: PredictorSettings,
    cleaning: Cleaning,
    seed: int,
) -> prediction.TrajectoryModel:
    """Train the predictor and calibrate its bounds."""
    flights = ingested["flights"].to_pandas()
    listed = prediction.list_flights(ingested["points"], test_share, flights["dataset"][flights["simulated"]].unique())
    training = prediction.main_flights(listed).query("split == 'train'")
    points = prediction.sample_points(ingested["points"], training, settings.training_points)
    trained_on = points.groupby("dataset", observed=True)["flight_id"].nunique().to_dict()
    predictor = prediction.train_predictor(points, horizons_s, settings, cleaning, seed)
    return prediction.TrajectoryModel(predictor, trained_on, {})
