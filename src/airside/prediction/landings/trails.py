"""How the aircraft just ahead on the same route are faring. They tell of a delay long before they have landed."""

import numpy as np
import pandas as pd

from airside.prediction.landings.memory import MOTION, joined, similar_flights, stacked
from airside.prediction.landings.routes import CUSHION_S

LASTS_S = 1500.0
_KEPT = [*MOTION, "flight_id", "issued_s", "airport", "plain_s", "first_s"]


def trails_of(arrivals: pd.DataFrame, earlier: pd.DataFrame | None) -> pd.DataFrame:
    """These arrivals' rows, after those of the minutes before them."""
    return stacked(earlier, arrivals[_KEPT])


def still_of_use(trails: pd.DataFrame, now_s: float) -> pd.DataFrame:
    return trails[trails["issued_s"] >= now_s - LASTS_S]


def of_trails(arrivals: pd.DataFrame, trails: pd.DataFrame) -> pd.DataFrame:
    """By how much longer than our first estimate the leaders are taking from here, as the log of a ratio.

    `trails` end with these arrivals' own rows.
    """
    flight = pd.factorize(trails["flight_id"])[0]
    trails = trails.assign(ended_s=trails["issued_s"], ended_mark=flight, flight_id=flight)
    leaders = similar_flights(joined(None, trails), arrivals, ["flight_id", "airport", "plain_s", "first_s"], LASTS_S)
    follower = arrivals[["airport", "issued_s", "similar_stretch"]].assign(flight_id=flight[-len(arrivals) :])
    follower = follower.take(leaders["state"]).reset_index(drop=True)
    is_leader = (leaders["flight_id"] != follower["flight_id"]) & (leaders["airport"] == follower["airport"])
    leaders, follower = leaders[is_leader], follower[is_leader]
    latest = (
        pd.merge_asof(
            leaders[["flight_id"]].assign(issued_s=follower["issued_s"]).reset_index().sort_values("issued_s"),
            trails[["flight_id", "issued_s", "seconds", "first_s"]].sort_values("issued_s"),
            on="issued_s",
            by="flight_id",
        )
        .set_index("index")
        .sort_index()
    )
    flown_s = latest["seconds"] - leaders["seconds"]
    taking_s = flown_s + latest["first_s"] + CUSHION_S
    stretch = np.log(taking_s / (leaders["plain_s"] + CUSHION_S)) - follower["similar_stretch"]
    # A leader says more, the more of its way it has flown since.
    weights = np.sqrt(leaders["likeness"]) * np.exp(-leaders["age_s"] / 900) * flown_s / taking_s

    def total(values: pd.Series) -> np.ndarray:
        return np.bincount(leaders["state"], values, len(arrivals))

    surprise = np.log(taking_s / (leaders["first_s"] + CUSHION_S))
    return pd.DataFrame(
        {
            "leaders_stretch": total(weights * stretch) / (total(weights) + 0.1),
            "leaders_surprise": total(weights * surprise) / (total(weights) + 0.1),
            "leaders": total(weights),
        },
        arrivals.index,
    )
