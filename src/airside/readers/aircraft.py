"""The types, and perhaps the masses, of aircraft or of single flights."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.readers.flights.points import as_labels
from airside.readers.sources import as_input
from airside.readers.table import read_table

_SPELLINGS = {
    "flight_id": ["flight_id"],
    "icao24": ["icao24", "aircraft_address", "hex", "icao"],
    "typecode": ["typecode", "aircraft_type", "type"],
    "mass": ["mass_kg", "mass"],
}
_COLUMNS = {"flight_id": "string", "icao24": "string", "typecode": "string", "mass_kg": float}
_ADVICE = "A table of aircraft needs icao24 or flight_id, and typecode. It may have mass_kg."


def read_aircraft(files: Any) -> pd.DataFrame:
    """Rows of `flight_id`, `icao24`, `typecode` and `mass_kg`, empty where not given, from files or a table."""
    tables = [read_aircraft_file(path) for path in as_input("aircraft", files).paths]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)


def read_aircraft_file(path: Path) -> pd.DataFrame:
    table = read_table(path, _SPELLINGS, ["typecode"], _ADVICE, ["flight_id", "icao24", "typecode"])
    if not {"flight_id", "icao24"} & set(table.cells):
        raise AirsideError(f"{path} has no column icao24 or flight_id. {_ADVICE}")
    mass = table.numbers("mass", unit="kg", within=(200, 700_000)) if "mass" in table.cells else np.nan
    return as_labels(table).assign(mass_kg=mass)[list(_COLUMNS)].astype(_COLUMNS)
