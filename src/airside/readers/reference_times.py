"""Unimpeded times from the edge of the terminal area to landing, such as an earlier run wrote."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.readers.sources import as_input
from airside.readers.spelling.airports import designators, icao_codes
from airside.readers.table import EmptyTable, read_table

_KEYS = ["airport", "entry_sector", "runway"]
_SPELLINGS = {
    "airport": ["airport", "icao"],
    "entry_sector": ["entry_sector", "sector"],
    "runway": ["runway", "rwy"],
    "reference": ["reference_s", "reference", "reference_time"],
    "radius": ["radius_nm", "radius"],
}
_COLUMNS = dict.fromkeys(_KEYS, "string") | {"reference_s": float, "radius_nm": float}
_ADVICE = "Reference times need airport, entry_sector, runway and reference_s."


def read_reference_times(files: Any) -> pd.DataFrame:
    """Rows of `airport`, `entry_sector`, `runway`, `reference_s` and `radius_nm`. `files` is a path, URL or table."""
    files = as_input("reference_times", files)
    tables = [table for path in files.paths if (table := read_reference_times_file(path)) is not None]
    table = (pd.concat(tables) if tables else pd.DataFrame(columns=list(_COLUMNS))).astype(_COLUMNS)
    table = table.drop_duplicates([*_KEYS, "reference_s"], ignore_index=True)
    if len(twice := table[table.duplicated(_KEYS)]):
        airport, sector, runway = twice[_KEYS].iloc[0]
        raise AirsideError(
            f"reference_times: {files.name} has two times for {airport}, sector {sector}, runway {runway}. Keep one."
        )
    return table


def read_reference_times_file(path: Path) -> pd.DataFrame | None:
    try:
        table = read_table(path, _SPELLINGS, [*_KEYS, "reference"], _ADVICE, _KEYS)
    except EmptyTable:
        return None
    airport, runway = icao_codes(table.cells["airport"]), designators(table.cells["runway"])
    if airport.isna().any():
        table.refuse("airport", airport.isna(), "is no known ICAO or IATA code.")
    if runway.isna().any():
        table.refuse("runway", runway.isna(), "stands where a runway is needed, such as 27L.")
    bounds = table.cells["entry_sector"].astype("string").str.extract(r"^\s*(\d{1,3})°?\s*[-–]\s*(\d{1,3})°?\s*$")
    if (is_wrong := ~(bounds.astype(float) <= 360).all(axis=1)).any():
        table.refuse("entry_sector", is_wrong, "is no sector. Write its true bearings clockwise, as in 350-025.")
    first, end = ((bounds[side].astype(int) % 360).map("{:03d}".format) for side in (0, 1))
    return pd.DataFrame(
        {
            "airport": airport,
            "entry_sector": first + "-" + end,
            "runway": runway,
            "reference_s": table.numbers("reference", unit="s", needed=True, within=(60, 7200)),
            "radius_nm": table.numbers("radius", unit="NM") if "radius" in table.cells else np.nan,
        }
    )
