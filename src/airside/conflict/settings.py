"""Parameters of the conflict pipeline. conf/base/parameters_conflict.yml explains each."""

from typing import Literal, Self

from pydantic import Field, model_validator

from airside.sampling.settings import AugmentationSettings
from airside.validation import Settings


class LowerMinima(Settings):
    below_ft: float
    radius_nm: float = Field(gt=0, le=30)
    height_ft: float | None = Field(None, gt=0, le=5000)


class Ellipsoid(Settings):
    radius_m: float = Field(1000.0, gt=0, le=50_000)
    half_height_m: float = Field(150.0, gt=0, le=1500)


class Zone(Settings):
    shape: Literal["cylinder", "ellipsoid"] = "cylinder"
    radius_nm: float = Field(5.0, gt=0, le=30)
    height_ft: float = Field(1000.0, gt=0, le=5000)
    tolerance_ft: float = Field(200.0, ge=0)
    lower: tuple[LowerMinima, ...] = ()
    ellipsoid: Ellipsoid = Ellipsoid()

    @model_validator(mode="after")
    def _leaves_some_height(self) -> Self:
        if self.tolerance_ft >= min([self.height_ft, *(each.height_ft for each in self.lower if each.height_ft)]):
            raise ValueError("tolerance_ft must be less than every height_ft")
        return self


class Envelope(Settings):
    climb_fpm: float = Field(5000.0, ge=0)
    speed_gain_kt: float = Field(80.0, ge=0)


class Learning(Settings):
    method: Literal["best", "trees", "rvm"] = "best"
    test_share: float = Field(0.2, gt=0, le=0.5)
    pairs: int = Field(6_000_000, ge=10_000, le=50_000_000)
    test_pairs: int = Field(2_000_000, ge=10_000, le=20_000_000)
    states: int = Field(300_000, ge=1000)
    trees: int = Field(200, ge=1)
    rvm_samples: int = Field(10_000, ge=100, le=200_000)


class PathSettings(Settings):
    use: bool = True
    networks: int = Field(3, ge=2, le=20)
    steps: int = Field(2000, ge=1)


class Search(Settings):
    population: int = Field(6, ge=3)
    generations: int = Field(3, ge=1)
    samples: int = Field(1500, ge=100)


class PaperSettings(Settings):
    searches: tuple[Literal["genetic", "swarm", "bayesian"], ...] = ("bayesian",)
    search: Search = Search()


class ConflictSettings(Settings):
    zone: Zone = Zone()
    look_ahead_s: int = Field(120, ge=30, le=600)
    every_s: int = Field(10, ge=1, le=12)
    threshold: float = Field(0.5, gt=0, lt=1)
    envelope: Envelope = Envelope()
    learning: Learning = Learning()
    paths: PathSettings = PathSettings()
    paper: PaperSettings = PaperSettings()
    augmentation: AugmentationSettings = AugmentationSettings(method="smote", rows_per_class=5000, rare_classes="keep")
