"""What holds on each runway now. A sweep's word stands until a later one that saw the same path, or until it is old."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from airside.reporting.viewer import Case
from airside.turbulence.classes import NO_DATA
from airside.turbulence.report.cases.edr import sweep_map
from airside.turbulence.report.cases.layers import Backdrop
from airside.turbulence.report.shear_words import ALERT_WORDS, alert_words, at_time, on_final, runways_named
from airside.turbulence.shear.corridors import ARRIVAL, DEPARTURE

_SHEAR_OF = {ARRIVAL: "arrival_alert", DEPARTURE: "departure_alert"}
_PLACE_OF = {ARRIVAL: "on arrival to", DEPARTURE: "on departure from"}
_TURBULENCE = "turbulence"
_URGENCY = {"moderate": 1, "severe": 2, "wind_shear": 3, "microburst": 4}
_KEY = ["runway", "hazard"]
_ALERT_COLUMNS = ["timestamp", *_KEY, "level", "scan_id", "message"]
_TYPES = dict.fromkeys(_ALERT_COLUMNS, "string") | {"timestamp": "datetime64[ns, UTC]", "value": float}


@dataclass(frozen=True)
class ScanPicture:
    """Without data that is fresh, every runway is `no_data`, and the tables of the latest scan are empty."""

    time: pd.Timestamp | None
    last_data: pd.Timestamp | None
    has_data: bool
    runways: pd.DataFrame  # `arrival_alert`, `departure_alert`, `turbulence` on final, `change_kt` and `edr`
    alerts: pd.DataFrame  # those in force, the most urgent first
    edr: pd.DataFrame  # of the latest sweep
    profile: pd.DataFrame  # of the latest scan
    case: Case | None  # that sweep's map

    @property
    def headline(self) -> str:
        if not self.has_data:
            return "No data." if self.last_data is None else f"No data: the last scan was {at_time(self.last_data)}."
        if len(self.alerts):
            return self.alerts["message"].iloc[0]
        if self.runways.empty:
            return "Scans are coming in, but no runway is known, so wind shear is not assessed."
        is_unseen = (self.runways[[_SHEAR_OF[ARRIVAL], _TURBULENCE]] == NO_DATA).any(axis=1)
        if not is_unseen.any():
            return "No alert: no wind shear, and light turbulence at worst, on the parts of the finals that were seen."
        unseen = runways_named(list(self.runways.loc[is_unseen, "runway"]))
        return f"No alert, but too little is seen of the final to {unseen}."


def hazards_of(tables: dict[str, pd.DataFrame], given: pd.DataFrame) -> pd.DataFrame:
    """A row for each thing that a sweep could judge on a runway, alert or not. `given` has the `end` of each sweep."""
    rows = []
    for _, row in tables["turbulence.shear"].iterrows():
        for corridor, hazard in _SHEAR_OF.items():
            level, is_described = row[hazard], row["corridor"] == corridor
            words = f"{ALERT_WORDS[level].capitalize()} {_PLACE_OF[corridor]} runway {row['runway']}"
            words = alert_words(row) if is_described and level in _URGENCY else words
            rows.append(_hazard(row, hazard, level, words, row["change_kt"] if is_described else np.nan))
    for _, row in tables["turbulence.approaches"].iterrows():
        place = on_final(row["runway"], row["distance_to_threshold_m"])
        words = f"{row['category'].capitalize()} turbulence (EDR {row['edr']:.2f}) {place}"
        rows.append(_hazard(row, _TURBULENCE, row["category"], words, row["edr"]))
    hazards = pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)
    hazards["end"] = given.set_index("scan_id")["end"].reindex(hazards["scan_id"]).array
    return hazards[hazards["level"] != NO_DATA].sort_values("end", kind="stable", ignore_index=True)


def _hazard(row: pd.Series, hazard: str, level: str, words: str, value: float) -> tuple:
    message = f"{words} {at_time(row['timestamp'])}." if level in _URGENCY else None
    return row["timestamp"], row["runway"], hazard, level, row["scan_id"], message, value


def new_alerts(held: pd.DataFrame, new: pd.DataFrame, stale: pd.Timedelta) -> pd.DataFrame:
    """Those of the `new` hazards that are worse than what was in force on their runway."""
    worse = []
    for at in np.flatnonzero(new["level"].isin(_URGENCY)):
        row = new.iloc[at]
        earlier = [
            (end, level)
            for table in (held, new.iloc[:at])
            for end, level in table.loc[(table[_KEY] == row[_KEY]).all(axis=1), ["end", "level"]].to_numpy()
            if row["timestamp"] - stale <= end <= row["end"]
        ]
        _, level = max(reversed(earlier), key=lambda each: each[0], default=(None, ""))
        worse += [at] if _URGENCY[row["level"]] > _URGENCY.get(level, 0) else []
    return new.iloc[worse][_ALERT_COLUMNS].reset_index(drop=True)


def picture_of(
    held: dict[str, pd.DataFrame], backdrop: Backdrop, now: pd.Timestamp | None, stale: pd.Timedelta
) -> ScanPicture:
    ends = held["given"].set_index("scan_id")["end"].dropna().sort_values(kind="stable")
    if now is not None:
        now = now.tz_convert("UTC") if now.tz else now.tz_localize("UTC")
        ends = ends[ends <= now + stale]  # a clock may be a little ahead, but a file from the future says nothing
    last_data = ends.iloc[-1] if len(ends) else None
    now = last_data if now is None else now
    fresh = ends.index[:0] if now is None else ends.index[ends >= now - stale]

    def latest(table: pd.DataFrame) -> pd.DataFrame:
        return table[table["scan_id"].isin(fresh[fresh.isin(table["scan_id"])][-1:])].reset_index(drop=True)

    hazards = held["hazards"][held["hazards"]["scan_id"].isin(fresh)]
    hazards = hazards.sort_values("end", kind="stable").drop_duplicates(_KEY, keep="last")
    alerts = hazards[hazards["level"].isin(_URGENCY)]
    alerts = alerts.sort_values("level", key=lambda level: -level.map(_URGENCY).astype(int), kind="stable")
    edr, sweep = latest(held["edr"]), latest(held["scans"])
    return ScanPicture(
        time=now,
        last_data=last_data,
        has_data=len(fresh) > 0,
        runways=_by_runway(hazards, list(backdrop.site.runway_ends)),
        alerts=alerts[_ALERT_COLUMNS].reset_index(drop=True),
        edr=edr,
        profile=latest(held["profiles"]),
        case=sweep_map(sweep.iloc[0], edr, backdrop) if len(sweep) else None,
    )


def _by_runway(hazards: pd.DataFrame, runways: list[str]) -> pd.DataFrame:
    rows = []
    for runway in runways:
        its = hazards[hazards["runway"] == runway].set_index("hazard")
        levels = {hazard: its["level"].get(hazard, NO_DATA) for hazard in (*_SHEAR_OF.values(), _TURBULENCE)}
        change_kt = max(its["value"].drop(_TURBULENCE, errors="ignore").dropna(), key=abs, default=np.nan)
        rows.append({"runway": runway, **levels, "change_kt": change_kt, "edr": its["value"].get(_TURBULENCE, np.nan)})
    return pd.DataFrame(rows, columns=["runway", *_SHEAR_OF.values(), _TURBULENCE, "change_kt", "edr"])
