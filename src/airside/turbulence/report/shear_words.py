"""Wind shear in sentences, for the log and the page."""

import pandas as pd

from airside.flights.units import M_PER_NM
from airside.reporting.words import counted, listed
from airside.turbulence.classes import NO_DATA
from airside.turbulence.scans.runways import Runways
from airside.turbulence.settings import ShearSettings
from airside.turbulence.shear.corridors import ARRIVAL
from airside.turbulence.shear.ramps import ALERTS, MICROBURST, NONE, WIND_SHEAR
from airside.turbulence.shear.table import worst_first

ALERT_WORDS = {NONE: "none", WIND_SHEAR: "wind shear", MICROBURST: "microburst", NO_DATA: "no data"}
# Below this, a corridor that is judged still has a blind part worth a notice.
_WELL_COVERED_SHARE = 0.8


def alerts_of(shear: pd.DataFrame) -> pd.DataFrame:
    """The alerted rows, worst first."""
    return worst_first(shear[shear["alert"].isin(ALERTS[1:])])


def at_time(timestamp: pd.Timestamp) -> str:
    return f"at {timestamp:%H:%M} UTC on {timestamp.day} {timestamp:%b %Y}"


def on_final(runway: str, distance_m: float) -> str:
    return f"on final {distance_m / M_PER_NM:.1f} NM from runway {runway}"


def ramp_place(row: pd.Series) -> str:
    if row["distance_to_threshold_m"] > 0:
        return on_final(row["runway"], row["distance_to_threshold_m"])
    return f"over runway {row['runway']}" if row["corridor"] == ARRIVAL else f"on departure from runway {row['runway']}"


def alert_words(row: pd.Series) -> str:
    """As in "Microburst (33 kt loss) on final 1.5 NM from runway 09"."""
    change = f"{abs(row['change_kt']):.0f} kt {'loss' if row['change_kt'] < 0 else 'gain'}"
    return f"{ALERT_WORDS[row['alert']].capitalize()} ({change}) {ramp_place(row)}"


def alert_clause(row: pd.Series) -> str:
    return f"{alert_words(row)} {at_time(row['timestamp'])}"


def runway_lines(shear: pd.DataFrame) -> list[str]:
    """For the log: a line for each runway end."""
    lines = []
    for runway, rows in shear.groupby("runway"):
        alerts, seen, sweeps = alerts_of(rows), (rows["alert"] != NO_DATA).sum(), counted(len(rows), "sweep")
        if len(alerts):
            lines.append(f"Runway {runway}: alerts in {len(alerts):,} of {sweeps}. {alert_clause(alerts.iloc[0])}.")
        elif seen:
            lines.append(f"Runway {runway}: no wind shear. Its final was seen in {seen:,} of {sweeps}.")
        else:
            lines.append(f"Runway {runway}: no data, since no sweep saw enough of its final.")
    return lines


def shear_notices(shear: pd.DataFrame, runways: Runways, settings: ShearSettings) -> list[str]:
    """What is not known of wind shear, and why."""
    if shear.empty:
        return [f"Wind shear was not assessed, because {runways.lacking}."]
    notices, is_judged = [], shear["arrival_alert"] != NO_DATA
    judged_share = is_judged.groupby(shear["runway"]).mean()
    is_departure_seen = (shear["departure_alert"] != NO_DATA).groupby(shear["runway"]).any()
    blind = [
        f"{corridor} {runways_named(list(names))}"
        for corridor, names in (
            ("on final to", judged_share.index[judged_share == 0]),
            ("on departure from", is_departure_seen.index[~is_departure_seen]),
        )
        if len(names)
    ]
    if blind:
        notices.append(
            f"Wind shear was not assessed {', or '.join(blind)}. That needs signal along "
            f"{settings.approaches.min_covered_share:.0%} of the path, from a beam within "
            f"{settings.shear.most_askew_deg:g}° of its direction and {settings.approaches.height_tolerance_m:g} m "
            "of its height."
        )
    covered = shear[is_judged & (shear["corridor"] == ARRIVAL)].groupby("runway")["covered_share"].mean()
    for shares, sentence in (
        (covered, "Wind shear was assessed on only a part of the final to runway {}."),
        (judged_share[judged_share > 0], "Wind shear was assessed in only some of the sweeps for runway {}."),
    ):
        partly = [f"{runway} ({share:.0%})" for runway, share in shares.items() if share < _WELL_COVERED_SHARE]
        notices += [sentence.format(listed(partly, most=8))] if partly else []
    return notices


def runways_named(runways: list[str]) -> str:
    return f"runway{'s' if len(runways) > 1 else ''} {listed(runways, most=8)}"
