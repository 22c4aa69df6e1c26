"""Parameters of the augmentation pipeline. conf/ explains each."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from airside.validation import Settings, from_conf

PACK = 10  # rows that a CTGAN's critic judges together

NONE, REWEIGHTING, REPETITION = CONTROLS = ("none", "reweighting", "repetition")
ENCODING_METHODS = {"paper_ctgan": "leave_one_out", "paper_ctgan_target": "target", "paper_ctgan_one_hot": "one_hot"}

PaperMethod = Literal["paper_ctgan", "paper_ctgan_target", "paper_ctgan_one_hot", "original_ctgan"]
Method = Literal["repetition", "smote", "cgan", "ctgan", PaperMethod]
# A class with too few rows to learn from stops the run, or is kept as it is.
RareClasses = Literal["refuse", "keep"]
Neighbours = Annotated[int, Field(ge=1, le=100)]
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

    cgan: CganSettings = from_conf()
    ctgan: CtganSettings = from_conf()
    smote_neighbours: Neighbours = from_conf()


class AugmentationSettings(SamplerSettings):
    """Parameters of augmentation as a step of another pipeline."""

    BLOCK = "turbulence.augmentation"

    method: Method = from_conf()
    rows_per_class: ClassRows = from_conf()
    rare_classes: RareClasses = from_conf()


class PlanSettings(Settings):
    """What decides which rows are held out, and how many are to be made."""

    BLOCK = "augmentation"

    method: Literal["best", Method] = from_conf()
    rows_per_class: ClassRows | None = from_conf()
    # YAML reads the names of some classes as numbers or booleans.
    class_rows: dict[Annotated[str, BeforeValidator(str)], ClassRows] = from_conf()
    rare_classes: RareClasses = from_conf()
    smote_neighbours: Neighbours = from_conf()
    group: str | None = from_conf()
    text_columns: tuple[str, ...] = from_conf()
    day_first: bool | None = from_conf()


class PaperSamplers(Settings):
    BLOCK = "augmentation.paper"

    samplers: tuple[PaperMethod, ...] = from_conf()


class TableAugmentation(PlanSettings, SamplerSettings):
    """The block `augmentation` of the parameters. conf/base/parameters_augmentation.yml has the defaults.

    Give only what differs: `TableAugmentation(method="smote", rows_per_class=500)`.
    """

    compare: tuple[Method, ...] = from_conf()
    seeds: int = from_conf(ge=1, le=100)
    paper: PaperSamplers = from_conf()
