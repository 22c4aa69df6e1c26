"""Nodes of the predictor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from airside.prediction.settings import PredictorSettings

if TYPE_CHECKING:
    from airside.prediction.model import TrajectoryModel
    from airside.storage.tables import ChunkedTable


def train_predictor(
    ingested: dict[str, ChunkedTable], horizons_s: list[int], test_share: float, settings: PredictorSettings, seed: int
) -> TrajectoryModel:
    """Train the predictor and calibrate its bounds."""
    from airside.prediction.splits import main_flights, split_flights
    from airside.prediction.tables import train_model

    flights = main_flights(split_flights(ingested["flights"].to_pandas(), test_share))
    return train_model(ingested["points"], flights, horizons_s, settings, seed)
