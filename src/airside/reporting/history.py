"""history.jsonl: a line for each report that a run has written, so that runs can be compared."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ValidationError

HISTORY = "history.jsonl"


class PastRun(BaseModel):
    pipeline: str
    finished_at: datetime
    mode: str
    environment: str
    badge: str  # whether its data was real, simulated or both
    headline: str
    headline_metrics: dict[str, float | None]


def with_run(history: bytes | None, pipeline: str, metrics: Mapping[str, Any], record: Mapping[str, Any]) -> str:
    """The history with one more line, made of a report's metrics.json and run.json. Earlier lines stay as they are."""
    run = PastRun.model_validate({**record, **metrics, "pipeline": pipeline, "headline": metrics["finding"]})
    earlier = [line.decode(errors="replace") for line in (history or b"").splitlines()]
    return "".join(f"{line}\n" for line in [*earlier, run.model_dump_json()])


def past_runs(history: bytes | None) -> list[PastRun]:
    """Oldest first. A line that was damaged by hand is passed over, as no result depends on it."""
    runs = []
    for line in (history or b"").splitlines():
        try:
            runs.append(PastRun.model_validate_json(line))
        except ValidationError:
            continue
    return runs
