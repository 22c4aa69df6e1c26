"""One event for each encounter, from its alerts."""

import numpy as np
import pandas as pd

from airside.learning.splits import TEST, TRAIN

_PAIR = ["flight_id_a", "flight_id_b"]
_NAMES = ["callsign_a", "callsign_b", "icao24_a", "icao24_b"]
_LABELS = [*_PAIR, *_NAMES]
_CLOSEST = ["closest_at", "closest_horizontal_m", "closest_vertical_m", "latitude", "longitude", "altitude"]
_PREDICTED = ["probability", "threshold", "time_to_conflict_s", "min_horizontal_m", "min_vertical_m"]
# After a longer silence, the same two flights are in a new encounter.
SAME_ENCOUNTER = pd.Timedelta(seconds=120)


def merge_encounters(rows: pd.DataFrame) -> pd.DataFrame:
    """Merge alerts, or pieces of encounters that were merged before, as at the edge between two partitions."""
    if "timestamp" in rows:
        is_seen = rows["seen_s"] > rows["time_to_conflict_s"]
        rows = rows.assign(first_alert=rows["timestamp"], last_alert=rows["timestamp"], alerts=1, is_seen=is_seen)
        rows = rows.assign(alerts_near_runway=rows["near_runway"].astype(int))
    rows = rows.sort_values([*_PAIR, "first_alert"], ignore_index=True)
    encounter = (~(rows["first_alert"] - rows.groupby(_PAIR)["last_alert"].shift() <= SAME_ENCOUNTER)).cumsum()
    merged = rows.groupby(encounter).agg(
        dict.fromkeys([*_LABELS, "source", "dataset", "is_seen", "last_alert"], "last")
        | {
            "first_alert": "min",
            "lost_at": "min",
            "margin": "min",
            "probability": "max",
            "alerts": "sum",
            "alerts_near_runway": "sum",
        }
    )
    closest = rows[[*_CLOSEST, "closeness"]].set_axis(encounter).sort_values("closeness", kind="stable")
    return merged.join(closest[~closest.index.duplicated()]).reset_index(drop=True)


def event_rows(encounters: pd.DataFrame) -> pd.DataFrame:
    """Whether separation was lost is empty where a track ends before the conflict was due."""
    events = merge_encounters(encounters).sort_values(["first_alert", *_PAIR], ignore_index=True)
    is_lost = events["lost_at"].notna()
    events = events.assign(
        separation_lost=is_lost.astype("boolean").where(is_lost | events["is_seen"]),
        warning_time_s=(events["lost_at"].fillna(events["closest_at"]) - events["first_alert"]).dt.total_seconds(),
        near_runway=events["alerts_near_runway"] >= events["alerts"] / 2,
    )
    outcome = ["alerts", "probability", "warning_time_s", "separation_lost", "lost_at", "margin"]
    return events[["first_alert", "last_alert", *_LABELS, *outcome, *_CLOSEST, "near_runway", "source", "dataset"]]


def alert_rows(alerts: pd.DataFrame) -> pd.DataFrame:
    """What was known at the time, without what came of it."""
    return alerts[["timestamp", *_PAIR, *_PREDICTED, *_NAMES, "near_runway", "source", "dataset"]]


def with_flight_facts(rows: pd.DataFrame, by_id: pd.DataFrame) -> pd.DataFrame:
    """With the user's own ids, `simulated` and `split`. `by_id` lists the flights, with their `split` if they have one.

    A pair is `test` only if the run learnt from neither flight.
    """
    a, b = (by_id.loc[rows[name]].set_axis(rows.index) for name in _PAIR)
    split = pd.Series(pd.NA, rows.index, "string")
    if "split" in by_id:
        split[:] = np.where((a["split"] == TEST) & (b["split"] == TEST), TEST, TRAIN)
    return rows.assign(
        given_id_a=a["given_id"].astype("string"),
        given_id_b=b["given_id"].astype("string"),
        simulated=a["simulated"].astype(bool),
        split=split,
    )
