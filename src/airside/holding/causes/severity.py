"""What a period's amount of holding says of its cause, beyond what its weather says.

Periods caused by weather burn more fuel than others in the same weather. Fuel weighted by a chance that ignores this
gives weather too small a share, and so do minutes.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import brentq, minimize
from scipy.special import expit

from airside.arrays import Bools, Floats

# Costs are these times their prices, so they are in the evidence too, and a change of price changes no chance.
AMOUNTS = ("holding_flights", "holding_s", "fuel_kg", "additional_s", "additional_fuel_kg")
# The spread that we expect of each coefficient, in log odds. With few labels, the weather's own chance stands.
_PRIOR_SPREAD = 0.45


@dataclass(frozen=True)
class Severity:
    """A logistic regression on the amounts, which corrects the log odds that the weather gives."""

    amounts: dict[str, list[float]]  # the least, the mean size and the most of each, among the labelled periods
    means: list[float]  # of the terms, and
    spreads: list[float]  # their standard deviations
    coefficients: list[list[float]]  # for each booster: the offset, that of the log odds, and those of the terms
    places: list[str]  # where the labels came from

    @classmethod
    def fit(cls, periods: pd.DataFrame, log_odds: Floats, is_weather: Bools, weights: Floats) -> Self:
        """`log_odds` are from trees that did not see the period. `weights` are as (booster, period)."""
        values = periods.reindex(columns=list(AMOUNTS)).astype(float)
        amounts = {
            str(name): [each.min(), each.abs().mean(), each.max()] for name, each in values.items() if each.std() > 0
        }
        terms = _terms(periods, amounts)
        means, spreads = terms.mean().tolist(), terms.std().replace(0, 1).tolist()
        design = np.c_[np.ones(len(periods)), log_odds, ((terms - means) / spreads).fillna(0)]
        coefficients = [_fitted(design, log_odds, is_weather, each).tolist() for each in weights]
        return cls(amounts, means, spreads, coefficients, sorted(_places(periods).unique()))

    def chances(self, periods: pd.DataFrame, log_odds: Floats) -> Floats:
        """Of weather being the cause. They and the weather's `log_odds` are as (booster, period)."""
        terms = ((_terms(periods, self.amounts) - self.means) / self.spreads).fillna(0).to_numpy(float)
        offset, slope, of_terms = np.split(np.array(self.coefficients), [1, 2], axis=1)
        corrected = offset + (1 + slope) * log_odds + of_terms @ terms.T
        # What is heavy holding at one airport is routine at another. There, the amounts only rank its own periods.
        places, has_holding = _places(periods).to_numpy(), periods["has_holding"].to_numpy(bool)
        for place in set(places) - set(self.places):
            there = places == place
            counted = there & has_holding if (there & has_holding).any() else there
            for ours, weathers in zip(corrected, log_odds, strict=True):
                ours[there] += _shift_to_mean(ours[counted], expit(weathers[counted]).mean())
        return expit(corrected)


def _places(periods: pd.DataFrame) -> pd.Series:
    return periods["airport"].astype("string").fillna(periods["source"]).fillna("")


def _terms(periods: pd.DataFrame, amounts: dict[str, list[float]]) -> pd.DataFrame:
    """The plain amount makes its total come out right, and its logarithm suits the many small periods."""
    values = periods.reindex(columns=list(amounts)).astype(float)
    terms: dict[str, Any] = {}
    for name, (least, mean_size, most) in amounts.items():
        relative = values[name].clip(least, most) / mean_size
        terms |= {name: relative, f"log {name}": np.arcsinh(4 * relative), f"no {name}": relative.isna()}
    return pd.DataFrame(terms, periods.index, dtype=float)


def _fitted(design: Floats, log_odds: Floats, is_weather: Bools, weights: Floats) -> Floats:
    penalties = np.append(0, np.full(design.shape[1] - 1, _PRIOR_SPREAD**-2))

    def loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        corrected = log_odds + design @ coefficients
        loss = weights @ (np.logaddexp(0, corrected) - is_weather * corrected) + penalties @ coefficients**2 / 2
        return loss, (weights * (expit(corrected) - is_weather)) @ design + penalties * coefficients

    return minimize(loss_and_gradient, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x


def _shift_to_mean(log_odds: Floats, mean_chance: float) -> float:
    return brentq(lambda shift: expit(log_odds + shift).mean() - mean_chance, -100, 100)
