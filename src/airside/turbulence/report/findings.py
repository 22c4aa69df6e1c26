"""The section on what was fitted to the user's scans, what was assumed of them, and what was dropped."""

import pandas as pd

from airside.reporting.page import Grid, Section
from airside.reporting.words import counted, number
from airside.turbulence.calibration import Calibration
from airside.turbulence.classes import NO_DATA
from airside.turbulence.measuring.screening import Gate
from airside.turbulence.scans.survey import Survey, describe_scans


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


def dropped_section(
    scans: pd.DataFrame, left_out: pd.DataFrame, survey: Survey, calibrations: tuple[Calibration, ...]
) -> Section:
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
            [*survey.assumptions, *map(str, calibrations)],
            baseline_grid(scans),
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
