"""The table of flights, and the picture that each opens: its track, holdings, altitude, weather and fuel."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from airside.airports.ground import with_ground
from airside.airports.places import airports
from airside.flights.frames import unix_seconds
from airside.flights.units import M_PER_NM
from airside.holding.causes.periods import PERIOD
from airside.holding.report.charts import TRACK_COLOURS
from airside.reporting.grid import Grid
from airside.reporting.viewer import Case, Cases, Chart, Circle, Column, Line, Map, Slider, Span, Track
from airside.reporting.words import UNKNOWN, number

KINDS = {"pattern": "holding pattern", "orbit": "orbit"}
_COLUMNS = (
    Column("name", "Flight"),
    Column("typecode", "Type"),
    Column("airport", "Airport"),
    Column("runway", "Runway"),
    Column("arrived", "Arrived (UTC)", "%Y-%m-%d %H:%M"),
    Column("stacks", "Stack"),
    Column("cause", "Cause at arrival"),
    Column("holding_s", "Holding (min)", ".1f", per=60),
    Column("additional_s", "Additional (min)", ".1f", per=60),
    Column("fuel_kg", "Holding fuel (kg)"),
    Column("additional_fuel_kg", "Additional fuel (kg)"),
)
MOST_DRAWN = 200
POINT_COLUMNS = ["flight_id", "timestamp", "latitude", "longitude", "altitude", "groundspeed"]
_STEP_S = 10
# A picture begins this long before the entry or the first holding. With neither, it has the last half hour.
_BEFORE, _WITHOUT_ENTRY = pd.Timedelta(minutes=4), pd.Timedelta(minutes=30)


@dataclass(frozen=True)
class Pictures:
    """`holdings` have the `row` of their flight. `periods` are in order of time.

    `points_of` reads the points of some flight ids.
    """

    holdings: pd.DataFrame
    periods: pd.DataFrame
    points_of: Callable[[pd.Series], pd.DataFrame]
    runways: pd.DataFrame
    radius_nm: float

    def __call__(self, rows: pd.DataFrame) -> Iterator[tuple[Hashable, Case]]:
        points = self.points_of(rows["flight_id"])
        tracks = points.groupby("flight_id", observed=True).indices
        points = points.drop(columns="flight_id")
        held = list(self.holdings[self.holdings["row"].isin(rows.index)].itertuples())
        for flight in rows.itertuples():
            holdings = [each for each in held if each.row == flight.Index]
            track = _way_in(points.take(tracks.get(flight.flight_id, [])), flight, holdings)
            if len(track) > 1:
                yield flight.Index, self._case(flight, track, holdings)

    def _case(self, flight: Any, track: pd.DataFrame, holdings: list[Any]) -> Case:
        times = track["timestamp"]
        spans = [Span(KINDS[each.kind], each.start, each.stop, TRACK_COLOURS[each.kind]) for each in holdings]
        entry = [Span(f"entry into {self.radius_nm:g} NM", flight.entered)] if pd.notna(flight.entered) else []
        weather = self._weather(flight, times.iloc[0], times.iloc[-1])
        panels: list[Map | Chart | Grid] = [
            self._map(flight, track, holdings),
            Chart("Altitude (ft)", [*spans, *entry, Line("", times, track["altitude"].round())]),
            Chart("Ground speed (kt)", [*spans, *entry, Line("", times, track["groundspeed"].round())]),
            Grid("Its holdings", list(map(_holding_cells, holdings)), text_columns=4),
            Grid("The weather", weather, text_columns=3),
        ]
        notes = [] if weather else ["No METAR is known for this time."]
        if pd.notna(flight.untimed_because):
            notes.append(f"It has no additional time: {flight.untimed_because}.")
        slider = Slider(times, opens_at=holdings[0].start if holdings else None, step_s=0.05)
        title = flight.name + (f" to {flight.airport}" if pd.notna(flight.airport) else ", with no arrival airport")
        return Case(title, panels, _facts(flight), notes, slider, bool(flight.simulated))

    def _map(self, flight: Any, track: pd.DataFrame, holdings: list[Any]) -> Map:
        places = track[["latitude", "longitude"]]
        laps = [
            Track(KINDS[each.kind], places[track["timestamp"].between(each.start, each.stop)], TRACK_COLOURS[each.kind])
            for each in holdings
        ]
        flown = Track("track", track, moves=True, label=flight.name)
        named = [each.stack for each in holdings if pd.notna(each.stack)]
        if pd.isna(flight.airport):
            return with_ground(Map.around(places, [flown, *laps]), self.runways, named)
        home = airports().loc[[flight.airport], ["latitude", "longitude"]]
        area = Circle(f"{self.radius_nm:g} NM", self.radius_nm * M_PER_NM, home)
        chart = Map.around(pd.concat([places, home]), [area, flown, *(replace(each, width=3) for each in laps)])
        return with_ground(chart, self.runways, [flight.airport, *named])

    def _weather(self, flight: Any, start: pd.Timestamp, stop: pd.Timestamp) -> list[dict[str, str]]:
        starts = self.periods["start"]
        periods = self.periods.iloc[starts.searchsorted(start.floor(PERIOD)) : starts.searchsorted(stop, "right")]
        return [
            {"Half hour": f"{each.start:%H:%M}", "Cause": each.cause, "METAR": each.metar}
            for each in (periods.itertuples() if len(periods) else ())
            if pd.notna(flight.airport) and (each.airport, each.simulated) == (flight.airport, flight.simulated)
        ]


def flight_cases(
    arrivals: pd.DataFrame,
    holdings: pd.DataFrame,
    periods: pd.DataFrame,
    points_of: Callable[[pd.Series], pd.DataFrame],
    runways: pd.DataFrame,
    radius_nm: float,
) -> Cases:
    """Of the published tables: each arrival, and each flight that held and is not seen to arrive."""
    rows = _with_unarrived(arrivals, holdings)
    holdings = holdings.assign(row=_row_of_each(holdings, rows))
    stacks = holdings.dropna(subset="stack").drop_duplicates(["row", "stack"])
    rows = rows.assign(
        name=rows["callsign"].fillna(rows["flight_id"]),
        stacks=(stacks["stack"] + ", ").groupby(stacks["row"]).sum().astype("string").str.removesuffix(", "),
        lost_s=np.fmax(rows["additional_s"], rows["holding_s"]),
    )
    reported = periods.dropna(subset="metar")[["airport", "simulated", "start", "cause", "metar"]]
    reported = reported.sort_values("start", kind="stable")
    return Cases(
        name="holding.flight_cases",
        caption="The flights, from the most time lost. Additional time includes the holding after the entry.",
        noun="flight",
        rows=rows.sort_values("lost_s", ascending=False, kind="stable"),
        columns=_COLUMNS,
        key=["flight_id", "arrived"],
        draw=Pictures(holdings, reported, points_of, runways, radius_nm),
        most_drawn=MOST_DRAWN,
    )


def _with_unarrived(arrivals: pd.DataFrame, holdings: pd.DataFrame) -> pd.DataFrame:
    by_flight = holdings[~holdings["flight_id"].isin(arrivals["flight_id"])].groupby("flight_id")
    labels = by_flight[["callsign", "typecode", "fuel_basis", "simulated"]].first()
    others = labels.join(by_flight[["holding_s", "fuel_kg", "co2_kg"]].sum(min_count=1)).reset_index()
    return pd.concat([arrivals, others], ignore_index=True) if len(others) else arrivals.reset_index(drop=True)


def _row_of_each(holdings: pd.DataFrame, rows: pd.DataFrame) -> pd.Series:
    """A flight may arrive twice. A holding goes with the next arrival, or else with the last."""
    pairs = holdings[["flight_id", "start"]].reset_index(names="holding")
    pairs = pairs.merge(rows[["flight_id", "arrived"]].reset_index(names="row"), on="flight_id")
    pairs = pairs.assign(is_past=pairs["arrived"] < pairs["start"], apart=(pairs["arrived"] - pairs["start"]).abs())
    return pairs.sort_values(["is_past", "apart"]).drop_duplicates("holding").set_index("holding")["row"]


def _way_in(points: pd.DataFrame, flight: Any, holdings: list[Any]) -> pd.DataFrame:
    entered = flight.entered if pd.notna(flight.entered) else flight.arrived - _WITHOUT_ENTRY
    start = min(filter(pd.notna, [entered, *(each.start for each in holdings)])) - _BEFORE
    stop = max(filter(pd.notna, [flight.arrived, *(each.stop for each in holdings)]))
    stop = stop if pd.notna(flight.arrived) else stop + _BEFORE
    seconds = unix_seconds(points["timestamp"])
    shown = np.flatnonzero((seconds >= start.timestamp()) & (seconds <= stop.timestamp()))
    return points.take(shown[np.diff(seconds[shown] // _STEP_S, append=np.inf) > 0])


def _holding_cells(holding: Any) -> dict[str, str]:
    return {
        "From": f"{holding.start:%H:%M:%S}",
        "Stack": _text(holding.stack),
        "Kind": KINDS[holding.kind],
        "Cause": holding.cause,
        "Minutes": number(holding.holding_s / 60, ".1f"),
        "Laps": number(holding.laps, ".0f"),
        "Altitude (ft)": number(holding.altitude, ",.0f"),
        "Fuel (kg)": number(holding.fuel_kg, ",.0f"),
    }


def _facts(flight: Any) -> dict[str, str]:
    return {
        "Entry sector": _text(flight.entry_sector),
        "From entry (min)": number(flight.terminal_s / 60, ".1f"),
        "Unimpeded (min)": number(flight.reference_s / 60, ".1f"),
        "Go-arounds": number(flight.go_arounds, ".0f"),
        "Additional CO₂ (kg)": number(flight.additional_co2_kg, ",.0f"),
        "Cost (€)": number(flight.cost_eur, ",.0f"),
        "Fuel basis": _text(flight.fuel_basis),
        "Weather event": _text(flight.weather_event),
        "flight_id": flight.flight_id,
    }


def _text(value: Any) -> str:
    return UNKNOWN if pd.isna(value) else str(value)
