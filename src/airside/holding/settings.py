"""Parameters of the holding pipeline. conf/base/parameters_holding.yml explains each."""

from typing import Literal

from airside.validation import Settings, from_conf


class FuelSettings(Settings):
    BLOCK = "holding.fuel"

    landing_mass_share: float = from_conf(gt=0.5, le=1.3)
    stand_ins: dict[str, str] = from_conf()


class TerminalArea(Settings):
    BLOCK = "holding.terminal_area"

    radius_nm: float = from_conf(ge=10, le=200)
    reference_s: float | None = from_conf(gt=0)
    reference_percentile: float = from_conf(ge=0, le=50)
    fewest_unimpeded: int = from_conf(ge=2)


class Prices(Settings):
    BLOCK = "holding.prices"

    delay_eur_per_min: float = from_conf(ge=0)
    fuel_eur_per_kg: float = from_conf(ge=0)
    co2_eur_per_t: float = from_conf(ge=0)


class WeatherSettings(Settings):
    BLOCK = "holding.weather"

    max_age_min: float = from_conf(ge=15, le=180)
    metar_month: str | None = from_conf(pattern=r"^(19|20)\d\d-(0[1-9]|1[0-2])$")
    unlike_beyond: float = from_conf(gt=0)


class PaperSettings(Settings):
    BLOCK = "holding.paper"

    threshold: float = from_conf(gt=0.5, lt=1)
    max_depth: int = from_conf(ge=1)
    min_samples_leaf: int = from_conf(ge=1)
    trees: int = from_conf(ge=1)
    leaves: int = from_conf(ge=2)
    clusters: int = from_conf(ge=2, le=12)
    birch_threshold: float = from_conf(gt=0)


class LearningSettings(Settings):
    BLOCK = "holding.learning"

    method: Literal["calibrated", "paper"] = from_conf()
    fewest_of_each_cause: int = from_conf(ge=10)
    test_share: float = from_conf(gt=0, le=0.5)
    split_seed: int = from_conf(ge=0)
    splits: int = from_conf(ge=1, le=100)
    resamples: int = from_conf(ge=2, le=200)


class HoldingSettings(Settings):
    BLOCK = "holding"

    detector: Literal["combined", "network"] = from_conf()
    max_distance_nm: float = from_conf(gt=0, le=300)
    fuel: FuelSettings = from_conf()
    terminal_area: TerminalArea = from_conf()
    prices: Prices = from_conf()
    weather: WeatherSettings = from_conf()
    learning: LearningSettings = from_conf()
    paper: PaperSettings = from_conf()
