"""The answer in one sentence, and in a few tiles."""

import pandas as pd

from airside.reporting.words import number
from airside.turbulence.classes import NO_DATA, SMOOTH_CLASSES
from airside.turbulence.report.profiles import at_height
from airside.turbulence.report.shear_words import ALERT_WORDS, alert_clause, alerts_of, at_time, on_final

_COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")


def worst_sector(scans: pd.DataFrame) -> pd.Series | None:
    """The scan that holds the strongest turbulence, with that sector's columns under their plain names."""
    if scans.empty or scans["worst_edr"].isna().all():
        return None
    scan = scans.loc[scans["worst_edr"].idxmax()]
    return pd.concat([scan[["scan_id"]], scan.filter(regex="^worst_").rename(lambda name: name.removeprefix("worst_"))])


def worst_anywhere(scans: pd.DataFrame, layer: pd.Series | None) -> pd.Series | None:
    """The worst sector of the PPIs or the worst `layer` of the stares and RHIs, whichever is rougher."""
    return max(
        (row for row in (worst_sector(scans), layer) if row is not None), key=lambda row: row["edr"], default=None
    )


def worst_approach(approaches: pd.DataFrame) -> pd.Series | None:
    return approaches.loc[approaches["edr"].idxmax()] if approaches["edr"].notna().any() else None


def from_lidar(sector: pd.Series) -> str:
    if "scan_kind" in sector:
        return at_height(sector["height_m"])
    return f"{sector['range_m'] / 1000:.1f} km {_COMPASS[round(sector['azimuth'] / 45) % 8]} of the LiDAR"


def headline(scans: pd.DataFrame, approaches: pd.DataFrame, shear: pd.DataFrame, layer: pd.Series | None = None) -> str:
    """What endangers an aircraft comes first: wind shear, then rough air on final, then rough air anywhere."""
    sector, approach, alerts = worst_anywhere(scans, layer), worst_approach(approaches), alerts_of(shear)
    if len(alerts):
        if approach is not None and approach["category"] not in SMOOTH_CLASSES:
            return f"{alert_clause(alerts.iloc[0])}; turbulence on finals reached {approach['category']}."
        return f"{alert_clause(alerts.iloc[0])}."
    of_shear = "no wind shear was seen" if (shear["alert"] != NO_DATA).any() else "wind shear was not assessed"
    if sector is None:
        return f"The signal is too weak, so the turbulence is unknown; {of_shear}."
    if approach is not None and approach["category"] not in SMOOTH_CLASSES:
        worst, place = approach, on_final(approach["runway"], approach["distance_to_threshold_m"])
    elif sector["category"] not in SMOOTH_CLASSES:
        worst, place = sector, from_lidar(sector)
    else:
        level = "nil" if sector["category"] == "nil" else "light at worst"
        return f"Turbulence was {level} wherever the LiDAR could see; {of_shear}."
    return f"Turbulence reached {worst['category']} {place} {at_time(worst['timestamp'])}; {of_shear}."


def worst_moment(scans: pd.DataFrame, approaches: pd.DataFrame, shear: pd.DataFrame) -> str:
    """The sweep that the headline is about."""
    alerts, approach, sector = alerts_of(shear), worst_approach(approaches), worst_sector(scans)
    if len(alerts):
        return alerts["scan_id"].iloc[0]
    if approach is not None and approach["category"] not in SMOOTH_CLASSES:
        return approach["scan_id"]
    return scans["scan_id"].iloc[0] if sector is None else sector["scan_id"]


def tiles(
    scans: pd.DataFrame, approaches: pd.DataFrame, shear: pd.DataFrame, layer: pd.Series | None = None
) -> dict[str, str]:
    alerts, is_judged = alerts_of(shear), shear["alert"] != NO_DATA
    found = {"Wind shear": "none seen" if is_judged.any() else "not assessed"}
    if len(alerts):
        worst = alerts.iloc[0]
        found = {f"Worst wind shear, runway {worst['runway']}": ALERT_WORDS[worst["alert"]]}
    if is_judged.any():
        change_kt = alerts["change_kt"].iloc[0] if len(alerts) else max(shear["change_kt"].dropna(), key=abs)
        label = "Its change of headwind" if len(alerts) else "Greatest change of headwind"
        found[label] = f"{number(change_kt, '+.0f')} kt"
    if len(approaches):
        found["Worst turbulence on final (EDR)"] = _class_and_edr(worst_approach(approaches))
    return found | {"Worst turbulence anywhere (EDR)": _class_and_edr(worst_anywhere(scans, layer))}


def _class_and_edr(row: pd.Series | None) -> str:
    return "no data" if row is None else f"{row['category']} ({row['edr']:.2f})"


def headline_metrics(
    scans: pd.DataFrame, approaches: pd.DataFrame, shear: pd.DataFrame, layer: pd.Series | None = None
) -> dict[str, float | None]:
    sector, approach = worst_anywhere(scans, layer), worst_approach(approaches)
    is_judged = (shear["alert"] != NO_DATA).any()
    return {
        "Worst EDR (m^⅔/s)": None if sector is None else sector["edr"],
        "Worst EDR on final (m^⅔/s)": None if approach is None else approach["edr"],
        "Greatest change of headwind (kt)": shear["change_kt"].abs().max() if is_judged else None,
        "Sweeps with a wind shear alert": alerts_of(shear)["scan_id"].nunique() if is_judged else None,
    }
