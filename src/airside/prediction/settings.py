"""Parameters of the trajectory pipeline. conf/base/parameters_trajectory.yml explains each."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from airside.validation import Settings

NetworkName = Literal["LSTM", "BiLSTM", "CNN-LSTM", "CNN-BiLSTM", "T-CNN-BiLSTM", "F-CNN-BiLSTM", "DA-CNN-BiLSTM"]
Horizons = Annotated[
    list[Annotated[int, Field(ge=1, le=600)]],
    Field(min_length=1, max_length=20),
    AfterValidator(lambda horizons: sorted(set(horizons))),
]
Share = Annotated[float, Field(ge=0.05, le=0.95)]


class PredictorSettings(Settings):
    networks: int = Field(4, ge=2, le=20)
    steps: int = Field(3000, ge=1, le=1_000_000)
    similar_flights: int = Field(16, ge=2, le=64)
    training_moments: int = Field(120_000, ge=100)
    training_points: int = Field(3_000_000, ge=1000)


class Hyperparameters(Settings):
    filters_1: int = Field(50, ge=1)
    kernel_1: int = Field(3, ge=1)
    stride_1: int = Field(1, ge=1)
    filters_2: int = Field(50, ge=1)
    kernel_2: int = Field(2, ge=1)
    stride_2: int = Field(1, ge=1)
    units_1: int = Field(80, ge=1)
    units_2: int = Field(90, ge=1)
    dropout: float = Field(0.2493, ge=0, lt=1)
    learning_rate: float = Field(0.002591, gt=0, le=1)


class SearchSettings(Settings):
    method: Literal["genetic", "swarm", "bayesian"] = "genetic"
    population: int = Field(2, ge=2, le=1000)
    generations: int = Field(2, ge=0, le=1000)
    epochs: int = Field(1, ge=1)


class PaperSettings(Settings):
    networks: list[NetworkName] = ["DA-CNN-BiLSTM"]
    step_s: float = Field(5.0, ge=1, le=60)
    window: int = Field(6, ge=2, le=200)
    windows: int = Field(12_000, ge=100)
    epochs: int = Field(8, ge=1)
    batch_size: int = Field(256, ge=1)
    hyperparameters: Hyperparameters = Hyperparameters()
    search: SearchSettings = SearchSettings()
    training_shares: list[Share] = []


class TrajectorySettings(Settings):
    horizons_s: Horizons = [5, 30, 60, 120, 300]
    issue_every_s: int = Field(60, ge=1, le=3600)
    test_share: float = Field(0.2, ge=0.05, le=0.9)
    predictor: PredictorSettings = PredictorSettings()
    paper: PaperSettings = PaperSettings()
