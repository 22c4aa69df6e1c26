"""What a run knows about itself."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class RunContext:
    """What the shell knows about the run in progress."""

    parameters: dict[str, Any]
    environment: str
    trains: bool
    memo_folder: Path | None = None
