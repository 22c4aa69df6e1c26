"""The table of wind shear, in which a row opens its headwind profile."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.flights.units import M_PER_NM
from airside.readers.site import Site, opposite_end
from airside.reporting import style
from airside.reporting.viewer import Case, Cases, Chart, Column, Line, Span, Track
from airside.reporting.viewer.maps import Layer
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import NO_DATA
from airside.turbulence.report.cases.edr import PAST_THRESHOLD
from airside.turbulence.report.cases.layers import Backdrop, During, of_scans
from airside.turbulence.report.shear_words import ALERT_WORDS
from airside.turbulence.scans.ground import bearings, positions
from airside.turbulence.shear.corridors import ARRIVAL, STEP_M
from airside.turbulence.shear.ramps import ALERTS
from airside.turbulence.shear.table import worst_first

_MOST_DRAWN = 100
# So that a breath of wind does not fill the chart as a microburst would.
_LEAST_SPAN_KT = 40.0
_ALERT_COLOUR = "#e4007c"  # on neither map's scale
_COLUMNS = [
    Column("runway", "Runway"),
    Column("timestamp", "Start (UTC)"),
    Column("in_words", "Alert"),
    Column("corridor", "Corridor"),
    Column("change_kt", "Change of headwind (kt)", "+.0f"),
    Column("length_m", "Over (m)"),
    Column("distance_to_threshold_m", "Before threshold (NM)", ".1f", M_PER_NM),
    Column("f_factor", "F-factor", ".2f"),
    Column("covered_share", "Path seen", ".0%"),
]


def shear_cases(shear: pd.DataFrame, headwinds: ChunkedTable, scans: pd.DataFrame, backdrop: Backdrop) -> Cases:
    rows = worst_first(shear)
    rows["in_words"] = pd.Categorical(rows["alert"], [NO_DATA, *ALERTS], ordered=True).rename_categories(ALERT_WORDS)
    draw = partial(_profiles, headwinds=headwinds, scans=scans, backdrop=backdrop)
    caption = "The worst ramp for each runway end in each sweep, alerts first."
    return Cases("turbulence.shear_cases", caption, "profile", rows, _COLUMNS, ["runway", "scan_id"], draw, _MOST_DRAWN)


def _profiles(
    rows: pd.DataFrame, headwinds: ChunkedTable, scans: pd.DataFrame, backdrop: Backdrop
) -> Iterator[tuple[Hashable, Case]]:
    by_scan, scans = of_scans(headwinds, set(rows["scan_id"])), scans.set_index("scan_id")
    for index, row in rows.iterrows():
        seen = by_scan.get(row["scan_id"])
        seen = None if seen is None else seen[seen["runway"] == row["runway"]]
        panels = []
        if seen is not None and len(seen):
            panels = [headwind_chart(row, seen, backdrop)]
        facts = {
            "Arrival": ALERT_WORDS[row["arrival_alert"]],
            "Departure": ALERT_WORDS[row["departure_alert"]],
            "Runway seen": f"{row['runway_covered_share']:.0%}",
            "Sweep": row["scan_id"],
            "Elevation (°)": f"{scans.loc[row['scan_id'], 'elevation_deg']:.1f}",
        }
        note = "An aircraft flies from left to right. Nothing is known where the line is missing."
        notes = [note if panels else "The beam saw none of this path."]
        title = f"Headwind on {row['corridor']}, runway {row['runway']}"
        yield index, Case(title, panels, facts, notes, simulated=bool(row["simulated"]))


def headwind_chart(row: pd.Series, seen: pd.DataFrame, backdrop: Backdrop) -> Chart:
    """`seen` are the rows of `headwinds` behind this row of `shear`."""
    by_step = (
        seen["headwind_kt"].astype(float).set_axis((-seen["distance_to_threshold_m"] / STEP_M).round().astype(int))
    )
    by_step = by_step.reindex(range(by_step.index.min(), by_step.index.max() + 1))
    _, runway_m = _course_and_length(row["runway"], backdrop.site)
    layers: list[Layer] = [Span("runway", 0.0, runway_m / M_PER_NM, style.MUTED)]
    if row["corridor"] == ARRIVAL:
        layers.append(backdrop.start_of_final)
    if pd.notna(row["change_kt"]):
        start_nm, stop_nm = -_ramp_ends_m(row) / M_PER_NM
        layers.append(Span("worst ramp", start_nm, stop_nm, style.RED if row["alert"] in ALERTS[1:] else style.SKY))
    layers.append(Line("headwind", by_step.index * STEP_M / M_PER_NM, by_step))
    middle_kt, half_kt = (
        (by_step.max() + by_step.min()) / 2,
        max(1.15 * (by_step.max() - by_step.min()), _LEAST_SPAN_KT) / 2,
    )
    return Chart("Headwind (kt)", layers, PAST_THRESHOLD, (middle_kt - half_kt, middle_kt + half_kt))


def ramp_track(row: pd.Series, site: Site, during: During) -> Track:
    threshold, (course_deg, _) = site.runway_ends[row["runway"]], _course_and_length(row["runway"], site)
    latitude, longitude = positions(threshold.latitude, threshold.longitude, np.full(2, course_deg), -_ramp_ends_m(row))
    ends = pd.DataFrame({"latitude": latitude, "longitude": longitude})
    return Track("wind shear alert", ends, _ALERT_COLOUR, width=6, during=during)


def _ramp_ends_m(row: pd.Series) -> Floats:
    """Before the threshold, in the order of flight."""
    return row["distance_to_threshold_m"] + row["length_m"] * np.array([0.5, -0.5])


def _course_and_length(runway: str, site: Site) -> tuple[float, float]:
    near, far = site.runway_ends[runway], site.runway_ends[opposite_end(runway)]
    (course_deg,), (length_m,) = bearings(
        near.latitude, near.longitude, np.array([far.latitude]), np.array([far.longitude])
    )
    return course_deg, length_m
