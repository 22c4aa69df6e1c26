"""The figures of charts.py as the page draws them, so that they zoom, and fit a phone."""

import numpy as np
import pandas as pd

from airside.airports.ground import with_ground
from airside.airports.places import airports
from airside.flights.units import M_PER_NM
from airside.holding.report import charts
from airside.holding.report.flights import KINDS
from airside.holding.report.summary import Body
from airside.reporting.style import GREEN, INK, PURPLE, SKY
from airside.reporting.viewer import Bars, Chart, Circle, Map, Marks, Span, Track

_MOST_HOLDINGS_DRAWN = 300


def arrival_maps(body: Body, runways: pd.DataFrame, radius_nm: float) -> list[Map]:
    busiest = body.arrivals["airport"].value_counts().index[: charts.MOST_MAPS]
    return [_arrival_map(body, airport, runways, radius_nm) for airport in busiest]


def _arrival_map(body: Body, airport: str, runways: pd.DataFrame, radius_nm: float) -> Map:
    routes, paths, holdings = (table[table["airport"] == airport] for table in (body.routes, body.paths, body.holdings))
    holding = paths.groupby(["flight_id", "start"]).ngroup()
    paths = paths[holding % (holding.nunique() // _MOST_HOLDINGS_DRAWN + 1) == 0]
    stacks = holdings.groupby("stack").agg({"latitude": "median", "longitude": "median", "start": "size"})
    labels = [f"{name}: {count:,}" for name, count in stacks["start"].items()]
    colours = charts.TRACK_COLOURS
    layers = [
        Track("arrival", _broken(routes, ["flight_id", "leg"], ["east_m", "north_m"]), colours["arrival"], width=0.6),
        *(
            Track(
                KINDS[kind], _broken(its, ["flight_id", "start"], ["latitude", "longitude"]), colours[kind], width=0.8
            )
            for kind, its in paths.groupby("kind")
        ),
        Circle(f"{radius_nm:g} NM", radius_nm * M_PER_NM),
        *([Marks("stack, and its holdings", stacks.assign(label=labels), INK, "diamond")] if labels else []),
    ]
    reach_nm = 1.1 * np.nanmax([radius_nm, *holdings["distance_nm"][holdings["stack"].notna()]])
    centre = (airports().at[airport, "latitude"], airports().at[airport, "longitude"])
    return with_ground(Map(layers, centre, reach_nm * M_PER_NM, title=airport, origin=airport), runways, [airport])


def _broken(points: pd.DataFrame, keys: list[str], columns: list[str]) -> pd.DataFrame:
    """With an empty row between one line and the next."""
    starts = np.flatnonzero(~points[keys].duplicated())[1:]
    return pd.DataFrame(np.insert(points[columns].to_numpy(float), starts, np.nan, axis=0), columns=columns)


def additional_by_hour(body: Body) -> list[Chart]:
    panels = []
    for label, means in charts.additional_minutes(body).items():
        bars = [
            Bars("holding", means.index, means["holding"], GREEN),
            Bars("other additional time", means.index, means["all"] - means["holding"], SKY),
        ]
        panels.append(Chart("Minutes per arrival", [*bars, *_gaps(label, means)], label))
    return panels


def holding_by_hour(body: Body) -> list[Chart]:
    panels = []
    for label, minutes in charts.holding_minutes(body).items():
        bars = [Bars(cause, minutes.index, minutes[cause], charts.CAUSE_COLOURS[cause]) for cause in minutes]
        panels.append(Chart("Minutes of holding", [*bars, *_gaps(label, minutes)], label))
    return panels


def _gaps(label: str, amounts: pd.DataFrame) -> list[Span]:
    return [Span("no data", step - 0.5, step + 0.5, PURPLE) for step in charts.missing_steps(label, amounts.index)]
