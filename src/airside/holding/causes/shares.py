"""Weather's share of periods, minutes and fuel, and how far that is known."""

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.learning.intervals import conformal_bounds
from airside.weather.metar import FLAGS, MOST_VISIBILITY_M

_DRAWS = 400
_FAIR_CEILING_M, _FAIR_WIND_MPS = 900.0, 8.0
# So many periods' worth of belief that unregulated periods are like regulated ones, which steadies a small sample.
_PRIOR_PERIODS = 10


def weather_shares(periods: pd.DataFrame, chances: Floats, prior: float, rounds: bool) -> dict[str, dict[str, float]]:
    """For each measure: the shares of `weather`, `other` and `unknown`, a 90% interval, and a range under the shift.

    An inferred period counts by its chance, unless the model `rounds` it to a cause, as the paper's does.
    """
    is_inferred = (periods["cause_origin"] == "inferred").to_numpy(bool, na_value=False)
    is_weather = (periods["cause"] == "weather").to_numpy(float)
    is_known, has_holding = (periods["cause"] != "unknown").to_numpy(float), periods["has_holding"].to_numpy(bool)
    measures = {"periods": has_holding.astype(float)} | {
        name: periods[column].fillna(0).to_numpy(float)
        for name, column in (("fuel", "fuel_kg"), ("minutes", "holding_s"), ("additional", "additional_s"))
        if column in periods
    }
    weights = np.array([each / each.sum() for each in measures.values() if each.sum() > 0]).reshape(-1, len(periods))
    certain, open_weights = weights @ (is_weather * ~is_inferred), weights[:, is_inferred]
    chances, is_fair = chances[:, is_inferred], _is_fair(periods[is_inferred])
    share = weights @ is_weather if rounds else certain + open_weights @ chances[0]
    shifted = certain + open_weights @ _under_label_shift(chances[0], has_holding[is_inferred], prior)
    # Each resampled model in turn, and under it each period's cause drawn by its chance.
    rng, resampled = np.random.default_rng(0), chances[1:] if len(chances) > 1 else chances
    drawn = np.array(
        [open_weights @ (rng.random(chances.shape[1]) < resampled[draw % len(resampled)]) for draw in range(_DRAWS)]
    )
    drawn += share - drawn.mean(axis=0)
    names = [name for name, each in measures.items() if each.sum() > 0]
    return {
        name: {
            "weather": share[at],
            "other": weights[at] @ is_known - share[at],
            "unknown": weights[at] @ (1 - is_known),
        }
        | dict(zip(("low", "high"), np.clip(conformal_bounds(drawn[:, at]), 0, 1), strict=True))
        | {
            "inferred": open_weights[at].sum(),
            "in_fair_weather": 0.0 if rounds else open_weights[at] @ (chances[0] * is_fair),
        }
        | {"shift_low": min(share[at], shifted[at]), "shift_high": max(share[at], shifted[at])}
        for at, name in enumerate(names)
    }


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
