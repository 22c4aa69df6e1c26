"""The types, and perhaps the masses, of aircraft or of single flights."""

from pathlib import Path

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.readers.flights.points import as_labels
from airside.readers.sources import InputFiles
from airside.readers.table import read_table

_SPELLINGS = {
    "flight_id": ["flight_id"],
    "icao24": ["icao24", "aircraft_address", "hex"],
    "typecode": ["typecode", "aircraft_type", "type"],
    "mass": ["mass_kg", "mass"],
}
_COLUMNS = {"flight_id": "string", "icao24": "string", "typecode": "string", "mass_kg": float}
_ADVICE = "A table of aircraft needs icao24 or flight_id, and typecode. It may have mass_kg."
_KG_PER_LB = 0.45359237


def read_aircraft(files: InputFiles) -> pd.DataFrame:
    """Rows of `flight_id`, `icao24`, `typecode` and `mass_kg`, empty where not given."""
    tables = [read_aircraft_file(path) for path in files.paths]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)


def read_aircraft_file(path: Path) -> pd.DataFrame:
    table = read_table(path, _SPELLINGS, ["typecode"], _ADVICE, ["flight_id", "icao24", "typecode"])
    if not {"flight_id", "icao24"} & set(table.cells):
        raise AirsideError(f"{path} has no column icao24 or flight_id. {_ADVICE}")
    in_pounds = "lb" in table.headings.get("mass", "").lower()
    mass = table.numbers("mass", within=(500, 1.5e6)) * _KG_PER_LB**in_pounds if "mass" in table.cells else np.nan
    return as_labels(table).assign(mass_kg=mass)[list(_COLUMNS)].astype(_COLUMNS)
