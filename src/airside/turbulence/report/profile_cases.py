"""The table of scans, in which a row opens its profile."""

from collections.abc import Hashable, Iterator
from functools import partial

import pandas as pd

from airside.flights.units import MPS_PER_KT
from airside.reporting import style
from airside.reporting.viewer import Case, Cases, Chart, Column, Line, Span
from airside.storage.tables import ChunkedTable
from airside.turbulence.report.maps import CLASS_COLOURS, EDR_LABEL
from airside.turbulence.settings import Thresholds

KIND_NAMES = {"ppi": "PPI", "rhi": "RHI", "stare": "stare", "dbs": "DBS cycle"}
_HEIGHT = "Height above the LiDAR (m)"
_MOST_DRAWN = 150
_COLUMNS = [
    Column("timestamp", "Start (UTC)"),
    Column("kind", "Scan"),
    Column("worst_class", "Worst class"),
    Column("edr", "Worst EDR", ".2f"),
    Column("height_m", "At height (m)"),
    Column("wind_speed_mps", "Strongest wind (kt)", per=MPS_PER_KT),
    Column("wind_direction_deg", "From (°)", "03.0f"),
    Column("wind_height_m", "Its height (m)"),
    Column("highest_m", "Seen up to (m)"),
]


def profile_cases(profiles: ChunkedTable, scans: pd.DataFrame, thresholds: Thresholds) -> Cases:
    """`scans` is the `summaries` of `profile_tables`."""
    rows = scans.sort_values(["edr", "wind_speed_mps"], ascending=False, ignore_index=True)
    rows = rows.assign(kind=rows["scan_kind"].map(KIND_NAMES), worst_class=rows["category"].fillna("no data"))
    caption = "Each scan's profile, the roughest first."
    draw = partial(_cases, profiles=profiles, thresholds=thresholds)
    return Cases("turbulence.profile_cases", caption, "scan", rows, _COLUMNS, ["scan_id"], draw, _MOST_DRAWN)


def _cases(wanted: pd.DataFrame, profiles: ChunkedTable, thresholds: Thresholds) -> Iterator[tuple[Hashable, Case]]:
    index_of = dict(zip(wanted["scan_id"], wanted.index, strict=True))
    for scan_id, rows in profiles.having("scan_id", index_of).to_pandas().groupby("scan_id", sort=False):
        yield index_of[scan_id], _case(str(scan_id), rows, thresholds)


def _case(scan_id: str, rows: pd.DataFrame, thresholds: Thresholds) -> Case:
    first, height_m, panels = rows.iloc[0], rows["height_m"], []
    if rows["edr"].notna().any():
        starts = thresholds.model_dump(exclude_none=True)
        layers = [
            Line("EDR", rows["edr"], height_m, marker_size=4),
            Line("90% interval, low", rows["edr_low"], height_m, style.SKY, "dot", 1.5),
            Line("90% interval, high", rows["edr_high"], height_m, style.SKY, "dot", 1.5),
            *(
                Span(f"Start of {name}", level, colour=CLASS_COLOURS[name])
                for name, level in starts.items()
                if level <= 1.5 * rows["edr_high"].max()
            ),
        ]
        panels.append(Chart(_HEIGHT, layers, EDR_LABEL, title="Turbulence", is_tall=True))
    if rows["wind_speed_mps"].notna().any():
        speed = Line("Speed", rows["wind_speed_mps"] / MPS_PER_KT, height_m, style.GREEN, marker_size=4)
        direction = Line("Direction", rows["wind_direction_deg"], height_m, style.GREEN, width=0, marker_size=4)
        panels.append(Chart(_HEIGHT, [speed], "Speed (kt)", title="Wind speed", is_tall=True))
        panels.append(Chart(_HEIGHT, [direction], "From (° true)", title="Wind direction", is_tall=True))
    angles = {f"{name.capitalize()} (°)": first[name] for name in ("azimuth", "elevation")}
    facts = {"Lasting (s)": f"{first['duration_s']:,.0f}"}
    facts |= {name: f"{angle:.1f}" for name, angle in angles.items() if pd.notna(angle)}
    notes = [f"At {count} of {len(rows)} heights, {note}." for note, count in rows["note"].value_counts().items()]
    return Case(f"Profile of {scan_id}", panels, facts, notes, simulated=bool(first["simulated"]))
