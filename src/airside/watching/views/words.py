"""Each alert as a sentence."""

import re

import pandas as pd

from airside.flights.units import M_PER_FT, M_PER_NM
from airside.reporting.words import number
from airside.watching.alerts import Alert


def clock_time(time: pd.Timestamp | None) -> str:
    return "" if time is None or pd.isna(time) else f"{time:%Y-%m-%d %H:%M:%S}"


def aircraft_name(row: dict, suffix: str = "") -> str:
    labels = (row.get(f"{name}{suffix}") for name in ("callsign", "icao24", "flight_id"))
    return next(str(label) for label in labels if pd.notna(label))


def conflict_alerts(rows: pd.DataFrame | None) -> list[Alert]:
    alerts = []
    for row in [] if rows is None else rows.to_dict("records"):
        began, seconds = row.get("first_alert", row["timestamp"]), row["time_to_conflict_s"]
        when = f"may lose separation{'' if pd.isna(seconds) else f' in {seconds:.0f} s'}"
        when = "are inside the minimum now" if seconds == 0 else when
        across, between = row["min_horizontal_m"] / M_PER_NM, round(row["min_vertical_m"] / M_PER_FT, -1)
        text = (
            f"{aircraft_name(row, '_a')} and {aircraft_name(row, '_b')} {when} (chance {row['probability']:.0%}); "
            f"closest {number(across, '.1f')} NM and {number(between, ',.0f')} ft."
        )
        key = f"{row['flight_id_a']} {row['flight_id_b']} {began}"
        alerts.append(Alert("conflict", key, clock_time(row["timestamp"]), "conflict", text))
    return alerts


def holding_alerts(rows: pd.DataFrame | None) -> list[Alert]:
    alerts = []
    for row in [] if rows is None else rows.to_dict("records"):
        fix = "" if pd.isna(row["fix"]) else f" at {row['fix']}"
        airport = "" if pd.isna(row["airport"]) else f" for {row['airport']}"
        text = (
            f"{aircraft_name(row)} is holding{fix}{airport} at {number(round(row['altitude'], -2), ',.0f')} ft "
            f"over {place_words(row['latitude'], row['longitude'])}, since {row['start']:%H:%M}."
        )
        key = f"{row['flight_id']} {row['start']}"
        alerts.append(Alert("holding", key, clock_time(row["timestamp"]), "holding", text))
    return alerts


def place_words(latitude: float, longitude: float) -> str:
    return f"{abs(latitude):.2f}{'N' if latitude >= 0 else 'S'} {abs(longitude):.2f}{'E' if longitude >= 0 else 'W'}"


def scan_alerts(rows: pd.DataFrame | None) -> list[Alert]:
    """Moderate turbulence shows on the page, and is too common to be printed."""
    alerts = []
    for row in [] if rows is None else rows[rows["level"] != "moderate"].to_dict("records"):
        kind = "severe turbulence" if row["level"] == "severe" else row["level"].replace("_", " ")
        key = " ".join(row[name] for name in ("scan_id", "runway", "hazard", "level"))
        # The line begins with the kind and the time.
        text = re.sub(rf"(?i)^{kind} | at \d\d:\d\d UTC on [^.]*|[()]", "", row["message"])
        alerts.append(Alert("turbulence", key, clock_time(row["timestamp"]), kind, text))
    return alerts
