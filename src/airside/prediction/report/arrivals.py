"""Each arrival, as a case that opens to the estimates of its landing, and how good these were at each airport."""

from collections.abc import Hashable, Iterator
from functools import partial

import pandas as pd

from airside.airports.ground import with_ground
from airside.flights.selection import points_of_few
from airside.learning.splits import TEST
from airside.prediction.landings.scoring import BANDS, with_errors
from airside.prediction.report.prediction_cases import rows_of_flights, with_breaks
from airside.reporting.page import Grid, Section
from airside.reporting.style import INK, ORANGE
from airside.reporting.viewer import Band, Case, Cases, Chart, Column, Level, Line, Map, Marks, Slider, Track
from airside.reporting.words import UNKNOWN, number
from airside.storage.tables import ChunkedTable

NAME = "trajectory.arrival_cases"
_MOST_DRAWN = 50
_MINUTE = pd.Timedelta(minutes=1)
_COLUMNS = [
    Column("name", "Flight"),
    Column("airport", "Airport"),
    Column("runway", "Runway"),
    Column("first_issued_at", "First estimate (UTC)", "%Y-%m-%d %H:%M"),
    Column("first_landing_at", "Then expected", "%H:%M:%S"),
    Column("landing_at", "Last expected", "%H:%M:%S"),
    Column("landed_at", "Landed", "%H:%M:%S"),
    Column("distance_nm", "First from (NM)"),
    Column("ahead", "Most ahead"),
    Column("worst_s", "Worst miss (min)", ",.1f", per=60),
]
# How an arrival's estimates, or its rows of several chunks, become one row.
_SUMMARY = dict.fromkeys(["first_issued_at", "first_landing_at", "distance_nm", "simulated"], "first")
_SUMMARY |= dict.fromkeys(["callsign", "airport", "runway", "landing_at", "landed_at"], "last")
_SUMMARY |= dict.fromkeys(["ahead", "worst_s"], "max")


def arrival_cases(points: ChunkedTable, flights: pd.DataFrame, details: ChunkedTable, runways: pd.DataFrame) -> Cases:
    rows = details.map(_by_arrival).to_pandas().groupby("flight_id", as_index=False).agg(_SUMMARY)
    rows = rows.assign(name=rows["callsign"].fillna(rows["flight_id"]))
    rows = rows.sort_values(["worst_s", "first_issued_at"], ascending=False, ignore_index=True)
    caption = (
        "Each arrival, the largest misses first. The airport and runway are those of the last estimate. "
        "Estimates from the time that the model learnt from are not scored."
    )
    draw = partial(_draw, points, flights, details, runways)
    return Cases(NAME, caption, "arrival", rows, _COLUMNS, ["flight_id"], draw, _MOST_DRAWN)


def _by_arrival(estimates: pd.DataFrame) -> pd.DataFrame:
    estimates = estimates.assign(
        first_issued_at=estimates["issued_at"],
        first_landing_at=estimates["landing_at"],
        worst_s=_held_out(estimates)["error_s"].abs(),
    )
    return estimates.groupby("flight_id", as_index=False).agg(_SUMMARY)


def _held_out(estimates: pd.DataFrame) -> pd.DataFrame:
    return with_errors(estimates[estimates["split"] == TEST])


def landing_totals(details: ChunkedTable) -> pd.DataFrame:
    """Sums over the held-out estimates, by `simulated`, `airport` and `band` of distance."""
    keys = ["simulated", "airport", "band"]

    def totals(estimates: pd.DataFrame) -> pd.DataFrame:
        rows = _held_out(estimates)
        rows = rows.assign(airport=rows["true_airport"], miss_s=rows["error_s"].abs(), estimates=1)
        rows = rows.assign(runways=rows["runway_right"].notna())
        sums = ["estimates", "miss_s", "width_s", "covers", "airport_right", "runway_right", "runways"]
        return rows.groupby(keys, as_index=False)[sums].sum()

    return details.map(totals).to_pandas().groupby(keys, as_index=False).sum()


