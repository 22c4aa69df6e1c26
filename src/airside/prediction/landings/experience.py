"""What an airport's earlier estimates teach, once their flights have landed: a correction, and the intervals.

Errors and corrections are logs of ratios of times to go, each with `CUSHION_S` added.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.learning.intervals import COVERAGE
from airside.prediction.landings.memory import stacked
from airside.prediction.landings.routes import CUSHION_S

# An airport learns anew at each multiple of this, from so many of its latest estimates.
_PERIOD_S, _ESTIMATES, _RECENT_ESTIMATES = 600, 3000, 600
_RIDGE, _USUAL_ERROR = 1.5, 0.06
# Errors in spreads, at the two ends of an interval, before any flight has landed; and what that weighs in flights.
_FIRST_BOUNDS, _FIRST_FLIGHTS = np.array([-1.8, 2.6]), 4
_USUAL_SPREAD = 0.08
_KNOTS_S = np.array([120.0, 450.0, 1300.0])
_KEYS = ["issued_s", "seconds", "latitude"]


def lessons_of(arrivals: pd.DataFrame) -> pd.DataFrame:
    """The terms `x_*` that may explain what `first_s` misses by. Each term is scaled to its likely effect."""
    time_s, unfamiliar = arrivals["first_s"] + CUSHION_S, arrivals["unfamiliar"]
    terms = {
        "constant": 0.3,
        "far": np.log(time_s / 600) / 5,
        "similar": 2 * arrivals["similar_stretch"],
        "similar_time": arrivals["similar_time"].clip(-1, 1),
        "leaders": arrivals["leaders_stretch"].clip(-1, 1),
        "leaders_surprise": arrivals["leaders_surprise"].clip(-1, 1),
        "recent": arrivals["recent_stretch"],
        "faster": arrivals["faster_than_similar"].clip(-0.3, 0.3),
        "higher": arrivals["higher_than_similar"].clip(-0.5, 0.5),
        "unfamiliar": unfamiliar / 5,
        "steep": arrivals["steepness"] * unfamiliar,
        "pace": arrivals["pace"] * unfamiliar,
        "speeding": arrivals["speeding_kt_a_minute"] / 300,
        "climbing": arrivals["climb_fpm"].clip(-3000, 1000) / 10_000 + 0.1,
        "off_route": arrivals["off_route_deg"] / 500,
        "lost": arrivals["lost_s"].clip(-100, 400) / 2000,
        "holding": arrivals["is_holding"] / 5,
        "wait": np.log1p(arrivals["wait_s"] / time_s),
        "long_wait": np.log1p(arrivals["long_wait_s"] / time_s),
        "ahead": np.log1p(110 * arrivals["ahead"] / time_s) / 2,
        "lower": np.log1p(110 * arrivals["lower"] / time_s) / 2,
        "lost_ahead": arrivals["lost_ahead_s"] / 1000,
        "holding_ahead": np.log1p(arrivals["holding_ahead"]) / 10,
    }
    own = {name: arrivals[name] for name in ("flight_id", "airport", "first_s", *_KEYS)}
    return pd.DataFrame(own | {"spread": _spread(arrivals)} | {f"x_{name}": term for name, term in terms.items()})


def with_outcomes(lessons: pd.DataFrame, ended: pd.DataFrame) -> pd.DataFrame:
    """With what each `missed` by, if it landed, and since when that is known: `ended_s`. Both are empty till then."""
    names = ["flight_id", "issued_s"]
    outcomes = (
        lessons[names].merge(ended[[*names, "ended_s", "ended_landing_s"]], "left", names).set_axis(lessons.index)
    )
    left_s = (outcomes["ended_landing_s"] - lessons["seconds"]).clip(lower=0)
    missed = np.log((left_s + CUSHION_S) / (lessons["first_s"] + CUSHION_S))
    return lessons.assign(ended_s=outcomes["ended_s"], missed=missed)


def _spread(arrivals: pd.DataFrame) -> pd.Series:
    """About the size of the error. Only its shape matters, since the airport's own errors scale it."""
    doubt = 1 - arrivals["airport_probability"] * arrivals["direction_probability"].fillna(0.5)
    waiting = np.log1p(arrivals["long_wait_s"] / (arrivals["first_s"] + CUSHION_S))
    far = (arrivals["first_s"] / 600).clip(0, 1)
    return (
        0.015
        + far * (0.025 + 0.04 * arrivals["unfamiliar"])
        + 0.015 * (arrivals["aside_nm"] / 3).clip(upper=1)
        + 0.35 * arrivals["similar_spread"]
        + 0.11 * doubt
        + 0.05 * waiting
    )


