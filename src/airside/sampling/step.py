"""Augmentation as a step of another pipeline: bring each class of a table up to a number of rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from airside.sampling.samplers.base import Sampler
from airside.sampling.samplers.methods import make_sampler
from airside.sampling.settings import AugmentationSettings
from airside.storage.models import pack_arrays, read_model, unpack_arrays, write_model

_LOSS_POINTS = 500
_WEIGHTS_FORMAT = 1


@dataclass(frozen=True)
class Weights:
    """A fitted CGAN's `weights_`. Other samplers leave it empty."""

    arrays: dict[str, np.ndarray]

    def save(self, folder: Path) -> None:
        shapes = {name: array.shape for name, array in self.arrays.items()}
        write_model(folder, _WEIGHTS_FORMAT, {"shapes": shapes}, {"weights.npz": pack_arrays(self.arrays)})

    @classmethod
    def load(cls, folder: Path) -> Self:
        _, files = read_model(folder, _WEIGHTS_FORMAT)
        return cls(unpack_arrays(files["weights.npz"]))


def augment_table(
    table: pd.DataFrame, label: str, settings: AugmentationSettings, seed: int
) -> tuple[pd.DataFrame, dict[str, Any], Weights]:
    """The table with new rows, marked in `synthetic`, the facts of how they were made, and the networks."""
    sampler = make_sampler(settings.method, settings, seed)
    counts = table[label].value_counts()
    too_rare = list(counts.index[counts < sampler.min_class_rows]) if settings.rare_classes == "keep" else []
    totals = {name: max(count, settings.rows_per_class) for name, count in counts.items() if name not in too_rare}
    augmented = table
    if len(counts) > 1 or settings.rare_classes == "refuse":
        features, labels = sampler.set_params(sampling_strategy=totals).fit_resample(
            table.drop(columns=label), table[label]
        )
        augmented = features.assign(**{label: labels})[table.columns]
    facts = {
        "method": settings.method,
        "rows_before": counts.to_dict(),
        "rows_after": augmented[label].value_counts().to_dict(),
        "too_rare": too_rare,
        "losses": loss_points(sampler),
    }
    is_new = np.arange(len(augmented)) >= len(table)
    return augmented.assign(synthetic=is_new), facts, Weights(getattr(sampler, "weights_", {}))


def loss_points(sampler: Sampler) -> list[list[float]]:
    """Enough of a fitted sampler's losses to draw, as [step, generator's, adversary's]. None if it has no networks."""
    losses = getattr(sampler, "losses_", np.empty((0, 2)))
    steps_a_point = max(len(losses) // _LOSS_POINTS, 1)
    return [[step + 1, *map(float, losses[step])] for step in range(0, len(losses), steps_a_point)]
