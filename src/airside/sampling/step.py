"""Bring each class of a table up to a number of rows."""

from typing import Any

import numpy as np
import pandas as pd

from airside.sampling.samplers.base import Sampler
from airside.sampling.samplers.methods import make_sampler
from airside.sampling.settings import AugmentationSettings

_LOSS_POINTS = 500


def augment_table(
    table: pd.DataFrame, label: str, settings: AugmentationSettings, seed: int
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table with new rows, marked in `synthetic`, and the facts of how they were made."""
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
    return augmented.assign(synthetic=np.arange(len(augmented)) >= len(table)), facts


def loss_points(sampler: Sampler) -> list[list[float]]:
    """Enough of a fitted sampler's losses to draw, as [step, generator's, adversary's]. None if it has no networks."""
    losses = getattr(sampler, "losses_", np.empty((0, 2)))
    steps_a_point = max(len(losses) // _LOSS_POINTS, 1)
    return [[step + 1, *map(float, losses[step])] for step in range(0, len(losses), steps_a_point)]
