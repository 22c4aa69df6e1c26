"""What is known of an arrival: its way to the runway, how similar flights fared, and the traffic ahead of it."""

import numpy as np
import pandas as pd

from airside.prediction.landings.destinations import bound_for, may_be_arriving
from airside.prediction.landings.memory import similar_flights
from airside.prediction.landings.routes import CUSHION_S, Route
from airside.prediction.landings.runway_choice import choose_runways

# Between landings on one runway: at 36 an hour, and at 29 as among heavies or with departures in between.
_SPACING_S, _LONG_SPACING_S = 100.0, 125.0
# What the plain time weighs, in similar past flights.
_PLAIN_VOTES = 0.1
_ORBIT_DEG = 200.0
_TOUCHING_DOWN_S = 5.0
_OF_SIMILAR = ["operator", "is_passing", "airport", "runway", "bearing_deg"]
_OF_SIMILAR += ["altitude", "groundspeed", "left_s", "plain_s"]


def describe_arrivals(
    states: pd.DataFrame, memory: pd.DataFrame, seen: pd.DataFrame, runways: pd.DataFrame
) -> pd.DataFrame:
    """The states that are arrivals, with their airport, runway and features. They must be all of their minutes'."""
    states = states[may_be_arriving(states)].reset_index(drop=True)
    similar = similar_flights(memory, states, _OF_SIMILAR)
    arrivals = states.join(bound_for(states, similar, seen, runways), how="inner")
    similar = similar[similar["airport"] == similar["state"].map(arrivals["airport"])]
    targets = choose_runways(arrivals, similar, seen, runways)
    route, earlier = Route.of(arrivals, targets), Route.of(arrivals, targets, "_then")
    arrivals = arrivals.join(targets[["runway", "bearing_deg", "runway_probability", "direction_probability"]]).assign(
        plain_s=route.seconds,
        length_nm=route.length_nm,
        before_nm=route.before_nm,
        aside_nm=route.aside_nm,
        off_route_deg=route.off_route_deg,
        height_ft=route.height_ft,
        steepness=route.steepness,
        pace=route.pace,
        lost_s=arrivals["seconds"] - arrivals["seconds_then"] - (earlier.seconds - route.seconds),
        is_holding=arrivals["turned_deg"] > _ORBIT_DEG,
    )
    arrivals = arrivals.join(_of_similar(arrivals, similar, targets))
    arrivals["first_s"] = (arrivals["plain_s"] + CUSHION_S) * np.exp(arrivals["similar_stretch"]) - CUSHION_S
    arrivals = arrivals[arrivals["seconds"] + arrivals["plain_s"] > arrivals["issued_s"] + _TOUCHING_DOWN_S]
    return _with_queue(arrivals.reset_index(drop=True))


def _of_similar(arrivals: pd.DataFrame, similar: pd.DataFrame, targets: pd.DataFrame) -> pd.DataFrame:
    """By how much flights that landed the same way took longer than their plain time, as the log of a ratio."""
    turn = np.radians(similar["bearing_deg"] - similar["state"].map(targets["bearing_deg"]))
    similar = similar[np.cos(turn) > 0.9]
    state = arrivals.index.get_indexer(similar["state"])
    stretch = np.log((similar["left_s"].clip(lower=0) + CUSHION_S) / (similar["plain_s"] + CUSHION_S)).to_numpy()
    likeness, age_s = similar["likeness"].to_numpy(), similar["age_s"].to_numpy()

    def mean(values: np.ndarray, weights: np.ndarray, plain_votes: float = _PLAIN_VOTES) -> np.ndarray:
        total = np.bincount(state, weights, len(arrivals)) + plain_votes
        return np.bincount(state, weights * values, len(arrivals)) / total

    weights = likeness * (0.3 + np.exp(-age_s / 3600))
    usual = mean(stretch, weights)
    # One flight that held or went around says little of the next.
    robust = mean(stretch, weights / (1 + ((stretch - usual[state]) / 0.15) ** 2))
    recent = np.sqrt(likeness) * np.exp(-age_s / 1800)
    faster = np.log(arrivals["groundspeed"].to_numpy()[state].clip(50) / similar["groundspeed"].to_numpy().clip(50))
    higher = (arrivals["altitude"].to_numpy()[state] - similar["altitude"].to_numpy()) / (
        arrivals["height_ft"].to_numpy()[state].clip(0) + 3000
    )
    left_s = similar["left_s"].to_numpy().clip(0)
    longer = np.log((left_s + CUSHION_S) / (arrivals["plain_s"].to_numpy()[state] + CUSHION_S))
    return pd.DataFrame(
        {
            "similar_time": mean(longer, weights, plain_votes=1e-6) - robust,
            "similar_stretch": robust,
            "similar_spread": mean(np.abs(stretch - robust[state]), weights),
            "unfamiliar": 1 / (1 + np.bincount(state, weights, len(arrivals)) / _PLAIN_VOTES) ** 0.5,
            "recent_stretch": mean(stretch - robust[state], recent),
            "faster_than_similar": mean(faster, weights),
            "higher_than_similar": mean(higher, weights),
        },
        arrivals.index,
    )


def _with_queue(arrivals: pd.DataFrame) -> pd.DataFrame:
    """First come, first served, on each runway."""
    arrivals = arrivals.assign(due_s=arrivals["seconds"] + arrivals["first_s"])
    arrivals = arrivals.sort_values(["issued_s", "airport", "due_s", "latitude"], ignore_index=True)
    by_airport = [arrivals["issued_s"], arrivals["airport"]]
    by_runway = [*by_airport, arrivals["runway"].fillna("")]
    ahead, due_s = arrivals.groupby(by_runway).cumcount(), arrivals["due_s"]

    def wait_s(spacing_s: float) -> pd.Series:
        return (due_s - spacing_s * ahead).groupby(by_runway).cummax() + spacing_s * ahead - due_s

    def sum_ahead(values: pd.Series) -> pd.Series:
        return values.groupby(by_airport).cumsum() - values

    return arrivals.assign(
        ahead=ahead,
        lower=arrivals["height_ft"].groupby(by_airport).rank() - 1,
        inbound=due_s.groupby(by_airport).transform("size"),
        wait_s=wait_s(_SPACING_S),
        long_wait_s=wait_s(_LONG_SPACING_S),
        gap_s=due_s.groupby(by_runway).diff().fillna(600).clip(upper=600),
        holding_ahead=sum_ahead(arrivals["is_holding"].astype(int)),
        lost_ahead_s=sum_ahead(arrivals["lost_s"].clip(-60, 360)) / (arrivals.groupby(by_airport).cumcount() + 1),
    )
