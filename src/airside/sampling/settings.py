"""Parameters of the augmentation pipeline. conf/ explains each."""

from typing import Literal

from pydantic import Field, PositiveInt

from airside.validation import Settings

PACK = 10  # rows that a CTGAN's critic judges together


class CganSettings(Settings):
    steps: int = Field(5000, ge=1, le=1_000_000)
    batch_size: int = Field(32, ge=2, le=10_000)
    learning_rate: float = Field(1e-3, gt=0, le=1)
    generator_units: tuple[PositiveInt, ...] = (40, 20)
    discriminator_units: tuple[PositiveInt, ...] = (64, 32)
    class_loss_weight: float = Field(0.03, ge=0)
    log_scale: bool = True


class AugmentationSettings(Settings):
    method: Literal["cgan", "smote"] = "cgan"
    rows_per_class: int = Field(16_000, ge=1, le=1_000_000)
    # A class with too few rows to learn from stops the run, or is kept as it is.
    rare_classes: Literal["refuse", "keep"] = "refuse"
    cgan: CganSettings = CganSettings()
    smote_neighbours: int = Field(5, ge=1, le=100)


class TableAugmentation(Settings):
    """Parameters of the augmentation pipeline, where it runs by itself."""
