"""Flights in JSON: records or columns as pandas writes them, and readsb's traces."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from airside.errors import AirsideError
from airside.readers.content import read_bytes
from airside.readers.table import UserTable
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


def is_json(head: str) -> bool:
    return head.lstrip()[:2].rstrip() in {"[", "{", "[{", '{"', "[]", "{}"}


def read_json(path: Path, head: str) -> pd.DataFrame | UserTable:
    """A readsb trace under our names, or any other table under its own."""
    try:
        text = read_bytes(path)
        first, *more = head.strip().splitlines()
        is_lines = bool(more) and first.startswith("{") and first.rstrip().endswith("}")
        content = [json.loads(line) for line in text.splitlines() if line.strip()] if is_lines else json.loads(text)
        if isinstance(content, dict) and "trace" in content:
            return _trace(path, content)
        if isinstance(content, dict) and {"columns", "data"} <= set(content):
            return pd.DataFrame(content["data"], columns=content["columns"])
        is_table = isinstance(content, list) or all(isinstance(each, list | dict) for each in content.values())
        return pd.DataFrame(content if is_table else None)
    except (ValueError, KeyError, TypeError, RecursionError, OSError, pa.ArrowException) as error:
        raise AirsideError(f"{path} is not a readable JSON table or trace ({error}). Mend it or move it.") from None


def _trace(path: Path, content: dict[str, Any]) -> UserTable:
    cells = pd.DataFrame([entry[: len(_TRACE_FIELDS)] for entry in content["trace"]])
    cells = cells.reindex(columns=range(len(_TRACE_FIELDS))).set_axis(_TRACE_FIELDS, axis=1).set_axis(cells.index + 1)
    header = UserTable(
        path, pd.DataFrame({"timestamp": [content["timestamp"]]}, [1]), {"timestamp": "timestamp"}, "point"
    )
    offsets = pd.to_timedelta((cells["offset_s"].astype(float) * 1000).round(), unit="ms")
    cells["timestamp"] = utc_times(header, "timestamp", Clock(None, None)).iloc[0] + offsets
    callsigns = [details.get("flight") if isinstance(details, dict) else None for details in cells["details"]]
    cells = cells.assign(callsign=callsigns, icao24=content["icao"], typecode=content.get("t"))
    cells = cells.drop(columns=["offset_s", "flags", "details"])
    return UserTable(path, cells, {name: name for name in cells}, "point")
