"""The tables of scans and of approaches, in which a row opens its map."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from airside.flights.units import M_PER_NM
from airside.reporting import style
from airside.reporting.viewer import Band, Case, Cases, Chart, Column, Line, Span
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import CLASSES, NO_DATA
from airside.turbulence.report.cases.layers import Backdrop, of_scans, reach_m, spot, worst_mark
from airside.turbulence.report.maps import EDR_LABEL
from airside.turbulence.results.approaches import crossings, glide_paths

PAST_THRESHOLD = "Past the threshold (NM)"
_MOST_DRAWN = 48
_SCAN_COLUMNS = [
    Column("timestamp", "Start (UTC)"),
    Column("class", "Worst class"),
    Column("worst_edr", "Worst EDR", ".2f"),
    Column("worst_azimuth", "Its bearing (°)", "03.0f"),
    Column("worst_range_m", "Its range (m)"),
    Column("worst_height_m", "Its height (m)"),
    Column("median_edr", "Median EDR", ".2f"),
    Column("elevation_deg", "Elevation (°)", ".1f"),
    Column("seen_share", "Sectors with data", ".0%"),
]
_APPROACH_COLUMNS = [
    Column("runway", "Runway"),
    Column("timestamp", "Time (UTC)"),
    Column("class", "Class"),
    Column("edr", "EDR", ".2f"),
    Column("edr_low", "At least", ".2f"),
    Column("edr_high", "At most", ".2f"),
    Column("distance_to_threshold_m", "Before threshold (NM)", ".1f", M_PER_NM),
    Column("covered_share", "Final seen", ".0%"),
]


def _in_words(category: pd.Series) -> pd.Categorical:
    return pd.Categorical(category.fillna(NO_DATA), [NO_DATA, *CLASSES], ordered=True).rename_categories(
        {NO_DATA: "no data"}
    )


def scan_cases(edr: ChunkedTable, scans: pd.DataFrame, backdrop: Backdrop) -> Cases:
    rows = scans
    if len(scans):
        rows = scans.sort_values("worst_edr", ascending=False, ignore_index=True)
        seen_share = 1 - rows[f"sectors_{NO_DATA}"] / rows.filter(regex="^sectors_").sum(axis=1)
        rows = rows.assign(seen_share=seen_share, **{"class": _in_words(rows["worst_category"])})
    draw = partial(_scan_maps, edr=edr, backdrop=backdrop)
    caption = "Each sweep, the roughest first."
    return Cases("turbulence.scan_cases", caption, "sweep", rows, _SCAN_COLUMNS, ["scan_id"], draw, _MOST_DRAWN)


def _scan_maps(rows: pd.DataFrame, edr: ChunkedTable, backdrop: Backdrop) -> Iterator[tuple[Hashable, Case]]:
    by_scan = of_scans(edr, set(rows["scan_id"]))
    for index, scan in rows.iterrows():
        yield index, sweep_map(scan, by_scan[scan["scan_id"]], backdrop)


def sweep_map(scan: pd.Series, sectors: pd.DataFrame, backdrop: Backdrop) -> Case:
    chart = backdrop.map_of(scan, [backdrop.edr_layer(sectors, scan)], worst_mark(scan), reach_m(sectors, scan))
    return Case(f"Sweep {scan['scan_id']}", [chart], simulated=bool(scan["simulated"]))


def approach_cases(edr: ChunkedTable, scans: pd.DataFrame, approaches: pd.DataFrame, backdrop: Backdrop) -> Cases:
    rows = approaches.sort_values(["edr", "covered_share"], ascending=False, ignore_index=True)
    rows["class"] = _in_words(rows["category"])
    draw = partial(_approach_pictures, edr=edr, scans=scans, backdrop=backdrop)
    caption = "Each final in each sweep, the roughest first, with a 90% interval."
    key = ["runway", "scan_id"]
    return Cases("turbulence.approach_cases", caption, "final", rows, _APPROACH_COLUMNS, key, draw, _MOST_DRAWN)


def _approach_pictures(
    rows: pd.DataFrame, edr: ChunkedTable, scans: pd.DataFrame, backdrop: Backdrop
) -> Iterator[tuple[Hashable, Case]]:
    by_scan, scans = of_scans(edr, set(rows["scan_id"])), scans.set_index("scan_id")
    paths = {path.runway: path for path in glide_paths(backdrop.site, backdrop.approaches)}
    for index, row in rows.iterrows():
        path, scan, sectors = paths[row["runway"]], scans.loc[row["scan_id"]], by_scan[row["scan_id"]]
        # At each point, the worst of the sectors that overlap there.
        crosses = crossings(path, sectors, scan, backdrop.approaches)
        worst = sectors.iloc[np.where(crosses, sectors[["edr"]], -1).argmax(axis=0)]
        along = worst[["edr", "edr_low", "edr_high"]].round(3).reset_index(drop=True)
        along[~crosses.any(axis=0)] = np.nan
        past_nm = -path.distance_m / M_PER_NM
        layers = [
            Band("90% interval", past_nm, along["edr_low"], along["edr_high"]),
            Line("EDR", past_nm, along["edr"]),
        ]
        top = 1.1 * max(backdrop.thresholds.severe, along["edr_high"].fillna(0).max())
        chart = Chart(
            EDR_LABEL,
            [*layers, *backdrop.class_levels, backdrop.start_of_final, Span("threshold", 0.0, colour=style.INK)],
            PAST_THRESHOLD,
            (0, top),
        )
        place = {
            name: [np.interp(row["distance_to_threshold_m"], path.distance_m, getattr(path, name))]
            for name in ("latitude", "longitude")
        }
        mark = spot("worst on final", pd.DataFrame(place))
        ground = backdrop.map_of(scan, [backdrop.edr_layer(sectors, scan)], mark, reach_m(sectors, scan))
        notes = ["Nothing is known where the line is missing."] if row["covered_share"] < 1 else []
        title, facts = f"Turbulence on final to runway {row['runway']}", {"Sweep": row["scan_id"]}
        yield index, Case(title, [ground, chart], facts, notes, simulated=bool(row["simulated"]))
