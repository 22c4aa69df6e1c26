"""Nodes of the augmentation pipeline."""

from __future__ import annotations

import logging
from typing import Any

from airside import sampling, storage
from airside.sampling.settings import AugmentationSettings

logger = logging.getLogger(__name__)


def augment(table: storage.Table, label: str, block: Any, seed: int) -> tuple[storage.Table, dict[str, Any]]:
    # Kedro cannot convert a block that lies inside another typed one, so that is done here.
    settings = AugmentationSettings.model_validate(block)
    logger.info("Augment each class to %s rows by %s", f"{settings.rows_per_class:,}", settings.method.upper())
    return sampling.augment_table(table, label, settings, seed)
