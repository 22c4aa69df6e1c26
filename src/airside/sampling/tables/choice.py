"""The pipeline's saved model: which sampler won, and the evidence."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, get_args

from airside.errors import AirsideError
from airside.sampling.settings import Method
from airside.storage.models import read_model, write_model

FORMAT = 1


@dataclass(frozen=True)
class Choice:
    """No sampler is kept, since each describes only the table that it was fitted to."""

    method: str
    trained_on: dict[str, Any]
    scores: list[dict[str, Any]] = field(default_factory=list)  # a row for each method and baseline
    pictures: dict[str, Any] = field(default_factory=dict)  # the numbers behind them, from the first seed
    left_out: list[str] = field(default_factory=list)  # a sentence for each thing that was not compared

    def save(self, folder: Path) -> None:
        write_model(folder, FORMAT, {"choice": asdict(self)}, {})

    @classmethod
    def load(cls, folder: Path) -> "Choice":
        facts = read_model(folder, FORMAT)[0].get("choice", {})
        if facts.keys() != cls.__dataclass_fields__.keys() or facts["method"] not in get_args(Method):
            raise AirsideError(f"{folder} does not hold a choice of sampler. Run once without --tags=apply.")
        return cls(**facts)
