"""What the tracks of all partitions show together."""

from dataclasses import dataclass

import pandas as pd

from airside.errors import AirsideError
from airside.flights.cleaning import clean_flights
from airside.holding.efficiency.measure import measure_flights
from airside.holding.efficiency.stacks import name_stacks
from airside.holding.efficiency.terminal_area import with_additional_time
from airside.holding.settings import HoldingSettings
from airside.readers.aircraft import read_aircraft
from airside.readers.sources import InputFiles
from airside.storage.tables import ChunkedTable

_ORDER = {
    "holdings": ["start", "flight_id"],
    "arrivals": ["arrived", "flight_id"],
    "slices": ["start", "flight_id", "holding_start"],
}
_MOST_POINTS_DRAWN = 200_000


@dataclass(frozen=True)
class Survey:
    holdings: pd.DataFrame
    arrivals: pd.DataFrame
    slices: pd.DataFrame
    paths: pd.DataFrame
    tally: dict[str, int]
    named: list[str]


def survey_flights(measured: dict[str, ChunkedTable], named: list[str], settings: HoldingSettings) -> Survey:
    """In an order that does not depend on the partitions. Tables with no rows still have their columns."""
    one_in = sum(map(len, measured["paths"])) // _MOST_POINTS_DRAWN + 1
    measured = measured | {"paths": measured["paths"].map(lambda chunk: chunk.head(len(chunk) // one_in).copy())}
    tables = {name: chunks.to_pandas() for name, chunks in measured.items()}
    if any(table.empty for table in tables.values()):
        tables = {name: tables[name] if len(tables[name]) else empty for name, empty in _no_rows(settings).items()}
    tables |= {name: tables[name].sort_values(keys, ignore_index=True) for name, keys in _ORDER.items()}
    tally = tables["tally"].sum().astype(int).to_dict()
    if named and tally["flights"] and tables["arrivals"].empty:
        raise AirsideError(
            f"airport: none of the {tally['flights']:,} flights arrives at {', '.join(named)}. "
            "Check the code, or leave it out to have each flight's airport inferred."
        )
    return Survey(
        tables["holdings"].assign(stack=name_stacks(tables["holdings"])),
        with_additional_time(tables["arrivals"], settings.terminal_area),
        tables["slices"],
        tables["paths"],
        tally,
        named,
    )


def _no_rows(settings: HoldingSettings) -> dict[str, pd.DataFrame]:
    times = pd.date_range("2000", periods=4, freq="10s")
    cruise = pd.DataFrame(
        {"timestamp": times, "latitude": 0.0, "longitude": [0, 0.02, 0.04, 0.06], "altitude": 30_000.0}
    )
    flights = clean_flights(cruise.assign(source="", dataset=""))
    return {
        name: table[:0] for name, table in measure_flights(flights, read_aircraft(InputFiles()), [], settings).items()
    }
