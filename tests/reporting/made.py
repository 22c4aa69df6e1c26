"""A report with every kind of layer, whose right picture is known by construction."""

import numpy as np
import pandas as pd

from airside.airports.ground import with_ground
from airside.reporting.page import Grid, Report, Section
from airside.reporting.style import GREEN, ORANGE, RED
from airside.reporting.viewer import (
    Area,
    Band,
    Bars,
    Case,
    Cases,
    Chart,
    Circle,
    Column,
    Level,
    Line,
    Map,
    Marks,
    Scale,
    Sectors,
    Slider,
    Span,
    Track,
)
from tests.browser import HOSTILE
from tests.support import NOON, flight

HEATHROW = (51.4706, -0.4619)
LINK = '<a href="https://example.invalid">x</a> &amp; %{x}'
QUOTED = """it's "$(x)" `y`; z"""
SCALE = Scale("EDR", [0.1, 0.2], [GREEN, ORANGE, RED])
SCANS = pd.date_range(NOON, periods=3, freq="5min")
MASSES = [
    {"Stack": f"stack {at}"} | {f"Fuel {n} (kg)": f"{210_216 + 20 * at + n:,}" for n in range(14)} for at in (0, 1)
]


def flights(count=250):
    number = np.arange(count)
    return pd.DataFrame(
        {
            "callsign": [HOSTILE, LINK, *(f"BAW{each}" for each in number[2:-1]), QUOTED],
            "start": NOON + pd.to_timedelta(number, "D"),
            "severity": pd.Categorical.from_codes(number % 3, ["low", "medium", "high"], ordered=True),
            "held_s": np.where(number == 2, np.nan, 600.0 * (number - 5)),
            "track": 90.0 * (number % 4),
        }
    )


def draw(rows):
    """Each flies from Heathrow at 360 kt, which is 6 NM a minute, and climbs 1,000 ft a minute."""
    for row in rows.itertuples():
        points = flight(*HEATHROW, row.track, seconds=240, step_s=60, start=row.start, speed_kt=360)
        points["altitude"] = 1000.0 * np.arange(5)
        times, altitude = points["timestamp"], points["altitude"]
        above = [
            Circle("10 NM", 18_520),
            Area("area", pd.DataFrame({"east_m": [0, 9e3, 9e3], "north_m": [0, 0, 9e3]})),
            Track(row.callsign, points, moves=True, ring_m=5556),
            Marks("end", points.tail(1).assign(label=row.callsign), RED, "x"),
        ]
        climb = [
            Band("interval", times, altitude - 300, altitude + 300),
            Line(row.callsign, times, altitude),
            Span("second minute", times[1], times[2]),
            Level("minimum", 1500),
        ]
        panels = [
            with_ground(Map(above, HEATHROW, 50_000, origin="EGLL")),
            Chart("Altitude (ft)", climb),
            Chart(row.callsign, [Bars("fuel", [row.callsign, "other"], [3, 4])], x_title="", title=row.callsign),
            Grid(row.callsign, [{"Name": row.callsign, "30": "1"}]),
        ]
        slider = Slider(pd.date_range(row.start, periods=9, freq="30s"), opens_at=times[1], step_s=0.01)
        yield row.Index, Case(row.callsign, panels, {"Called": row.callsign}, [row.callsign], slider)


def flight_cases():
    columns = [
        Column("callsign", "Callsign"),
        Column("start", "Start", "%d %b %Y"),
        Column("severity", "Severity"),
        Column("held_s", "Held (min)", per=60),
    ]
    return Cases("made.flight_cases", "Flights.", "flight", flights(), columns, ["callsign", "start"], draw, 4)


def scans():
    cells = pd.DataFrame({"azimuth_deg": [90.0, 180.0], "width_deg": 30.0, "near_m": 1000.0, "far_m": 2000.0})
    values = [[0.05, 0.05], [0.2, np.nan], [0.15, 0.15]]
    layers = [
        Sectors("", cells.assign(value=its), SCALE, during=(at, at)) for at, its in zip(SCANS, values, strict=True)
    ]
    return Case("Scans", [Map(layers, None, 2500, "km")], slider=Slider(SCANS, SCANS[1], ["first", "worst", "last"]))


def report():
    sections = [
        Section("Flights", [flight_cases()]),
        Section("Scans", [scans(), Grid("Wide and folded.", MASSES, is_folded=True)]),
    ]
    record = {"parameters": {"out": "my results"}, "versions": {"airside": "0"}, "finished_at": "today"}
    headline, tiles = f"{HOSTILE} held longest.", {"Longest": HOSTILE}
    return Report("Made", headline, "", True, tiles, sections, {}, record | {"notices": ["Unread."]}, notices=[HOSTILE])
