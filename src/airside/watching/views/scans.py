"""The latest sweep, and what holds on each runway."""

import pandas as pd

from airside.flights.units import MPS_PER_KT
from airside.live import ScanPicture
from airside.reporting.grid import Grid
from airside.reporting.live.maps import plan_of
from airside.reporting.live.page import LiveView
from airside.reporting.viewer import Map
from airside.reporting.words import number
from airside.watching.views.words import clock_time

_MOST_HEIGHTS = 12


def scan_view(picture: ScanPicture) -> LiveView:
    in_force = [{"Alert": _words(row["level"]), "Now": row["message"]} for row in picture.alerts.to_dict("records")]
    runways = [
        {
            "Runway": row["runway"],
            "Shear on arrival": _words(row["arrival_alert"]),
            "Shear on departure": _words(row["departure_alert"]),
            "Turbulence on final": _words(row["turbulence"]),
            "Change of headwind (kt)": number(row["change_kt"], "+.0f"),
            "EDR": number(row["edr"]),
        }
        for row in picture.runways.to_dict("records")
    ]
    case, plan = picture.case, None
    if case and isinstance(chart := case.panels[0], Map):
        plan = plan_of(chart, f"{case.title}: EDR around the LiDAR. Grey and blank parts were not seen.")
    return LiveView(
        clock_time(picture.last_data),
        picture.headline,
        is_alerted=bool(in_force),
        plan=plan,
        grids=[Grid("In force", in_force, 2), Grid("Each runway", runways, 4), _profile(picture.profile)],
    )


def _profile(layers: pd.DataFrame) -> Grid:
    layers = layers.dropna(subset=["edr", "wind_speed_mps"], how="all").sort_values("height_m")
    rows = [
        {
            "Turbulence": _words(row["category"]),
            "Height (m)": number(row["height_m"], ",.0f"),
            "EDR": number(row["edr"]),
            "Wind from (°)": number(row["wind_direction_deg"], "03.0f"),
            "Wind (kt)": number(row["wind_speed_mps"] / MPS_PER_KT, ".0f"),
        }
        for row in layers[:: len(layers) // _MOST_HEIGHTS + 1][::-1].to_dict("records")
    ]
    return Grid("The latest scan, by height", rows, is_folded=True)


def _words(level: str) -> str:
    return "No data" if pd.isna(level) else level.replace("_", " ").capitalize()
