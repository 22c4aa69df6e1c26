"""Parameters of the trajectory pipeline. conf/base/parameters_trajectory.yml explains each."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from airside.validation import Settings
from airside.weather.settings import CubeSettings

NetworkName = Literal["LSTM", "BiLSTM", "CNN-LSTM", "CNN-BiLSTM", "T-CNN-BiLSTM", "F-CNN-BiLSTM", "DA-CNN-BiLSTM"]
Horizons = Annotated[
    list[Annotated[int, Field(ge=1, le=600)]],
    Field(min_length=1, max_length=20),
    AfterValidator(lambda horizons: sorted(set(horizons))),
]
Share = Annotated[float, Field(ge=0.05, le=0.95)]
PAPERS_SEVERE_SHARE = 0.047
StormNetworkName = Literal["LSTM", "CNN-LSTM", "CNN-LSTM-Attention", "CNN-BiLSTM"]
SamplerName = Literal["ctgan", "smote"]
Method = Literal["no_weather", "none", "repetition", "reweighting", "smote", "ctgan"]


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


class StormPaperSettings(Settings):
    data: Literal["input", "simulated"] = "input"
    networks: list[StormNetworkName] = ["LSTM"]
    targets: list[Literal["published", "relative"]] = Field(["published"], min_length=1)
    severe_shares: list[Annotated[float, Field(gt=PAPERS_SEVERE_SHARE, le=0.5)]] = Field([0.13], min_length=1)
    samplers: list[SamplerName] = Field(["ctgan"], min_length=1)
    window: int = Field(40, ge=2, le=120)
    windows: int = Field(12_000, ge=100)
    epochs: int = Field(4, ge=1)
    units: int = Field(32, ge=1, le=512)
    ctgan_epochs: int = Field(100, ge=1)


class WeatherSettings(Settings):
    delay_s: float = Field(0.0, ge=0, le=86_400)
    cubes: CubeSettings = CubeSettings()
    methods: list[Method] = Field(["no_weather", "none", "repetition", "reweighting", "ctgan"], min_length=1)
    seeds: int = Field(3, ge=2, le=20)
    severe_share: float = Field(0.4, gt=0, le=0.9)
    windows: int = Field(40_000, ge=100)
    steps: int = Field(2000, ge=1, le=1_000_000)
    ctgan_epochs: int = Field(15, ge=1)
    paper: StormPaperSettings = StormPaperSettings()


class TrajectorySettings(Settings):
    horizons_s: Horizons = [5, 30, 60, 120, 300]
    issue_every_s: int = Field(60, ge=1, le=3600)
    test_share: float = Field(0.2, ge=0.05, le=0.9)
    predictor: PredictorSettings = PredictorSettings()
    paper: PaperSettings = PaperSettings()
    weather: WeatherSettings = WeatherSettings()
