"""Parameters of the holding pipeline. conf/base/parameters_holding.yml explains each."""

from typing import Literal

from pydantic import Field

from airside.validation import Settings


class FuelSettings(Settings):
    landing_mass_share: float = Field(0.9, gt=0.5, le=1.3)
    stand_ins: dict[str, str] = {
        **{"A338": "A332", "A339": "A333", "A35K": "A359", "B733": "B734", "B735": "B734", "B753": "B752"},
        **{"B762": "B763", "B764": "B763", "B77L": "B77W", "B78X": "B789", "BCS1": "E195", "BCS3": "A19N"},
        **{"CRJ7": "CRJ9", "CRJX": "CRJ9", "E290": "E190", "E295": "E195", "E75S": "E75L"},
    }


class TerminalArea(Settings):
    radius_nm: float = Field(40.0, ge=10, le=200)
    reference_s: float | None = Field(None, gt=0)
    reference_percentile: float = Field(10.0, ge=0, le=50)
    fewest_unimpeded: int = Field(10, ge=2)


class WeatherSettings(Settings):
    max_age_min: float = Field(45.0, ge=15, le=180)
    metar_month: str | None = Field(None, pattern=r"^(19|20)\d\d-(0[1-9]|1[0-2])$")
    unlike_beyond: float = Field(1.25, gt=0)


class PaperSettings(Settings):
    threshold: float = Field(0.75, gt=0.5, lt=1)
    max_depth: int = Field(10, ge=1)
    min_samples_leaf: int = Field(25, ge=1)
    trees: int = Field(60, ge=1)
    leaves: int = Field(16, ge=2)
    clusters: int = Field(6, ge=2, le=12)
    birch_threshold: float = Field(0.25, gt=0)


class LearningSettings(Settings):
    method: Literal["calibrated", "paper"] = "calibrated"
    fewest_of_each_cause: int = Field(20, ge=10)
    test_share: float = Field(0.1, gt=0, le=0.5)
    split_seed: int = Field(42, ge=0)
    splits: int = Field(3, ge=1, le=100)
    resamples: int = Field(20, ge=2, le=200)


class HoldingSettings(Settings):
    detector: Literal["combined", "network"] = "combined"
    max_distance_nm: float = Field(75.0, gt=0, le=300)
    fuel: FuelSettings = FuelSettings()
    terminal_area: TerminalArea = TerminalArea()
    weather: WeatherSettings = WeatherSettings()
    learning: LearningSettings = LearningSettings()
    paper: PaperSettings = PaperSettings()
