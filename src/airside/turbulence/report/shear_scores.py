"""The validation page's section on wind shear."""

import pandas as pd

from airside.reporting.page import Grid, Section
from airside.reporting.words import number
from airside.turbulence.simulator.shear_trials import CHANGE_KT, EDR

_KIND_NAMES = {"microburst": "A microburst", "gust_front": "A gust front", "none": "Turbulence alone"}


def shear_scores_section(scores: pd.DataFrame) -> Section:
    rows = [
        {
            "On final": _KIND_NAMES[row["kind"]],
            "Sweeps": f"{row['sweeps']:,}",
            "Alerted": number(row["alerted"], ".0%"),
            "In the beam's view": f"{row['sweeps_in_view']:,}",
            "Of those, alerted": number(row["alerted_in_view"], ".0%"),
            "Median error of size": number(row["median_error"], ".0%"),
            "Sized within 15%": number(row["sized_within_15_percent"], ".0%"),
        }
        for row in scores.to_dict("records")
    ]
    method = (
        f"Made-up airfields, not yours, are scanned in moderate turbulence (EDR {EDR[0]:g} to {EDR[1]:g}), with noise, "
        f"buildings, cloud and folded velocities. Their outflows change the headwind on the glide path by "
        f"{CHANGE_KT[0]:g} to {CHANGE_KT[1]:g} kt. docs/validation/shear.md has a larger test."
    )
    return Section("Wind shear", [method, Grid("With turbulence alone, any alert is false.", rows)], simulated=True)
