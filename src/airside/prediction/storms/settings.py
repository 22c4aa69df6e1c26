"""Parameters of prediction in severe weather. conf/base/parameters_storms.yml explains each."""

from typing import Annotated, Literal

from pydantic import Field

from airside.validation import Settings, from_conf
from airside.weather.settings import CubeSettings

PAPERS_SEVERE_SHARE = 0.047
StormNetworkName = Literal["LSTM", "CNN-LSTM", "CNN-LSTM-Attention", "CNN-BiLSTM"]
SamplerName = Literal["ctgan", "smote"]
PaperSamplerName = Literal["ctgan", "smote", "repetition"]
StormTargets = Literal["published", "relative"]
Method = Literal["no_weather", "none", "repetition", "reweighting", "smote", "ctgan"]


class AlignmentSettings(Settings):
    BLOCK = "trajectory.weather.paper.alignment"

    field_elevation_ft: float = from_conf(ge=-1500, le=15_000)
    waypoint: tuple[Annotated[float, Field(ge=-90, le=90)], Annotated[float, Field(ge=-180, le=180)]] | None = (
        from_conf()
    )
    waypoint_radius_m: float = from_conf(gt=0)


class StormPaperSettings(Settings):
    BLOCK = "trajectory.weather.paper"

    data: Literal["input", "simulated"] = from_conf()
    networks: list[StormNetworkName] = from_conf()
    targets: list[StormTargets] = from_conf(min_length=1)
    severe_shares: list[Annotated[float, Field(gt=PAPERS_SEVERE_SHARE, le=0.5)]] = from_conf(min_length=1)
    samplers: list[PaperSamplerName] = from_conf(min_length=1)
    window: int = from_conf(ge=2, le=120)
    windows: int = from_conf(ge=100)
    epochs: int = from_conf(ge=1)
    units: int = from_conf(ge=1, le=512)
    ctgan_epochs: int = from_conf(ge=1)
    alignment: AlignmentSettings = from_conf()
    points: int = from_conf(ge=100)
    encodings: list[Literal["leave_one_out", "target", "one_hot"]] = from_conf(min_length=1)
    repeats: int = from_conf(ge=1, le=20)


class StormTrainingSettings(Settings):
    BLOCK = "trajectory.weather"

    methods: list[Method] = from_conf(min_length=1)
    seeds: int = from_conf(ge=2, le=20)
    severe_share: float = from_conf(gt=0, le=0.9)
    windows: int = from_conf(ge=100)
    steps: int = from_conf(ge=1, le=1_000_000)
    ctgan_epochs: int = from_conf(ge=1)


class WeatherSettings(StormTrainingSettings):
    delay_s: float = from_conf(ge=0, le=86_400)
    cubes: CubeSettings = from_conf()
    paper: StormPaperSettings = from_conf()
