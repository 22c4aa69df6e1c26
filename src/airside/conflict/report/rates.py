"""How often the traffic as flown raised alerts, by the model and by each baseline."""

from typing import Any

import numpy as np
import pandas as pd

from airside.conflict.alerts.events import event_rows
from airside.conflict.report.words import METHODS
from airside.conflict.training.evaluation import BASELINES
from airside.reporting.words import number, short_name
from airside.storage.tables import ChunkedTable

OURS = "Airside"


def rates_of(events: pd.DataFrame, hours: float) -> dict[str, Any]:
    """Events near a runway are only counted. Every other figure is without them."""
    others = events[~events["near_runway"]]
    is_lost = others["separation_lost"].fillna(False)
    return {
        "flight_hours": hours,
        "events": len(others),
        "lost": int(is_lost.sum()),
        "outcome_unknown": int(others["separation_lost"].isna().sum()),
        "near_runway": len(events) - len(others),
        "lost_near_runway": int(events["separation_lost"].sum() - is_lost.sum()),
        "events_per_hour": len(others) / (hours or np.nan),
        "alerts_per_hour": others["alerts"].sum() / (hours or np.nan),
        "median_warning_s": others["warning_time_s"][is_lost].median(),
    }


def rates_by_dataset(events: pd.DataFrame, replayed: dict[str, ChunkedTable]) -> list[dict[str, Any]]:
    hours = replayed["hours"].to_pandas().groupby("dataset")["flight_hours"].sum()
    theirs = replayed["baseline"].to_pandas()
    methods = {OURS: events} | {METHODS[name]: event_rows(theirs[theirs["method"] == name]) for name in BASELINES}
    return [
        {"dataset": dataset, "method": method, **rates_of(table[table["dataset"] == dataset], its_hours)}
        for dataset, its_hours in hours.items()
        for method, table in methods.items()
    ]


def rate_row(rates: dict[str, Any], *, with_method: bool) -> dict[str, str]:
    return {
        "Flights": short_name(rates["dataset"]),
        **({"Method": rates["method"]} if with_method else {}),
        "Events": f"{rates['events']:,}",
        "Events a flight hour": number(rates["events_per_hour"]),
        "Alerts a flight hour": number(rates["alerts_per_hour"], ".1f"),
        "Within the minima": f"{rates['lost']:,}",
        "Outcome unknown": f"{rates['outcome_unknown']:,}",
        "Median warning (s)": number(rates["median_warning_s"], ".0f"),
        "Near a runway": f"{rates['near_runway']:,}",
    }
