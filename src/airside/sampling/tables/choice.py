"""The pipeline's saved model: which sampler won, and the evidence."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from airside.errors import AirsideError
from airside.sampling.settings import Method, TableAugmentation
from airside.storage.models import read_model, write_model

FORMAT = 1


@dataclass(frozen=True)
class Choice:
    """The `method` that a run chose, with its `scores`, as saved under 06_models/augmentation.

    No sampler is kept, since each describes only the table that it was fitted to.

        rows = Choice.load("data/06_models/augmentation").predict("mine.csv", "kind")
    """

    method: str
    trained_on: dict[str, Any]
    scores: list[dict[str, Any]] = field(default_factory=list)  # a row for each method and baseline
    pictures: dict[str, Any] = field(default_factory=dict)  # only in models that Airside 0.3 saved
    left_out: list[str] = field(default_factory=list)  # a sentence for each thing that was not compared

    def predict(
        self,
        table: Any,
        label: str,
        *,
        settings: TableAugmentation | None = None,
        timezone: str | None = None,
        seed: int = 0,
    ) -> pd.DataFrame:
        """The table with new rows by this sampler, made from all of its rows. `sampling.augment` has the details."""
        from airside.sampling.api import augment  # which imports this module

        return augment(table, label, self, settings=settings, timezone=timezone, seed=seed)

    def save(self, folder: Path) -> None:
        write_model(folder, FORMAT, {"choice": asdict(self)}, {})

    @classmethod
    def load(cls, folder: str | Path) -> "Choice":
        facts = read_model(Path(folder), FORMAT)[0].get("choice", {})
        if facts.keys() != cls.__dataclass_fields__.keys() or facts["method"] not in get_args(Method):
            raise AirsideError(f"{folder} does not hold a choice of sampler. Run once without --tags=apply.")
        return cls(**facts)
