"""A large text table reads as a small one does, wherever its rows stop being regular."""

import pandas as pd
import pyarrow as pa
import pytest

from airside.errors import AirsideError
from airside.readers import read_flights
from airside.readers.flights import opening
from airside.readers.table import regular_rows, text
from tests.support import flight

ROW = "2024-06-23 12:06:01+00:00,3944e1,{callsign},45.0,6.06,{altitude},450.0,90.7,0.0"


def row(callsign="AFR1", altitude=35_000):
    return ROW.format(callsign=callsign, altitude=altitude)


ODD_LINES = {
    "none": row(),
    "blank": "",
    "missing": row("None", "-"),
    "ground": row(altitude="ground"),
    "spaces": row(" AFR1 ", " 35000"),
    "quoted": row('"AF,R\n1"'),
    "short": row().rpartition(",")[0],
    "spare comma": row() + ",",
    "long": row() + ",1",
    "no number": row(altitude="high"),
    "no time": row().replace("12:06", "25:06"),
    "header": "timestamp,icao24,callsign,latitude,longitude,altitude,groundspeed,track,vertical_rate",
}


def outcome(path):
    try:
        points = read_flights(path)
    except AirsideError as error:
        return str(error)
    return points.astype(object).where(points.notna(), None).to_dict("list")


@pytest.mark.parametrize("odd", ODD_LINES)
def test_an_odd_line_in_a_later_piece_changes_neither_points_nor_message(tmp_path, monkeypatch, odd):
    lines = ["Flights of June", *flight().round(5).to_csv(index=False).splitlines()]
    lines.insert(75, ODD_LINES[odd])
    (path := tmp_path / "a.csv.zst").write_bytes(pa.compress("\r\n".join(lines).encode(), "zstd", asbytes=True))
    monkeypatch.setattr(opening, "_ROWS_A_PIECE", 50)
    as_small = outcome(path)

    monkeypatch.setattr(text, "_LARGE_BYTES", 0)
    monkeypatch.setattr(regular_rows, "_BYTES_A_BLOCK", 500)
    if odd in {"none", "missing"}:
        monkeypatch.setattr(pd, "read_csv", None)

    assert outcome(path) == as_small
    assert ("line 76" in as_small) == (odd in {"long", "no number", "no time"})
