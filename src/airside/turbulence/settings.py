"""Parameters of the turbulence pipeline. conf/base/parameters_turbulence.yml explains each."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from airside.readers.scans.layout import ScanLayout
from airside.sampling.settings import AugmentationSettings
from airside.validation import Settings, from_conf


def _rising(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError(f"give the lower bound first, as [{bounds[1]:g}, {bounds[0]:g}]")
    return bounds


PulseNs = Annotated[float, Field(ge=10, le=2000)]
OuterScaleM = Annotated[float, Field(ge=20, le=2000)]
RampM = Annotated[float, Field(ge=100, le=20_000)]
Rate = Annotated[float, Field(gt=0, le=1)]
Method = Literal["pooled", "corrected_fit", "paper"]


class Thresholds(Settings):
    BLOCK = "turbulence.thresholds"

    light: float | None = from_conf(gt=0)
    moderate: float = from_conf(gt=0)
    severe: float = from_conf(gt=0, le=2)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.moderate >= self.severe:
            raise ValueError(f"moderate ({self.moderate:g}) must be less than severe ({self.severe:g})")
        if self.light is not None and self.light > self.moderate:
            raise ValueError(f"light ({self.light:g}) must be at most moderate ({self.moderate:g}), or null")
        return self


class PaperThresholds(Thresholds):
    BLOCK = "turbulence.paper.thresholds"

    light: None = None  # the paper has no class nil


class InstrumentSettings(Settings):
    BLOCK = "turbulence.instrument"

    pulse_ns: PulseNs | None = from_conf()
    pulse_range_ns: Annotated[tuple[PulseNs, PulseNs], AfterValidator(_rising)] = from_conf()
    gate_length_m: float | None = from_conf(ge=1, le=500)
    swept_share: float | None = from_conf(ge=0, le=1)
    min_cnr_db: float | None = from_conf(ge=-100, le=100)


class SectorSettings(Settings):
    BLOCK = "turbulence.sectors"

    width_deg: float = from_conf(ge=2, le=180)
    length_m: float = from_conf(ge=30, le=5000)
    min_signal_share: float = from_conf(ge=0.2, le=1)


class ProfileSettings(Settings):
    BLOCK = "turbulence.profiles"

    layer_m: float = from_conf(ge=20, le=1000)
    stare_window_s: float = from_conf(ge=30, le=3600)


class Simulation(Settings):
    BLOCK = "turbulence.simulation"

    training_fields: int = from_conf(ge=7, le=5000)
    validation_fields: int = from_conf(ge=4, le=5000)
    test_fields: int = from_conf(ge=4, le=5000)
    outer_scale_m: Annotated[tuple[OuterScaleM, OuterScaleM], AfterValidator(_rising)] = from_conf()


class Boosting(Settings):
    BLOCK = "turbulence.paper.xgboost"

    learning_rate: Rate = from_conf()
    n_estimators: int = from_conf(ge=1, le=10_000)
    max_depth: int = from_conf(ge=1, le=20)
    min_child_weight: float = from_conf(ge=0)
    reg_alpha: float = from_conf(ge=0)
    reg_lambda: float = from_conf(ge=0)
    gamma: float = from_conf(ge=0)


class Grids(Settings):
    BLOCK = "turbulence.paper.grids"

    xgboost_learning_rate: list[Rate] = from_conf(min_length=1)
    xgboost_max_depth: list[PositiveInt] = from_conf(min_length=1)
    knn_neighbours: list[PositiveInt] = from_conf(min_length=1)
    svm_c: list[PositiveFloat] = from_conf(min_length=1)
    forest_max_depth: list[PositiveInt] = from_conf(min_length=1)


class PaperSettings(Settings):
    BLOCK = "turbulence.paper"

    thresholds: PaperThresholds = from_conf()
    training_sectors: int = from_conf(ge=100)
    test_sectors: int = from_conf(ge=100)
    comparison_sectors: int = from_conf(ge=100)
    xgboost: Boosting = from_conf()
    search_method: Literal["grid", "genetic", "swarm", "bayesian"] = from_conf()
    grids: Grids = from_conf()


class Approaches(Settings):
    BLOCK = "turbulence.approaches"

    length_m: float = from_conf(ge=100, le=30_000)
    glide_deg: float = from_conf(gt=0, le=10)
    height_tolerance_m: float = from_conf(gt=0)
    min_covered_share: float = from_conf(ge=0.5, le=1)


class Shear(Settings):
    BLOCK = "turbulence.shear"

    alert_kt: float = from_conf(ge=5, le=100)
    microburst_kt: float = from_conf(ge=5, le=200)
    ramp_length_m: Annotated[tuple[RampM, RampM], AfterValidator(_rising)] = from_conf()
    alert_within_m: float = from_conf(ge=100, le=30_000)
    departure_length_m: float = from_conf(ge=100, le=30_000)
    climb_deg: float = from_conf(gt=0, le=20)
    most_askew_deg: float = from_conf(gt=0, le=45)
    most_elevation_deg: float = from_conf(gt=0, le=30)
    airspeed_kt: float = from_conf(ge=40, le=300)


class PilotMatching(Settings):
    BLOCK = "turbulence.pilot_matching"

    minutes: float = from_conf(gt=0, le=1440)
    distance_m: float = from_conf(gt=0)
    height_m: float = from_conf(gt=0)


class SweepSettings(Settings):
    """What measuring a sweep uses. Each stage has such a class, so that no other parameter can reach it."""

    BLOCK = "turbulence"

    instrument: InstrumentSettings = from_conf()
    sectors: SectorSettings = from_conf()


class MeasuringSettings(SweepSettings):
    reading: ScanLayout = from_conf()


class ProfilingSettings(MeasuringSettings):
    profiles: ProfileSettings = from_conf()


class TrainingSettings(SweepSettings):
    simulation: Simulation = from_conf()


class EstimatingSettings(SweepSettings):
    method: Method = from_conf()
    thresholds: Thresholds = from_conf()


class ShearSettings(MeasuringSettings):
    approaches: Approaches = from_conf()
    shear: Shear = from_conf()


class TurbulenceSettings(ShearSettings, ProfilingSettings, TrainingSettings, EstimatingSettings):
    """The block `turbulence` of the parameters. conf/base/parameters_turbulence.yml has the defaults and their units.

    Give only what differs: `TurbulenceSettings(thresholds={"moderate": 0.25}, instrument={"pulse_ns": 200})`.
    """

    shear_test_airfields: int = from_conf(ge=1, le=5000)
    geojson_sectors: int = from_conf(ge=1)
    pilot_matching: PilotMatching = from_conf()
    paper: PaperSettings = from_conf()
    augmentation: AugmentationSettings = from_conf()
    control_augmentation: AugmentationSettings = from_conf()
