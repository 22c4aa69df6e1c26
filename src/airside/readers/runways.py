"""Runways, in the layout of OurAirports' runways.csv."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.readers.sources import as_input
from airside.readers.table import read_table

_ENDS = ("le", "he")
_NAMES = ["airport_ident", *(f"{end}_ident" for end in _ENDS)]
_PLACES = [f"{end}_{name}_deg" for end in _ENDS for name in ("latitude", "longitude")]
_DISPLACED = [f"{end}_displaced_threshold_ft" for end in _ENDS]
_COLUMNS = dict.fromkeys(_NAMES, "string") | dict.fromkeys([*_PLACES, *_DISPLACED, "closed"], float)
_SPELLINGS = {name: [name, name.removesuffix("_deg").removesuffix("_ft")] for name in _COLUMNS} | {
    "airport_ident": ["airport_ident", "airport", "icao"]
}
_ADVICE = f"Runways need the columns of OurAirports' runways.csv: at least {', '.join([*_NAMES, *_PLACES])}."


def read_runways(files: Any) -> pd.DataFrame:
    """A row for each runway, with the names and positions of its two ends. `files` is a path, URL or table."""
    tables = [read_runways_file(path) for path in as_input("runways", files).paths]
    return (pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(_COLUMNS))).astype(_COLUMNS)


def read_runways_file(path: Path) -> pd.DataFrame:
    table = read_table(path, _SPELLINGS, [*_NAMES, *_PLACES], _ADVICE, [*_NAMES, "closed"])
    runways = table.cells[_NAMES].astype("string")
    for name in _PLACES:
        limit_deg = 90 if "latitude" in name else 180
        runways[name] = table.numbers(name, unit="deg", within=(-limit_deg, limit_deg))
    if runways[_PLACES].isna().any(axis=1).all():
        raise AirsideError(f"{path} has no runway with the positions of both its ends. {_ADVICE}")
    for name in _DISPLACED:
        runways[name] = table.numbers(name, unit="ft") if name in table.cells else np.nan
    closed = table.cells["closed"] if "closed" in table.cells else pd.Series("", runways.index)
    return runways.assign(closed=closed.astype("string").str.lower().isin(["1", "1.0", "true", "yes"]))
