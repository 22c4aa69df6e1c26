"""Flights in JSON: tables, readsb's traces, and the snapshots of readsb and OpenSky."""

from pathlib import Path
from typing import Any

import pandas as pd

from airside.arrays import as_durations
from airside.errors import AirsideError
from airside.readers.flights.choice import NotFlights
from airside.readers.table import UserTable
from airside.readers.table.records import as_frame, load_json
from airside.readers.times import Clock, utc_times

_TRACE_FIELDS = [
    "offset_s",
    "latitude",
    "longitude",
    "altitude",
    "groundspeed",
    "track",
    "flags",
    "vertical_rate",
    "details",
]
_TRACE_DETAILS = {
    "callsign": "flight",
    "squawk": "squawk",
    "selected_altitude": "nav_altitude_mcp",
    "fms_altitude": "nav_altitude_fms",
    "selected_heading": "nav_heading",
}
_GEOMETRIC_ALTITUDE_FLAG = 8
# The first fields of a state vector in OpenSky's REST API.
_STATE_FIELDS = [
    "icao24",
    "callsign",
    "origin_country",
    "time_position",
    "last_contact",
    "longitude",
    "latitude",
    "baro_altitude",
    "on_ground",
    "velocity",
    "true_track",
    "vertical_rate",
    None,  # the sensors
    None,  # the geometric altitude
    "squawk",
]
SIDE_FILES = {"receiver.json", "receivers.json", "stats.json", "status.json", "outline.json"}


def read_json(path: Path, clock: Clock) -> pd.DataFrame | UserTable:
    """A readsb trace under our names, or any other table under its own."""
    if path.name in SIDE_FILES:
        raise NotFlights("a side file of readsb")
    content = load_json(path)
    recorded = read_records(path, content if isinstance(content, list) else [content], clock)
    return as_frame(path, content) if recorded is None else recorded[0]


def read_records(path: Path, records: list[Any], clock: Clock) -> tuple[pd.DataFrame | UserTable, list[int]] | None:
    """Traces or snapshots as one table, and the number of rows that each gave. None for any other content."""
    if not records or not all(isinstance(each, dict) for each in records):
        return None
    try:
        if all("trace" in each for each in records):
            return _traces(path, records, clock), [len(each["trace"]) for each in records]
        if all("states" in each and "time" in each for each in records):
            states = [[_named_state(state) for state in each["states"] or []] for each in records]
            return _with_positions(states, "latitude", "baro_altitude")
        if all(map(_is_snapshot, records)):
            heard = [[plane | {"now": each["now"]} for plane in _aircraft_in(each)] for each in records]
            return _with_positions(heard, "lat", "alt_baro")
    except AirsideError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise AirsideError(f"{path} is not a readable trace or snapshot ({error}). Mend it or move it.") from None
    return None


def _is_snapshot(content: dict[str, Any]) -> bool:
    return "now" in content and ("aircraft" in content or "ac" in content)


def _aircraft_in(snapshot: dict[str, Any]) -> list[dict[str, Any]]:
    return snapshot.get("aircraft") or snapshot.get("ac") or []


def _named_state(state: Any) -> dict[str, Any]:
    if isinstance(state, dict):
        return state
    return {name: value for name, value in zip(_STATE_FIELDS, state, strict=False) if name}


def _with_positions(
    snapshots: list[list[dict[str, Any]]], latitude: str, altitude: str
) -> tuple[pd.DataFrame, list[int]]:
    """A snapshot leaves out whatever was not heard, so a quiet one may lack whole columns."""
    placed = [[each for each in aircraft if each.get(latitude) is not None] for aircraft in snapshots]
    table = pd.DataFrame([each for aircraft in placed for each in aircraft])
    if table.empty:
        raise NotFlights("no positions")
    table = table if {altitude, "altitude"} & set(table) else table.assign(**{altitude: float("nan")})
    return table, list(map(len, placed))


def _traces(path: Path, traces: list[dict[str, Any]], clock: Clock) -> UserTable:
    cells = pd.DataFrame([entry[: len(_TRACE_FIELDS)] for each in traces for entry in each["trace"]])
    cells = cells.reindex(columns=range(len(_TRACE_FIELDS))).set_axis(_TRACE_FIELDS, axis=1).set_axis(cells.index + 1)
    headers = pd.DataFrame(
        [(each["timestamp"], each["icao"], each.get("t")) for each in traces],
        range(1, len(traces) + 1),
        ["timestamp", "icao24", "typecode"],
    )
    headers["timestamp"] = utc_times(UserTable(path, headers, {"timestamp": "timestamp"}, "point"), "timestamp", clock)
    cells[list(headers)] = headers.loc[headers.index.repeat([len(each["trace"]) for each in traces])].set_axis(
        cells.index
    )
    cells["timestamp"] += as_durations(cells["offset_s"].astype(float))
    is_geometric = cells["flags"].astype(float).fillna(0).astype(int) & _GEOMETRIC_ALTITUDE_FLAG > 0
    cells["altitude"] = cells["altitude"].mask(is_geometric & (cells["altitude"] != "ground"))
    details = [each if isinstance(each, dict) else {} for each in cells["details"].tolist()]
    for name, key in _TRACE_DETAILS.items():
        cells[name] = [each.get(key) for each in details]
    cells = cells.drop(columns=["offset_s", "flags", "details"])
    return UserTable(path, cells, {name: name for name in cells}, "point")
