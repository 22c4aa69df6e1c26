"""Parameters of the turbulence pipeline. conf/base/parameters_turbulence.yml explains each."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from airside.sampling.settings import AugmentationSettings
from airside.validation import Settings


def _rising(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError(f"give the lower bound first, as [{bounds[1]:g}, {bounds[0]:g}]")
    return bounds


PulseNs = Annotated[float, Field(ge=10, le=2000)]
OuterScaleM = Annotated[float, Field(ge=20, le=2000)]
Rate = Annotated[float, Field(gt=0, le=1)]
Method = Literal["pooled", "corrected_fit", "paper"]


class Thresholds(Settings):
    moderate: float = Field(0.3, gt=0)
    severe: float = Field(0.5, gt=0, le=2)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.moderate >= self.severe:
            raise ValueError(f"moderate ({self.moderate:g}) must be less than severe ({self.severe:g})")
        return self


class Columns(Settings):
    time: str = "time"
    azimuth: str = "azimuth"
    elevation: str = "elevation"
    range: str = "range"
    radial_velocity: str = "radial_velocity"
    cnr: str = "cnr"
    pulse_ns: str = "pulse_ns"


class Reading(Settings):
    columns: Columns = Columns()
    day_first: bool | None = None


class InstrumentSettings(Settings):
    pulse_ns: PulseNs | None = None
    pulse_range_ns: Annotated[tuple[PulseNs, PulseNs], AfterValidator(_rising)] = (100.0, 500.0)
    gate_length_m: float | None = Field(None, ge=1, le=500)
    swept_share: float | None = Field(None, ge=0, le=1)
    min_cnr_db: float | None = Field(None, ge=-100, le=100)


class SectorSettings(Settings):
    width_deg: float = Field(30.0, ge=2, le=180)
    length_m: float = Field(300.0, ge=30, le=5000)
    min_signal_share: float = Field(0.5, ge=0.2, le=1)


class Simulation(Settings):
    training_fields: int = Field(168, ge=7, le=5000)
    validation_fields: int = Field(120, ge=4, le=5000)
    test_fields: int = Field(100, ge=4, le=5000)
    outer_scale_m: Annotated[tuple[OuterScaleM, OuterScaleM], AfterValidator(_rising)] = (50.0, 1000.0)


class Boosting(Settings):
    learning_rate: Rate = 0.01
    n_estimators: int = Field(150, ge=1, le=10_000)
    max_depth: int = Field(6, ge=1, le=20)
    min_child_weight: float = Field(5.0, ge=0)
    reg_alpha: float = Field(1.0, ge=0)
    reg_lambda: float = Field(1.0, ge=0)
    gamma: float = Field(0.1, ge=0)


class Grids(Settings):
    xgboost_learning_rate: list[Rate] = Field([0.01, 0.1], min_length=1)
    xgboost_max_depth: list[PositiveInt] = Field([3, 6], min_length=1)
    knn_neighbours: list[PositiveInt] = Field([5, 25], min_length=1)
    svm_c: list[PositiveFloat] = Field([1.0, 100.0], min_length=1)
    forest_max_depth: list[PositiveInt] = Field([6, 12], min_length=1)


class PaperSettings(Settings):
    training_sectors: int = Field(20_510, ge=100)
    test_sectors: int = Field(8790, ge=100)
    comparison_sectors: int = Field(3000, ge=100)
    xgboost: Boosting = Boosting()
    search_method: Literal["grid", "genetic", "swarm", "bayesian"] = "grid"
    grids: Grids = Grids()


class Approaches(Settings):
    length_m: float = Field(5556.0, ge=100, le=30_000)
    glide_deg: float = Field(3.0, gt=0, le=10)
    height_tolerance_m: float = Field(150.0, gt=0)


class PilotMatching(Settings):
    minutes: float = Field(10.0, gt=0, le=1440)
    distance_m: float = Field(1000.0, gt=0)
    height_m: float = Field(150.0, gt=0)


class TurbulenceSettings(Settings):
    method: Method = "pooled"
    thresholds: Thresholds = Thresholds()
    reading: Reading = Reading()
    instrument: InstrumentSettings = InstrumentSettings()
    sectors: SectorSettings = SectorSettings()
    approaches: Approaches = Approaches()
    pilot_matching: PilotMatching = PilotMatching()
    simulation: Simulation = Simulation()
    paper: PaperSettings = PaperSettings()
    augmentation: AugmentationSettings = AugmentationSettings(rare_classes="keep")
    control_augmentation: AugmentationSettings = AugmentationSettings(method="smote", rare_classes="keep")
