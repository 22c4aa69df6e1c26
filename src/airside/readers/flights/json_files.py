"""Flights in JSON: tables, readsb's traces, and the snapshots of readsb and OpenSky."""

from pathlib import Path
from typing import Any

import pandas as pd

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
_SIDE_FILES = {"receiver.json", "receivers.json", "stats.json", "status.json", "outline.json"}


def read_json(path: Path, clock: Clock) -> pd.DataFrame | UserTable:
    """A readsb trace under our names, or any other table under its own."""
    if path.name in _SIDE_FILES:
        raise NotFlights("a side file of readsb")
    content = load_json(path)
    records = content if isinstance(content, list) else [content]
    try:
        if isinstance(content, dict) and "trace" in content:
            return _trace(path, content, clock)
        if records and all(isinstance(each, dict) and "states" in each and "time" in each for each in records):
            states = [state for each in records for state in each["states"] or []]
            return _with_positions([_named_state(state) for state in states], "latitude", "baro_altitude")
        if records and all(_is_snapshot(each) for each in records):
            heard = [plane | {"now": each["now"]} for each in records for plane in _aircraft_in(each)]
            return _with_positions(heard, "lat", "alt_baro")
    except AirsideError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise AirsideError(f"{path} is not a readable trace or snapshot ({error}). Mend it or move it.") from None
    return as_frame(path, content)


def _is_snapshot(content: Any) -> bool:
    return isinstance(content, dict) and "now" in content and ("aircraft" in content or "ac" in content)


def _aircraft_in(snapshot: dict[str, Any]) -> list[dict[str, Any]]:
    return snapshot.get("aircraft") or snapshot.get("ac") or []


def _named_state(state: Any) -> dict[str, Any]:
    if isinstance(state, dict):
        return state
    return {name: value for name, value in zip(_STATE_FIELDS, state, strict=False) if name}


def _with_positions(aircraft: list[dict[str, Any]], latitude: str, altitude: str) -> pd.DataFrame:
    """A snapshot leaves out whatever was not heard, so a quiet one may lack whole columns."""
    table = pd.DataFrame([each for each in aircraft if each.get(latitude) is not None])
    if table.empty:
        raise NotFlights("no positions")
    return table if {altitude, "altitude"} & set(table) else table.assign(**{altitude: float("nan")})


def _trace(path: Path, content: dict[str, Any], clock: Clock) -> UserTable:
    cells = pd.DataFrame([entry[: len(_TRACE_FIELDS)] for entry in content["trace"]])
    cells = cells.reindex(columns=range(len(_TRACE_FIELDS))).set_axis(_TRACE_FIELDS, axis=1).set_axis(cells.index + 1)
    header = UserTable(
        path, pd.DataFrame({"timestamp": [content["timestamp"]]}, [1]), {"timestamp": "timestamp"}, "point"
    )
    offsets = pd.to_timedelta((cells["offset_s"].astype(float) * 1000).round(), unit="ms")
    cells["timestamp"] = utc_times(header, "timestamp", clock).iloc[0] + offsets
    is_geometric = cells["flags"].astype(float).fillna(0).astype(int) & _GEOMETRIC_ALTITUDE_FLAG > 0
    cells["altitude"] = cells["altitude"].mask(is_geometric & (cells["altitude"] != "ground"))
    for name, key in _TRACE_DETAILS.items():
        cells[name] = [details.get(key) if isinstance(details, dict) else None for details in cells["details"]]
    cells = cells.assign(icao24=content["icao"], typecode=content.get("t"))
    cells = cells.drop(columns=["offset_s", "flags", "details"])
    return UserTable(path, cells, {name: name for name in cells}, "point")
