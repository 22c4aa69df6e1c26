"""Parameters of the trajectory pipeline. conf/base/parameters_trajectory.yml explains each."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from airside.prediction.storms.settings import WeatherSettings
from airside.validation import Settings, from_conf

NetworkName = Literal["LSTM", "BiLSTM", "CNN-LSTM", "CNN-BiLSTM", "T-CNN-BiLSTM", "F-CNN-BiLSTM", "DA-CNN-BiLSTM"]
Horizons = Annotated[
    list[Annotated[int, Field(ge=1, le=600)]],
    Field(min_length=1, max_length=20),
    AfterValidator(lambda horizons: sorted(set(horizons))),
]
Share = Annotated[float, Field(ge=0.05, le=0.95)]


class PredictorSettings(Settings):
    BLOCK = "trajectory.predictor"

    networks: int = from_conf(ge=2, le=20)
    steps: int = from_conf(ge=1, le=1_000_000)
    simulated_effort: float = from_conf(gt=0, le=1)
    similar_flights: int = from_conf(ge=2, le=64)
    training_moments: int = from_conf(ge=100)
    training_points: int = from_conf(ge=1000)
    recent_points: int = from_conf(ge=0)


class Hyperparameters(Settings):
    BLOCK = "trajectory.paper.hyperparameters"

    filters_1: int = from_conf(ge=1)
    kernel_1: int = from_conf(ge=1)
    stride_1: int = from_conf(ge=1)
    filters_2: int = from_conf(ge=1)
    kernel_2: int = from_conf(ge=1)
    stride_2: int = from_conf(ge=1)
    units_1: int = from_conf(ge=1)
    units_2: int = from_conf(ge=1)
    dropout: float = from_conf(ge=0, lt=1)
    learning_rate: float = from_conf(gt=0, le=1)


class SearchSettings(Settings):
    BLOCK = "trajectory.paper.search"

    method: Literal["genetic", "swarm", "bayesian"] = from_conf()
    population: int = from_conf(ge=2, le=1000)
    generations: int = from_conf(ge=0, le=1000)
    mutation_rate: float = from_conf(ge=0, le=1)
    epochs: int = from_conf(ge=1)
    windows: int = from_conf(ge=20)


class SecondDatasetSettings(Settings):
    BLOCK = "trajectory.paper.second_dataset"

    windows: int = from_conf(ge=100)
    population: int = from_conf(ge=2, le=1000)
    generations: int = from_conf(ge=0, le=1000)


class PaperSettings(Settings):
    BLOCK = "trajectory.paper"

    networks: list[NetworkName] = from_conf()
    step_s: float = from_conf(ge=1, le=60)
    window: int = from_conf(ge=2, le=200)
    windows: int = from_conf(ge=100)
    epochs: int = from_conf(ge=1)
    batch_size: int = from_conf(ge=1)
    hyperparameters: Hyperparameters = from_conf()
    search: SearchSettings = from_conf()
    training_shares: list[Share] = from_conf()
    second_dataset: SecondDatasetSettings = from_conf()


class TrajectorySettings(Settings):
    BLOCK = "trajectory"

    horizons_s: Horizons = from_conf()
    issue_every_s: int = from_conf(ge=1, le=3600)
    geojson_flights: int = from_conf(ge=1)
    test_share: float = from_conf(ge=0.05, le=0.9)
    predictor: PredictorSettings = from_conf()
    paper: PaperSettings = from_conf()
    weather: WeatherSettings = from_conf()
