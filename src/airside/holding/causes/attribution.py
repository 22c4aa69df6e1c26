"""Give each period its cause."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from airside.arrays import Floats
from airside.holding.causes.classifier import weather_matrix
from airside.holding.causes.climate import is_unlike
from airside.holding.causes.events import strongest_events
from airside.holding.causes.model import CauseModel

NO_WEATHER, NO_MODEL, UNLIKE, UNSURE = "no weather", "no model", "unlike the training climate", "not sure enough"
_LEAST_LOG_ODDS = 0.25


@dataclass(frozen=True)
class Attribution:
    periods: pd.DataFrame
    chances: Floats  # of weather, by it and the amounts, as (booster, period). NaN where the model has no say.


def attribute(periods: pd.DataFrame, model: CauseModel, unlike_beyond: float) -> Attribution:
    """A regulation's cause stands. Any other comes from the model, or is `unknown` with the reason why."""
    weather = weather_matrix(periods)
    because = pd.Series(NO_WEATHER, periods.index, "string").mask(np.isfinite(weather).all(axis=1))
    # What a simulator taught says nothing about a real airport.
    has_model = model.is_trained & (periods["simulated"] | (not model.facts["simulated"]))
    because = because.mask(because.isna() & ~has_model, NO_MODEL)
    chance, event = np.full(len(periods), np.nan), pd.Series(pd.NA, periods.index, "string")
    chances = np.full((max(len(model.boosters), 1), len(periods)), np.nan)
    if (is_new := because.isna() & periods["split"].isna()).any():
        months = [periods["airport"][is_new], periods["start"][is_new].dt.strftime("%Y-%m")]
        because[periods.index[is_new][is_unlike(weather[is_new], months, model.climate, unlike_beyond)]] = UNLIKE
    if (is_judged := because.isna().to_numpy()).any():
        log_odds = model.log_odds(weather[is_judged])
        chance[is_judged] = expit(log_odds[0])
        severity = model.severity
        chances[:, is_judged] = severity.chances(periods[is_judged], log_odds) if severity else expit(log_odds)
    because = because.mask(np.maximum(chance, 1 - chance) < model.threshold, UNSURE)
    inferred = pd.Series(np.where(chance >= 0.5, "weather", "other"), periods.index, "string").where(because.isna())
    cause = periods["given"].fillna(inferred).fillna("unknown")
    if (is_weather := is_judged & (cause == "weather").to_numpy(bool)).any():
        event[is_weather] = strongest_events(
            model.shapley_values(weather[is_weather]), weather[is_weather], _LEAST_LOG_ODDS
        )
    origin = pd.Series(np.where(periods["given"].notna(), "given", "inferred"), periods.index, "string")
    # The paper's model has a threshold, and counts a period wholly to the cause that it names.
    by_chance = periods["given"].isna().to_numpy() & (model.threshold <= 0.5)
    weather_share = np.where(by_chance, chances[0], (cause == "weather").to_numpy(float))
    periods = periods.assign(
        cause=cause,
        p_weather=chance,
        weather_share=np.where(cause == "unknown", np.nan, weather_share),
        cause_origin=origin.where(cause != "unknown"),
        unknown_because=because.where(cause == "unknown"),
        weather_event=event,
    )
    return Attribution(periods, chances)