def joined(earlier: pd.DataFrame | None, lessons: pd.DataFrame) -> pd.DataFrame:
    """Those with a landing, in the order in which they became known. One that is in both stays as it was."""
    both = stacked(earlier, lessons.dropna(subset="missed").drop(columns="flight_id")).drop_duplicates(_KEYS)
    return both.sort_values(["airport", "ended_s", *_KEYS], ignore_index=True)


def without_forgotten(known: pd.DataFrame, now_s: float) -> pd.DataFrame:
    newer = (known["ended_s"] <= now_s - _PERIOD_S)[::-1].groupby(known["airport"]).cumsum()[::-1]
    return known[newer <= _ESTIMATES].reset_index(drop=True)


def corrections(lessons: pd.DataFrame, known: pd.DataFrame) -> Floats:
    """By a robust ridge regression, in which the last hour counts most."""
    terms, known_terms = (table.filter(regex="^x_").to_numpy(float) for table in (lessons, known))
    missed, importance = known["missed"].to_numpy(), np.sqrt((known["first_s"].to_numpy() + CUSHION_S) / 600)
    found, ridge, ended_s = np.zeros(len(lessons)), _RIDGE * np.eye(terms.shape[1]), known["ended_s"].to_numpy()
    for rows, past, start_s in _periods(lessons, known):
        weights = importance[past] * (0.4 + np.exp((ended_s[past] - start_s) / 3600))
        x, y, factors = known_terms[past], missed[past], np.zeros(terms.shape[1])
        for _ in range(4):
            weighted = x.T * (weights / np.sqrt(1 + ((y - x @ factors) / _USUAL_ERROR) ** 2))
            factors = np.linalg.solve(weighted @ x + ridge, weighted @ y)
        found[rows] = (terms[rows] * factors).sum(axis=1)
    return found.clip(-0.7, 0.7)


def bounds(lessons: pd.DataFrame, known: pd.DataFrame) -> Floats:
    """The errors at the ends of each interval, as (row, end), from the `error` of the estimates that are known."""
    knots, known_knots = _knot_weights(lessons), _knot_weights(known)
    in_spreads, ended_s = (known["error"] / _scale(known)).to_numpy(), known["ended_s"].to_numpy()
    found, tail = np.tile(_FIRST_BOUNDS, (len(lessons), 1)), (1 - COVERAGE) / 2
    for rows, past, _ in _periods(lessons, known):
        order = np.argsort(in_spreads[past], kind="stable")
        # The estimates improve as flights land, and delays come and go, so the latest errors say most.
        recency = np.exp(-np.arange(len(order))[::-1] / _RECENT_ESTIMATES)
        at_knots = np.tile(_FIRST_BOUNDS, (len(_KNOTS_S), 1))
        for knot, weights in enumerate(known_knots[past].T):
            # A flight's errors go together, so it is flights that count as evidence.
            if flights := len(np.unique(ended_s[past][weights > 0.5])):
                shares = np.cumsum((weights * recency)[order]) / (weights * recency).sum()
                seen = in_spreads[past][order][np.searchsorted(shares, [tail, 1 - tail])]
                at_knots[knot] = (flights * seen + _FIRST_FLIGHTS * _FIRST_BOUNDS) / (flights + _FIRST_FLIGHTS)
        found[rows] = (knots[rows, :, None] * at_knots).sum(axis=1)
    found = np.column_stack([found[:, 0].clip(max=-0.3), found[:, 1].clip(min=0.3)])
    return found * _scale(lessons).to_numpy()[:, None]


def _scale(lessons: pd.DataFrame) -> pd.Series:
    """Errors shrink faster than the spread as routes become familiar, and past errors must not widen those bounds."""
    return _USUAL_SPREAD * (lessons["spread"] / _USUAL_SPREAD) ** 1.4 * (0.92 + lessons["x_unfamiliar"])


def _knot_weights(lessons: pd.DataFrame) -> Floats:
    log_s = np.log(lessons["first_s"].to_numpy(float) + CUSHION_S)
    return np.column_stack([np.interp(log_s, np.log(_KNOTS_S + CUSHION_S), own) for own in np.eye(len(_KNOTS_S))])


def _periods(lessons: pd.DataFrame, known: pd.DataFrame) -> Iterator[tuple[Ints, slice, float]]:
    """For each airport and period: its rows, those that were known when it began, and that time."""
    airports, ended_s = known["airport"].to_numpy(), known["ended_s"].to_numpy()
    periods = lessons.groupby([lessons["airport"], lessons["issued_s"] // _PERIOD_S * _PERIOD_S])
    for (airport, start_s), rows in periods.indices.items():
        first, end = np.searchsorted(airports, [airport, airport + 1])
        end = first + np.searchsorted(ended_s[first:end], start_s, side="right")
        if end > first:
            past = slice(max(first, end - _ESTIMATES), end)
            yield rows, past, start_s
