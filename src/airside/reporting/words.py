"""Numbers as they read in sentences and tables."""

from typing import Any

import pandas as pd


def number(value: Any, layout: str = ".2f") -> str:
    """A number for a table or a sentence. What is unknown is a dash."""
    return "–" if pd.isna(value) or abs(value) == float("inf") else format(value, layout).replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
