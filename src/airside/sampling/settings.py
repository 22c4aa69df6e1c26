"""Parameters of the augmentation pipeline. conf/ explains each."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from airside.validation import Settings, from_conf

PACK = 10  # rows that a CTGAN's critic judges together

Method = Literal[
    "repetition",
    "smote",
    "cgan",
    "ctgan",
    "paper_ctgan",
    "paper_ctgan_target",
    "paper_ctgan_one_hot",
    "original_ctgan",
]
ClassRows = Annotated[int, Field(ge=1, le=1_000_000)]


class CganSettings(Settings):
    BLOCK = "augmentation.cgan"

    steps: int = from_conf(ge=1, le=1_000_000)
    batch_size: int = from_conf(ge=2, le=10_000)
    learning_rate: float = from_conf(gt=0, le=1)
    generator_units: tuple[PositiveInt, ...] = from_conf()
    discriminator_units: tuple[PositiveInt, ...] = from_conf()
    class_loss_weight: float = from_conf(ge=0)
    log_scale: bool = from_conf()


class CtganSettings(Settings):
    BLOCK = "augmentation.ctgan"

    epochs: int = from_conf(ge=1, le=100_000)
    batch_size: int = from_conf(ge=PACK, le=10_000, multiple_of=PACK)
    learning_rate: float = from_conf(gt=0, le=1)
    encoding: Literal["leave_one_out", "target", "one_hot"] = from_conf()
    warm_up_steps: int = from_conf(ge=0, le=1_000_000)
    most_steps: PositiveInt | None = from_conf()


class SamplerSettings(Settings):
    BLOCK = "augmentation"

    # A class with too few rows to learn from stops the run, or is kept as it is.
    rare_classes: Literal["refuse", "keep"] = from_conf()
    cgan: CganSettings = from_conf()
    ctgan: CtganSettings = from_conf()
    smote_neighbours: int = from_conf(ge=1, le=100)


class AugmentationSettings(SamplerSettings):
    """Parameters of augmentation as a step of another pipeline."""

    BLOCK = "turbulence.augmentation"

    method: Method = from_conf()
    rows_per_class: ClassRows = from_conf()


class TableAugmentation(SamplerSettings):
    """Parameters of the augmentation pipeline, where it runs by itself."""

    BLOCK = "augmentation"

    method: Literal["best", Method] = from_conf()
    rows_per_class: ClassRows | None = from_conf()
    # YAML reads the names of some classes as numbers or booleans.
    class_rows: dict[Annotated[str, BeforeValidator(str)], ClassRows] = from_conf()
    compare: tuple[Method, ...] = from_conf()
    seeds: int = from_conf(ge=1, le=100)
    group: str | None = from_conf()
    text_columns: tuple[str, ...] = from_conf()
    day_first: bool | None = from_conf()
