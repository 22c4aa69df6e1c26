"""Numbers as they read in sentences and tables."""

from pathlib import PurePath
from typing import Any

import pandas as pd

UNKNOWN = "–"


def number(value: Any, layout: str = ".2f") -> str:
    """A number for a table or a sentence. What is unknown is a dash."""
    return UNKNOWN if pd.isna(value) or abs(value) == float("inf") else format(value, layout).replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: list[str], most: int = 3) -> str:
    """As in "A, B and C", or "A, B, C and 4 more"."""
    shown = [*names[:most], *[f"{len(names) - most} more"] * (len(names) > most)]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def mass(kilograms: float) -> str:
    return f"{kilograms / 1000:,.1f} t" if kilograms >= 1000 else f"{number(kilograms, '.0f')} kg"


def give_or_take(value: Any, error: Any, layout: str = ".2f") -> str:
    return f"{number(value, layout)} ± {number(error, layout)}".removesuffix(" ± –")


def short_name(dataset: str) -> str:
    """The last part of a path."""
    return PurePath(dataset).name or dataset
