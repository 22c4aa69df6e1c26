"""A real table with rare classes: states of aircraft around Paris, labelled by how they turn next."""

from pathlib import Path

import numpy as np
import pandas as pd

from airside.arrays import wrap_deg
from airside.readers import read_flights

LABEL = "next_turn"
_STEP = pd.Timedelta(seconds=30)
_STEPS_AHEAD = 4
_TURN_DEG, _REVERSAL_DEG = 30, 120
_LEVEL_FT_PER_MIN = 300
_AEROPLANE_KT = 150
_MEASURED = ["latitude", "longitude", "altitude", "groundspeed", "track", "vertical_rate"]


def flight_states(points: pd.DataFrame) -> pd.DataFrame:
    """A state each 30 s of each airborne flight. Its label is from the next two minutes, which no column shows."""
    points = points[~points["onground"].astype(bool) & points["track"].notna()].sort_values("timestamp")
    points = points.assign(
        flight_id=points["callsign"].astype(str) + "_" + points["icao24"].astype(str),
        slot=points["timestamp"].dt.floor(_STEP),
    )
    states = points.drop_duplicates(["flight_id", "slot"]).sort_values(["flight_id", "slot"], ignore_index=True)
    # A helicopter circles for most of an hour, and would alone make up a fifth of the reversals.
    states = states[states.groupby("flight_id")["groundspeed"].transform("max") > _AEROPLANE_KT].reset_index(drop=True)
    before = states.groupby("flight_id")[["track", "slot"]].shift()
    turned_deg = pd.Series(wrap_deg(states["track"] - before["track"])).where(states["slot"] - before["slot"] == _STEP)
    # Summed step by step, since a turn may pass 180°.
    ahead_deg = np.abs(sum(turned_deg.groupby(states["flight_id"]).shift(-1 - step) for step in range(_STEPS_AHEAD)))
    climb = [-np.inf, -_LEVEL_FT_PER_MIN, _LEVEL_FT_PER_MIN, np.inf]
    table = states[["flight_id", "icao24", "timestamp", *_MEASURED]].assign(
        last_turn_deg=turned_deg,
        phase=pd.cut(states["vertical_rate"], climb, labels=["descent", "level", "climb"]),
        air_france=states["flight_id"].str.startswith("AFR"),
    )
    table[LABEL] = pd.cut(ahead_deg, [-1, _TURN_DEG, _REVERSAL_DEG, np.inf], labels=["straight", "turn", "reversal"])
    whole = dict.fromkeys(["altitude", "groundspeed", "vertical_rate"], 0)
    table = table.round({"latitude": 4, "longitude": 4, "track": 1, "last_turn_deg": 1} | whole)
    return table.astype(dict.fromkeys(whole, "Int64")).dropna(subset=LABEL).reset_index(drop=True)


def write_flight_states(folder: Path) -> None:
    """From the flights of traffic's `quickstart`, as they were received."""
    flight_states(read_flights("sample:quickstart")).to_csv(folder / "table.csv", index=False)