def arrivals_section(cases: Cases, totals: pd.DataFrame, simulated: bool) -> Section:
    totals = totals[totals["simulated"] == simulated]
    totals = totals.assign(all=totals.groupby("airport")["estimates"].transform("sum"), far=totals["band"] != BANDS[0])
    rows = [
        {
            "Airport": row["airport"],
            "Distance": row["band"],
            "Estimates": f"{row['estimates']:,}",
            "Mean miss (s)": number(row["miss_s"] / row["estimates"], ",.0f"),
            "Mean width of the 90% interval (s)": number(row["width_s"] / row["estimates"], ",.0f"),
            "Landed within it": number(row["covers"] / row["estimates"], ".0%"),
            "Airport right": number(row["airport_right"] / row["estimates"], ".0%"),
            "Runway right": number(row["runway_right"] / row["runways"], ".0%") if row["runways"] else UNKNOWN,
        }
        for row in totals.sort_values(["all", "airport", "far"], ascending=[False, True, True]).to_dict("records")
    ]
    caption = "How far to trust a landing time. These estimates were held out, and their landings were then seen."
    trust = [Grid(caption, rows, text_columns=2)] if rows else []
    return Section("Landings", [*trust, cases.where(cases.rows["simulated"] == simulated)], simulated)


def _draw(
    points: ChunkedTable, flights: pd.DataFrame, details: ChunkedTable, runways: pd.DataFrame, rows: pd.DataFrame
) -> Iterator[tuple[Hashable, Case]]:
    tables = ChunkedTable.of(points_of_few(points, flights, rows["flight_id"])), details
    flown, estimates = (rows_of_flights(table, rows["flight_id"]) for table in tables)
    for index, row in rows.iterrows():
        yield index, _case(row, flown[row["flight_id"]], estimates[row["flight_id"]], runways)


def _case(row: pd.Series, flown: pd.DataFrame, estimates: pd.DataFrame, runways: pd.DataFrame) -> Case:
    times, is_seen = estimates["issued_at"], pd.notna(row["landed_at"])
    zero = row["landed_at"] if is_seen else row["landing_at"]
    flown = with_breaks(flown[flown["timestamp"].between(times.iloc[0] - 2 * _MINUTE, times.iloc[-1] + 5 * _MINUTE)])
    above = [
        Track("flown", flown, INK, moves=True, label=row["name"]),
        Marks("holding", estimates[estimates["is_holding"]][["latitude", "longitude"]], ORANGE, size=5),
    ]
    expected, low, high = ((estimates[f"landing_{name}"] - zero) / _MINUTE for name in ("at", "low", "high"))
    against = [
        Band("90% interval", times, low, high),
        Line("estimate", times, expected, marker_size=5),
        Level("landed" if is_seen else "last estimate", 0),
    ]
    panels: list[Map | Chart] = [
        with_ground(Map.around(flown, above[: 1 + estimates["is_holding"].any()]), runways, [row["airport"]]),
        Chart(f"Minutes after {zero:%H:%M:%S}", against, "Issued (UTC)", title="Expected landing"),
        Chart("Altitude (ft)", [Line("flown", flown["timestamp"], flown["altitude"], INK)]),
    ]
    notes = [
        f"{each.airport} {each.runway}, {each.landing_at:%H:%M:%S} "
        f"({each.landing_low:%H:%M:%S} to {each.landing_high:%H:%M:%S}); "
        f"{each.distance_nm:.0f} NM out, {each.ahead} ahead"
        for each in estimates.fillna({"runway": "(runway unknown)"}).itertuples()
    ]
    last = estimates.dropna(subset="true_airport").tail(1).fillna({"true_runway": ""})
    landed = "".join(last["true_airport"] + " " + last["true_runway"]).strip() or "not seen"
    facts = {"Landed at": landed, "Flight id": row["flight_id"]}
    slider = Slider(times, notes=notes, step_s=0.4)
    return Case(row["name"], panels, facts, slider=slider, simulated=bool(row["simulated"]))
