"""Each arrival, as a case that opens to the estimates of its landing, and how good these were at each airport."""

from collections.abc import Hashable, Iterator
from functools import partial

import pandas as pd

from airside.airports.ground import with_ground
from airside.prediction.landings.scoring import BANDS
from airside.prediction.report.digest import Digest
from airside.prediction.report.lookup import Lookup
from airside.prediction.report.prediction_cases import FLOWN, with_breaks
from airside.reporting.page import Grid, Section
from airside.reporting.style import INK, ORANGE
from airside.reporting.viewer import Band, Case, Cases, Chart, Column, Level, Line, Map, Marks, Slider, Track
from airside.reporting.words import UNKNOWN, number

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


def arrival_cases(digest: Digest, runways: pd.DataFrame) -> Cases:
    rows = digest.arrivals
    rows = rows.assign(name=rows["callsign"].fillna(rows["flight_id"]))
    rows = rows.sort_values(["worst_s", "first_issued_at"], ascending=False, ignore_index=True)
    caption = (
        "Each arrival, the largest misses first. The airport and runway are those of the last estimate. "
        "Estimates from the time that the model learnt from are not scored."
    )
    draw = partial(_draw, digest.lookup, runways)
    return Cases(NAME, caption, "arrival", rows, _COLUMNS, ["flight_id"], draw, _MOST_DRAWN)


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
    return Section("Landings", [*trust, cases], simulated)


def _draw(lookup: Lookup, runways: pd.DataFrame, rows: pd.DataFrame) -> Iterator[tuple[Hashable, Case]]:
    flown, estimates = (
        lookup.by_flight("points", rows["flight_id"], FLOWN),
        lookup.by_flight("details", rows["flight_id"]),
    )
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
    runways_used = estimates["runway"].fillna("(runway unknown)")
    clock = (estimates[f"landing_{name}"].dt.strftime("%H:%M:%S") for name in ("at", "low", "high"))
    cells = (estimates["airport"], runways_used, *clock, estimates["distance_nm"], estimates["ahead"])
    notes = list(map("{} {}, {} ({} to {}); {:.0f} NM out, {} ahead".format, *cells))
    seen = estimates[["true_airport", "true_runway"]].to_numpy(object, na_value="")
    landed = next((" ".join(each).strip() for each in seen[::-1] if each[0]), "not seen")
    facts = {"Landed at": landed, "Flight id": row["flight_id"]}
    slider = Slider(times, notes=notes, step_s=0.4)
    return Case(row["name"], panels, facts, slider=slider, simulated=bool(row["simulated"]))
