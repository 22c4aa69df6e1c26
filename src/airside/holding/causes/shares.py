"""Weather's share of periods, minutes and fuel, and how far that is known."""

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.learning.bootstrap import interval
from airside.weather.metar import FLAGS, MOST_VISIBILITY_M

MEASURES = {
    "fuel": "fuel_kg",
    "minutes": "holding_s",
    "additional": "additional_s",
    "additional_fuel": "additional_fuel_kg",
}
_DRAWS = 400
_FAIR_CEILING_M, _FAIR_WIND_MPS = 900.0, 8.0
# So many periods' worth of belief that unregulated periods are like regulated ones, which steadies a small sample.
_PRIOR_PERIODS = 10


def weather_shares(periods: pd.DataFrame, chances: Floats, prior: float, rounds: bool) -> dict[str, dict[str, float]]:
    """For each measure: the shares of `weather`, `other` and `unknown`, a 90% interval, and a range under the shift.

    Each period counts by its `weather_share`. The model `rounds` that to a cause, if it is the paper's.
    """
    amounts = periods.reindex(columns=list(MEASURES.values())).set_axis(list(MEASURES), axis=1).astype(float).fillna(0)
    amounts.insert(0, "periods", periods["has_holding"].astype(float))
    weights = (amounts / amounts.sum()).loc[:, amounts.sum() > 0]
    is_inferred = (periods["cause_origin"] == "inferred").to_numpy(bool, na_value=False)
    inferred, open_weights, chances = periods[is_inferred], weights[is_inferred].to_numpy(), chances[:, is_inferred]

    part = periods["weather_share"]
    share = part.fillna(0) @ weights
    shifted = _under_label_shift(chances[0], inferred["has_holding"].to_numpy(bool), prior)
    shifted_share = share + (shifted - inferred["weather_share"].to_numpy()) @ open_weights
    drawn = _drawn_errors(chances, open_weights) + share.to_numpy()
    bounds = np.array([interval(draws) for draws in drawn.T]).reshape(-1, 2).clip(0, 1)
    shares = {
        "weather": share,
        "other": (1 - part).fillna(0) @ weights,
        "unknown": part.isna().astype(float) @ weights,
        "low": bounds[:, 0],
        "high": bounds[:, 1],
        "inferred": open_weights.sum(axis=0),
        "in_fair_weather": 0.0 if rounds else (chances[0] * _is_fair(inferred)) @ open_weights,
        "shift_low": np.minimum(share, shifted_share),
        "shift_high": np.maximum(share, shifted_share),
    }
    return {str(name): row.to_dict() for name, row in pd.DataFrame(shares, weights.columns).iterrows()}


def _drawn_errors(chances: Floats, weights: Floats) -> Floats:
    """As (draw, measure): each resampled model in turn, and under it each period's cause drawn by its chance."""
    rng, resampled = np.random.default_rng(0), chances[1:] if len(chances) > 1 else chances
    drawn = np.array(
        [(rng.random(len(weights)) < resampled[draw % len(resampled)]) @ weights for draw in range(_DRAWS)]
    )
    return drawn - drawn.mean(axis=0)


def _is_fair(periods: pd.DataFrame) -> Bools:
    is_clear = (periods["visibility"] >= MOST_VISIBILITY_M) & (periods["ceiling"] >= _FAIR_CEILING_M)
    is_quiet = (periods["speed"] < _FAIR_WIND_MPS) & ~periods[["gust", *FLAGS]].any(axis=1)
    return (is_clear & is_quiet).to_numpy(bool)


def _under_label_shift(chance: Floats, has_holding: Bools, prior: float) -> Floats:
    """The chances if each cause has the same weather with or without a regulation, and only their mix differs.

    The mix is found by expectation-maximisation (Saerens, Latinne and Decaestecker 2002).
    """
    mix, adjusted = prior, chance
    for _ in range(200):
        odds = mix / prior * (1 - prior) / (1 - mix)
        adjusted = odds * chance / (odds * chance + 1 - chance)
        mix = (adjusted[has_holding].sum() + _PRIOR_PERIODS * prior) / (has_holding.sum() + _PRIOR_PERIODS)
    return adjusted
