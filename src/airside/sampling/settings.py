"""Parameters of the augmentation pipeline. conf/ explains each."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from airside.validation import Settings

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
    steps: int = Field(5000, ge=1, le=1_000_000)
    batch_size: int = Field(32, ge=2, le=10_000)
    learning_rate: float = Field(1e-3, gt=0, le=1)
    generator_units: tuple[PositiveInt, ...] = (40, 20)
    discriminator_units: tuple[PositiveInt, ...] = (64, 32)
    class_loss_weight: float = Field(0.03, ge=0)
    log_scale: bool = True


class CtganSettings(Settings):
    epochs: int = Field(300, ge=1, le=100_000)
    batch_size: int = Field(500, ge=PACK, le=10_000, multiple_of=PACK)
    learning_rate: float = Field(2e-4, gt=0, le=1)
    encoding: Literal["leave_one_out", "target", "one_hot"] = "leave_one_out"
    warm_up_steps: int = Field(300, ge=0, le=1_000_000)
    most_steps: PositiveInt | None = 150


class SamplerSettings(Settings):
    # A class with too few rows to learn from stops the run, or is kept as it is.
    rare_classes: Literal["refuse", "keep"] = "refuse"
    cgan: CganSettings = CganSettings()
    ctgan: CtganSettings = CtganSettings()
    smote_neighbours: int = Field(5, ge=1, le=100)


class AugmentationSettings(SamplerSettings):
    """Parameters of augmentation as a step of another pipeline."""

    method: Method = "cgan"
    rows_per_class: ClassRows = 16_000


class TableAugmentation(SamplerSettings):
    """Parameters of the augmentation pipeline, where it runs by itself."""

    method: Literal["best", Method] = "best"
    rows_per_class: ClassRows | None = None
    # YAML reads the names of some classes as numbers or booleans.
    class_rows: dict[Annotated[str, BeforeValidator(str)], ClassRows] = {}
    compare: tuple[Method, ...] = ("smote", "ctgan")
    seeds: int = Field(3, ge=1, le=100)
    group: str | None = None
    text_columns: tuple[str, ...] = ()
    day_first: bool | None = None
