"""The sections about the user's scans."""

from typing import Any

import pandas as pd

from airside.readers.site import Site
from airside.readers.sources import InputFiles
from airside.reporting.page import Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, number
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import NO_DATA
from airside.turbulence.measuring.screening import Gate
from airside.turbulence.report.maps import scan_map, worst_over_time
from airside.turbulence.results.approaches import glide_paths
from airside.turbulence.scans.files import measured_again
from airside.turbulence.scans.survey import Survey, describe_scans
from airside.turbulence.settings import TurbulenceSettings

_MOST_MAPS = 6
_MOST_PANELS = 8


def with_interval(row: pd.Series) -> str:
    return f"{row['edr']:.2f} ({row['edr_low']:.2f} to {row['edr_high']:.2f})"


def when(timestamp: pd.Timestamp) -> str:
    return f"{timestamp:%Y-%m-%d %H:%M}"


def maps_section(
    files: InputFiles,
    edr: ChunkedTable,
    scans: pd.DataFrame,
    site: Site,
    settings: TurbulenceSettings,
) -> Section:
    """The roughest scan of each instrument, then of other files while there is room. Scraps of sweeps come last."""
    is_whole = scans["rays"] >= 0.5 * scans.groupby("source")["rays"].transform("max")
    ranked = scans.assign(is_whole=is_whole).sort_values(["is_whole", "worst_edr"], ascending=False)
    roughest = scans.sort_values("worst_edr", ascending=False).head(1)
    chosen = pd.concat([roughest, ranked.drop_duplicates("instrument"), ranked.drop_duplicates("source").head(3)])
    chosen = chosen.drop_duplicates("scan_id").head(_MOST_MAPS)
    sectors = edr.map(lambda chunk: chunk[chunk["scan_id"].isin(chosen["scan_id"])]).to_pandas()
    sweeps = measured_again(files, chosen, site, settings)
    parts: list[Any] = []
    for count, (_, row) in enumerate(chosen.iterrows(), start=1):
        measured = sweeps[row["scan_id"]]
        values = sectors.loc[sectors["scan_id"] == row["scan_id"], "edr"].to_numpy()
        png = scan_map(measured, values, glide_paths(site, settings.approaches), settings.thresholds, files.simulated)
        caption = (
            f"Scan {row['scan_id']}, {when(row['timestamp'])} UTC: {measured.instrument}. "
            "Sectors overlap by half, so each is drawn at its middle."
        )
        parts.append(Picture(f"scan_{count}", caption, png))
    worst = scans.filter(regex="^worst_").rename(columns=lambda name: name.removeprefix("worst_"))
    worst["timestamp"] = worst["timestamp"].fillna(scans["timestamp"])
    panels = {
        f"Worst sectors from {group['timestamp'].min():%Y-%m-%d}: {describe_scans(group)}": worst.loc[group.index]
        for group in _campaigns(scans)
        if len(group) > 1
    }
    if panels:
        png = worst_over_time(dict(list(panels.items())[:_MOST_PANELS]), settings.thresholds, files.simulated)
        caption = "Bars are 90% intervals. The worst of many sectors tends to be one that reads high."
        parts.append(Picture("worst_over_time", caption, png))
    return Section("Maps", parts, files.simulated)


def _campaigns(scans: pd.DataFrame) -> list[pd.DataFrame]:
    """Scans of one instrument with no long break between them, so that two far-apart days each get a time axis."""
    ordered = scans.sort_values(["instrument", "timestamp"])
    starts = (ordered["timestamp"].diff() > pd.Timedelta(days=1)) | (ordered["instrument"].diff() != 0)
    groups = starts.cumsum() if starts.sum() <= _MOST_PANELS else ordered["instrument"]
    return [group for _, group in ordered.groupby(groups)]


def approaches_section(approaches: pd.DataFrame, site: Site, settings: TurbulenceSettings, simulated: bool) -> Section:
    if approaches.empty:
        reason = "the LiDAR's position is unknown" if site.runway_ends else "no site with runway ends was given"
        return Section("Approaches", [f"Left out, because {reason}."])
    limits, rows = settings.approaches, []
    for runway, scans in approaches.groupby("runway"):
        worst = scans.loc[scans["edr"].idxmax()] if scans["edr"].notna().any() else None
        rows.append(
            {
                "Runway": str(runway),
                "Worst class": "no data" if worst is None else worst["category"],
                "EDR (90% interval)": "–" if worst is None else with_interval(worst),
                "When (UTC)": "–" if worst is None else when(worst["timestamp"]),
                "Before threshold (m)": "–" if worst is None else f"{worst['distance_to_threshold_m']:,.0f}",
                "Scans with data": f"{scans['edr'].count()} of {len(scans)}",
                "Approach seen": f"{scans['covered_share'].mean():.0%}",
            }
        )
    panels = {f"Approach to runway {runway}": scans for runway, scans in approaches.groupby("runway")}
    return Section(
        "Approaches",
        [
            f"Each approach is the last {limits.length_m:,.0f} m of a {limits.glide_deg:g}° glide path. A sector "
            f"counts where the path crosses it within {limits.height_tolerance_m:g} m of the beam's height. "
            "Nothing is known of the part that was not seen.",
            Grid("The worst turbulence on each approach.", rows, text_columns=2),
            Picture(
                "approaches",
                "The worst sector on each approach in each scan. Bars are 90% intervals.",
                worst_over_time(panels, settings.thresholds, simulated),
            ),
        ],
        simulated,
    )


def baseline_grid(scans: pd.DataFrame) -> Grid:
    rows = [
        {
            "Instrument": describe_scans(group),
            "Scans": f"{len(group):,}",
            "Reported": number(group["median_edr"].dropna().median(), ".3f"),
            "Pulse-corrected fit": number(group["median_edr_corrected_fit"].dropna().median(), ".3f"),
            "The paper's fit": number(group["median_edr_paper_fit"].dropna().median(), ".3f"),
            "Outer scale (m)": number(group["outer_scale_m"].dropna().median(), ",.0f"),
            "Noise (m/s)": number(group["noise_mps"].dropna().median()),
        }
        for _, group in scans.groupby("instrument")
    ]
    return Grid("Median EDR of these scans by each method, and what was fitted to them.", rows)


def dropped_section(scans: pd.DataFrame, left_out: pd.DataFrame, survey: Survey) -> Section:
    gates = {gate.name.lower().replace("_", " "): int(scans[f"gates_{gate.name.lower()}"].sum()) for gate in Gate}
    files = [
        {
            "File": row["source"],
            "Reason": row["reason"],
            "Left out": "the whole file" if row["whole_file"] else counted(row["rays"], "ray"),
        }
        for row in left_out.to_dict("records")
    ]
    return Section(
        "Assumed and dropped",
        [
            list(survey.assumptions),
            Grid(
                "What became of the gates.",
                [
                    {"Gates": name, "Count": f"{count:,}", "Share": f"{count / sum(gates.values()):.1%}"}
                    for name, count in gates.items()
                ],
            ),
            f"{counted(int(scans[f'sectors_{NO_DATA}'].sum()), 'sector')} had too few usable gates, or too much noise, "
            "for an estimate. They are no_data, which does not mean calm.",
            Grid("Files and rays that gave no sweep.", files, text_columns=2)
            if files
            else "No file or ray was skipped.",
        ],
    )
