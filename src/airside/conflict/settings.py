"""Parameters of the conflict pipeline. conf/base/parameters_conflict.yml explains each."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from airside.sampling.settings import AugmentationSettings
from airside.validation import Settings, from_conf

# The surveillance minima of ICAO Doc 4444, where nothing else applies.
EN_ROUTE_NM, VERTICAL_FT = 5.0, 1000.0


def _as_squawk(code: object) -> str:
    """YAML reads a code without quotes as a number."""
    return str(code)


class LowerMinima(Settings):
    below_ft: float
    radius_nm: float = Field(gt=0, le=30)
    height_ft: float | None = Field(None, gt=0, le=5000)


class Ellipsoid(Settings):
    BLOCK = "conflict.zone.ellipsoid"

    radius_m: float = from_conf(gt=0, le=50_000)
    half_height_m: float = from_conf(gt=0, le=1500)


class TerminalArea(Settings):
    BLOCK = "conflict.zone.terminal"

    radius_nm: float = from_conf(gt=0, le=30)
    within_nm: float = from_conf(ge=0, le=200)
    below_ft: float = from_conf(ge=0)


class Zone(Settings):
    BLOCK = "conflict.zone"

    shape: Literal["cylinder", "ellipsoid"] = from_conf()
    radius_nm: float | None = from_conf(gt=0, le=30)
    height_ft: float | None = from_conf(gt=0, le=5000)
    tolerance_ft: float = from_conf(ge=0)
    terminal: TerminalArea = from_conf()
    lower: tuple[LowerMinima, ...] = from_conf()
    ellipsoid: Ellipsoid = from_conf()

    @model_validator(mode="after")
    def _leaves_some_height(self) -> Self:
        heights_ft = [self.height_ft or VERTICAL_FT, *(each.height_ft for each in self.lower if each.height_ft)]
        if self.tolerance_ft >= min(heights_ft):
            raise ValueError("tolerance_ft must be less than every height_ft")
        return self


class LossSettings(Settings):
    BLOCK = "conflict.losses"

    visual_squawks: tuple[Annotated[str, BeforeValidator(_as_squawk), Field(pattern="^[0-7]{4}$")], ...] = from_conf()


class Envelope(Settings):
    BLOCK = "conflict.envelope"

    climb_fpm: float = from_conf(ge=0)
    speed_gain_kt: float = from_conf(ge=0)


class Learning(Settings):
    BLOCK = "conflict.learning"

    method: Literal["best", "trees", "rvm"] = from_conf()
    test_share: float = from_conf(gt=0, le=0.5)
    pairs: int = from_conf(ge=10_000, le=50_000_000)
    test_pairs: int = from_conf(ge=10_000, le=20_000_000)
    states: int = from_conf(ge=1000)
    trees: int = from_conf(ge=1)
    rvm_samples: int = from_conf(ge=100, le=200_000)
    false_alert_share: float = from_conf(gt=0, le=10)


class PathSettings(Settings):
    BLOCK = "conflict.paths"

    use: bool = from_conf()


class Search(Settings):
    BLOCK = "conflict.paper.search"

    population: int = from_conf(ge=3)
    generations: int = from_conf(ge=1)
    samples: int = from_conf(ge=100)


class PaperSettings(Settings):
    BLOCK = "conflict.paper"

    searches: tuple[Literal["genetic", "swarm", "bayesian"], ...] = from_conf()
    search: Search = from_conf()


class ConflictSettings(Settings):
    """The `conflict` block of the parameters. What is not given keeps its default.

    Example:
        ConflictSettings(threshold=0.35, zone={"radius_nm": 3})
    """

    BLOCK = "conflict"

    zone: Zone = from_conf()
    losses: LossSettings = from_conf()
    look_ahead_s: int = from_conf(ge=30, le=600)
    every_s: int = from_conf(ge=1, le=12)
    threshold: float | None = from_conf(gt=0, lt=1)
    envelope: Envelope = from_conf()
    learning: Learning = from_conf()
    paths: PathSettings = from_conf()
    paper: PaperSettings = from_conf()
    augmentation: AugmentationSettings = from_conf()
